"""The licences of all that the wheel holds besides Evenhand's own code, read from the packages that it came from."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from metadata import ROOT

# Headers and static libraries leave no file of their own in the wheel.
COMPILED_IN = {
    "cli11",
    "cpp-httplib",
    "libarchive",
    "libboost-headers",
    "nanobind",
    "nlohmann_json",
    "rust",
    "tomlplusplus",
}
INSTALLED_LICENCE = re.compile(r"share/licenses/|share/doc/pcre2/LICENCE")
CRATES = ["encoding", "language", "tokenizer"]
INTRODUCTION = """\
Evenhand's wheel holds the works below, each under its own licence.

The libraries in evenhand.libs are conda-forge's builds, stripped and renamed, and you may replace them. The recipe
and the source of each are found through https://github.com/conda-forge, by its name and version.
"""


@dataclass(order=True)
class Notice:
    name: str
    licence: str
    files: list[Path]

    def text(self) -> str:
        texts = dict.fromkeys(file.read_text("utf-8", "replace").strip() for file in sorted(self.files))
        return "\n\n".join([f"{'=' * 80}\n{self.name}: {self.licence}", *texts])


def conda_notices(prefix: Path, files: Iterable[Path]) -> Iterator[Notice]:
    """Of the packages that own these files, and those that are compiled in."""
    wanted = {str(file.resolve().relative_to(prefix.resolve())) for file in files}
    for path in prefix.glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        if record["name"] not in COMPILED_IN and wanted.isdisjoint(record["files"]):
            continue
        name, licence = f"{record['name']} {record['version']}", record["license"]
        if re.search(r"\bA?GPL", licence) and not re.search(r" (OR|WITH) ", licence):
            sys.exit(f"error: {name} is under the {licence}, so the wheel cannot hold it.")
        unpacked = Path(record["extracted_package_dir"])
        if not unpacked.is_dir():
            sys.exit(f"error: the licence of {name} has left pixi's cache. Run pixi reinstall --all, and try again.")
        installed = [prefix / file for file in record["files"] if INSTALLED_LICENCE.match(file)]
        described = [file for file in unpacked.glob("info/licenses/**/*") if file.is_file()]
        yield Notice(name, licence, described + installed)


def text_of_gpl(prefix: Path) -> Path:
    """libstdc++'s package holds only the exception to it. The linker's has the licence itself."""
    record = json.loads(next(prefix.glob("conda-meta/ld_impl_*.json")).read_text())
    return Path(record["extracted_package_dir"], "info/licenses/COPYING3")


def licence_files(folder: Path) -> list[Path]:
    names = re.compile("licen[cs]e|copying|copyright|notice", re.IGNORECASE)
    return [file for file in folder.iterdir() if file.is_file() and names.match(file.name)]


def crate_notices(prefix: Path) -> Iterator[Notice]:
    tools = {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    command = ["cargo", "metadata", "--quiet", "--format-version=1", "--filter-platform=x86_64-unknown-linux-gnu"]
    for crate in CRATES:
        for package in json.loads(subprocess.check_output(command, cwd=ROOT / crate, env=tools))["packages"]:
            if package["source"]:
                folder = Path(package["manifest_path"]).parent
                # A crate that wraps a C library, such as Oniguruma, has that in a folder of its own.
                inner = [path for path in folder.iterdir() if path.is_dir() and package["links"]]
                files = [file for place in (folder, *inner) for file in licence_files(place)]
                yield Notice(f"{package['name']} {package['version']} (Rust crate)", package["license"], files)


def web_notices() -> Iterator[Notice]:
    for name, version in json.loads((ROOT / "web/package.json").read_text())["dependencies"].items():
        folder = ROOT / "web/node_modules" / name
        licence = json.loads((folder / "package.json").read_text())["license"]
        yield Notice(f"{name} {version} (npm package)", licence, licence_files(folder))


def third_party_notices(prefix: Path, copied: list[Path]) -> str:
    """`copied` are the files that were taken from the conda environment `prefix`."""
    notices = [
        *conda_notices(prefix, copied),
        *conda_notices(Path(sys.prefix), []),
        *crate_notices(prefix),
        *web_notices(),
        Notice("The GPL, to which libstdcxx's licence refers", "GPL-3.0", [text_of_gpl(prefix)]),
        Notice("The language detector's parts and dictionary", "as below", [*ROOT.glob("language/licences/*")]),
        Notice("The judges' weights", "see their model card, below", [ROOT / "docs/judge-model-card.md"]),
    ]
    by_name = {notice.name: notice for notice in sorted(notices)}
    return "\n\n".join([INTRODUCTION, *(notice.text() for notice in by_name.values())]) + "\n"
