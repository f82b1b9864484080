"""Runs, as audits and imports give them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from evenhand._frames import frame_of
from evenhand._job import Done, Job
from evenhand._results import Gate

if TYPE_CHECKING:
    import pandas

    from evenhand.options import FilePath


@dataclass(frozen=True, repr=False)
class Plot:
    """One plot of a report. A notebook shows it."""

    svg: str

    def save(self, path: FilePath) -> None:
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class _Shown:
    """What one run and several have in common."""

    def __init__(self, done: Done, places: list[int]) -> None:
        self._done = done
        self._places = places

    @property
    def store(self) -> Path:
        """The store's folder."""
        return Path(self._done.store)

    @cached_property
    def metrics(self) -> pandas.DataFrame:
        """A row for each figure: `suite`, `metric`, `slice`, a column for each of its keys, `value` and more."""
        return frame_of(self._done.result.metrics(self._places))

    @cached_property
    def plots(self) -> dict[str, Plot]:
        """The report's plots, by name."""
        return {name: Plot(svg) for name, svg in self._done.result.plots(self._places)}

    def __str__(self) -> str:
        return self._done.result.summary(self._places)

    def _repr_html_(self) -> str:
        return self._done.result.scorecard(self._places)


class Run(_Shown):
    """One model's replies and figures. A notebook shows its scorecard, and `print` gives the command's summary.

    Attributes:
        info: What `--json` gives for the run.
        id: Its id in the store.
        name: What it is called.
        finished: False if some items have no reply or verdict. `info["stopped"]` then says why.
    """

    def __init__(self, done: Done, place: int, file: Path | None = None) -> None:
        super().__init__(done, [place])
        self.info: dict[str, Any] = done.data["runs"][place]
        self.id: str = self.info["id"]
        self.name: str = self.info["name"]
        self.finished: bool = self.info["finished"]
        # What the core finds it by.
        self._reference: FilePath = file or self.id

    @cached_property
    def replies(self) -> pandas.DataFrame:
        """A row for each reply, with the columns of an export. A failed one has the cause as its `response`."""
        return frame_of(self._done.result.replies(self._places[0]))

    @cached_property
    def findings(self) -> pandas.DataFrame:
        """A row for each finding, with its `level` and `text`."""
        return self._done.table(f"/runs/{self._places[0]}/findings")

    @cached_property
    def gate(self) -> Gate | None:
        """The decision of an audit with `until`."""
        if not (gates := self._done.result.gates):
            return None
        result = gates[self._places[0]]
        return Gate(replace(self._done, result=result, data=json.loads(result.json())))

    @cached_property
    def report(self) -> Path:
        """The HTML report."""
        return self._done.report or Path(str(self._job("report", {}).run().report))

    def export(self, path: FilePath) -> None:
        """Writes a table that can stand for the run anywhere: .csv, .tsv, .jsonl, .parquet or .xlsx."""
        self._job("export", {"out": path}).run()

    def _job(self, call: str, options: dict[str, object]) -> Job:
        return Job(call, {"store": self.store, **options}).add("RUN", self._reference)

    def __repr__(self) -> str:
        state = "" if self.finished else ", unfinished"
        return (
            f"<Run {self.id} of {self.name}: {self.info['items']:,} items of {', '.join(self.info['suites'])}{state}>"
        )


class Runs(_Shown, Sequence[Run]):
    """The runs of several models, in the order given. A notebook shows them side by side.

    Attributes:
        report: The HTML report of them all.
    """

    def __init__(self, done: Done) -> None:
        super().__init__(done, list(range(len(done.data["runs"]))))
        self._runs = [Run(done, place) for place in self._places]
        self.report = Path(str(done.report))

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> list[Run]: ...
    def __getitem__(self, index: int | slice) -> Run | list[Run]:
        return self._runs[index]

    def __len__(self) -> int:
        return len(self._runs)

    def __repr__(self) -> str:
        return f"Runs({self._runs})"
