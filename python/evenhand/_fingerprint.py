"""A hash that changes when a function is edited, so that an unfinished run is not resumed with another function.

It must not change for any other reason, or replies that were paid for would be asked again. So it leaves out what the
function itself assigns, such as a counter, and takes a value that a module computes, such as the time, by its source.
"""

import ast
import contextlib
import dis
import functools
import hashlib
import inspect
import sys
import sysconfig
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MOST_OBJECTS = 2000


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, str | bytes | int | float | complex)


def _text_of(constant: object) -> str:
    if isinstance(constant, frozenset):
        # Their order differs between processes.
        return str(sorted(map(_text_of, constant)))
    return str(list(map(_text_of, constant))) if isinstance(constant, tuple) else ascii(constant)


def _is_installed(module: str | None) -> bool:
    """Whether it is Python's own or a library, whose insides are not the user's application."""
    file = getattr(sys.modules.get(module or ""), "__file__", None) or ""
    is_standard = module in sys.builtin_module_names or file.startswith(sysconfig.get_path("stdlib"))
    return module != "__main__" and (is_standard or "site-packages" in file or "dist-packages" in file)


def _codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes_in(constant)


def _computed_names(file: str) -> dict[str, str]:
    """The module's variables that are not plain literals, each with the source that assigns it."""
    try:
        statements: list[ast.AST] = [ast.parse(Path(file).read_bytes())]
    except (OSError, SyntaxError, ValueError):
        return {}
    sources: dict[str, str] = {}
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            if node.value is None or isinstance(node.value, ast.Constant):
                continue
            for name in ast.walk(node):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    sources[name.id] = sources.get(name.id, "") + ast.dump(node)
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            statements.extend(ast.iter_child_nodes(node))
    return sources


class _Walk:
    """Gathers facts about a function and all that it refers to, apart from what it knows by a name in `skipped`."""

    def __init__(self, function: object, skipped: set[str]) -> None:
        self.facts: list[tuple[str, str]] = []
        self.assigned: set[str] = set()
        self.seen: dict[int, object] = {}
        self.queue: list[tuple[str, object]] = [("", function)]
        self.computed = functools.cache(_computed_names)
        for name, value in self.queue:
            # Some objects, such as a web framework's proxies, raise when they are looked at.
            with contextlib.suppress(Exception):
                if name not in skipped:
                    self.visit(name, value)

    def visit(self, name: str, value: Any) -> None:
        if _is_constant(value):
            self.facts.append((name, _text_of(value)))
            return
        if id(value) in self.seen or len(self.seen) > _MOST_OBJECTS:
            return
        self.seen[id(value)] = value
        if isinstance(value, functools.partial):
            self.queue += [("", each) for each in (value.func, *value.args, *sum(value.keywords.items(), ()))]
        elif isinstance(value, types.MethodType):
            self.queue += [("", value.__func__), ("", value.__self__)]
        elif isinstance(value, types.FunctionType):
            self.visit_function(value)
        elif isinstance(value, property):
            self.queue.append(("", value.fget))
        elif isinstance(value, type):
            for own in (base for base in value.__mro__ if not _is_installed(base.__module__)):
                self.queue += [(key, each) for key, each in vars(own).items() if callable(each) or key[:2] != "__"]
        elif not isinstance(value, types.ModuleType):
            self.visit_object(value)

    def visit_object(self, value: object) -> None:
        if wrapped := inspect.getattr_static(value, "__wrapped__", None):
            self.queue.append(("", wrapped))
        if isinstance(value, staticmethod | classmethod):
            self.queue.append(("", value.__func__))
        if not _is_installed(type(value).__module__):
            self.queue += [("", type(value)), *getattr(value, "__dict__", {}).items()]

    def visit_function(self, function: types.FunctionType) -> None:
        names: dict[str, None] = {}
        for code in _codes_in(function.__code__):
            constants = tuple(each for each in code.co_consts if _is_constant(each))
            self.facts.append(("", _text_of((code.co_code, code.co_names, constants))))
            names.update(dict.fromkeys(code.co_names))
            if code.co_name not in ("__init__", "__post_init__"):
                self.assigned.update(
                    step.argval
                    for step in dis.get_instructions(code)
                    if step.opname in ("STORE_GLOBAL", "STORE_ATTR")
                    or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
                )
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        self.queue += [("", each) for each in defaults]
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            try:
                self.queue.append((name, cell.cell_contents))
            except ValueError:
                continue
        if not _is_installed(function.__globals__.get("__name__")):
            self.visit_variables(function.__globals__, list(names))

    def visit_variables(self, variables: dict[str, Any], names: list[str], is_imported: bool = False) -> None:
        computed = self.computed(variables.get("__file__") or "")
        for name in filter(variables.__contains__, names):
            value = variables[name]
            if name in computed:
                self.facts.append((name, computed[name]))
            if isinstance(value, types.ModuleType):
                if not is_imported and not _is_installed(value.__name__):
                    self.visit_variables(vars(value), names, is_imported=True)
            elif name not in computed or not _is_constant(value):
                self.queue.append((name, value))


def fingerprint(function: object) -> str:
    """Of its code, the user's own code that it refers to, and the texts and numbers that they read."""
    # The first walk learns which names the code assigns.
    facts = _Walk(function, _Walk(function, set()).assigned).facts
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
