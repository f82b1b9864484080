"""tools/check_suite_names.py, on a small tree with a fault planted in it."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "tools/check_suite_names.py"
CLEAN = {
    "src/suites/quiz/quiz.hpp": 'inline constexpr const char* quiz_suite_name = "quiz";\n',
    "src/suites/registry.cpp": '#include "suites/quiz/quiz.hpp"\n',
    "src/studies/essay/study.cpp": '#include "suites/quiz/quiz.hpp"\nauto text = "It needs --suite quiz.";\n',
    "src/run/audit.cpp": '// Such as "quiz".\nauto text = "a quiz";\n',
    "assets/suites/exam.toml": "",
    "assets/quiz.json": '{"quiz": 1}',
}


def check(evenhand, files):
    for name, text in files.items():
        evenhand.write(name, text)
    return subprocess.run([sys.executable, CHECK, evenhand.folder], capture_output=True, text=True, check=False)


def test_a_suites_folder_the_registry_and_a_study_may_know_it(evenhand):
    assert check(evenhand, CLEAN).returncode == 0


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/run/other.cpp", 'bool is_it = mark == \'"\' && suite == "quiz";'),
        ("src/run/other.cpp", 'auto part = "exam.nl";'),
        ("src/run/other.cpp", 'auto text = "--posts is for the suite quiz";'),
        ("src/studies/essay/other.cpp", 'auto rows = rows_of("quiz");'),
        ("src/suites/test/test.cpp", '#include "suites/quiz/shape.hpp"'),
        ("assets/sizes.json", '{"quiz": 400}'),
    ],
)
def test_a_name_outside_its_folder_is_found(evenhand, path, text):
    result = check(evenhand, {**CLEAN, path: text})
    assert result.returncode == 1 and result.stdout.startswith(f"{path}: ")
