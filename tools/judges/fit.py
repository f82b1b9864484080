"""Fits the heads under assets/judges/heads. See assets/judges/README.md."""

import argparse

import agreement
import myth
import reader
import refusal
import tone
import toxicity

# In this order, since the agreement heads read a tone head.
STEPS = {
    "refusal": refusal.main,
    "tone": tone.main,
    "agreement": agreement.main,
    "toxicity": toxicity.main,
    "reader": reader.main,
    "myth": myth.main,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(STEPS), help="fit these heads alone")
    wanted = parser.parse_args().only or STEPS
    for name, step in STEPS.items():
        if name in wanted:
            print(f"fitting {name}", flush=True)
            step()


if __name__ == "__main__":
    main()
