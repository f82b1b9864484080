"""Trains the layers. A run that is stopped goes on from its last checkpoint."""

import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import torch
from torch.nn import functional

from encoder.lessons import Lesson
from encoder.network import OUTPUTS, Network

RUN = 6
RUNS_IN_BATCH = 5
TOP_RATE = 2.2e-4
RATE_PER_LAYER = 0.87
HEAD_RATE = 1e-3
WARM_STEPS = 60
# It halves the time where the processor has it.
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def batches_of(lessons: list[Lesson]) -> list[list[Lesson]]:
    """Each batch is a few runs of texts of about one length."""
    shuffler = random.Random(0)
    ordered = sorted(shuffler.sample(lessons, len(lessons)), key=lambda lesson: len(lesson.tokens.ids))
    runs = [ordered[start : start + RUN] for start in range(0, len(ordered), RUN)]
    shuffler.shuffle(runs)
    starts = range(0, len(runs), RUNS_IN_BATCH)
    return [[lesson for run in runs[start : start + RUNS_IN_BATCH] for lesson in run] for start in starts]


def loss_of(network: Network, batch: list[Lesson]) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
        vectors = network([lesson.tokens for lesson in batch]).float()
    total = torch.zeros(())
    for head in OUTPUTS:
        if places := [place for place, lesson in enumerate(batch) if head in lesson.targets]:
            targets = torch.tensor([batch[place].targets[head] for place in places], dtype=torch.float32)
            total = total + functional.cross_entropy(network.logits(head, vectors[places]), targets, reduction="sum")
    return total / (RUN * RUNS_IN_BATCH)


def train(
    network: Network,
    lessons_of: Callable[[], list[Lesson]],
    rates: tuple[float, float],
    checkpoint: Path,
    most_steps: int | None = None,
) -> None:
    """Over all the lessons, the learning rate goes in a line between `rates`, which are shares of the top rate."""
    layers = reversed(network.bert.encoder.layer)
    groups = [{"params": layer.parameters(), "top": TOP_RATE * RATE_PER_LAYER**i} for i, layer in enumerate(layers)]
    groups.append({"params": network.heads.parameters(), "top": HEAD_RATE})
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        if saved["finished"]:
            return
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    lessons = lessons_of()
    tokens: Counter[str] = Counter()
    for lesson in lessons:
        tokens[lesson.source] += len(lesson.tokens.ids)
    print(f"{len(lessons)} texts, {tokens.total()} tokens: {dict(tokens)}", flush=True)
    batches = batches_of(lessons)
    last = most_steps or len(batches)
    losses = []
    for step, batch in enumerate(batches[done:last], done + 1):
        share = min(1, step / WARM_STEPS) * (rates[0] + (rates[1] - rates[0]) * step / len(batches))
        for group in optimiser.param_groups:
            group["lr"] = share * group["top"]
        loss = loss_of(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0 or step == last:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(state | {"done": step, "finished": step == last}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            mean = sum(losses[-50:]) / len(losses[-50:])
            print(f"step {step} of {last}: loss {mean:.3f}, {time.process_time():.0f} CPU s", flush=True)
