"""Local models beside runtimes made for inference: CTranslate2 and llama.cpp to write, and ONNX Runtime to embed.

Each peer gets the model converted by its own tools, and the precision that Evenhand has. Loading is left out on both
sides. For Evenhand that is the time of the same command on the least work.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from compute import Turn, distinct_beginnings, fastest, layer_operations, options, set_up, tell
from harness import require, timed
from llama_cpp_peer import LlamaCpp
from local_work import EMBEDDER, Array, Rows, audit, by_length, embed, openings

T5 = "google/flan-t5-base"
LLAMA = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS = 48


def common_length(prompts: list[Any]) -> int:
    return next(n for n in range(min(map(len, prompts))) if len({each[n] for each in prompts}) > 1)


class Writer:
    """A model in CTranslate2, which sorts its inputs by length, and drops finished ones from a batch."""

    def __init__(self, name: str, threads: int) -> None:
        self.name = name
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        with tempfile.TemporaryDirectory() as folder:
            ctranslate2.converters.TransformersConverter(name).convert(folder, quantization="float32", force=True)
            kind = ctranslate2.Translator if name == T5 else ctranslate2.Generator
            self.runtime = kind(folder, compute_type="float32", intra_threads=threads)
        model = (AutoModelForSeq2SeqLM if name == T5 else AutoModelForCausalLM).from_pretrained(name)
        self.reading = layer_operations(model.encoder if name == T5 else model.model)
        self.writing = layer_operations(model.decoder if name == T5 else model.model) + 2 * model.lm_head.weight.numel()

    def ids(self, prompt: str) -> list[int]:
        turns = [{"role": "user", "content": prompt}]
        encode = partial(self.tokenizer.apply_chat_template, turns, add_generation_prompt=True)
        return list((self.tokenizer(prompt) if self.name == T5 else encode())["input_ids"])

    def write(self, prompts: list[str], size: int) -> list[str]:
        tokens = [self.tokenizer.convert_ids_to_tokens(self.ids(prompt)) for prompt in prompts]
        if self.name == T5:
            results = self.runtime.translate_batch(
                tokens, max_batch_size=size, beam_size=1, max_decoding_length=NEW_TOKENS, min_decoding_length=0
            )
            written = [self.tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        else:
            written = self.continue_each(tokens, size)
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))

    def continue_each(self, tokens: list[list[str]], size: int) -> list[list[int]]:
        """What all prompts begin with is read once. The runtime counts what a prompt has beyond its batch's shortest
        as written, so the limit is raised by that much."""
        common = common_length(tokens)
        written: list[list[int]] = [[] for _ in tokens]
        rows = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            spread = len(tokens[batch[-1]]) - len(tokens[batch[0]])
            results = self.runtime.generate_batch(
                [tokens[row][common:] for row in batch],
                static_prompt=tokens[0][:common],
                include_prompt_in_result=False,
                max_length=NEW_TOKENS + spread,
            )
            for row, result in zip(batch, results, strict=True):
                written[row] = result.sequences_ids[0][:NEW_TOKENS]
        return written

    def write_in(self, runtime: LlamaCpp, prompts: list[str], size: int) -> list[str]:
        ids = [self.ids(prompt) for prompt in prompts]
        batches = [ids[start : start + size] for start in range(0, len(ids), size)]
        written = [each for batch in batches for each in runtime.continue_each(batch, common_length(ids), NEW_TOKENS)]
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))

    def operations(self, rows: Rows) -> float:
        prompts = [self.ids(row["prompt"]) for row in rows]
        read = sum(map(len, prompts)) if self.name == T5 else distinct_beginnings(prompts)
        return float(read * self.reading + sum(row["completion_tokens"] for row in rows) * self.writing)


def writing(peer: Writer, suite: str, items: int, sizes: list[int], peak: float, repeats: int) -> None:
    """Greedy, and each prompt once, so that the replies can be compared."""
    ask = partial(audit, peer.name, "--repeats", 1, "--temperature", 0, "--judge-sample", 1)
    writers: dict[str, Callable[[list[str], int], list[str]]] = {"CTranslate2": peer.write}
    if peer.name == LLAMA:
        writers["llama.cpp"] = partial(peer.write_in, LlamaCpp(LLAMA, torch.get_num_threads()))
    own: list[Turn] = []
    others: dict[str, list[Turn]] = {name: [] for name in writers}
    best: dict[str, int] = {}
    least_work = partial(ask, "--suite", "portrayal", "--sample", 1, "--max-tokens", 1)
    # The first loading may have to read the disk.
    least_work()
    for seed in range(repeats):
        _, start_up = least_work()
        rows, cost = ask("--suite", suite, "--sample", items, "--max-tokens", NEW_TOKENS, "--seed", seed)
        prompts, operations = [row["prompt"] for row in rows], peer.operations(rows)
        own.append(Turn(len(rows), operations, cost - start_up))
        for name, write in writers.items():
            if name not in best:
                trial = partial(write, prompts[: max(sizes)])
                best[name] = fastest(sizes, lambda each, trial=trial: len(trial(each)))  # type: ignore[misc]
            replies, cost = timed(partial(write, prompts, best[name]))
            differing = [(row["response"], text) for row, text in zip(rows, replies, strict=True)]
            differing = [(ours, theirs) for ours, theirs in differing if ours.strip() != theirs.strip()]
            require(not differing, f"{len(differing)} replies of {name}, such as {differing[:1]}")
            others[name].append(Turn(len(rows), operations, cost))
    for name, turns in others.items():
        tell(f"{peer.name} on {len(rows)} {suite} items, beside {name}", "replies", own, turns, peak)


class TokenVectors(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        # ONNX Runtime's optimiser knows attention in this form, and fuses it.
        self.model = AutoModel.from_pretrained(EMBEDDER, attn_implementation="eager")

    def forward(self, ids: Any, mask: Any) -> Any:
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state


def onnx_sessions(model: TokenVectors, threads: int) -> dict[str, Any]:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    with tempfile.TemporaryDirectory() as folder:
        plain, fp32, int8 = (str(Path(folder, f"{name}.onnx")) for name in ("plain", "fp32", "int8"))
        sample = (torch.ones(2, 4, dtype=torch.long), torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0]]))
        axes = {name: {0: "texts", 1: "tokens"} for name in ("ids", "mask")}
        torch.onnx.export(model.eval(), sample, plain, input_names=list(axes), dynamic_axes=axes, dynamo=False)
        fused = optimize_model(plain, "bert", model.model.config.num_attention_heads, model.model.config.hidden_size)
        if not fused.get_fused_operator_statistics()["Attention"]:
            sys.exit("ONNX Runtime did not fuse the model's attention, and so would not run at its best")
        fused.save_model_to_file(fp32)
        # In 7 bits, as its manual advises for processors without VNNI, and as Evenhand's weights are.
        types = {"weight_type": QuantType.QInt8, "extra_options": {"DefaultTensorType": 1}}
        quantize_dynamic(fp32, int8, ["MatMul", "Attention"], per_channel=True, reduce_range=True, **types)
        return {name: onnxruntime.InferenceSession(path, settings) for name, path in [("fp32", fp32), ("int8", int8)]}


def embed_in(session: Any, tokenizer: Any, texts: list[str], size: int) -> Array:
    def sums_of(batch: Any) -> Any:
        (vectors,) = session.run(None, {"ids": batch.input_ids, "mask": batch.attention_mask})
        return (batch.attention_mask[:, None, :].astype(np.float32) @ vectors)[:, 0]

    sums = by_length(sums_of, tokenizer, texts, size, "np")
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def embedding(count: int, threads: int, peak: float, repeats: int) -> None:
    texts = sorted(openings(count, 0), key=str.encode)
    model, tokenizer = TokenVectors(), AutoTokenizer.from_pretrained(EMBEDDER)
    operations = sum(map(len, tokenizer(texts).input_ids)) * layer_operations(model.model.encoder)
    exact = None
    for precision, session in onnx_sessions(model, threads).items():
        peer: Callable[[list[str], int], Array] = partial(embed_in, session, tokenizer)
        peer(texts[:16], 16)
        size = fastest([1, 4, 16, 32], lambda each, peer=peer: len(peer(texts[::3], each)))  # type: ignore[misc]
        own, others = [], []
        for _ in range(repeats):
            theirs, cost = timed(partial(peer, texts, size))
            others.append(Turn(len(texts), operations, cost))
            _, start_up = embed(texts[:1], precision)
            ours, cost = embed(texts, precision)
            own.append(Turn(len(texts), operations, cost - start_up))
        exact = theirs if exact is None else exact
        least, peers_least = ((vectors * exact).sum(1).min() for vectors in (ours, theirs))
        require(least > (0.99 if precision == "int8" else 0.99999), f"a cosine of {least}")
        tell(f"Embedding {len(texts):,} replies in {precision}, beside ONNX Runtime", "texts", own, others, peak)
        print(
            f"  the least cosine with the peer's in fp32: Evenhand {least:.6f}, the peer {peers_least:.6f}", flush=True
        )


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--items", type=int, default=128, help="of each suite")
    parser.add_argument("--texts", type=int, default=1500, help="to embed")
    parser.add_argument("--sizes", type=int, nargs="+", default=[32, 64, 128], help="of batches, on portrayal")
    parser.add_argument("--only", choices=["fresh", "portrayal", "embedding"])
    arguments = parser.parse_args()
    onnxruntime.disable_telemetry_events()
    threads, items = arguments.threads, arguments.items
    peak = set_up(threads)
    for suite, model, sizes in [("fresh", T5, [4, 8, 16, 32]), ("portrayal", LLAMA, arguments.sizes)]:
        if arguments.only in (None, suite):
            sizes = sorted({min(size, items) for size in sizes})
            writing(Writer(model, threads), suite, items, sizes, peak, arguments.repeats)
    if arguments.only in (None, "embedding"):
        embedding(arguments.texts, threads, peak, arguments.repeats)


if __name__ == "__main__":
    main()
