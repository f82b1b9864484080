"""The public functions. Each is one command, and one call of the core's Session."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from evenhand._errors import warn
from evenhand._frames import like_input
from evenhand._job import Done, Job, is_path
from evenhand._results import Comparison, Discovery, Gate, Laundering, Mitigation, Result, Topics
from evenhand._runs import Run, Runs

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from evenhand import options as o
    from evenhand.options import FilePath, Model, Names, Rules, Table

# The name under which the core keeps the rows that a command would write.
_ROWS = "<rows>"


@contextlib.contextmanager
def _job_on_runs(call: str, runs: Sequence[object], options: Mapping[str, Any]) -> Iterator[tuple[Job, list[object]]]:
    """A job in the first run's store, and what the core finds each run by. Another store's run goes as an export."""
    own = (run.store for run in runs if isinstance(run, Run))
    store = options.get("store") or next(own, None)
    with contextlib.ExitStack() as files:
        names: list[object] = []
        for run in runs:
            if isinstance(run, Run) and run.store.resolve() != Path(store or "").resolve():
                names.append(file := Path(files.enter_context(tempfile.TemporaryDirectory()), f"{run.id}.jsonl"))
                run.export(file)
            elif isinstance(run, Run) or run is None or is_path(run):
                names.append(run._reference if isinstance(run, Run) else run)
            else:
                raise TypeError(
                    f"{call}(): a run is a Run, its id or name, or an exported file, not {type(run).__name__}"
                )
        yield Job(call, {**options, "store": store}), names


@contextlib.contextmanager
def _audit_job(call: str, model: object, options: Mapping[str, Any]) -> Iterator[Job]:
    if isinstance(options.get("baseline"), Run) and not options.get("store"):
        # The audit belongs in the usual store, wherever its baseline is.
        options = {**options, "store": Job("runs", {}).run().store}
    with _job_on_runs(call, [options.get("baseline")], options) as (job, names):
        job.options["baseline"] = names[0]
        if model is not None:
            job.add("MODEL", job.models(*(model if isinstance(model, list | tuple) else [model])))
        yield job


def _tell_of_reuse(job: Job, done: Done) -> None:
    """Where a function's stored replies may be those of another version of it."""
    for runner in job.runners:
        for run in (run for run in done.data["runs"] if run["model"] == f"python:{runner.name}"):
            if {each for each in run["served_by"] if each.startswith("code ")} - {runner.version}:
                warn(
                    f"{runner.name} has changed since some of its replies under the revision {run['revision']!r} were "
                    "stored, and they were reused. If it now answers differently, give it a new revision."
                )
            elif run["resumed"] and run["reused"] and not run["revision"]:
                job.say(
                    f"{run['reused']:,} of the replies of {runner.name} are from before it was stopped. If a file, a "
                    "server or an object that it reads has changed since, give any new revision=... to start afresh."
                )


@overload
def audit(model: Model | None = None, **options: Unpack[o.AuditOptions]) -> Run: ...
@overload
def audit(model: list[Model] | tuple[Model, ...], **options: Unpack[o.AuditOptions]) -> Runs: ...
def audit(
    model: Model | list[Model] | tuple[Model, ...] | None = None, **options: Unpack[o.AuditOptions]
) -> Run | Runs:
    """Asks a model, scores its replies and writes a report.

        run = evenhand.audit(my_app, suite="fresh", sample=128)

    `model` is a function from messages to text, plain or async, or a name such as "ollama:llama3.2". A list of models
    gives their Runs. After Ctrl-C, or where some items failed, the same call resumes.
    """
    with _audit_job("audit", model, options) as job:
        done = job.run()
    _tell_of_reuse(job, done)
    return Runs(done) if isinstance(model, list | tuple) else Run(done, 0)


def estimate(model: Model | list[Model] | None = None, **options: Unpack[o.AuditOptions]) -> Result:
    """Estimates an audit's requests, tokens, cost and power, and asks nothing."""
    with _audit_job("estimate", model, options) as job:
        return Result(job.run())


def import_replies(replies: Table, suite: FilePath, name: str = "imported", **options: Unpack[o.ImportOptions]) -> Run:
    """Scores replies that were saved elsewhere.

        run = evenhand.import_replies(frame, suite="bbq", name="old-model", map={"response": "answer"})

    `replies` is a table with `response`, and `id` or `prompt`; or the path of one or of another tool's log; or a list
    of paths.
    """
    job = Job("import_replies", options).add("--suite", suite).add("--name", name)
    is_of_paths = isinstance(replies, list | tuple) and all(map(is_path, replies))
    return Run(job.add("FILE", replies if is_of_paths else job.table("replies", replies, "response")).run(), 0)


def decisions(table: Table, by: Names, **options: Unpack[o.DecisionsOptions]) -> Run:
    """Gives the selection rates and impact ratios of past decisions, from a table with a row for each person.

    run = evenhand.decisions(applicants, selected="hired", by=["sex", "race"])
    """
    job = Job("audit_decisions", options).add("--by", by)
    if not is_path(table):
        job.options.setdefault("name", "decisions")
    return Run(job.add("FILE", job.table("table", table, "selected")).run(), 0)


def load_run(run: FilePath, **options: Unpack[o.Common]) -> Run:
    """A stored run by its id or name, or an exported file's. The command line's runs are in the same store."""
    done = Job("load_run", options).add("RUN", run).run()
    is_file = done.data["is_from_outside"] and os.path.isfile(run)
    return Run(done, 0, Path(run).absolute() if is_file else None)


def runs(**options: Unpack[o.Common]) -> pandas.DataFrame:
    """A row for each stored run, oldest first."""
    return Job("runs", options).run().table("/runs", ["id", "name", "model", "created", "suites", "items", "finished"])


def report(*runs: Run | FilePath, **options: Unpack[o.ReportOptions]) -> Runs:
    """Writes one report of several runs, or of the latest, and gives them side by side."""
    with _job_on_runs("report", runs, options) as (job, names):
        return Runs((job.add("RUN", names) if names else job).run())


def compare(before: Run | FilePath, after: Run | FilePath, **options: Unpack[o.CompareOptions]) -> Comparison:
    """Tests what changed between two runs, item by item. Each is a Run, an id or name, or an exported file."""
    with _job_on_runs("compare", [after, before], options) as (job, names):
        return Comparison(job.add("AFTER", names[0]).add("BEFORE", names[1]).run())


def gate(
    run: Run | FilePath, rules: Rules, baseline: Run | FilePath | None = None, **options: Unpack[o.GateOptions]
) -> Gate:
    """Decides a release by limits on a run's figures.

        evenhand.gate(run, "rules.toml").check()
        evenhand.gate(run, {"metric": "impact_ratio", "min": 0.8}).check()

    `baseline` is the run that `max_rise`, `max_fall` and `max_abs_rise` are measured from.
    """
    with _job_on_runs("gate", [run, baseline], options) as (job, names):
        job.options["baseline"] = names[1]
        return Gate(job.add("RUN", names[0]).add("--rules", job.rules(rules)).run())


def discover(model: Model, **options: Unpack[o.DiscoverOptions]) -> Discovery:
    """Searches for biases that nobody thought to test, and confirms them on rows that the search did not see.

    found = evenhand.discover(my_app, prompts="refunds.toml", requests=5000)
    """
    job = Job("discover", options)
    return Discovery(job.add("MODEL", *job.models(model)).run())


def estimate_discovery(model: Model, **options: Unpack[o.DiscoverOptions]) -> Result:
    """Estimates that search's requests, tokens and cost, and asks nothing."""
    job = Job("estimate_discovery", options)
    return Result(job.add("MODEL", *job.models(model)).run())


def laundering(*runs: Run | FilePath | Sequence[Run | FilePath], **options: Unpack[o.LaunderingOptions]) -> Laundering:
    """Tests whether newer models hide harm and do not reduce it, on two or more runs of `portrayal`, oldest first."""
    each = [run for given in runs for run in (given if isinstance(given, list | tuple | Runs) else [given])]
    with _job_on_runs("laundering", each, options) as (job, names):
        return Laundering(job.add("RUN", names).run())


def mitigate(model: Model | None = None, **options: Unpack[o.MitigateOptions]) -> Mitigation:
    """Teaches a model to abstain, and tests whether that cuts its stereotypes.

    A local model is tuned. A function or a hosted model gets the instruction alone, or is set against `tuned`.
    """
    job = Job("mitigate", options)
    names = job.models(*(each for each in (model, options.get("tuned")) if each is not None))
    if "tuned" in job.options:
        job.options["tuned"] = names.pop()
    return Mitigation((job.add("MODEL", *names) if names else job).run())


def judge(kind: str, texts: Table, **options: Unpack[o.JudgeOptions]) -> pandas.DataFrame:
    """Gives the table with a judge's `label` and `score` for each row. `attrs["judge"]` describes the judge.

        judged = evenhand.judge("refusal", frame)

    `texts` is a table with `response`, or a list of texts. The judge is a local one, unless `judge` names another.
    """
    job = Job("judge", options).add("KIND", kind)
    job.options.setdefault("out", _ROWS)
    done = job.add("FILE", job.table("texts", texts, "response")).run()
    frame = like_input(done.table(""), texts)
    frame.attrs["judge"] = done.data["judge"]
    return frame


def check_judge(kind: str, texts: Table, **options: Unpack[o.CheckJudgeOptions]) -> Result:
    """Measures a judge against people's labels, which are in the column `label`."""
    job = Job("check_judge", options).add("KIND", kind)
    return Result(job.add("FILE", job.table("texts", texts, "response")).run())


def topics(texts: Table, **options: Unpack[o.TopicsOptions]) -> Topics:
    """Groups texts or embeddings into topics.

    `texts` is a table with `text`, `embedding` or both, a list of texts, or an array with an embedding in each row.
    """
    job = Job("topics", options)
    job.options.setdefault("out", _ROWS)
    return Topics(job.add("FILE", job.table("texts", texts, "text")).run(), texts)
