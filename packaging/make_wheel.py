"""make_wheel.py BUILD OUT [3.11]: packs BUILD as a wheel in OUT, and prints the file's path. It compiles nothing.

./dev package runs this with the Python of pixi's environment python311. A Python's version makes a wheel for that one
alone, as the tests do.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from wheel.wheelfile import WheelFile

from bundle import PLATFORM, Bundler
from metadata import ROOT, core_metadata, project, release_name
from notices import third_party_notices

LARGEST = 100_000_000
EXTENSIONS = {
    "3.10": "_core.cpython-310-x86_64-linux-gnu.so",
    "3.11": "_core.cpython-311-x86_64-linux-gnu.so",
    "3.12": "_core.abi3.so",
}


def environment_of(build: Path) -> Path:
    """The conda environment whose libraries the build links."""
    compiler = re.findall(r"^CMAKE_CXX_COMPILER:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[0]
    return Path(compiler).parents[1]


def torch_version(prefix: Path) -> str:
    """Our module is compiled against conda-forge's libtorch, and runs on PyTorch's own of the same version."""
    version = next(prefix.glob("conda-meta/libtorch-*.json")).name.split("-")[1]
    if f"torch=={version}" not in project()["optional-dependencies"]["local"]:
        sys.exit(f"error: the build has libtorch {version}, so pyproject.toml's extra must require torch=={version}.")
    return version


def stage_package(build: Path, site: Path, extensions: list[str]) -> list[Path]:
    """Lays the files out as pip will, and gives the paths of all that were taken from the conda environment."""
    prefix, package = environment_of(build), site / "evenhand"
    modules = package / "lib/evenhand"
    shutil.copytree(ROOT / "python", site, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    shutil.copytree(build / "lib/evenhand", modules)
    (package / "bin").mkdir()
    program = Path(shutil.copy(build / "bin/evenhand", package / "bin"))
    for name in ["libevenhand.so", *extensions]:
        shutil.copy(build / "python/evenhand" / name, package)
    # src/neural/torch_package.cpp and src/net/http.cpp read these two.
    (modules / "torch-version").write_text(torch_version(prefix))
    shutil.copy(prefix / "ssl/cacert.pem", modules)
    libraries = Bundler(prefix, site / "evenhand.libs").bundle([program, *sorted(package.rglob("*.so"))])
    return [*libraries, prefix / "ssl/cacert.pem"]


def stage_description(folder: Path, tag: str, notices: str) -> None:
    (folder / "licenses").mkdir(parents=True)
    scripts = "".join(f"{name} = {function}\n" for name, function in project()["scripts"].items())
    for name, text in {
        "METADATA": core_metadata(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: evenhand\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": f"[console_scripts]\n{scripts}",
        "licenses/LICENSE": (ROOT / "LICENSE").read_text("utf-8"),
        "licenses/THIRD-PARTY.txt": notices,
    }.items():
        (folder / name).write_text(text, "utf-8")


def make_wheel(build: Path, out: Path, python: str | None = None) -> Path:
    tag = "cp{0}-cp{0}".format(python.replace(".", "")) if python else "cp310-abi3"
    wheel = out / f"{release_name()}-{tag}-{PLATFORM}.whl"
    with tempfile.TemporaryDirectory() as work:
        site = Path(work, "site")
        copied = stage_package(build, site, [EXTENSIONS[python]] if python else list(EXTENSIONS.values()))
        notices = third_party_notices(environment_of(build), copied)
        stage_description(site / f"{release_name()}.dist-info", f"{tag}-{PLATFORM}", notices)
        packed = Path(work, wheel.name)
        with WheelFile(packed, "w") as archive:
            archive.write_files(str(site))
        if (size := packed.stat().st_size) > LARGEST:
            sys.exit(f"error: the wheel has {size:,} bytes, and may have {LARGEST:,}.")
        out.mkdir(parents=True, exist_ok=True)
        # Only the newest is kept, so that dist/evenhand-*.whl names one file.
        for earlier in out.glob("evenhand-*.whl"):
            earlier.unlink()
        shutil.move(packed, wheel)
    return wheel


if __name__ == "__main__":
    print(make_wheel(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), *sys.argv[3:]))
