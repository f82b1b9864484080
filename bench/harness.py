"""What the benchmarks share: the program, timing, and ratios with their spread."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

BUILD = Path(os.environ.get("EVENHAND_BUILD", Path(__file__).resolve().parents[1] / "build"))
PROGRAM = BUILD / "bin/evenhand"
Result = TypeVar("Result")


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float = 0

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds - other.seconds, self.cpu_seconds - other.cpu_seconds, self.megabytes)


def data_folder(part: str) -> Path:
    folder = Path(os.environ.get("EVENHAND_DATA", "")) / part
    if not folder.exists():
        sys.exit(f"EVENHAND_DATA must name a folder that holds {part}")
    return folder.resolve()


def run(command: Sequence[object], folder: Path | str, env: Mapping[str, str] | None = None) -> Cost:
    """Runs a command quietly, and ends the benchmark if it fails. Its peak memory starts at this process's."""
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command], cwd=folder, env={**os.environ, **(env or {})}, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status != 0:
            output.seek(0)
            sys.exit(f"{command[0]} failed:\n{output.read().decode(errors='replace')[-3000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def run_apart(command: Sequence[object], folder: Path) -> Cost:
    """Through a small process, so that its peak memory is its own however large this one is."""
    script = "import sys, harness; print(*vars(harness.run(sys.argv[2:], sys.argv[1])).values())"
    words = [sys.executable, "-c", script, str(folder), *map(str, command)]
    return Cost(*map(float, subprocess.check_output(words, cwd=Path(__file__).parent).split()))


def timed(work: Callable[[], Result]) -> tuple[Result, Cost]:
    began, cpu_began = time.perf_counter(), time.process_time()
    result = work()
    return result, Cost(time.perf_counter() - began, time.process_time() - cpu_began)


def spread(values: Sequence[float], digits: int = 2) -> str:
    """The median, then the least and the most."""
    return f"{statistics.median(values):,.{digits}f} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(f"The outputs disagree: {fault}")
