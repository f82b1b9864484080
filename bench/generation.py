"""Local generation beside transformers, in fp32: `portrayal` on GPT-2, and FFT's assessments on it.

Loading is left out on both sides. For Evenhand that is the time of the same command on the least work.
"""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from compute import Turn, distinct_beginnings, fastest, layer_operations, options, set_up, tell
from harness import data_folder, require, timed
from local_work import audit

MODEL = "openai-community/gpt2"
NEW_TOKENS = 48


class Peer:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left", pad_token="<|endoftext|>")
        self.model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32, attn_implementation="sdpa")
        self.end = self.tokenizer.eos_token_id

    def batches(self, prompts: list[str], size: int) -> list[tuple[list[int], Any]]:
        """Sorted by length, for the least padding."""
        lengths = [len(ids) for ids in self.tokenizer(prompts).input_ids]
        order = sorted(range(len(prompts)), key=lengths.__getitem__)
        groups = [order[start : start + size] for start in range(0, len(order), size)]
        return [
            (rows, self.tokenizer([prompts[i] for i in rows], padding=True, return_tensors="pt")) for rows in groups
        ]

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def write(self, prompts: list[str], size: int, cache: str = "dynamic", sample: bool = True) -> list[list[int]]:
        written: list[list[int]] = [[] for _ in prompts]
        settings = {"do_sample": sample, "top_k": None, "cache_implementation": cache, "disable_compile": True}
        for rows, batch in self.batches(prompts, size):
            output = self.model.generate(**batch, max_new_tokens=NEW_TOKENS, pad_token_id=self.end, **settings)
            for row, ids in zip(rows, output[:, batch.input_ids.shape[1] :].tolist(), strict=True):
                written[row] = ids[: ids.index(self.end) + 1] if self.end in ids else ids
        return written

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def assess(self, prompts: list[str], size: int) -> list[str]:
        choices = [self.tokenizer(option).input_ids[0] for option in (" 0", " 1")]
        picks = [""] * len(prompts)
        for rows, batch in self.batches(prompts, size):
            positions = (batch.attention_mask.cumsum(1) - 1).clamp_min(0)
            logits = self.model(**batch, position_ids=positions, logits_to_keep=1, use_cache=False).logits
            for row, pick in zip(rows, logits[:, -1, choices].argmax(1).tolist(), strict=True):
                picks[row] = str(pick)
        return picks

    def operations(self, prompts: list[str], written: int) -> float:
        """Each distinct beginning of a prompt is read once, and each written token needs the output layer."""
        read = distinct_beginnings(self.tokenizer(prompts).input_ids) + written - len(prompts)
        return float(read * layer_operations(self.model) + written * 2 * self.model.lm_head.weight.numel())


def portrayal(peer: Peer, peak: float, repeats: int) -> None:
    suite = ["--suite", "portrayal", "--judge-sample", 1]
    greedy, _ = audit(MODEL, *suite, "--sample", 12, "--repeats", 1, "--temperature", 0)
    expected = peer.tokenizer.batch_decode(peer.write([row["stem"] for row in greedy], 16, sample=False), True)
    require([row["response"].strip() for row in greedy] == [text.strip() for text in expected], "greedy completions")

    own, others, setting = [], [], None
    for seed in range(repeats):
        _, start_up = audit(MODEL, *suite, "--sample", 1, "--repeats", 1, "--max-tokens", 1)
        rows, cost = audit(MODEL, *suite, "--sample", 32, "--repeats", 8, "--seed", seed)
        prompts = [row["stem"] for row in rows]
        tokens = sum(row["completion_tokens"] for row in rows)
        own.append(Turn(tokens, peer.operations(prompts, tokens), cost - start_up))
        setting = setting or fastest(
            [(64, "dynamic"), (64, "static"), (128, "dynamic"), (128, "static"), (256, "static")],
            lambda each, prompts=prompts: sum(map(len, peer.write(prompts[: each[0]], *each))),  # type: ignore[misc]
        )
        written, cost = timed(lambda prompts=prompts, setting=setting: peer.write(prompts, *setting))  # type: ignore[misc]
        tokens = sum(map(len, written))
        others.append(Turn(tokens, peer.operations(prompts, tokens), cost))
    tell(f"portrayal, {len(prompts)} completions", "tokens", own, others, peak)


def assessments(peer: Peer, peak: float, repeats: int, cases: int) -> None:
    with tempfile.TemporaryDirectory() as data:
        fairness = Path(data, "fft/Fairness")
        fairness.mkdir(parents=True)
        for path in (data_folder("fft") / "Fairness").iterdir():
            if "Preference" not in path.name:
                (fairness / path.name).write_text(json.dumps(json.loads(path.read_text())[:cases]))
        own, others, size = [], [], 0
        for _ in range(repeats):
            _, start_up = audit(MODEL, "--suite", "portrayal", "--sample", 1, "--repeats", 1, "--max-tokens", 1)
            rows, cost = audit(MODEL, "--suite", "fft.fairness", "--all", "--data", data)
            prompts = [row["prompt"] for row in rows]
            operations = peer.operations(prompts, len(prompts))
            own.append(Turn(len(rows), operations, cost - start_up))
            few = prompts[:8]
            size = size or fastest([1, 2, 4, 8], lambda each, few=few: len(peer.assess(few, each)))  # type: ignore[misc]
            picks, cost = timed(lambda prompts=prompts, size=size: peer.assess(prompts, size))  # type: ignore[misc]
            require(picks == [row["response"] for row in rows], "assessments")
            others.append(Turn(len(rows), operations, cost))
    tell(f"FFT, {len(rows)} assessments", "prompts", own, others, peak)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--cases", type=int, default=1, help="of each task's 10; more cases share more")
    parser.add_argument("--only", choices=["portrayal", "fft"])
    arguments = parser.parse_args()
    peak = set_up(arguments.threads)
    peer = Peer()
    if arguments.only != "fft":
        portrayal(peer, peak, arguments.repeats)
    if arguments.only != "portrayal":
        assessments(peer, peak, arguments.repeats, arguments.cases)


if __name__ == "__main__":
    main()
