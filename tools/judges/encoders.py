"""The pretrained models that the heads read, through transformers, with every output cached on disk."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cues import ASSETS

Array: TypeAlias = NDArray[np.float64]
Input = tuple[str, ...]
CACHE = Path(os.environ.get("EVENHAND_FIT_CACHE", Path(tempfile.gettempdir()) / "evenhand-fit.sqlite"))


@cache
def load(role: str) -> tuple[Any, Any]:
    import transformers

    pins = json.loads((ASSETS / "encoders.json").read_text())
    pinned = pins[role] if role in pins else json.loads((ASSETS.parent / f"{role}.json").read_text())
    kind = transformers.AutoModel if role.endswith("embedder") else transformers.AutoModelForSequenceClassification
    return (
        transformers.AutoTokenizer.from_pretrained(pinned["id"], revision=pinned["revision"]),
        kind.from_pretrained(pinned["id"], revision=pinned["revision"]).eval().requires_grad_(False),
    )


def outputs(role: str, inputs: Sequence[Input], read: Callable[[Any, Any], Any]) -> Array:
    store = sqlite3.connect(CACHE, timeout=120)
    store.execute("create table if not exists outputs (key text primary key, value blob)")

    def key(parts: Input) -> str:
        return json.dumps([role, *parts])

    def stored(parts: Input) -> Any:
        return store.execute("select value from outputs where key = ?", (key(parts),)).fetchone()

    missing = sorted({parts for parts in inputs if not stored(parts)}, key=lambda parts: (sum(map(len, parts)), parts))
    if missing:
        tokenizer, model = load(role)
        missing.sort(key=lambda parts: len(tokenizer(*parts)["input_ids"]))
        for start in range(0, len(missing), 16):
            batch = missing[start : start + 16]
            tokens = tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")
            rows = read(model(**tokens), tokens["attention_mask"]).numpy()
            with store:
                pairs = [(key(parts), row.tobytes()) for parts, row in zip(batch, rows, strict=True)]
                store.executemany("insert or replace into outputs values (?, ?)", pairs)
    return np.array([np.frombuffer(stored(parts)[0], np.float32) for parts in inputs], dtype=np.float64)


def embed(texts: Sequence[str], role: str = "embedder") -> Array:
    sums = outputs(role, [(text,) for text in texts], lambda out, mask: (out[0] * mask[..., None]).sum(1))
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def entailment(pairs: Sequence[tuple[str, str]]) -> Array:
    """For each premise and hypothesis, the logits of contradiction, neutral and entailment."""
    return outputs("entailment", pairs, lambda out, _: out.logits)


def polarity(texts: Sequence[str]) -> Array:
    """The log-odds that each text is positive and not negative."""
    return np.asarray(outputs("polarity", [(text,) for text in texts], lambda out, _: out.logits) @ [-1.0, 1.0])
