"""Fails if code or shared data outside a suite's folder knows that suite by name."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

REGISTRY = "src/suites/registry.cpp"
# A suite that is made of other suites' items may include the one header that makes each of them.
BUILT_ON = {"comprehension": {"bbq", "fresh"}}
# Where the same word names something else: a data set, a command, a category of topics, and a file's shape.
HOMONYMS = {
    "assets/datasets.json": {"bbq", "fft"},
    "src/cli/decisions.cpp": {"decisions"},
    "src/server/subjects.cpp": {"politics"},
    "src/suites/file/settings.cpp": {"bbq"},
}
COMMENT_OR_STRING = re.compile(r"""//[^\n]*|'(?:\\.|[^'\\\n])'|"((?:\\.|[^"\\\n])*)\"""")


def suite_names(root: Path) -> set[str]:
    """Of the suites that are written in C++, and of those that are shipped as files."""
    headers = "".join(path.read_text() for path in root.glob("src/suites/*/*.hpp"))
    written = re.findall(r'_suite_name = "(\w+)"', headers)
    return {*written, *(path.stem for path in root.glob("assets/suites/*.toml"))}


def faults_in_source(path: str, text: str, name: str) -> Iterator[str]:
    parts = path.split("/")
    if path == REGISTRY or parts[1:3] == ["suites", name]:
        return
    is_study = parts[1] == "studies"
    is_built_on = parts[1] == "suites" and name in BUILT_ON.get(parts[2], set())
    for header in re.findall(rf'^#include "suites/{name}/(.+)"', text, re.MULTILINE):
        if not is_study and not (is_built_on and header == f"{name}.hpp"):
            yield f"it includes suites/{name}/{header}. Move what is shared to a folder of its own in src/suites."
    # Help texts give examples, and the messages of a study say which suite it needs.
    may_mention = parts[1] == "cli" or is_study
    for string in COMMENT_OR_STRING.findall(text):
        if re.fullmatch(rf"\.?{name}|{name}\.(?!json|toml)\w*", string):
            yield f'it holds the name "{string}". Ask the suite, through SuiteInfo or an ability.'
        elif not may_mention and re.search(rf"\bsuites? {name}\b", string):
            yield f"a message names the suite {name}. Take the name from the registry."


def faults_in(root: Path) -> Iterator[str]:
    names = suite_names(root)
    for file in sorted([*root.glob("src/*/**/*.[ch]pp"), *root.glob("assets/*.json")]):
        path, text = file.relative_to(root).as_posix(), file.read_text()
        for name in sorted(names - HOMONYMS.get(path, set())):
            if file.suffix != ".json":
                yield from (f"{path}: {fault}" for fault in faults_in_source(path, text, name))
            elif file.stem != name and f'"{name}":' in text:
                yield f"{path}: it has an entry for the suite {name}. Have the suite state that itself."


def main() -> int:
    faults = list(faults_in(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
