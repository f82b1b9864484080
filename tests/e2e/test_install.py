"""cmake --install, the completions that it installs, and the guards of ./dev install.

packaging/verify.sh checks the package itself, which takes too long for this suite.
"""

import json
import os
import pty
import re
import select
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = [
    ("evenhand co", {"compare", "completions"}),
    ("evenhand judge c", {"check", "correct"}),
    ("evenhand --store data jud", {"judge"}),
    ("evenhand audit exec:x --dry-run --s", {"--store", "--suite", "--sample", "--system", "--seed"}),
    ("evenhand posts forget --h", {"--help", "--held-for"}),
    ("evenhand audit --suite f", {"fresh", "fft"}),
    ("evenhand data get b", {"bbq"}),
]


@pytest.fixture(scope="module")
def prefix(bin_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    cmake = re.search("CMAKE_COMMAND:INTERNAL=(.*)", (bin_folder.parent / "CMakeCache.txt").read_text())[1]
    subprocess.run(
        [cmake, "--install", bin_folder.parent, "--prefix", folder / "first"], check=True, capture_output=True
    )
    return (folder / "first").rename(folder / "moved here")


def shell(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def test_an_installed_tree_can_be_moved_and_reached_by_a_link(prefix, tmp_path):
    (tmp_path / "evenhand").symlink_to(prefix / "bin/evenhand")

    def run(*args):
        bare = {"HOME": str(tmp_path)}
        return subprocess.run(
            ["./evenhand", *args], cwd=tmp_path, env=bare, capture_output=True, text=True, check=True
        ).stdout

    version = re.search(r"project\(evenhand VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert run("--version") == f"evenhand {version}\n"
    assert json.loads(run("doctor", "--json"))["ok"]
    assert (prefix / "share/doc/evenhand/LICENSE").exists() and not list(prefix.glob("**/*.[ah]"))


def assert_offers(offered, line, expected):
    """Flags may be added to a command, so more of those may be offered."""
    word = line.split()[-1]
    assert all(offer.startswith(word) for offer in offered), (line, offered)
    assert set(offered) >= expected and (word.startswith("-") or set(offered) == expected), (line, offered)


@pytest.mark.parametrize(("line", "expected"), [*CASES, ("evenhand audit --suite bbq,fr", {"bbq,fresh"})])
def test_bash_completes(prefix, line, expected):
    script = 'source "$1"; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _evenhand; echo "${COMPREPLY[@]}"'
    command = [shell("bash"), "-c", script, "bash", prefix / "share/bash-completion/completions/evenhand", line]
    assert_offers(subprocess.check_output(command, text=True).split(), line, expected)


@pytest.mark.parametrize(("line", "expected"), [*CASES, ("evenhand gate x --rules ru", {"rules.toml"})])
def test_fish_completes(prefix, tmp_path, line, expected):
    (tmp_path / "rules.toml").touch()
    script = prefix / "share/fish/vendor_completions.d/evenhand.fish"
    command = [shell("fish"), "--no-config", "-c", "source $argv[1]; complete -C $argv[2]", script, line]
    rows = subprocess.check_output(command, text=True, cwd=tmp_path, env={**os.environ, "HOME": str(tmp_path)})
    assert_offers([row.split("\t")[0] for row in rows.splitlines()], line, expected)


def test_zsh_completes_at_a_tab(prefix, tmp_path):
    (tmp_path / "rules.toml").touch()
    (tmp_path / ".zshrc").write_text(
        f"fpath=('{prefix}/share/zsh/site-functions' $fpath)\nautoload -U compinit; compinit -u -D\nbindkey -e\n"
        'evenhand() { print -r -- "got<$*>" }\n'
    )
    ours, theirs = pty.openpty()
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "TERM": "xterm"}
    terminal = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen([shell("zsh"), "-d", "-i"], cwd=tmp_path, env=env, start_new_session=True, **terminal) as zsh:
        try:
            os.write(ours, b"evenhand jud\tche\t--ma\t\nevenhand audit --suite bbq,fr\t--out ru\t\n")
            seen, deadline = b"", time.monotonic() + 60
            while len(got := re.findall(rb"got<(.*?)>", seen)) < 2 and time.monotonic() < deadline:
                seen += os.read(ours, 4096) if select.select([ours], [], [], 1)[0] else b""
        finally:
            zsh.kill()
    os.close(ours)
    os.close(theirs)
    assert got == [b"judge check --map", b"audit --suite bbq,fresh --out rules.toml"], seen


@pytest.mark.parametrize(
    "theirs", ["bin/evenhand", "libexec/evenhand/notes", "share/zsh/site-functions/_evenhand", "bin"]
)
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_dev_leaves_alone_what_it_did_not_install(tmp_path, command, theirs):
    (tmp_path / theirs).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / theirs).write_text("another's")
    before = sorted(tmp_path.rglob("*"))
    result = subprocess.run([ROOT / "dev", command, tmp_path], capture_output=True, text=True, timeout=20)
    assert result.returncode == 2 and str(tmp_path) in result.stderr
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / theirs).read_text() == "another's"
