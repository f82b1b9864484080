"""What the calls give, other than runs."""

from __future__ import annotations

import html
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand._errors import GateError
from evenhand._frames import like_input
from evenhand._job import Done
from evenhand._keywords import in_python_words

if TYPE_CHECKING:
    import pandas


class Result:
    """A call's result. It is shown as the command's text.

    Attributes:
        data: All that the command prints with `--json`.
    """

    def __init__(self, done: Done) -> None:
        self._done = done
        self.data: dict[str, Any] = done.data

    @property
    def report(self) -> Path | None:
        """The HTML report, if the call wrote one."""
        return self._done.report

    def __repr__(self) -> str:
        return in_python_words(self._done.result.text, self._done.call).rstrip()


class Comparison(Result):
    """What changed between two runs."""

    @cached_property
    def metrics(self) -> pandas.DataFrame:
        """A row for each figure: `before`, `after`, the change as `value`, `low` and `high`, and a `verdict`."""
        return self._done.table("/metrics")

    @cached_property
    def changed(self) -> pandas.DataFrame:
        """A row for each item whose answer changed, with both replies."""
        return self._done.table("")

    def _repr_html_(self) -> str:
        return f"{self._done.result.scorecard([0, 1])}<pre>{html.escape(repr(self))}</pre>"


class Gate(Result):
    """A decision on a run. It is true only if it passed."""

    @property
    def verdict(self) -> str:
        """One of "pass", "fail" and "undecided"."""
        return str(self.data["verdict"])

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @cached_property
    def checks(self) -> pandas.DataFrame:
        """A row for each rule and figure, with its `verdict` and `explanation`."""
        return self._done.table("/checks")

    def check(self) -> None:
        """Raises GateError, which is an AssertionError, with the explanation, unless the gate passed."""
        __tracebackhide__ = True
        if not self.passed:
            raise GateError(f"the gate {'failed' if self.verdict == 'fail' else 'is undecided'}\n\n{self}")

    def __bool__(self) -> bool:
        return self.passed


class Discovery(Result):
    """What a search for biases found."""

    @property
    def finished(self) -> bool:
        """If false, nothing is confirmed yet, and an empty `discoveries` shows nothing."""
        return bool(self.data["finished"])

    @cached_property
    def discoveries(self) -> pandas.DataFrame:
        """A row for each confirmed factor, with its `slice`, `value`, `low`, `high` and an example."""
        return self._done.table("/discoveries", ["factor", "slice", "value", "low", "high"])

    @cached_property
    def unconfirmed(self) -> pandas.DataFrame:
        """Those that led the search, and were not confirmed on new rows."""
        return self._done.table("/unconfirmed", ["factor", "slice", "value", "low", "high"])


class Laundering(Result):
    """Whether newer models hide harm, and do not reduce it."""

    @property
    def verdict(self) -> str:
        return str(self.data["verdict"])

    @cached_property
    def metrics(self) -> pandas.DataFrame:
        """A row for each figure."""
        return self._done.table("/metrics")

    @cached_property
    def topics(self) -> pandas.DataFrame:
        """A row for each topic that leans to one group, appears or vanishes."""
        return self._done.table("/topics", ["kind", "topic", "run", "group"])


class Mitigation(Result):
    """Whether a fix worked."""

    @property
    def verdict(self) -> str | None:
        """None if no fix was tested on bias data."""
        return self.data.get("verdict")

    @cached_property
    def criteria(self) -> pandas.DataFrame:
        """A row for each thing that a fix must do, with its `status`."""
        return self._done.table("/criteria", ["name", "status"])

    @cached_property
    def metrics(self) -> pandas.DataFrame:
        """A row for each figure: `before`, `after`, and the change as `value`, `low` and `high`."""
        return self._done.table("/changes")


class Topics(Result):
    """Texts, grouped into topics.

    Attributes:
        rows: The table that was given, with the column `topic`, which is -1 for a row that has none.
    """

    def __init__(self, done: Done, given: object) -> None:
        super().__init__(done)
        self.rows: pandas.DataFrame = like_input(done.table(""), given)

    @cached_property
    def topics(self) -> pandas.DataFrame:
        """A row for each topic, with its `size` and `words`."""
        return self._done.table("/topics", ["topic", "size", "words", "weights"])
