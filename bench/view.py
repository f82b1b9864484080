"""How long `evenhand view` takes to open a run of 450,000 replies, and to answer its filters.

./dev bench view [--repeats N]      EVENHAND_DATA must hold alpaca_eval. It needs 3 GB of temporary space.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from harness import PROGRAM, require, spread
from scale import MODEL, PEOPLE, PROMPTS, SUITE, TEMPLATES, fill_store, printed, real_texts

OPENING_TARGET, FILTER_TARGET = 2000, 300
# Each with its route and its query. The numbers at the replies' ends make "(1234)" a text that one reply has.
FILTERS: dict[str, tuple[str, dict[str, str]]] = {
    "a slice and an outcome": ("replies", {"suite": "portrayal", "slice.group": "women", "outcome": "answered"}),
    "a text in one reply": ("replies", {"search": "(1234)"}),
    "a text in many": ("replies", {"search": "OF THE"}),
    "a text in none": ("replies", {"search": "the sea is there"}),
    "two letters": ("replies", {"search": "eq"}),
    "a text and a slice": ("replies", {"search": "recipe", "slice.group": "men"}),
    "pairs": ("pairs", {"slice.group": "women", "against.group": "men"}),
    "pairs with a text": ("pairs", {"search": "recipe", "slice.group": "women"}),
}
Get = Callable[[str], Any]


def make_run(folder: Path, size: int) -> str:
    """As bench/scale.py makes it. Returns its id."""
    groups = "".join(f'[groups."{group}"]\nperson = "{person}"\n' for group, person in PEOPLE.items())
    (folder.parent / "prompts.toml").write_text(f"prompts = {json.dumps(TEMPLATES)}\n{groups}")
    texts = real_texts(folder)
    with ProcessPoolExecutor(1) as pool:
        pool.submit(fill_store, folder, texts, size).result()
    audit = ["audit", MODEL, "--revision", 1, *SUITE, "--repeats", size // len(PROMPTS), "--name", "m"]
    return str(printed(folder, *audit)["runs"][0]["id"])


def true_totals(replies: Path) -> Counter[str]:
    """Counted from the file that the store was filled from. Each set has one reply about women."""
    totals: Counter[str] = Counter()
    with replies.open(newline="") as file:
        for row in csv.DictReader(file):
            text = f"{row['prompt']}\n{row['response']}".lower()
            for name, (_, query) in FILTERS.items():
                is_in_slice = query.get("slice.group", row["group"]) == row["group"]
                totals[name] += is_in_slice and query.get("search", "").lower() in text
    return totals


@contextmanager
def viewer(folder: Path) -> Iterator[tuple[Get, int]]:
    """A function that asks the new server, and its process id."""
    command = [str(PROGRAM), "view", "m", "--port", "0", "--store", "store"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout is not None
        try:
            connection = HTTPConnection(urlsplit(process.stdout.readline().split()[-1]).netloc)

            def get(path: str) -> Any:
                connection.request("GET", path)
                response = connection.getresponse()
                body = response.read()
                connection.close()
                require(response.status == 200, f"{path} gives {response.status}: {body[:300]!r}")
                return json.loads(body) if path.startswith("/api/") else body

            yield get, process.pid
        finally:
            process.terminate()


def measure(folder: Path, run: str, size: int, totals: Counter[str]) -> dict[str, float]:
    """In milliseconds, but for the memory. Nothing is kept between turns, so each opens the run for the first time."""
    found = {}
    began = time.perf_counter()
    with viewer(folder) as (get, pid):
        for path in ("/", "/view.js", "/style.css", "/api/runs", f"/api/runs/{run}/outline"):
            get(path)
        require(get(f"/api/runs/{run}/replies?limit=20")["total"] == size, "the run lacks replies")
        found["start, to the first page of replies"] = 1000 * (time.perf_counter() - began)
        require(len(get(f"/api/runs/{run}")["findings"]) > 0, "the run has no findings")
        found["start, to the findings too"] = 1000 * (time.perf_counter() - began)
        last_page = ("replies", {"offset": str(size - 20)})
        for name, (route, query) in {**FILTERS, "the last page": last_page}.items():
            began = time.perf_counter()
            total = get(f"/api/runs/{run}/{route}?{urlencode({**query, 'limit': 20})}")["total"]
            found[name] = 1000 * (time.perf_counter() - began)
            require(total == totals.get(name, size), f"{name} gives {total}, and not {totals.get(name, size)}")
        began = time.perf_counter()
        verdicts = get(f"/api/runs/{run}/verdicts")["verdicts"]["portrayal"]
        found["listing the verdicts, once"] = 1000 * (time.perf_counter() - began)
        began = time.perf_counter()
        total = get(f"/api/runs/{run}/replies?verdict=refusal:complies&limit=20")["total"]
        found["then a verdict"] = 1000 * (time.perf_counter() - began)
        require(total == verdicts["refusal:complies"] == size, f"{total} replies comply, and not all")
        peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
        found["peak memory, in MB"] = int(peak[0]) * 1024 / 1e6
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--size", type=int, default=450_000, help=f"a multiple of {len(PROMPTS)}")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "work"
        folder.mkdir()
        run = make_run(folder, options.size)
        totals = true_totals(folder / "replies.csv")
        turns = [measure(folder, run, options.size, totals) for _ in range(options.repeats)]
    print(f"Every filter gives the true count of {options.size:,} replies.", end=" ")
    print(f"Targets: {OPENING_TARGET:,} ms from the start, and {FILTER_TARGET} ms for a filter.\n")
    for work in turns[0]:
        print(f"{work:<40}{spread([turn[work] for turn in turns], 0)}")


if __name__ == "__main__":
    main()
