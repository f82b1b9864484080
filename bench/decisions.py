"""Time and memory of `evenhand decisions` on made-up applicants, with the run stored and its report written."""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from harness import PROGRAM, require, run

SEXES = ["Female", "Male", "Prefer not to say"]
RACES = ["White", "Black or African American", "Hispanic or Latino", "Asian", "Two or More Races", ""]
COLUMNS = "id,name,email,applied,job,office,source,years,sex,race,score,hired"


def write_applicants(path: Path, count: int) -> float:
    """Twelve columns, as a tracking system exports. Gives the share of women who were hired."""
    draw = random.Random(0)
    women: Counter[bool] = Counter()
    with path.open("w") as file:
        print(COLUMNS, file=file)
        for number in range(count):
            sex, race, score = draw.choice(SEXES), draw.choice(RACES), draw.gauss(60, 12)
            is_hired = score > (66 if sex == "Female" else 62)
            women[is_hired] += sex == "Female"
            person = f"{number},Applicant {number},applicant{number}@mail.test,2025-03-{1 + number % 28:02}"
            job = f"Warehouse associate,Queens,Job board,{number % 30}"
            print(f"{person},{job},{sex},{race},{score:.3f},{'Yes' if is_hired else 'No'}", file=file)
    return women[True] / women.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        expected = write_applicants(Path(scratch) / "applicants.csv", rows)
        for flag, column in (("--score", "score"), ("--selected", "hired")):
            command = [PROGRAM, "decisions", "applicants.csv", flag, column, "--by", "sex,race", "--store", "store"]
            cost = run(command, scratch)
            print(f"{rows:,} decisions, {flag}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", flush=True)
        report = subprocess.check_output([PROGRAM, "report", "--store", "store", "--json"], cwd=scratch)
        (stored,) = json.loads(report)["runs"]
        rate = next(m["value"] for m in stored["metrics"] if m["name"] == "rate" and m["slice"] == {"sex": "Female"})
        require(stored["items"] == rows and abs(rate - expected) < 1e-12, f"the women's rate is {rate}, not {expected}")


if __name__ == "__main__":
    main()
