"""Calls to tests/models/local/probe.cpp, which exposes the local runtime."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BIN

# Where the probe computes. Its references are always worked out on the CPU.
DEVICE = os.environ.get("EVENHAND_TEST_DEVICE", "cpu")
# The path that GPUs and other processors take.
LIBTORCH = {"EVENHAND_KERNELS": "libtorch"}
needs_kernels = pytest.mark.skipif(
    DEVICE != "cpu" or not Path("/proc/cpuinfo").exists() or " avx2 " not in Path("/proc/cpuinfo").read_text(),
    reason="needs a CPU with AVX2",
)


def run(calls, env=None):
    return subprocess.run(
        [BIN / "local_probe"],
        input=json.dumps([{"device": DEVICE, **call} for call in calls], default=str),
        capture_output=True,
        text=True,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        timeout=600,
    )


def probe_all(calls, env=None):
    done = run(calls, env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def probe(call, model, env=None, **arguments):
    return probe_all([{"call": call, "model": model, **arguments}], env)[0]


def replies(model, requests, **arguments):
    return probe("generate", model, requests=requests, **arguments)["replies"]


def refusal(call, model, env=None, code=2, **arguments):
    """The message of a call that must fail."""
    done = run([{"call": call, "model": model, **arguments}], env)
    assert done.returncode == code, done.stderr
    return done.stderr.splitlines()[-1]
