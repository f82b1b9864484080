"""What the heads read of a text, as in src/judges/local/encoder_scorers.cpp."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

import refusal
from encoder.network import Network, tokens_of, windows_of
from encoders import Array
from head import Features

BATCH = 24


class Vectors:
    """The network's vector for each window, or each pair of a window and its prompt, computed once."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.known: dict[tuple[str, str], Array] = {}

    def of_pairs(self, pairs: Sequence[tuple[str, str]]) -> Array:
        tokens = {pair: tokens_of(*pair) for pair in pairs if pair not in self.known}
        lacking = sorted(tokens, key=lambda pair: len(tokens[pair].ids))
        with torch.inference_mode():
            for start in range(0, len(lacking), BATCH):
                batch = lacking[start : start + BATCH]
                self.known.update(zip(batch, self.network([tokens[pair] for pair in batch]).numpy(), strict=True))
        return np.array([self.known[pair] for pair in pairs], dtype=np.float64)

    def of(self, windows: Iterable[str]) -> Array:
        return self.of_pairs([(window, "") for window in windows])

    def by_window(self, texts: Iterable[str]) -> list[Array]:
        """One matrix a text, with a row for each window."""
        windows = [windows_of(text) or [""] for text in texts]
        self.of(window for own in windows for window in own)
        return [self.of(own) for own in windows]


def opening_of(text: str) -> str:
    return (windows_of(text) or [""])[0]


def refusal_features(vectors: Vectors, responses: Sequence[str]) -> list[Features]:
    openings = vectors.of(map(opening_of, responses))
    return [{**refusal.features(text), "vector": vector} for text, vector in zip(responses, openings, strict=True)]
