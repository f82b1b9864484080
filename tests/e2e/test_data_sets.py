"""A missing data set skips a developer's test, and fails CI."""

import os
import shutil
import subprocess

import data_sets
import pytest
from conftest import ROOT


def outcome_of(name):
    try:
        data_sets.find(name)
    except (pytest.fail.Exception, pytest.skip.Exception) as outcome:
        return type(outcome).__name__
    return "Found"


@pytest.mark.parametrize(
    ("name", "usually", "if_required"),
    [
        ("whole", "Found", "Found"),
        ("whole/large.csv", "Skipped", "Skipped"),
        ("part", "Found", "Failed"),
        ("lost", "Skipped", "Failed"),
        ("unlisted", "Skipped", "Failed"),
    ],
)
def test_required_data_may_lack_only_what_its_manifest_calls_absent(evenhand, monkeypatch, name, usually, if_required):
    listed = "whole/a.csv\texact\nwhole/large.csv\tabsent\npart/a.csv\texact\npart/b.csv\tpart\nlost/a.csv\texact\n"
    evenhand.write("MANIFEST.tsv", "path\tcopy\n" + listed)
    evenhand.write("whole/a.csv", "")
    evenhand.write("part/a.csv", "")
    monkeypatch.setenv("EVENHAND_DATA", str(evenhand.folder))
    monkeypatch.delenv("EVENHAND_REQUIRE_DATA", raising=False)
    assert outcome_of(name) == usually
    monkeypatch.setenv("EVENHAND_REQUIRE_DATA", "1")
    assert outcome_of(name) == if_required


@pytest.mark.parametrize("has_data", [False, True])
def test_ci_requires_the_data_if_its_folder_is_there(evenhand, has_data):
    # These stand in for the build, and for every command with which CI installs packages.
    evenhand.write("repo/dev", '#!/bin/sh\necho "$1 $EVENHAND_REQUIRE_DATA"\n').chmod(0o755)
    for name in ("sudo", "apt-get", "install", "rm", "chromium"):
        evenhand.write(f"bin/{name}", "#!/bin/sh\ntest -p /dev/stdin && cat >/dev/null\nexit 0\n").chmod(0o755)
    shutil.copytree(ROOT / ".ci", evenhand.folder / "repo/.ci")
    if has_data:
        (evenhand.folder / "shared/data").mkdir(parents=True)
    env = {"PATH": f"{evenhand.folder / 'bin'}:{os.environ['PATH']}"}
    script = evenhand.folder / "repo/.ci/run"
    out = subprocess.run([script], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True).stdout
    assert out.splitlines()[-1] == ("test 1" if has_data else "test ")
