"""Where the `evenhand` program and its modules are, and the command that starts it.

This stands outside the package so that the command starts without importing that.
"""

import os
import signal
import sys
from importlib.machinery import PathFinder
from pathlib import Path

_PACKAGE = Path(__file__).absolute().with_name("evenhand")
PROGRAM = _PACKAGE / "bin" / "evenhand"
MODULES = _PACKAGE / "lib" / "evenhand"


def environment() -> dict[str, str]:
    """The process's variables, and EVENHAND_TORCH if PyTorch is installed anywhere but beside Evenhand."""
    variables = dict(os.environ)
    # Importing it would take seconds.
    torch = PathFinder.find_spec("torch")
    if torch and torch.origin and torch.submodule_search_locations:
        folder = Path(torch.origin).absolute().parent
        if folder != _PACKAGE.with_name("torch"):
            variables.setdefault("EVENHAND_TORCH", str(folder))
    return variables


def main() -> None:
    """Becomes the program, so that signals and the exit code are its own."""
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(PROGRAM, [str(PROGRAM), *sys.argv[1:]], environment())
