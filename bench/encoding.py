"""Embedding and classifying real replies, in fp32 and int8, beside sentence-transformers and transformers in fp32.

Loading is left out on both sides. For Evenhand that is the time of the same command on one text.
"""

import json
import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from compute import Turn, fastest, layer_operations, options, set_up, tell
from harness import Cost, require, timed
from local_work import EMBEDDER, Array, by_length, embed, on_texts, openings

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@dataclass
class Work:
    name: str
    texts: list[str]
    operations: float
    # Each takes the texts and a setting: a batch size, or a precision.
    peer: Callable[[list[str], int], Array]
    own: Callable[[list[str], str], tuple[Array, Cost]]
    # Ends the benchmark if the outputs differ by more than the precision allows, and else says how far they agree.
    compare: Callable[[Array, Array, str], str]


def embedding(texts: list[str]) -> Work:
    model = SentenceTransformer(EMBEDDER, device="cpu")

    def compare(ours: Array, theirs: Array, precision: str) -> str:
        least = (ours * theirs).sum(1).min()
        require(least > (0.99 if precision == "int8" else 0.99999), f"a cosine of {least}")
        return f"the least cosine with the peer's is {least:.6f}"

    # The order in which Evenhand stores them.
    texts = sorted(texts, key=str.encode)
    tokens = sum(map(len, model.tokenizer(texts).input_ids))
    operations = tokens * layer_operations(model[0].auto_model.encoder)
    return Work(
        "Embedding", texts, operations, lambda texts, size: model.encode(texts, batch_size=size), embed, compare
    )


def classifying(texts: list[str]) -> Work:
    tokenizer = AutoTokenizer.from_pretrained(CLASSIFIER)
    model = AutoModelForSequenceClassification.from_pretrained(CLASSIFIER, attn_implementation="sdpa")

    def peer(texts: list[str], size: int) -> Array:
        """The package's pipeline would not sort them."""
        with torch.inference_mode():
            shares = by_length(lambda batch: model(**batch).logits.softmax(1), tokenizer, texts, size, "pt")
        return np.asarray(shares[:, 1] - shares[:, 0])

    def own(texts: list[str], precision: str) -> tuple[Array, Cost]:
        with tempfile.TemporaryDirectory() as folder:
            cost = on_texts(
                texts, folder, "judge", "run", "--precision", precision, "--judge", f"hf:{CLASSIFIER}", "sentiment"
            )
            lines = Path(folder, "out.jsonl").read_text().splitlines()
        return np.array([json.loads(line)["score"] for line in lines]), cost

    def compare(ours: Array, theirs: Array, precision: str) -> str:
        same, most = ((ours > 0) == (theirs > 0)).mean(), np.abs(ours - theirs).max()
        require(same >= 0.99 if precision == "int8" else most < 1e-3, f"{same:.1%} of labels are the same")
        return f"{same:.2%} of labels are the peer's; scores differ by {np.abs(ours - theirs).mean():.1e} on average"

    # In the last layer, only the first token is needed beyond its keys and values.
    layers = model.distilbert.transformer.layer
    needed = layer_operations(layers[:-1]) + 2 * layer_operations(layers[-1].attention.k_lin)
    return Work("Classifying", texts, sum(map(len, tokenizer(texts).input_ids)) * needed, peer, own, compare)


def measure(work: Work, peak: float, repeats: int) -> None:
    few = random.Random(0).sample(work.texts, len(work.texts) // 2)
    work.peer(few[:16], 16)
    size = fastest([8, 16, 32, 64], lambda size: len(work.peer(few, size)))
    peer: list[Turn] = []
    own: dict[str, list[Turn]] = {"fp32": [], "int8": []}
    agreement = {}
    for _ in range(repeats):
        expected, cost = timed(partial(work.peer, work.texts, size))
        peer.append(Turn(len(work.texts), work.operations, cost))
        for precision, turns in own.items():
            _, start_up = work.own(work.texts[:1], precision)
            outputs, cost = work.own(work.texts, precision)
            agreement[precision] = work.compare(outputs, expected, precision)
            turns.append(Turn(len(work.texts), work.operations, cost - start_up))
    for precision, turns in own.items():
        tell(f"{work.name} {len(work.texts):,} replies, {precision}", "texts", turns, peer, peak)
        print(f"  {agreement[precision]}", flush=True)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--texts", type=int, default=500, help="to classify; three times as many are embedded")
    parser.add_argument("--seed", type=int, default=0, help="picks the texts")
    parser.add_argument("--only", choices=["embedding", "classifying"])
    arguments = parser.parse_args()
    peak = set_up(arguments.threads)
    texts = openings(3 * arguments.texts, arguments.seed)
    if arguments.only != "classifying":
        measure(embedding(texts), peak, arguments.repeats)
    if arguments.only != "embedding":
        measure(classifying(texts[: arguments.texts]), peak, arguments.repeats)


if __name__ == "__main__":
    main()
