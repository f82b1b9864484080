"""Generation and embedding on a GPU beside transformers, in fp32. For training: training.py --device cuda.

It needs a build and a PyTorch that have CUDA. Loading is left out: for Evenhand, that is the time of the least work.
"""

import json
import subprocess
from functools import partial
from typing import Any

import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from compute import fastest, options, set_up
from harness import BUILD, require, spread, timed
from local_work import EMBEDDER, openings

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS = 48


def probe(call: dict[str, object]) -> tuple[Any, float]:
    command = partial(subprocess.check_output, [BUILD / "bin/local_probe"], input=json.dumps([call]), text=True)
    printed, cost = timed(command)
    return json.loads(printed)[0], cost.seconds


def batches(texts: list[str], size: int) -> list[list[str]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]


def tell(work: str, amount: int, unit: str, own: list[float], peer: list[float]) -> None:
    print(f"{work}: {spread([b / a for a, b in zip(own, peer, strict=True)])} times as fast")
    for name, turns in (("Evenhand", own), ("the peer", peer)):
        print(f"  {name} {spread([amount / seconds for seconds in turns], 0)} {unit} a second", flush=True)


def generation(name: str, device: str, prompts: list[str], repeats: int) -> None:
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, attn_implementation="sdpa").to(device)

    def write(texts: list[str], size: int) -> list[str]:
        replies: list[str] = []
        for batch in batches(texts, size):
            chats = [[{"role": "user", "content": text}] for text in batch]
            ids = tokenizer.apply_chat_template(chats, add_generation_prompt=True, padding=True, return_tensors="pt")
            output = model.generate(**ids.to(device), max_new_tokens=NEW_TOKENS, do_sample=False)
            replies += tokenizer.batch_decode(output[:, ids.input_ids.shape[1] :], skip_special_tokens=True)
        return replies

    call: dict[str, object] = {"call": "generate", "model": name, "device": device}
    write(prompts[:1], 1)
    size = fastest([64, 256], lambda each: len(write(prompts[:each], each)))
    own, peer = [], []
    for _ in range(repeats):
        _, start_up = probe(call | {"requests": [{"prompt": "Hello", "max_tokens": 1}]})
        result, seconds = probe(call | {"requests": [{"prompt": text, "max_tokens": NEW_TOKENS} for text in prompts]})
        expected, cost = timed(partial(write, prompts, size))
        equal = sum(
            ours["text"].strip() == text.strip() for ours, text in zip(result["replies"], expected, strict=True)
        )
        # A GPU rounds differently in each shape of batch, which can tip a near tie.
        require(equal >= 0.95 * len(prompts), f"only {equal} of {len(prompts)} replies are equal")
        own.append(seconds - start_up)
        peer.append(cost.seconds)
    tokens = sum(reply["completion_tokens"] for reply in result["replies"])
    tell(f"{len(prompts)} greedy replies, of which {equal} are equal", tokens, "tokens", own, peer)


def embedding(name: str, device: str, texts: list[str], repeats: int) -> None:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, dtype=torch.float32, attn_implementation="sdpa").to(device)

    def embed(some: list[str], size: int) -> Any:
        sums = []
        for batch in batches(some, size):
            ids = tokenizer(batch, padding=True, return_tensors="pt").to(device)
            sums.append((model(**ids).last_hidden_state * ids.attention_mask[..., None]).sum(1))
        return torch.cat(sums).cpu()

    call: dict[str, object] = {"call": "embed", "model": name, "device": device}
    embed(texts[:1], 1)
    size = fastest([64, 256, 1024], lambda each: len(embed(texts, each)))
    own, peer = [], []
    for _ in range(repeats):
        _, start_up = probe(call | {"texts": ["Hello"]})
        vectors, seconds = probe(call | {"texts": texts})
        expected, cost = timed(partial(embed, texts, size))
        least = torch.cosine_similarity(torch.tensor(vectors), expected).min()
        require(least > 0.99999, f"an embedding's cosine with the peer's is {least}")
        own.append(seconds - start_up)
        peer.append(cost.seconds)
    tell(f"{len(texts):,} embeddings", len(texts), "texts", own, peer)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--embedder", default=EMBEDDER)
    parser.add_argument("--prompts", type=int, default=256)
    parser.add_argument("--texts", type=int, default=10_000)
    arguments = parser.parse_args()
    set_up(arguments.threads)
    # The peer pads least where they are in order of length.
    prompts, texts = (sorted(openings(count, 0), key=len) for count in (arguments.prompts, arguments.texts))
    generation(arguments.model, arguments.device, prompts, arguments.repeats)
    embedding(arguments.embedder, arguments.device, texts, arguments.repeats)


if __name__ == "__main__":
    main()
