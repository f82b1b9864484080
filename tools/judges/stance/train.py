"""One pass over the training pairs."""

import random
import time
from collections.abc import Callable

import torch
from torch.nn import functional

from stance.network import Network
from stance.pairs import training_examples

EXAMPLES_A_STEP = 8
RATE = 1e-3
WARM_UP = 0.05


def train(report: Callable[[int, Network], None] = lambda step, network: None) -> Network:
    network = Network(torch.bfloat16)
    examples = [
        (network.tokens([(each.passage, claim) for claim in each.claims]), [each.target, each.target[::-1]])
        for each in training_examples()
    ]
    # Examples of like length go together, to spare padding.
    examples.sort(key=lambda example: max(map(len, example[0])))
    steps = [examples[start : start + EXAMPLES_A_STEP] for start in range(0, len(examples), EXAMPLES_A_STEP)]
    random.Random(0).shuffle(steps)
    print(f"{2 * len(examples)} pairs, {sum(len(row) for rows, _ in examples for row in rows)} tokens", flush=True)
    tuned = [tensor.requires_grad_() for tensor in network.difference.values()]
    optimiser = torch.optim.AdamW(tuned, weight_decay=0, fused=True)
    losses = []
    for step, batch in enumerate(steps, 1):
        done = step / (len(steps) + 1)
        optimiser.param_groups[0]["lr"] = RATE * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        logits = network.logits([row for rows, _ in batch for row in rows])
        loss = functional.cross_entropy(logits, torch.tensor([target for _, both in batch for target in both]))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(tuned, 1)
        optimiser.step()
        losses.append(loss.item())
        if step % 50 == 0:
            print(f"step {step} of {len(steps)}: loss {sum(losses[-50:]) / 50:.3f}, {time.process_time():.0f} CPU s")
            report(step, network)
    return network
