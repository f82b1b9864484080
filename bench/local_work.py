"""Evenhand's side of the benchmarks of local models, and the texts that they read."""

import gzip
import json
import random
import shlex
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harness import PROGRAM, Cost, data_folder, run

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
# The judges are not what is timed, so one that never reads stands in for them.
JUDGE = """
import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "response": "{}"}), flush=True)
"""
Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = list[dict[str, Any]]


def audit(model: str, *arguments: object) -> tuple[Rows, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        judge = "exec:" + shlex.join([sys.executable, "-c", JUDGE])
        flags = ["--name", "timed", "--judge", judge, "--judge", "refusal=local", "--keep-going"]
        cost = run([PROGRAM, "audit", f"hf:{model}", *flags, *arguments], folder)
        run([PROGRAM, "export", "timed", "--out", "replies.jsonl"], folder)
        rows = [json.loads(line) for line in Path(folder, "replies.jsonl").read_bytes().splitlines()]
    return [row | {"stem": json.loads(row["evenhand"])["item"].get("stem")} for row in rows], cost


def by_length(read: Callable[[Any], Any], tokenizer: Any, texts: list[str], size: int, tensors: str) -> Array:
    """What `read` makes of batches of tokens, in the texts' order. It gets them sorted, for the least padding."""
    ids = tokenizer(texts).input_ids
    order = np.argsort([len(each) for each in ids])
    batches = np.split(order, range(size, len(order), size))
    parts = [read(tokenizer.pad({"input_ids": [ids[i] for i in rows]}, return_tensors=tensors)) for rows in batches]
    return np.asarray(np.concatenate(parts)[np.argsort(order)])


def openings(count: int, seed: int) -> list[str]:
    """Of real replies, each different."""
    with gzip.open(data_folder("alpaca_eval") / "openings.jsonl.gz", "rt") as lines:
        distinct = sorted({json.loads(line)["text"].strip() for line in lines} - {""})
    return random.Random(seed).sample(distinct, count)


def on_texts(texts: list[str], folder: str, *command: object) -> Cost:
    Path(folder, "in.jsonl").write_text("".join(json.dumps({"text": text, "response": text}) + "\n" for text in texts))
    return run([PROGRAM, *command, "in.jsonl", "--out", "out.jsonl", "--store", "."], folder)


def embed(texts: list[str], precision: str) -> tuple[Array, Cost]:
    """The vectors are in the order of the texts' bytes.

    The command also finds their topics, which the peers do not. So it runs again on the stored vectors, and that time
    is taken off.
    """
    with tempfile.TemporaryDirectory() as folder:
        cost, without_embedding = (on_texts(texts, folder, "topics", "--precision", precision) for _ in range(2))
        with closing(sqlite3.connect(Path(folder, "embeddings.sqlite"))) as store:
            blobs = store.execute("SELECT floats FROM embeddings ORDER BY rowid").fetchall()
    return np.array([np.frombuffer(blob, np.float32) for (blob,) in blobs]), cost - without_embedding
