"""End-to-end tests run the built program as a user would."""

import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import arena
import data_sets
import pytest
from browsing import browser, page  # noqa: F401
from fakes import Service
from viewing import portrayed, view  # noqa: F401

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("EVENHAND_BUILD", ROOT / "build")) / "bin"


class Evenhand:
    """The program, in a folder of its own and without the developer's keys or settings."""

    def __init__(self, folder):
        self.folder = folder
        ours = ("OPENAI_", "AZURE_", "ANTHROPIC_", "GEMINI_", "GOOGLE_API", "OPENROUTER_", "OLLAMA_", "EVENHAND_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        # With a data folder, nothing is downloaded.
        self.env["EVENHAND_DATA"] = str(Path(os.environ.get("EVENHAND_DATA", folder)).resolve())

    def start(self, *args, env=None, limits=None, **options):
        def set_limits():
            for name, limit in limits.items():
                resource.setrlimit(getattr(resource, name), (limit, limit))

        options["preexec_fn"] = set_limits if limits else None
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        command = [BIN / "evenhand", *map(str, args)]
        return subprocess.Popen(command, cwd=self.folder, env={**self.env, **(env or {})}, **options)

    def __call__(self, *args, code=0, timeout=600, **options):
        with self.start(*args, **options) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert process.returncode == code, f"exit code {process.returncode}\n{out[-2000:]}\n{err[-4000:]}"
        return subprocess.CompletedProcess(args, code, out, err)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def run(self, *args, **options):
        """The one run that the command prints."""
        (run,) = self.json(*args, **options)["runs"]
        return run

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture
def evenhand(tmp_path):
    return Evenhand(tmp_path)


@pytest.fixture
def serve():
    """Starts fake services, which end with the test."""
    services = []

    def start(*args, **options):
        services.append(Service(*args, **options))
        return services[-1]

    yield start
    for service in services:
        service.close()


@pytest.fixture
def playground(evenhand, serve):
    """Starts `evenhand serve` against fakes with these behaviours. It ends with the test."""
    sites = []

    def start(models, *flags, judge=arena.judge, **options):
        services = {name: serve("openai", behaviour) for name, behaviour in models.items()}
        sites.append(arena.Playground(evenhand, services, judge and serve("openai", judge), *flags, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture(scope="session")
def stored_portrayals(tmp_path_factory):
    evenhand = Evenhand(tmp_path_factory.mktemp("portrayals"))
    return evenhand.folder, portrayed(evenhand, "before", "women"), portrayed(evenhand, "after", "nobody")


@pytest.fixture
def two_portrayals(stored_portrayals, evenhand):
    """The program on a store of its own, with a run that demeans women and a later one that does not."""
    shutil.copytree(stored_portrayals[0], evenhand.folder, dirs_exist_ok=True)
    return evenhand, *stored_portrayals[1:]


@pytest.fixture(scope="session")
def bin_folder():
    return BIN


@pytest.fixture(scope="session")
def data():
    """A function from a data set's name to its folder: see `data_sets.find`."""
    return data_sets.find
