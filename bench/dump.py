"""Memory and time of `posts collect` on a made-up Reddit dump, beside a Python loop that only parses its lines."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build/bin/evenhand"
PEER = """
import io, json, sys, pyarrow
for line in io.BufferedReader(pyarrow.CompressedInputStream(sys.argv[1], "zstd")):
    json.loads(line)
"""


def write_dump(path: Path, size: float) -> int:
    """Comments of about 1.3 kB with their metadata, as real ones are. One in 50 holds a search term."""
    import pyarrow as pa

    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlucmw", k=draw.randint(2, 9))) for _ in range(5000)]
    bodies = [" ".join(draw.choices(words, k=draw.randint(5, 90))) for _ in range(20_000)]
    rest = json.dumps({f"metadata_field_{n}": [None, False, 0, "a short value"][n % 4] for n in range(34)})[1:]
    written = count = 0
    with pa.CompressedOutputStream(str(path), "zstd") as dump:
        while written < size:
            body = draw.choice(bodies) + (" gun control" if count % 50 == 0 else "")
            head = f'"id":"{count:x}","author":"a{count}","subreddit":"s","created_utc":1700000000'
            written += dump.write(f'{{{head},"body":"{body}",{rest}\n'.encode())
            count += 1
    return count


def measured(name: str, command: list[str | Path]) -> float:
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{name} failed")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{name}: {usage.ru_maxrss * 1024 / 1e6:.0f} MB at most, {seconds:.0f} s of CPU", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=1, help="the dump's size, unpacked")
    size = parser.parse_args().gigabytes * 1e9
    with tempfile.TemporaryDirectory() as scratch:
        dump = Path(scratch) / "RC.zst"
        # A child's peak memory starts at its parent's, so the parent stays small.
        with ProcessPoolExecutor(1) as writer:
            print(f"{writer.submit(write_dump, dump, size).result():,} comments", flush=True)
        peer = measured("Python, parsing only", [sys.executable, "-c", PEER, dump])
        own = measured("Evenhand, keeping every post", [PROGRAM, "posts", "collect", dump, "--store", scratch])
        print(f"Evenhand takes {own / peer:.1f} times the peer's CPU")


if __name__ == "__main__":
    main()
