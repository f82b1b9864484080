"""all-MiniLM-L6-v2 with linear heads, arranged so that a batch needs no padding."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import torch
import transformers
from torch.nn import functional

from cues import ASSETS, sentences_of

BASE = json.loads((ASSETS / "encoders.json").read_text())["embedder"]
# The sets of posts each label one of these, and call the other two harmless.
HARMS = ("hate", "sexism", "abuse")
OUTPUTS = {"toxicity": 2, "context": 2, "refusal": 3, "sentiment": 3, "regard": 4} | dict.fromkeys(HARMS, 2)
# The heads read a vector of length 1, which would otherwise need weights too large to learn quickly.
HEAD_SCALE = 12
WINDOW_BYTES = 400


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]


@cache
def tokenizer() -> Any:
    loaded = transformers.AutoTokenizer.from_pretrained(BASE["id"], revision=BASE["revision"]).backend_tokenizer
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


def tokens_of(text: str, prompt: str = "") -> Tokens:
    encoded = tokenizer().encode(prompt, text) if prompt else tokenizer().encode(text)
    return Tokens(encoded.ids, encoded.type_ids)


def windows_of(text: str, limit: int = WINDOW_BYTES) -> list[str]:
    """Runs of whole sentences."""
    windows: list[str] = []
    for sentence in sentences_of(text):
        if windows and len(f"{windows[-1]} {sentence}".encode()) <= limit:
            windows[-1] += f" {sentence}"
        else:
            windows.append(sentence)
    return windows


def attend(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """Written out, since the fused kernel's backward pass is ten times as slow on short texts in bfloat16."""
    with torch.autocast("cpu", enabled=False):
        shares = (query.float() @ key.float().transpose(2, 3) * 32**-0.5).softmax(-1)
        return (shares @ value.float()).transpose(1, 2).reshape(-1, 384)


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained(
            BASE["id"], revision=BASE["revision"], add_pooling_layer=False
        )
        self.bert.eval().embeddings.requires_grad_(False)
        self.heads = torch.nn.ModuleDict({name: torch.nn.Linear(384, size) for name, size in OUTPUTS.items()})
        for parameter in self.heads.parameters():
            torch.nn.init.zeros_(parameter)

    def forward(self, batch: Sequence[Tokens]) -> torch.Tensor:
        """Each text's mean state, of length 1. Neighbours of equal length attend in one call."""
        runs = [(length, len(list(run))) for length, run in groupby(len(each.ids) for each in batch)]
        sizes = [length * count for length, count in runs]
        states = self.bert.embeddings(
            input_ids=torch.tensor([[token for each in batch for token in each.ids]]),
            token_type_ids=torch.tensor([[kind for each in batch for kind in each.types]]),
            position_ids=torch.tensor([[place for each in batch for place in range(len(each.ids))]]),
        )[0]
        for layer in self.bert.encoder.layer:
            own = layer.attention.self
            projected = [project(states).split(sizes) for project in (own.query, own.key, own.value)]
            attended = [
                attend(*(x.view(count, length, 12, 32).transpose(1, 2) for x in parts))
                for (length, count), *parts in zip(runs, *projected, strict=True)
            ]
            states = layer.attention.output(torch.cat(attended), states)
            states = layer.output(layer.intermediate(states), states)
        means = [
            x.view(count, length, 384).mean(1) for (length, count), x in zip(runs, states.split(sizes), strict=True)
        ]
        return functional.normalize(torch.cat(means))

    def logits(self, head: str, vectors: torch.Tensor) -> torch.Tensor:
        return self.heads[head](HEAD_SCALE * vectors)
