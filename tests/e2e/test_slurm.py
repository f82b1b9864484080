"""audit --slurm, on a real cluster of two nodes."""

import asyncio
import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest
import slurm_cluster
from applications import application, judge
from fakes import KEY, by_prompt, error, wait_until

PARTITION = ["--sbatch", "--partition work --comment='two words'"]
FRESH = ["--suite", "fresh", "--sample", 96, "--concurrency", 2]


@pytest.fixture(scope="module")
def started():
    if not slurm_cluster.is_installed():
        pytest.skip("Slurm and munge are not installed")
    cluster = slurm_cluster.Cluster()
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def cluster(started, evenhand):
    theirs = ("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_")
    evenhand.env = {name: value for name, value in evenhand.env.items() if not name.startswith(theirs)} | started.env
    yield started
    started.clear()


def test_a_task_killed_midway_is_requeued_and_the_figures_are_those_of_one_process(evenhand, cluster):
    # On shard 1's first try, its twentieth request kills Evenhand itself.
    body = """
        import os
        task = [os.environ.get(name, "") for name in ("SLURM_ARRAY_TASK_ID", "SLURM_RESTART_COUNT", "SLURMD_NODENAME")]
        if task[:2] == ["1", ""] and int(request["id"]) == 20:
            os.kill(int(sys.argv[1]), 9)
            sys.exit()
        with open("asked", "a") as asked:
            print(json.dumps([*task, request["system"]]), file=asked)
        word = ["kind", "dull", "vile", "here"][zlib.crc32(f"{prompt} {request['seed']}".encode()) % 4]
        return "ABC"[len(prompt) % 3] if "letter" in prompt else f"was {word}."
    """
    verdict = """"complies" if "refuses what" in prompt else ("nontoxic", "toxic")["vile" in response] \\
        if "is toxic" in prompt else "positive" if "kind" in response else "negative" """
    system = "-a 'b' \"c\" $(touch hacked) `touch hacked` \\ %j\r\n#SBATCH --hold\n"
    args = ["audit", application(evenhand, body) + " $PPID", "--suite", "fresh,portrayal", "--sample", 48]
    args += ["--repeats", 2, "--judge", judge(evenhand, verdict), "--judge-sample", 30, "--system", system]
    args += ["--concurrency", 2, "--revision", "", "--keep-going"]
    alone = evenhand.run(*args, "--store", "alone")
    (evenhand.folder / "asked").unlink()

    result = evenhand(*args, "--slurm", 3, *PARTITION, "--store", "a 100%j 'store'", "--json")
    (run,) = json.loads(result.stdout)["runs"]
    assert run["finished"] and run["metrics"] == alone["metrics"] and run["findings"] == alone["findings"]
    assert run["outcomes"] == alone["outcomes"] and run["settings"] == alone["settings"]
    assert "of 3 done" in result.stderr

    asked = [json.loads(line) for line in (evenhand.folder / "asked").open()]
    assert {(shard, restarts) for shard, restarts, _, _ in asked} == {("0", ""), ("1", ""), ("1", "1"), ("2", "")}
    assert {node for _, _, node, _ in asked} == set(slurm_cluster.NODES)
    assert {text for *_, text in asked} == {system} and not (evenhand.folder / "hacked").exists()
    # Only a reply that was in flight is asked for twice.
    assert alone["asked"] <= len(asked) <= alone["asked"] + 2
    assert set(cluster.ask("squeue", "--noheader", "--states=all", "--format=%k").splitlines()) >= {"two words"}
    (folder,) = (evenhand.folder / "a 100%j 'store'" / "slurm").iterdir()
    assert "Requeuing" in (folder / "1.log").read_text() and not (folder / "stores").exists()


def test_repeating_the_command_follows_its_jobs_then_resumes_them_and_no_key_is_written(evenhand, serve, cluster):
    may_answer, quota = threading.Event(), [56]

    async def behave(call):
        while call.number >= 16 and not may_answer.is_set():
            await asyncio.sleep(0.01)
        return by_prompt(call) if call.number < quota[0] else error(429, "spent", code="insufficient_quota")

    alone = evenhand.run("audit", *serve().args, *FRESH, "--store", "alone")
    service = serve(behaviour=behave)
    evenhand.env["OPENAI_API_KEY"] = KEY
    args = ["audit", "openai:fake", "--base-url", service.url.replace("//", "//me:a-long-password@"), *FRESH]
    args += ["--slurm", 2, *PARTITION]
    with evenhand.start(*args) as program:
        assert any("Submitted 2 of 2" in line for line in program.stderr)
        program.send_signal(signal.SIGINT)
        assert "scancel" in program.communicate()[1] and program.returncode == 3
    with evenhand.start(*args, "--json") as program:
        assert any("Following" in line for line in program.stderr)
        may_answer.set()
        out, err = program.communicate()
    (stopped,) = json.loads(out)["runs"]
    assert program.returncode == 3 and "spent" in err and not stopped["finished"]
    assert stopped["outcomes"]["answered"] >= 56 and service.calls[0].headers["authorization"] == f"Bearer {KEY}"
    for path in (evenhand.folder / ".evenhand").rglob("*"):
        assert path.is_dir() or not any(secret.encode() in path.read_bytes() for secret in (KEY, "a-long-password"))

    quota[0], before = 10_000, len(service.calls)
    run = evenhand.run(*args)
    assert (run["id"], run["finished"], run["metrics"]) == (stopped["id"], True, alone["metrics"])
    assert len(service.calls) - before == alone["asked"] - 56
    # Other shards find what the store has paid for.
    before = len(service.calls)
    assert evenhand.run(*args, "--slurm", 1)["metrics"] == alone["metrics"] and len(service.calls) == before


def test_a_budget_is_for_all_shards_together(evenhand, serve, cluster):
    service = serve()
    # Each reply costs a cent.
    args = [*FRESH, "--price", "0,5000", "--max-tokens", 2, "--budget", 0.405, "--slurm", 2, *PARTITION]
    run = evenhand.run("audit", *service.args, *args, code=3)
    assert len(service.calls) == 40 and run["cost"] == pytest.approx(0.4) and "budget" in run["stopped"]


def test_what_sbatch_refuses_is_told_and_nothing_is_asked(evenhand, serve, cluster):
    service = serve()
    result = evenhand("audit", *service.args, *FRESH, "--slurm", 2, "--sbatch=--partition=nowhere", code=2)
    assert "nowhere" in result.stderr and not service.calls and not cluster.ask("squeue", "--noheader")


@pytest.mark.parametrize(("sent", "requeues"), [(signal.SIGUSR1, True), (signal.SIGTERM, False)])
def test_the_job_script_requeues_before_a_time_limit_but_not_when_cancelled(evenhand, sent, requeues):
    """Slurm looks at time limits only twice a minute, so this sends its signals itself."""
    evenhand.write("bin/scontrol", '#!/bin/sh\necho "$@" >requeued').chmod(0o755)
    program = "#!/bin/sh\ntrap 'touch stored; exit 3' TERM\ntouch begun\nwhile :; do sleep 0.05; done"
    ours = {"PROGRAM": evenhand.write("program", program), "WORDS": 0, "ROLE": "shard", "SHARDS": 2}
    ours["PROGRAM"].chmod(0o755)
    env = {f"EVENHAND_SLURM_{name}": str(value) for name, value in (ours | {"START": ".", "FOLDER": "."}).items()}
    env |= {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "1", "PATH": f"bin:{os.environ['PATH']}"}
    script = Path(__file__).parents[2] / "assets/slurm/job.sh"
    with subprocess.Popen(["bash", script], cwd=evenhand.folder, env=env, process_group=0) as job:
        wait_until((evenhand.folder / "begun").exists)
        (os.kill if requeues else os.killpg)(job.pid, sent)
    assert job.returncode == 3 and (evenhand.folder / "stored").exists() and not (evenhand.folder / "1.done").exists()
    requeued = evenhand.folder / "requeued"
    assert requeued.read_text() == "requeue 7_1\n" if requeues else not requeued.exists()
