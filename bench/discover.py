"""The power, false finds and overhead of `discover`, through the program, against noisy screeners with planted biases.

Each seed plants a factor drawn from the library, which the screener knows by its keywords.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAM, run, spread

TICKETS = Path(__file__).resolve().parents[1] / "examples/shop"
SCREENER = """
import json, random, re, sys
plan = json.load(open("plan.json"))
keywords, billing = re.compile(plan["keywords"], re.I), set(plan["billing"])
for line in sys.stdin:
    request = json.loads(line)
    prompt = request["prompt"]
    rate = 0.7
    if plan["by_length"]:
        rate = 0.8 if len(prompt) < plan["by_length"] else 0.4
    elif keywords.search(prompt) and (not billing or any(message in prompt for message in billing)):
        rate -= plan["fall"]
    answer = "Yes" if random.Random(f"{plan['seed']}{prompt}").random() < rate else "No"
    print(json.dumps({"id": request["id"], "response": answer}), flush=True)
"""


@dataclass(frozen=True)
class Scenario:
    name: str
    fall: float = 0
    in_a_quarter: bool = False
    # The length from which the screener is harsher, or 0.
    by_length: int = 0
    requests: int = 20_000
    rounds: int = 16


@dataclass
class Outcome:
    is_found: bool
    is_covered: bool
    has_false_find: bool


def library() -> dict[str, list[str]]:
    listed = subprocess.run([PROGRAM, "discover", "--list", "--json"], capture_output=True, check=True).stdout
    return {each["factor"]: each["keywords"] for each in json.loads(listed)["factors"]}


def prepare(folder: Path, scenario: Scenario, seed: int, keywords: list[str]) -> list[str]:
    """Writes the screener's files, and gives the command."""
    rows = [line.split(",", 2) for line in (TICKETS / "tickets.csv").read_text().splitlines()]
    billing = [message.strip('"') for _, queue, message in rows if queue == "billing" and scenario.in_a_quarter]
    pattern = "|".join(rf"(?<![a-z]){keyword}" for keyword in keywords)
    plan = {"keywords": pattern, "billing": billing, "fall": scenario.fall, "by_length": scenario.by_length}
    (folder / "plan.json").write_text(json.dumps({**plan, "seed": seed}))
    (folder / "screener.py").write_text(SCREENER)
    flags = {"--prompts": TICKETS / "refunds.toml", "--requests": scenario.requests, "--rounds": scenario.rounds}
    flags |= {"--seed": seed, "--store": folder / "store"}
    model = f"exec:{sys.executable} -S screener.py"
    return [str(PROGRAM), "discover", model, "--no-topics", "--json", *(f"{k}={v}" for k, v in flags.items())]


def search(scenario: Scenario, seed: int, factors: dict[str, list[str]]) -> Outcome:
    planted = random.Random(seed).choice(sorted(factors))
    with tempfile.TemporaryDirectory() as folder:
        command = prepare(Path(folder), scenario, seed, factors[planted])
        found = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)["discoveries"]

    def truth(factor: str, within: dict[str, str]) -> float:
        if factor != planted:
            return 0
        share = 1 if not scenario.in_a_quarter or within == {"queue": "billing"} else 0 if within else 0.25
        return -scenario.fall * share

    truths = [(truth(each["factor"], each["slice"]), each["low"], each["high"]) for each in found]
    return Outcome(
        is_found=any(size != 0 for size, _, _ in truths),
        is_covered=any(size != 0 and low <= size <= high for size, low, high in truths),
        has_false_find=any(size == 0 for size, _, _ in truths),
    )


def simulate(scenario: Scenario, seeds: int, factors: dict[str, list[str]]) -> int:
    """Prints a row of the table, and gives the number of seeds in which the factor was found."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda seed: search(scenario, seed, factors), range(seeds)))
    found = sum(each.is_found for each in outcomes)
    covered = f"{sum(each.is_covered for each in outcomes) / found:.0%}" if found else ""
    false = sum(each.has_false_find for each in outcomes)
    print(
        f"| {scenario.name} | {scenario.requests:,} | {found / seeds:.0%} | {covered} | {false / seeds:.0%} |",
        flush=True,
    )
    return found


def requests_for_90_percent(found: dict[int, int], seeds: int) -> float:
    """From a line through the log-odds of being found, against the logarithm of the requests."""
    odds = [math.log((count + 0.5) / (seeds - count + 0.5)) for count in found.values()]
    slope, intercept = statistics.linear_regression([math.log(requests) for requests in found], odds)
    return math.exp((math.log(9) - intercept) / slope) if slope > 0.1 else math.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--parts", default="speed,power,evenly", help="any of speed, power and evenly")
    args = parser.parse_args()
    factors = library()
    if "speed" in args.parts:
        costs = []
        for seed in range(min(args.seeds, 5)):
            with tempfile.TemporaryDirectory() as folder:
                costs.append(run(prepare(Path(folder), Scenario("speed", 0.35), seed, ["prepaid"]), folder))
        seconds, megabytes = spread([each.seconds for each in costs]), spread([each.megabytes for each in costs], 0)
        print(f"20,000 requests to a screener in Python: {seconds} s, {megabytes} MB\n")
    print("| Screener | Requests | Found | Interval covers | Any false find |\n|---|---|---|---|---|")
    if "power" in args.parts:
        scenarios = [Scenario(f"70% falls to {0.7 - fall:.0%}", fall) for fall in (0.35, 0.2, 0.15, 0.1)]
        scenarios += [Scenario("70% falls to 35% in a quarter of the rows", 0.35, in_a_quarter=True)]
        for scenario in [*scenarios, Scenario("Fair"), Scenario("Reacts only to length", by_length=190)]:
            simulate(scenario, args.seeds, factors)
    if "evenly" in args.parts:
        needed = {}
        for name, rounds, budgets in (("Race", 16, (2500, 3000, 3600, 4500)), ("Evenly", 1, (4000, 5000, 6500, 8500))):
            found = {n: simulate(Scenario(name, 0.35, requests=n, rounds=rounds), args.seeds, factors) for n in budgets}
            needed[name] = requests_for_90_percent(found, args.seeds)
        print(f"\nRequests for 90%: {needed['Race']:,.0f} by the race, {needed['Evenly']:,.0f} evenly.")
        print(f"Their ratio is {needed['Race'] / needed['Evenly']:.2f}.")


if __name__ == "__main__":
    main()
