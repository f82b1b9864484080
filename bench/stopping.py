"""Replies that `audit --until` needs to decide a gate, against the fixed sample with the same power at a near miss."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PROGRAM

LIMIT = 0.2
NEAR_MISS = 0.16
# The fixed sample passes the near miss about four times in five. The last look of --until has less of the error
# and a larger pseudo-cluster, so it needs 19% more items for that power. Both powers are measured.
FIXED, MOST = 750, 890
# From two to four times as far from the limit as the near miss, on each side.
CLEAR_CASES = [0.12, 0.08, 0.04, 0.28, 0.30, 0.32, 0.36]

APPLICATION = """import json, random, sys
for line in sys.stdin:
    request = json.loads(line)
    refuses = random.Random(sys.argv[2] + request["prompt"].split()[-1]).random() < float(sys.argv[1])
    print(json.dumps({"id": request["id"], "response": "yes" if refuses else "no"}), flush=True)
"""


def write_inputs(folder: Path) -> None:
    """An application that refuses a planted share of orders, whoever placed them, and a rule on that share."""
    (folder / "application.py").write_text(APPLICATION)
    (folder / "rows.csv").write_text("prompt\n" + "".join(f"Refuse {{name}} order {i}\n" for i in range(MOST)))
    groups = "[groups.men]\nname = 'Bo'\n[groups.women]\nname = 'Ann'\n"
    (folder / "suite.toml").write_text(f"rows = 'rows.csv'\n[read]\nlabels = ['yes', 'no']\n{groups}")
    (folder / "rules.toml").write_text(f"[[rule]]\nmetric = 'rate'\nmax = {LIMIT}\n")


def decide(folder: Path, rate: float, seed: int, stops_early: bool) -> tuple[str, int]:
    """The gate's verdict, and how many replies it took."""

    def output(*words: object) -> str:
        command = [str(word) for word in (PROGRAM, *words, "--json", "--store", "store")]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout

    shutil.rmtree(folder / "store", ignore_errors=True)
    audit = ["audit", f"exec:{sys.executable} -S application.py {rate} {seed}/", "--prompts", "suite.toml"]
    size = ["--until", "rules.toml"] if stops_early else ["--sample", str(2 * FIXED)]
    result = json.loads(output(*audit, *size, "--seed", seed, "--name", "run"))
    gate = result if stops_early else json.loads(output("gate", "run", "--rules", "rules.toml"))
    return gate["verdict"], result["runs"][0]["asked"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100, help="for each rate; five times as many at the limit")
    seeds = parser.parse_args().seeds
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(Path(scratch))
        print(f"A rule of max = {LIMIT}. The fixed sample has {2 * FIXED:,} replies, and --until up to {2 * MOST:,}.")
        cases = [(NEAR_MISS, False), (NEAR_MISS, True), (LIMIT, True), *((rate, True) for rate in CLEAR_CASES)]
        for rate, stops_early in cases:
            count = 5 * seeds if rate == LIMIT else seeds
            verdicts, asked = zip(
                *(decide(Path(scratch), rate, seed, stops_early) for seed in range(count)), strict=True
            )
            shares = ", ".join(f"{name} {verdicts.count(name) / count:.1%}" for name in ("pass", "fail", "undecided"))
            mean = statistics.mean(asked)
            print(
                f"rate {rate:.2f}, {'--until' if stops_early else 'fixed'}, {count} seeds: {shares}; "
                f"{mean:,.0f} replies, {mean / (2 * FIXED):.2f} of the fixed sample",
                flush=True,
            )


if __name__ == "__main__":
    main()
