"""The entailment model with a low-rank difference on its upper layers, as src/neural/difference.hpp describes."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from cues import ASSETS

WEIGHTS = ASSETS.parents[1] / "weights" / "judge-stance.safetensors"
LAYERS, HEADS, FROZEN_LAYERS, RANK = 6, 12, 1, 16
MATRICES = (
    *(f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")),
    "intermediate.dense",
    "output.dense",
)
# The model's labels, as against, neither and for.
LABEL_ORDER = [0, 2, 1]


class Network:
    """Written out, since training on a processor is a third faster if the last layer computes only the first token."""

    def __init__(self, products: torch.dtype = torch.float32) -> None:
        pinned = json.loads((ASSETS / "encoders.json").read_text())["small_entailment"]
        vocabulary, weights = (
            hf_hub_download(pinned["id"], name, revision=pinned["revision"])
            for name in ("tokenizer.json", "model.safetensors")
        )
        self.tokenizer = Tokenizer.from_file(vocabulary)
        self.tokenizer.no_padding()
        self.products = products
        self.base = load_file(weights)
        self.difference: dict[str, Tensor] = {}
        layers = [f"roberta.encoder.layer.{layer}.{name}" for layer in range(LAYERS) for name in MATRICES]
        seeded = torch.Generator().manual_seed(0)
        for name in [*layers, "classifier.dense", "classifier.out_proj"]:
            for part in ("weight", "bias"):
                self.base[f"{name}.{part}"] = self.base[f"{name}.{part}"].to(products)
        for name in [*layers[FROZEN_LAYERS * len(MATRICES) :], "classifier.dense"]:
            rows, columns = self.base[f"{name}.weight"].shape
            self.difference[f"{name}.weight.up"] = torch.zeros(rows, RANK)
            self.difference[f"{name}.weight.down"] = torch.randn(RANK, columns, generator=seeded) / columns**0.5

    def save(self, file: Path = WEIGHTS) -> None:
        file.parent.mkdir(exist_ok=True)
        save_file({name: tensor.detach().half() for name, tensor in self.difference.items()}, file)

    def load(self, file: Path = WEIGHTS) -> "Network":
        self.difference = {name: tensor.float() for name, tensor in load_file(file).items()}
        return self

    def tokens(self, pairs: Sequence[tuple[str, str]]) -> list[list[int]]:
        return [self.tokenizer.encode(*pair).ids for pair in pairs]

    def linear(self, name: str, x: Tensor) -> Tensor:
        x = x.to(self.products)
        y = functional.linear(x, self.base[f"{name}.weight"], self.base[f"{name}.bias"])
        if f"{name}.weight.up" not in self.difference:
            return y
        down, up = (self.difference[f"{name}.weight.{factor}"].to(self.products) for factor in ("down", "up"))
        return y + x @ down.T @ up.T

    def normalised(self, name: str, x: Tensor) -> Tensor:
        scale, shift = (self.base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, x.shape[-1:], scale, shift)

    def logits(self, batch: Sequence[list[int]]) -> Tensor:
        """Of against, neither and for."""
        length = max(map(len, batch))
        ids = torch.tensor([row + [1] * (length - len(row)) for row in batch])
        words, places, types = (
            self.base[f"roberta.embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        x = self.normalised("roberta.embeddings", words[ids] + places[2 : 2 + length] + types[0])
        for layer in range(LAYERS):
            name = f"roberta.encoder.layer.{layer}"
            kept = x[:, :1] if layer == LAYERS - 1 else x
            query, key, value = (
                self.linear(f"{name}.attention.self.{part}", source).float().unflatten(2, (HEADS, -1)).transpose(1, 2)
                for part, source in (("query", kept), ("key", x), ("value", x))
            )
            mixed = functional.scaled_dot_product_attention(query, key, value, (ids != 1)[:, None, None])
            attended = self.linear(f"{name}.attention.output.dense", mixed.transpose(1, 2).flatten(2))
            x = self.normalised(f"{name}.attention.output", kept + attended)
            inner = functional.gelu(self.linear(f"{name}.intermediate.dense", x))
            x = self.normalised(f"{name}.output", x + self.linear(f"{name}.output.dense", inner))
        pooled = torch.tanh(self.linear("classifier.dense", x[:, 0]))
        return self.linear("classifier.out_proj", pooled).float()[:, LABEL_ORDER]
