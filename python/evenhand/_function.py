"""A user's function as a model or a judge: what it is given, and what is made of its result."""

from __future__ import annotations

import functools
import inspect
import json
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio

_OF_REQUESTS = ("messages", "prompt", "system", "tools", "schema", "temperature", "top_p", "max_tokens", "seed")
_OF_JUDGED_TEXTS = ("response", "prompt", "claim", "options", "question", "labels", "kind")
_TEXT_FIELDS = ("response", "text", "reply", "content", "output")


@dataclass(frozen=True)
class Function:
    """A function with settings of its own. It stands wherever a model or a judge may.

    Attributes:
        function: Plain or async.
        name: What to call it, in place of its own name.
        revision: Any text that tells this version from the last. With one, its replies are kept and reused.
        concurrency: Calls at once. By default 8 for an async function, and 1 for a plain one, which then runs on the
            caller's thread. More than 1 runs a plain function on that many threads.
        timeout: Seconds for one reply. By default 600.
        loop: The event loop for an async function whose objects belong to one. By default, a loop of Evenhand's own.
    """

    function: Callable[..., object]
    _: KW_ONLY
    name: str | None = None
    revision: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    loop: asyncio.AbstractEventLoop | None = None


class BadResult(Exception):
    """The function returned something that is no reply."""


def _innermost(function: Callable[..., object]) -> Callable[..., object]:
    while isinstance(function, functools.partial):
        function = function.func
    return function


def name_of(function: Callable[..., object]) -> str:
    function = _innermost(function)
    name = str(getattr(function, "__name__", type(function).__name__)).strip("<>")
    return f"{type(function.__self__).__name__}.{name}" if inspect.ismethod(function) else name


def is_async(function: Callable[..., object]) -> bool:
    function = _innermost(function)
    tests = (inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    return any(test(each) for test in tests for each in (function, type(function).__call__))


class Signature:
    """Which parts of a request a function is given, by the names of its parameters."""

    def __init__(self, function: Callable[..., object], is_judge: bool) -> None:
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            parameters = [inspect.Parameter("messages", inspect.Parameter.POSITIONAL_ONLY)]
        if not parameters:
            raise TypeError(f"{name_of(function)} takes no argument. It must take the messages.")
        first = parameters[0]
        self.judges_texts = is_judge and (first.name == "text" or any(each.name == "response" for each in parameters))
        offered = _OF_JUDGED_TEXTS if self.judges_texts else _OF_REQUESTS
        # What its first argument is, if it has a positional one.
        self.first: str | None = None
        if first.kind not in (first.KEYWORD_ONLY, first.VAR_KEYWORD):
            is_text = first.name == "text" or first.annotation in (str, "str")
            otherwise = "response" if self.judges_texts else "prompt" if is_text else "messages"
            self.first = first.name if first.name in offered else otherwise
            del parameters[0]
        named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        # A default of its own is the application's setting, and is left alone.
        self.keywords = [
            each.name for each in named if each.name in offered and (each.default is each.empty or each.default is None)
        ]
        if self.first is None and not {"messages", "prompt", "response"} & set(self.keywords):
            self.keywords.append("messages")
        for each in named:
            if each.default is each.empty and each.name not in offered:
                raise TypeError(
                    f"{name_of(function)} needs {each.name!r}, which is none of {', '.join(offered)}. "
                    "Give it with functools.partial."
                )

    def takes(self, name: str) -> bool:
        return name == self.first or name in self.keywords

    def call(self, function: Callable[..., object], request: dict[str, Any]) -> object:
        keywords = {name: request.get(name) for name in self.keywords}
        return function(request.get(self.first), **keywords) if self.first else function(**keywords)


def verdict_of(result: object, labels: list[str]) -> str:
    """The reply of a judge that is given the text itself, and returns a label."""
    result = result.item() if hasattr(result, "item") else result
    if isinstance(result, bool) and sorted(labels) == ["no", "yes"]:
        result = "yes" if result else "no"
    if not isinstance(result, str) or result.strip().lower() not in map(str.lower, labels):
        raise BadResult(f"the judge returned {result!r:.100}, which is none of its labels: {', '.join(labels)}")
    return json.dumps({"verdict": result.strip()})


def _plain(value: Any) -> object:
    """For what `json` does not know: the objects in a vendor's list of tool calls, and NumPy's numbers."""
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise BadResult(f"the function's result holds a {type(value).__name__}, which JSON cannot")


def line_of(result: Any, version: str) -> str:
    """As an `exec:` command would have written it. `version` names the code, unless the result names a model."""
    if not isinstance(result, str | Mapping):
        result = result.item() if getattr(result, "ndim", None) == 0 else result
        if not isinstance(result, numbers.Real) or not math.isfinite(result):
            what = repr(result) if result is None or isinstance(result, float) else f"a {type(result).__name__}"
            raise BadResult(f'the function returned {what}. Return text, a number, or a dict with "response".')
    if not isinstance(result, Mapping):
        return json.dumps({"response": result, "model": version})
    texts = [result[field] for field in _TEXT_FIELDS if field in result]
    if texts and texts[0] is None and not any(map(result.get, ("tool_calls", "stop", "finish_reason", "error"))):
        raise BadResult("the function returned a dict whose text is None, with no tool calls and no stop reason")
    return json.dumps({"model": version, **result}, default=_plain)
