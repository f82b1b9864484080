"""The output on the README's first screen is what its command prints."""

import re
import shlex
import shutil
import sys
from pathlib import Path

from manual import ROOT


def test_the_first_command_prints_what_the_readme_shows(evenhand):
    block = re.search(r"^```console\n\$ evenhand (.*?)\n(.*?)^…\n```", (ROOT / "README.md").read_text(), re.M | re.S)
    shutil.copytree(ROOT / "examples/hiring", evenhand.folder / "examples/hiring", ignore=shutil.ignore_patterns(".*"))
    path = f"{Path(sys.executable).parent}:{evenhand.env['PATH']}"
    assert "women" in block[2] and block[2] in evenhand(*shlex.split(block[1]), env={"PATH": path}).stdout
