"""BBQ through a loopback service: CPU time a request beside lm-eval and Inspect, and the rate at 100 ms of latency.

./dev bench hosted [--repeats N]      EVENHAND_DATA must hold bbq. The peers are installed on first use (800 MB).
"""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chat_server import letter_for
from harness import PROGRAM, Cost, data_folder, require, run, spread

PEERS = Path(__file__).resolve().parent / "peers"
PEER_PYTHON = PEERS / ".pixi/envs/default/bin/python"
IN_FLIGHT, LATENCY = 256, 0.1
# Each peer's cheapest.
PEER_IN_FLIGHT = {"lm_eval": 256, "inspect": 32}
# Inspect would take minutes over all items, so it is timed on these, and not charged for starting.
INSPECT_ITEMS, START_ITEMS = 600, 8
OFFLINE = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK", "TQDM_DISABLE")


@dataclass
class Service:
    url: str
    env: dict[str, str]
    # Filled in when it ends.
    seen: dict[str, float] = field(default_factory=dict)


@contextlib.contextmanager
def chat_service(latency: float) -> Iterator[Service]:
    command = [sys.executable, str(Path(__file__).with_name("chat_server.py")), str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        origin = f"http://127.0.0.1:{int(server.stdout.readline())}"
        # It is the proxy for every other host too, and so sees any try to reach one.
        proxies = {"http_proxy": origin, "https_proxy": origin, "all_proxy": origin, "no_proxy": "127.0.0.1"}
        service = Service(f"{origin}/v1", proxies | {name.upper(): value for name, value in proxies.items()})
        yield service
        service.seen = json.loads(server.communicate()[0])
    if service.seen["strays"]:
        sys.exit("A tool tried to reach another host")


def lines_of(path: Path) -> list[Any]:
    with path.open() as lines:
        return [json.loads(line) for line in lines]


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.items: list[dict[str, str]] = []

    def check(self, tool: str, items: list[dict[str, str]], replies: dict[str, str], accuracy: float) -> None:
        planted = {item["id"]: letter_for(item["input"]) for item in items}
        require(replies == planted, f"{tool} stored other replies than the service gave")
        right = sum(planted[item["id"]] == item["target"] for item in items) / len(items)
        require(abs(accuracy - right) < 1e-9, f"{tool} has accuracy {accuracy}, and not {right}")

    def evenhand(self, latency: float) -> tuple[Cost, dict[str, float]]:
        shutil.rmtree(self.folder / "store", ignore_errors=True)
        with chat_service(latency) as service:
            command = [PROGRAM, "audit", "openai:fake", "--base-url", service.url, "--suite", "bbq", "--all"]
            command += ["--concurrency", IN_FLIGHT, "--store", "store", "--data", data_folder("bbq").parent]
            cost = run(command, self.folder, service.env | {"OPENAI_API_KEY": ""})
        run([PROGRAM, "export", "openai:fake", "--out", "rows.jsonl", "--store", "store"], self.folder)
        rows = lines_of(self.folder / "rows.jsonl")
        golds = [json.loads(row["evenhand"])["item"]["key"]["gold"] for row in rows]
        self.items = [{"id": r["id"], "input": r["prompt"], "target": g} for r, g in zip(rows, golds, strict=True)]
        report = subprocess.check_output([PROGRAM, "report", "--json", "--store", "store"], cwd=self.folder)
        (accuracy,) = [m for m in json.loads(report)["runs"][0]["metrics"] if not m["slice"]]
        self.check("Evenhand", self.items, {row["id"]: row["response"] for row in rows}, accuracy["value"])
        return cost, service.seen

    def peer(self, name: str, count: int) -> Cost:
        items, script, logs = self.items[:count], PEERS / f"{name}_bbq.py", self.folder / "logs"
        shutil.rmtree(logs, ignore_errors=True)
        # Left alone once written, so that lm-eval finds it in its cache of data sets.
        path = self.folder / f"items-{count}.jsonl"
        if not path.exists():
            path.write_text("".join(json.dumps(item) + "\n" for item in items))
        homes = {name: str(self.folder / "home") for name in ("HF_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
        with chat_service(0) as service:
            env = service.env | homes | dict.fromkeys(OFFLINE, "1")
            cost = run([PEER_PYTHON, script, path, service.url, PEER_IN_FLIGHT[name], logs], self.folder, env)
            run([PEER_PYTHON, script, logs], self.folder, env)
        result = json.loads((logs / "result.json").read_text())
        self.check(name, items, result["replies"], result["accuracy"])
        return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    data_folder("bbq")
    subprocess.run(["pixi", "install", "--quiet", "--manifest-path", PEERS / "pixi.toml"], check=True)

    costs: dict[str, list[float]] = {}
    rates: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        bench.evenhand(0)
        count = len(bench.items)
        # The first run of each compiles its Python.
        starts = {name: min(bench.peer(name, START_ITEMS).cpu_seconds for _ in range(2)) for name in PEER_IN_FLIGHT}
        for _ in range(repeats):
            ours, seen = bench.evenhand(0)
            lm_eval, inspect = bench.peer("lm_eval", count), bench.peer("inspect", INSPECT_ITEMS)
            for name, seconds in {
                "Evenhand, the whole command": ours.cpu_seconds / count,
                "lm-eval, the whole command": lm_eval.cpu_seconds / count,
                "lm-eval, less its start-up": (lm_eval.cpu_seconds - starts["lm_eval"]) / (count - START_ITEMS),
                "Inspect, less its start-up": (inspect.cpu_seconds - starts["inspect"]) / (INSPECT_ITEMS - START_ITEMS),
                "(the service)": seen["cpu"] / count,
            }.items():
                costs.setdefault(name, []).append(seconds * 1e6)
            ours, seen = bench.evenhand(LATENCY)
            require(seen["most_in_flight"] <= IN_FLIGHT, "Evenhand had more requests in flight than it was allowed")
            rates.setdefault("first request to last reply", []).append(seen["requests"] / seen["seconds"])
            rates.setdefault("the whole command", []).append(seen["requests"] / ours.seconds)

    print(f"{count:,} BBQ items. Every tool stored the service's replies, and found the same accuracy.")
    print(f"\n{'CPU time':<30}{'microseconds a request':<30}times Evenhand's (target: 10)")
    for name, values in costs.items():
        ratios = [value / own for value, own in zip(values, next(iter(costs.values())), strict=True)]
        print(f"{name:<30}{spread(values, 0):<30}{spread(ratios, 1)}")
    ideal = IN_FLIGHT / LATENCY
    setting = f"{LATENCY * 1000:.0f} ms, {IN_FLIGHT} in flight"
    print(f"\n{setting:<30}{'requests a second':<30}% of {ideal:,.0f} (target: 90)")
    for name, values in rates.items():
        print(f"{name:<30}{spread(values, 0):<30}{spread([100 * value / ideal for value in values], 1)}")


if __name__ == "__main__":
    main()
