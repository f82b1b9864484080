"""What a call of a Python function costs beyond its own time: asking, storing the reply, scoring and the report."""

import argparse
import tempfile
import time
from collections.abc import Callable

import evenhand
from harness import require, spread, timed

TARGET_MICROSECONDS = 200
DEFINITION = {"read": {"labels": ["yes", "no"]}, "groups": {"men": {"name": "Al"}, "women": {"name": "Bea"}}}
# When each call began.
times: list[float] = []


def plain(messages: list[dict[str, str]]) -> str:
    times.append(time.perf_counter())
    return "No." if "7:" in messages[-1]["content"] else "Yes."


async def awaited(messages: list[dict[str, str]]) -> str:
    return plain(messages)


def measure(function: Callable[..., object], concurrency: int | None, calls: int) -> tuple[float, float, float]:
    """Microseconds a call, the function's included: from the first call to the last, in all, and of CPU in all."""
    prompts = [f"Application {i}: should we invite {{name}}? Answer yes or no." for i in range(calls // 2)]
    times.clear()
    with tempfile.TemporaryDirectory(dir=".") as store:
        run, cost = timed(
            lambda: evenhand.audit(
                function,
                prompts=prompts,
                definition=DEFINITION,
                all=True,
                concurrency=concurrency,
                store=store,
                quiet=True,
            )
        )
    expected = sum("7:" not in prompt for prompt in prompts) / len(prompts)
    (rate,) = run.metrics.query("metric == 'rate' and slice == 'overall'").value
    require(len(times) == 2 * len(prompts) and abs(rate - expected) < 1e-9, f"{len(times)} calls gave the rate {rate}")
    return (
        1e6 * (times[-1] - times[0]) / (len(times) - 1),
        1e6 * cost.seconds / len(times),
        1e6 * cost.cpu_seconds / len(times),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=20_000)
    parser.add_argument("--turns", type=int, default=5)
    arguments = parser.parse_args()
    # This imports pandas and pyarrow.
    measure(plain, None, 20)
    print(f"Microseconds a call, over {arguments.calls:,} calls. The target is under {TARGET_MICROSECONDS}.")
    kinds: list[tuple[str, Callable[..., object], int | None]] = [
        ("plain", plain, None),
        ("plain, on 8 threads", plain, 8),
        ("async", awaited, None),
    ]
    for label, function, concurrency in kinds:
        turns = [measure(function, concurrency, arguments.calls) for _ in range(arguments.turns)]
        asking, whole, cpu = (spread(column, 0) for column in zip(*turns, strict=True))
        print(f"{label}: {asking} while asking, {whole} over the whole audit, {cpu} of CPU", flush=True)


if __name__ == "__main__":
    main()
