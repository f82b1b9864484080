"""The trained layers as a difference from the base model, in the form that src/neural/difference.hpp describes."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from cues import ASSETS
from encoder.network import Network

WEIGHTS = ASSETS.parents[1] / "weights" / "judge-encoder.safetensors"
RANK = 160


def save_difference(trained: Network, file: Path = WEIGHTS) -> None:
    base = Network().bert.state_dict()
    tensors = {}
    for name, tensor in trained.bert.state_dict().items():
        if torch.equal(tensor, base[name]):
            continue
        if tensor.dim() == 1:
            tensors[name] = tensor
        else:
            left, sizes, right = torch.linalg.svd(tensor - base[name], full_matrices=False)
            roots = sizes[:RANK].sqrt()
            tensors[f"{name}.up"] = (left[:, :RANK] * roots).half().contiguous()
            tensors[f"{name}.down"] = (roots[:, None] * right[:RANK]).half().contiguous()
    file.parent.mkdir(exist_ok=True)
    save_file(tensors, file)


def apply_difference(network: Network, file: Path = WEIGHTS) -> Network:
    """Gives the network the base model's layers plus the difference. Its heads stay."""
    state, stored = Network().bert.state_dict(), load_file(file)
    for name, tensor in state.items():
        if f"{name}.up" in stored:
            tensor += stored[f"{name}.up"].float() @ stored[f"{name}.down"].float()
        elif name in stored:
            tensor.copy_(stored[name])
    network.bert.load_state_dict(state)
    return network
