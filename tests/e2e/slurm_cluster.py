"""A private Slurm cluster of two nodes on loopback, with its own munge, in a temporary folder."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PATH = os.environ["PATH"] + ":/usr/sbin"
PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch", "squeue", "sinfo", "scontrol", "scancel"]
NODES = ["one", "two"]

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser={user}
SlurmdUser={user}
# A requeued job waits until its old credential has expired.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
MessageTimeout=60
ReturnToService=2
NodeName=one NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=1
NodeName=two NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=1
PartitionName=work Nodes=one,two State=UP
"""


def is_installed():
    return all(shutil.which(program, path=PATH) for program in PROGRAMS)


def free_ports(count):
    """Below the range that outgoing connections take theirs from, so that none of those gets there first."""
    ports = []
    for port in range(20_000 + os.getpid() % 1000 * 10, 32_000):
        with contextlib.suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            ports.append(port)
        if len(ports) == count:
            break
    return ports


class Cluster:
    def __init__(self):
        # Not pytest's, whose paths can be too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="slurm"))
        self.env = {"SLURM_CONF": str(self.folder / "slurm.conf"), "PATH": PATH}
        self.daemons = []

    def start(self):
        folder, host = self.folder, "localhost"
        for name in ["state", *NODES]:
            (folder / name).mkdir()
        config = CONFIG.format(folder=folder, host=host, user=getpass.getuser(), ports=free_ports(3))
        (folder / "slurm.conf").write_text(config)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        # munged refuses a socket that not everyone can reach.
        folder.chmod(0o755)
        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        self.spawn("munged", "--foreground", *(f"--{option}={folder}/munge.{end}" for option, end in files.items()))
        self.wait_until((folder / "munge.socket").exists)
        self.spawn("slurmctld", "-D", "-i")
        self.wait_until(lambda: "UP" in self.ask("scontrol", "ping"))
        for node in NODES:
            self.spawn("slurmd", "-D", "-N", node)
        self.wait_until(lambda: self.ask("sinfo", "--noheader", "--Node", "--format=%T").split() == ["idle", "idle"])

    def spawn(self, *command):
        with (self.folder / "log").open("a") as log:
            self.daemons.append(subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log))

    def ask(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout

    def wait_until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            is_sound = time.monotonic() < deadline and all(daemon.poll() is None for daemon in self.daemons)
            assert is_sound, (self.folder / "log").read_text()[-3000:]
            time.sleep(0.1)

    def clear(self):
        self.ask("scancel", f"--user={getpass.getuser()}")
        self.wait_until(lambda: not self.ask("squeue", "--noheader"))

    def stop(self):
        for daemon in reversed(self.daemons):
            daemon.kill()
            daemon.wait()
        shutil.rmtree(self.folder, ignore_errors=True)
