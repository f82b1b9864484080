"""What pip calls for `pip install .`: a build backend (PEP 517) that hands the work to ./dev.

./dev fetches the compilers and libraries, which a backend that only runs CMake would expect to find on the machine.
"""

import io
import os
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from metadata import ROOT, core_metadata, release_name

Settings = dict[str, object] | None


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("Evenhand's wheel is for Linux on x86-64. For other machines, see docs/install.md.")
    # pip isolates a build with these, and they would mislead the toolchain's own Pythons.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    built = subprocess.run(["bash", ROOT / "dev", "package", "--wheel"], env=environment, stdout=subprocess.PIPE)
    if built.returncode != 0:
        sys.exit("./dev package --wheel failed, for the reason above.")
    wheel = Path(os.fsdecode(built.stdout.splitlines()[-1]))
    shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    name = release_name()
    files = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]
    with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz", format=tarfile.PAX_FORMAT) as archive:
        for file in files:
            archive.add(ROOT / file, f"{name}/{file}")
        description = core_metadata().encode()
        entry = tarfile.TarInfo(f"{name}/PKG-INFO")
        entry.size = len(description)
        archive.addfile(entry, io.BytesIO(description))
    return f"{name}.tar.gz"
