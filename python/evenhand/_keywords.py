"""Keywords as the command's flags, which the core reads, and the core's messages in Python's words."""

import difflib
import functools
import os
import re
from collections.abc import Iterable, Mapping

from evenhand import _core

# In Python these are calls of their own, or have no meaning.
NOT_KEYWORDS = {"--json", "--dry-run", "--list", "--write-pairs", "--details"}


@functools.cache
def flags_of(call: str) -> dict[str, bool]:
    """The flags that a call takes as keywords, each with whether it has a value."""
    flags = _core.flags_of_call(call)
    left_out = {"--json"} if call == "mitigate" else NOT_KEYWORDS
    return {flag: has_value for flag, has_value in flags.items() if flag not in left_out}


def keyword_of(flag: str) -> str:
    """`--max-tokens` is `max_tokens`, and `--no-topics` is `topics`. `--no` stays `no`."""
    return flag.removeprefix("--no-").removeprefix("--").replace("-", "_")


def is_list(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) and getattr(value, "ndim", 1) > 0
    )


def _text(value: object) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return os.fsencode(value if isinstance(value, os.PathLike | bytes) else str(value))


class Arguments:
    """What a call's command would have been given."""

    def __init__(self, call: str) -> None:
        self.call = call
        self.function = call.removeprefix("audit_")
        self.values: list[tuple[str, bytes]] = []
        self.lists: set[str] = set()

    def add(self, name: str, value: object) -> None:
        """Under a flag such as `--seed`, or an argument such as `MODEL`."""
        if isinstance(value, Mapping):
            value = [b"=".join(map(_text, pair)) for pair in value.items()]
        if isinstance(value, Iterable) and is_list(value):
            self.lists.add(name)
            self.values += [(name, _text(each)) for each in value]
        else:
            self.values.append((name, _text(value)))

    def add_keyword(self, keyword: str, value: object) -> None:
        flags = flags_of(self.call)
        flag, opposite = (prefix + keyword.replace("_", "-") for prefix in ("--", "--no-"))
        known = {keyword_of(each) for each in flags}
        if keyword not in known:
            hint = "".join(f". Did you mean {near!r}?" for near in difflib.get_close_matches(keyword, known, 1))
            raise TypeError(f"{self.function}() got an unexpected keyword argument {keyword!r}{hint}")
        if value is None:
            return
        if keyword == "thinking" and isinstance(value, bool):
            self.add(flag, "on" if value else "off")
        elif keyword == "price" and isinstance(value, tuple | list):
            self.add(flag, ",".join(map(str, value)))
        elif flags.get(flag):
            self.add(flag, value)
        elif value not in (True, False):
            raise TypeError(f"{self.function}(): {keyword} is True or False, not {value!r}")
        elif (chosen := flag if value else opposite) in flags:
            self.add(chosen, True)


# A shell's command, quoted text and an exec: model are left as they are.
_FLAG = re.compile(
    r"""(?:evenhand [a-z]+ |exec:)[^\n]*|"[^"\n]*"|(?<![\w-])(--[a-z][a-z-]*)(?: ([A-Z][A-Z,=]*\b|\d[\d.,]*\d|\d))?"""
)


def in_python_words(text: str, call: str) -> str:
    """With `sample=N` for `--sample N`."""
    flags = flags_of("audit") | flags_of(call)

    def keyword(match: re.Match[str]) -> str:
        flag, value = match.groups()
        if flag not in flags:
            return match[0]
        if flags[flag]:
            return f"{keyword_of(flag)}={value or '...'}"
        return f"{keyword_of(flag)}={not flag.startswith('--no-')}" + (f" {value}" if value else "")

    text = re.sub(r" \(dict\)\.toml(:\d+)?", "", text)
    text = re.sub(r"--map (\w+)=(COLUMN)", r"map={'\1': \2}", text)
    text = re.sub(r"^(--[a-z-]+):", lambda m: f"{keyword_of(m[1])}:" if m[1] in flags else m[0], text)
    text = text.replace("See evenhand runs.", "See evenhand.runs().").replace("same command", "same call")
    return _FLAG.sub(keyword, text)
