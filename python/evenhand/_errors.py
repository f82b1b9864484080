"""What Evenhand raises and warns of."""

import os
import sys
import warnings
from types import FrameType

from evenhand._core import InputError as InputError

InputError.__doc__ = "An argument or a file is at fault. The message names the place, the cause and the way out."
InputError.__module__ = "evenhand"


class Stopped(RuntimeError):
    """The work stopped early with no result to give. What was done is stored, and the same call resumes."""

    __module__ = "evenhand"


class GateError(AssertionError):
    """A gate did not pass. The message is its explanation."""

    __module__ = "evenhand"


class EvenhandWarning(UserWarning):
    """Something that a reader of the figures should know."""

    __module__ = "evenhand"


class UnfinishedWarning(EvenhandWarning):
    """The result lacks some replies or verdicts. The same call asks for them again."""

    __module__ = "evenhand"


def warn(text: str, category: type[EvenhandWarning] = EvenhandWarning) -> None:
    """Warns at the user's line. It does so each time, since the same words are about another result each time."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame = frame.f_back
    warnings.warn_explicit(
        text, category, frame.f_code.co_filename, frame.f_lineno, frame.f_globals.get("__name__", "")
    )
