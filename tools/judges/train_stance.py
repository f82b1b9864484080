"""Trains the stance judge's model, lists its weights, and fits its heads. See docs/judge-accuracy.md."""

import hashlib
import json

from cues import ASSETS
from stance import heads
from stance.network import WEIGHTS
from stance.train import train


def main() -> None:
    train().save()
    listing = {"file": WEIGHTS.name, "sha256": hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()}
    (ASSETS / "stance_weights.json").write_text(json.dumps(listing, indent=2) + "\n")
    heads.main()


if __name__ == "__main__":
    main()
