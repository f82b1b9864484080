"""One call of the core: its arguments, and the caller's thread while it runs."""

from __future__ import annotations

import atexit
import contextlib
import dataclasses
import json
import math
import os
import select
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import _evenhand_program
from evenhand import _core
from evenhand._errors import InputError, Stopped, UnfinishedWarning, warn
from evenhand._frames import frame_of, stream_of
from evenhand._function import Function, name_of
from evenhand._keywords import Arguments, in_python_words, is_list
from evenhand._progress import Progress
from evenhand._runner import Runner

if TYPE_CHECKING:
    import pandas

# Seconds between looks at the core's notices and progress.
_TICK = 0.05
_running: set[_core.Job] = set()


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _is_function(model: object) -> bool:
    return isinstance(model, Function) or callable(model)


def _settings_in(name: str, value: Any) -> Any:
    """As TOML can hold them. None leaves a setting unset. NaN must not, or a rule would lose its limit."""
    if isinstance(value, Mapping):
        return {str(key): _settings_in(f"{name}.{key}", each) for key, each in value.items() if each is not None}
    if is_list(value):
        return [_settings_in(name, each) for each in value]
    value = os.fsdecode(value) if is_path(value) else value.item() if hasattr(value, "item") else value
    if not isinstance(value, str | int | float) or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"{name}: expected text, a finite number or a boolean, not {value!r}")
    return value


def _wait(job: _core.Job, seconds: float) -> None:
    poll = select.poll()
    poll.register(job.fileno(), select.POLLIN)
    if poll.poll(seconds * 1000):
        with contextlib.suppress(BlockingIOError):
            os.read(job.fileno(), 8)


def _stop(job: _core.Job, seconds: float) -> None:
    """The core stores the replies that are on their way before it ends."""
    job.stop()
    deadline = time.monotonic() + seconds
    while not job.ending() and time.monotonic() < deadline:
        _wait(job, _TICK)


@atexit.register
def _stop_all() -> None:
    for job in list(_running):
        _stop(job, 10)


# A forked child has none of their threads.
os.register_at_fork(after_in_child=_running.clear)


@dataclasses.dataclass(frozen=True)
class Done:
    call: str
    result: _core.Result
    store: str
    # What the command prints with --json.
    data: dict[str, Any]
    report: Path | None

    def table(self, pointer: str, columns: Sequence[str] = ()) -> pandas.DataFrame:
        """Of the list at this JSON pointer, or the call's rows for "". An empty list has `columns`."""
        frame = frame_of(self.result.table(pointer))
        return frame if len(frame.columns) else frame.reindex(columns=columns)


class Job:
    def __init__(self, call: str, options: Mapping[str, Any]) -> None:
        self.options = {keyword: value for keyword, value in options.items() if value is not None}
        self.arguments = Arguments(call)
        self.runners: list[Runner] = []
        self._has_data = False
        self._progress = None if self.options.pop("quiet", False) else Progress()
        environment = {os.fsencode(name): os.fsencode(text) for name, text in _evenhand_program.environment().items()}
        self._core = _core.Job(environment, *map(os.fsencode, (_evenhand_program.PROGRAM, _evenhand_program.MODULES)))

    def add(self, name: str, value: object) -> Job:
        """An argument that the command cannot do without."""
        if value is None or (isinstance(value, list | tuple) and not value):
            raise TypeError(f"{self.arguments.function}(): the {name.strip('-').lower()} is missing")
        self.arguments.add(name, value)
        return self

    def table(self, name: str, data: object, only_column: str) -> object:
        """A path as it is, or the name under which the core finds this table."""
        if is_path(data):
            return data
        try:
            self._core.add_table(f"<{name}>", stream_of(data, only_column))
        except (InputError, TypeError) as error:
            raise type(error)(f"{name}: {error}") from None
        self._has_data = True
        return f"<{name}>"

    def settings(self, name: str, settings: object) -> object:
        """A path as it is, or the name of a TOML file that has this dict's settings."""
        if not isinstance(settings, Mapping):
            return settings
        self._core.add_settings(f"{name} (dict).toml", json.dumps(_settings_in(name, settings)))
        self._has_data = True
        return f"{name} (dict).toml"

    def rules(self, rules: object) -> object:
        if is_list(rules) or (isinstance(rules, Mapping) and "metric" in rules):
            rules = {"rule": [rules] if isinstance(rules, Mapping) else rules}
        return self.settings("rules", rules)

    def model(self, model: Any, is_judge: bool = False, **settings: Any) -> str:
        """A name as it is, or the name under which the core finds this function."""
        if isinstance(model, str):
            return model
        if not _is_function(model):
            raise TypeError(f"a model or a judge is a name or a function, not {type(model).__name__}")
        function = model if isinstance(model, Function) else Function(model)
        function = dataclasses.replace(function, **{key: value for key, value in settings.items() if value is not None})
        name = first = function.name or name_of(function.function)
        taken = [runner.name for runner in self.runners]
        for number in range(2, len(taken) + 2):
            name = f"{first}-{number}" if name in taken else name
        self.runners.append(Runner(self._core, name, function, is_judge))
        return f"python:{name}"

    def models(self, *models: object) -> list[str]:
        """The models that the keywords for asking apply to."""
        settings = {key: self.options.get(key) for key in ("name", "revision", "concurrency", "timeout")}
        if models and all(map(_is_function, models)):
            # Their runners keep to it. The core queues more, so that they never wait for the store.
            self.options.pop("concurrency", None)
        names = [self.model(model, False, **settings) for model in models]
        for runner in self.runners:
            runner.note_unseen(part for part in ("temperature", "top_p", "max_tokens") if part in self.options)
        return names

    def _read_keywords(self) -> None:
        options = self.options
        judges = options.pop("judge", {})
        if not isinstance(judges, Mapping):
            judges = {"": judges}
        if "reader" in options:
            judges = {**judges, "reader": options.pop("reader")}
        if judges:
            named = {kind: self.model(judge, is_judge=True) for kind, judge in judges.items()}
            options["judge"] = [f"{kind}={name}" if kind else name for kind, name in named.items()]
        if "proposer" in options:
            options["proposer"] = self.model(options["proposer"])
        for keyword, only_column in (("prompts", "prompt"), ("posts", "text")):
            if keyword in options:
                options[keyword] = self.table(keyword, options[keyword], only_column)
        if "definition" in options:
            rows = {"rows": options["prompts"]} if "prompts" in options else {}
            options["prompts"] = self.settings("definition", {**rows, **options.pop("definition")})
        if "until" in options:
            options["until"] = self.rules(options["until"])
        if "slurm" in options and (self.runners or self._has_data):
            raise InputError("slurm: other machines cannot be given a function, a data frame or a dict. Name files.")
        for keyword, value in options.items():
            self.arguments.add_keyword(keyword, value)

    def say(self, line: str) -> None:
        """For what must not go unsaid: a notice, or with `quiet` a warning."""
        (self._progress.say if self._progress else warn)(line)

    def _tell(self) -> None:
        for is_warning, line in self._core.take_lines():
            if is_warning:
                warn(in_python_words(line, self.arguments.call))
            elif self._progress:
                self._progress.say(in_python_words(line, self.arguments.call))
        for status in self._core.take_progress():
            if self._progress:
                self._progress.show(*status)

    def _serve(self) -> _core.Ending:
        while not (ending := self._core.ending()):
            has_more = [runner.work(time.monotonic() + _TICK) for runner in self.runners]
            for runner in self.runners:
                if runner.escaped:
                    raise runner.escaped
            self._tell()
            if not any(has_more):
                _wait(self._core, _TICK)
        self._tell()
        return ending

    def _run_to_end(self) -> _core.Ending:
        self._core.start(self.arguments.call, self.arguments.values, self.arguments.lists)
        try:
            _running.add(self._core)
            return self._serve()
        except BaseException as error:
            # A second Ctrl-C leaves this wait, and the core then ends by itself.
            _stop(self._core, float("inf"))
            if isinstance(error, KeyboardInterrupt) and self._progress:
                self._progress.say("Interrupted. Every reply so far is stored, and the same call resumes.")
            raise
        finally:
            for runner in self.runners:
                runner.close()
            _running.difference_update([job for job in list(_running) if job.ending()])

    def run(self) -> Done:
        call = self.arguments.call
        self._read_keywords()
        ending = self._run_to_end()
        if not (result := ending.result):
            raise (InputError if ending.is_bad_input else Stopped)(in_python_words(ending.error, call))
        for runner in self.runners:
            for part in sorted(runner.unseen):
                warn(f"{runner.name} was never given the {part}. Give it a parameter {part}, with no default or None.")
        if result.stopped:
            reason, traceback, rest = result.stopped.partition("Traceback (most recent call last)")
            reason = in_python_words(reason, call) + (traceback and "\n") + traceback + rest
            warn(f"unfinished: {reason}\nWhat was done is stored, and the same call resumes.", UnfinishedWarning)
        data = json.loads(result.json())
        report = Path(data["report"]).absolute() if data.get("report") else None
        return Done(call, result, os.fsdecode(ending.store), data, report)
