"""The Python package's description, from pyproject.toml and the version in CMakeLists.txt."""

import re
import sys
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[1]


def project() -> dict[str, Any]:
    settings: dict[str, Any] = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    version = re.findall(r"^project\(evenhand VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"), re.M)[0]
    return {**settings, "version": version}


def release_name() -> str:
    return "{name}-{version}".format(**project())


def core_metadata() -> str:
    """The text of a wheel's METADATA."""
    settings = project()
    fields = [
        ("Metadata-Version", "2.1"),
        ("Name", settings["name"]),
        ("Version", settings["version"]),
        ("Summary", settings["description"]),
        ("License", settings["license"]),
        ("Requires-Python", settings["requires-python"]),
        *(("Requires-Dist", requirement) for requirement in settings["dependencies"]),
    ]
    for extra, requirements in settings["optional-dependencies"].items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", f'{requirement}; extra == "{extra}"') for requirement in requirements]
    fields.append(("Description-Content-Type", "text/markdown"))
    header = "".join(f"{name}: {value}\n" for name, value in fields)
    return f"{header}\n{(ROOT / settings['readme']).read_text('utf-8')}"
