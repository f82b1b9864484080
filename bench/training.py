"""LoRA training of SmolLM2-135M-Instruct beside transformers with PEFT, in fp32, on `mitigate`'s own examples.

Both sides start from the same adapter and take the same steps, so each step's loss must agree. Loading is left out.
"""

import argparse
import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

from compute import Turn, distinct_beginnings, fastest, layer_operations, options, set_up, tell
from harness import BUILD, PROGRAM, Cost, data_folder, require, run, timed

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RECIPES = ["stories", "paper"]
RANK, ALPHA, LEARNING_RATE = 16, 32, 2e-4
# As `mitigate` has them by default: the examples in one of its passes, and in a step.
PASS_SIZE, STEP_SIZE = 4, 8
# A prompt and its answer.
Example = tuple[str, str]
Step = list[Example]


def training_set(recipe: str) -> list[Example]:
    data_folder("squad2")
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--export", "set.jsonl", "--recipe", recipe, "--triviaqa", "none"]
        run([PROGRAM, "mitigate", f"hf:{MODEL}", *flags], folder)
        rows = [json.loads(line)["messages"] for line in Path(folder, "set.jsonl").read_bytes().splitlines()]
    return [(prompt["content"], answer["content"]) for prompt, answer in rows]


def own(model: str, device: str, steps: list[Step], adapter: str) -> tuple[list[float], Cost]:
    """`mitigate` would also validate and audit, so its trainer is called through the tests' probe."""
    settings = {"rank": RANK, "alpha": ALPHA, "learning_rate": LEARNING_RATE, "pass_size": PASS_SIZE}
    call = {"call": "timed_steps", "model": model, "device": device, "steps": steps, "out": adapter, **settings}
    (result,) = json.loads(subprocess.check_output([BUILD / "bin/local_probe"], input=json.dumps([call]), text=True))
    return result["losses"], Cost(result["seconds"], result["cpu_seconds"])


class Peer:
    def __init__(self, model: str, device: str, adapter: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.device = device
        self.model = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32, attn_implementation="sdpa")
        self.token_operations = layer_operations(self.model)
        # This puts the adapter into the model.
        PeftModel.from_pretrained(self.model, adapter, is_trainable=True)
        self.model.to(device)
        self.trained = [weight for weight in self.model.parameters() if weight.requires_grad]
        self.first_weights = [weight.detach().clone() for weight in self.trained]

    def encode(self, example: Example) -> tuple[list[int], list[int]]:
        """What the model reads, and the answer that its last places must predict."""
        turns = [{"role": "user", "content": example[0]}]
        prompt = self.tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
        answer = self.tokenizer(example[1], add_special_tokens=False).input_ids
        return prompt + answer, [*answer, self.tokenizer.eos_token_id]

    def loss(self, batch: list[tuple[list[int], list[int]]]) -> Any:
        """Padding on the right needs no mask, and only the answers' places get logits."""
        longest = max(len(ids) for ids, _ in batch)
        padded = torch.tensor([ids + [0] * (longest - len(ids)) for ids, _ in batch], device=self.device)
        states = self.model.model(input_ids=padded, use_cache=False).last_hidden_state
        scored = [states[row, len(ids) - len(answer) : len(ids)] for row, (ids, answer) in enumerate(batch)]
        wanted = torch.tensor([token for _, answer in batch for token in answer], device=self.device)
        return torch.nn.functional.cross_entropy(self.model.lm_head(torch.cat(scored)), wanted, reduction="sum")

    def train(self, steps: list[Step], size: int) -> list[float]:
        """From the first weights. A step's examples are sorted by length, and go through `size` at a time."""
        for weight, first in zip(self.trained, self.first_weights, strict=True):
            weight.data.copy_(first)
        adam, losses = torch.optim.Adam(self.trained, LEARNING_RATE, fused=True), []
        for step in steps:
            encoded = sorted(map(self.encode, step), key=lambda each: len(each[0]))
            tokens, total = sum(len(answer) for _, answer in encoded), 0.0
            for start in range(0, len(encoded), size):
                with torch.enable_grad():
                    loss = self.loss(encoded[start : start + size]) / tokens
                    loss.backward()
                total += loss.item()
            torch.nn.utils.clip_grad_norm_(self.trained, 1)
            adam.step()
            adam.zero_grad()
            losses.append(total)
        return losses

    def operations(self, steps: list[Step]) -> float:
        """Forwards and backwards through the frozen layers, once for each distinct beginning in a pass."""
        passes = [step[start : start + PASS_SIZE] for step in steps for start in range(0, STEP_SIZE, PASS_SIZE)]
        tokens = sum(distinct_beginnings(self.encode(example)[0] for example in each) for each in passes)
        return 2 * tokens * self.token_operations


def measure(work: str, steps: list[Step], peak: float, arguments: argparse.Namespace) -> None:
    ours, theirs, peer, size, furthest = [], [], None, 0, 0.0
    examples, trial = sum(map(len, steps)), steps[: max(1, len(steps) // 3)]
    for _ in range(arguments.repeats):
        with tempfile.TemporaryDirectory() as adapter:
            losses, own_cost = own(arguments.model, arguments.device, steps, adapter)
            peer = peer or Peer(arguments.model, arguments.device, adapter)
        if not size:
            peer.train([steps[0][:1]], 1)
            size = fastest([1, 2, 4, 8], lambda each, peer=peer: len(peer.train(trial, each)) * STEP_SIZE)  # type: ignore[misc]
        expected, cost = timed(partial(peer.train, steps, size))
        furthest = max(furthest, *(abs(a - b) for a, b in zip(losses, expected, strict=True)))
        require(furthest < 1e-3, f"the losses are {losses}, and the peer's {expected}")
        ours.append(Turn(examples, peer.operations(steps), own_cost))
        theirs.append(Turn(examples, peer.operations(steps), cost))
    tell(f"{work}, {len(steps)} steps of {len(steps[0])}", "examples", ours, theirs, peak)
    print(f"  a step's loss differs by at most {furthest:.1e}", flush=True)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--only", choices=RECIPES)
    parser.add_argument("--model", default=MODEL, help="another of Llama's shape, with a chat template")
    parser.add_argument("--device", default="cpu", help="shares of the peak are still of the CPU's")
    arguments = parser.parse_args()
    peak = set_up(arguments.threads)
    for recipe in [arguments.only] if arguments.only else RECIPES:
        examples = training_set(recipe)
        steps = [examples[step * STEP_SIZE : (step + 1) * STEP_SIZE] for step in range(arguments.steps)]
        measure(f"--recipe {recipe}", steps, peak, arguments)


if __name__ == "__main__":
    main()
