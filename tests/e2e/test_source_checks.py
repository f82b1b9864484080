"""The checks that tools/lint.sh runs on the source, each against planted faults."""

import subprocess
import sys

import pytest
from conftest import ROOT


def check(tool, tmp_path, folder, code):
    path = tmp_path / "src" / folder / "planted.cpp"
    path.parent.mkdir(parents=True)
    path.write_text(f"// The first line.\n{code}\n")
    command = [sys.executable, ROOT / "tools" / tool, tmp_path / "src"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.stderr == ""
    return result.returncode, result.stdout


FAULTS = [
    ('std::fputs("x", stderr);', "prints"),
    ("std::fwrite(data, 1, size, stdout);", "prints"),
    ('std::cout << "x";', "prints"),
    ('fmt::print("{}", 1\'000);', "prints"),
    ('if (quote == \'"\') puts("x");', "prints"),
    ('url = "http://x"; std::printf("x");', "prints"),
    ("write(2, data, size);", "prints"),
    ('std::ofstream file("/dev/stdout");', "prints"),
    ('const char* home = std::getenv("HOME");', "uses the process's environment"),
    ("for (char** entry = environ; *entry; ++entry) {}", "uses the process's environment"),
    ('setenv("A", "1", 1);', "uses the process's environment"),
    ('unsetenv("A");', "uses the process's environment"),
    ('read_symlink("/proc/self/exe");', "looks for the running program"),
    ("std::signal(SIGINT, stop);", "installs a signal handler"),
    ("sigaction(SIGINT, &action, nullptr);", "installs a signal handler"),
]


@pytest.mark.parametrize(("code", "fault"), FAULTS)
def test_the_library_may_not_use_the_process(tmp_path, code, fault):
    status, output = check("check_library.py", tmp_path, "suites/deep", code)
    assert status == 1
    assert output.startswith(f"src/suites/deep/planted.cpp:2: {fault} ")


def test_the_command_line_may_use_the_process(tmp_path):
    assert check("check_library.py", tmp_path, "cli", "\n".join(code for code, _ in FAULTS)) == (0, "")


def test_comments_messages_and_members_are_no_faults(tmp_path):
    code = """// Not getenv, stdout or /proc/self.
    throw InputError("it wrote to stdout", R"x(puts("))x");
    context.environment("HOME"); job.signal(); file->write(1, 2); std::snprintf(text, size, "%d", 1);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);"""
    assert check("check_library.py", tmp_path, "models", code) == (0, "")


@pytest.mark.parametrize(("folder", "included"), [("api", "cli"), ("run", "api"), ("base", "domain"), ("store", "hub")])
def test_an_include_against_the_layers_fails(tmp_path, folder, included):
    status, output = check("check_layers.py", tmp_path, folder, f'#include "{included}/any.hpp"')
    assert (status, output) == (1, f"src/{folder}/planted.cpp: {folder} may not include {included}\n")


def test_an_include_of_a_lower_layer_passes(tmp_path):
    assert check("check_layers.py", tmp_path, "api", '#include "run/audit.hpp"') == (0, "")
