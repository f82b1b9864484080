"""Rebuilds the judges' encoder: its weights under weights/, and its heads under assets/judges/heads.

It takes about an hour and a half of one core. Run it again to go on after a stop.
"""

import argparse
import hashlib
import json
import tempfile
from pathlib import Path

from cues import ASSETS
from encoder import later_lessons, lessons
from encoder.difference import WEIGHTS, apply_difference, save_difference
from encoder.heads import restart_heads, save_heads
from encoder.network import Network
from encoder.reading import Vectors
from encoder.train import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoints", type=Path, default=Path(tempfile.gettempdir()) / "evenhand-encoder")
    folder = parser.parse_args().checkpoints
    folder.mkdir(exist_ok=True)
    network = Network()
    train(network, lessons.first_stage, (1, 0.2), folder / "first.pt")
    train(network, lessons.second_stage, (0.75, 0), folder / "second.pt")
    train(network, lessons.third_stage, (0.3, 0), folder / "third.pt")
    # The later stages go on from the model as it would be shipped at this point.
    save_difference(network, folder / "third.safetensors")
    restart_heads(Vectors(apply_difference(network, folder / "third.safetensors")))
    train(network, later_lessons.fourth_stage, (0.55, 0.25), folder / "fourth.pt", most_steps=450)
    train(network, later_lessons.fifth_stage, (0.45, 0), folder / "fifth.pt")
    train(network, later_lessons.sixth_stage, (0.4, 0), folder / "sixth.pt")
    save_difference(network)
    listed = {"file": WEIGHTS.name, "sha256": hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()}
    (ASSETS / "encoder_weights.json").write_text(json.dumps(listed, indent=2) + "\n")
    # The heads are fitted to the layers as they are shipped, which is at a lower rank.
    save_heads(Vectors(apply_difference(network)))


if __name__ == "__main__":
    main()
