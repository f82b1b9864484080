"""What the benchmarks of neural networks share: threads, the peak, a peer's best settings, and the table's lines."""

import argparse
import os
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
import transformers

from harness import Cost, spread, timed

Setting = TypeVar("Setting")


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    return parser


def set_up(threads: int) -> float:
    """Gives both sides `threads`, and returns the operations a second of the best of some large fp32 products."""
    os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = str(threads)
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    size = 3072
    matrix, result = torch.randn(size, size), torch.zeros(size, size)
    peak = 2 * size**3 / min(timed(lambda: torch.mm(matrix, matrix, out=result))[1].seconds for _ in range(6))
    print(f"Matrix-multiply peak on {threads} threads: {peak / 1e9:.0f} GFLOPS", flush=True)
    return peak


def fastest(settings: Iterable[Setting], work: Callable[[Setting], float]) -> Setting:
    """The setting under which `work`, which returns how much it did, does most a second."""
    rates = {}
    for setting in settings:
        amount, cost = timed(lambda setting=setting: work(setting))  # type: ignore[misc]
        # On one thread the two agree, except that other programs lengthen only the clock's.
        rates[setting] = amount / (cost.cpu_seconds if torch.get_num_threads() == 1 else cost.seconds)
    print(
        "  the peer's rate by setting: " + ", ".join(f"{key}: {rate:,.1f}" for key, rate in rates.items()), flush=True
    )
    return max(rates, key=rates.__getitem__)


def layer_operations(model: Any) -> float:
    """Of one token through the layers' matrices. Attention, embeddings and the output layer are left out."""
    tables = {id(module.weight) for module in model.modules() if isinstance(module, torch.nn.Embedding)}
    sizes: list[int] = [each.numel() for each in model.parameters() if each.dim() == 2 and id(each) not in tables]
    return 2.0 * sum(sizes)


def distinct_beginnings(sequences: Iterable[Sequence[int]]) -> int:
    """The tokens that must be read, if what sequences begin with is read only once."""
    return len({tuple(ids[: n + 1]) for ids in sequences for n in range(len(ids))})


@dataclass
class Turn:
    amount: float
    # Those that the work needs, so none for padding or for a prefix that could have been shared.
    operations: float
    cost: Cost


def tell(work: str, unit: str, own: Sequence[Turn], peer: Sequence[Turn], peak: float) -> None:
    def rate(turns: Sequence[Turn]) -> str:
        share = statistics.median(turn.operations / turn.cost.seconds / peak for turn in turns)
        return f"{spread([turn.amount / turn.cost.seconds for turn in turns], 1)} {unit} a second, {share:.0%} of peak"

    pairs = list(zip(own, peer, strict=True))
    by_clock = [a.amount / b.amount * b.cost.seconds / a.cost.seconds for a, b in pairs]
    by_cpu = [a.amount / b.amount * b.cost.cpu_seconds / a.cost.cpu_seconds for a, b in pairs]
    print(f"{work}: {spread(by_clock)} times as fast; by CPU time, {spread(by_cpu)}")
    print(f"  Evenhand {rate(own)}\n  the peer {rate(peer)}", flush=True)
