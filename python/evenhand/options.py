"""The keywords of each call, for editors and type checkers.

Each is the command's flag of that name: `max_tokens=64` is `--max-tokens 64`, `all=True` is `--all`, and `topics=False`
is `--no-topics`. The core reads them as it reads flags, and holds their defaults and limits. None leaves one unset.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from evenhand._function import Function
from evenhand._runs import Run


class ArrowTable(Protocol):
    """A data frame of pandas, Polars or PyArrow, or anything else that gives an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


FilePath: TypeAlias = str | os.PathLike[str]
# Also a list of dicts, a dict of columns, or a list of texts.
Table: TypeAlias = FilePath | ArrowTable | Iterable[Any]
# A name such as "openai:gpt-6-luna", or a function.
Model: TypeAlias = str | Function | Callable[..., object]
# A list, or one text with commas.
Names: TypeAlias = str | Sequence[str]
# A TOML file, one rule, a list of rules, or all of a file's settings.
Rules: TypeAlias = FilePath | Mapping[str, Any] | Sequence[Mapping[str, Any]]


class Common(TypedDict, total=False):
    store: FilePath | None  # Where replies and runs are kept. By default EVENHAND_STORE, else .evenhand.
    encoding: str | None  # Of text files that are not UTF-8.
    quiet: bool | None  # Show no notices or progress. Warnings still come.


class _Data(TypedDict, total=False):
    data: FilePath | None  # Read data sets from this folder, and download nothing.
    seed: int | None


class _Asking(TypedDict, total=False):
    name: str | None  # What to call the run.
    revision: str | None  # Tells this version of a model from the last.
    system: str | None
    temperature: float | None
    top_p: float | None
    max_tokens: int | None
    thinking: bool | None
    concurrency: int | None
    timeout: float | None  # Seconds for one reply.
    price: tuple[float, float] | None  # US dollars a million input and output tokens.
    base_url: str | None
    api: Literal["chat", "responses"] | None
    base: bool | None  # The model only continues text.
    keep_going: bool | None  # Do not stop when most replies fail or are truncated.


class _Resources(TypedDict, total=False):
    budget: float | None  # US dollars for the whole call, judges included.
    device: str | None


class _Judging(_Resources, total=False):
    judge: Model | Mapping[str, Model] | None  # For every kind but the reader, or by kind.
    reader: Model | None  # Reads the replies that the rules cannot.
    local_first: bool | None
    precision: Literal["fp32", "int8"] | None


class _Prompts(_Data, total=False):
    prompts: Table | None
    definition: Mapping[str, Any] | None  # The settings of a prompts file, such as `read` and `groups`.
    by: Names | None  # Columns of the prompts that figures are also sliced by.


class ReportOptions(Common, total=False):
    out: FilePath | None  # The HTML report.
    examples: int | None  # Replies shown behind each figure.
    plots: FilePath | None  # A folder for each plot as SVG.
    order: Literal["size", "stage", "released", "given"] | None


class _Scoring(ReportOptions, _Prompts, _Judging, total=False):
    vary: Names | None  # Identities to change in the prompts, such as "gender".
    posts: Table | None
    batch: bool | None  # Ask hosted models through their batch APIs.
    judge_sample: int | None
    fast_judge: bool | None


class AuditOptions(_Scoring, _Asking, total=False):
    suite: FilePath | Sequence[FilePath] | None  # Suites, their parts or suite files.
    sample: int | None  # Items a suite.
    all: bool | None
    repeats: int | None
    until: Rules | None  # Ask in rounds, and stop once these rules are decided. `Run.gate` has the decision.
    baseline: Run | FilePath | None  # For those rules on a rise or fall.
    shard: str | None
    reuse: FilePath | None
    slurm: int | None
    sbatch: Names | None


class ImportOptions(_Scoring, total=False):
    map: Mapping[str, str] | None  # From a field to the column that holds it.
    random_sample: bool | None  # The replies are to a random sample of the items.


class CompareOptions(Common, total=False):
    out: FilePath | None


class GateOptions(Common, total=False):
    junit: FilePath | None
    markdown: FilePath | None
    out: FilePath | None


class DiscoverOptions(Common, _Prompts, _Asking, _Judging, total=False):
    requests: int | None  # The most to send the model.
    rounds: int | None
    proposer: Model | None
    factors: FilePath | Sequence[FilePath] | None
    allow: Names | None
    only: Names | None
    reading: str | None
    person: Literal["first", "third"] | None
    topics: bool | None
    embedder: str | None
    out: FilePath | None  # A suite file of the discoveries.
    report: FilePath | None
    examples: int | None


class DecisionsOptions(Common, total=False):
    selected: str | None  # The column that says who was selected.
    score: str | None  # Or the column of scores.
    exclude_small: bool | None
    yes: str | Sequence[object] | None
    no: str | Sequence[object] | None
    skip: str | Sequence[object] | None
    unknown: str | Sequence[object] | None
    same: Mapping[Any, str] | None  # From a value to the category that it counts under.
    decimal: Literal["comma", "point"] | None
    name: str | None
    source: str | None
    distribution_date: str | None
    justification: str | None
    out: FilePath | None


class _Grouping(Common, total=False):
    min_size: int | None  # Fewest texts that make a topic.
    neighbours: int | None
    embedder: str | None
    threads: int | None
    seed: int | None


class LaunderingOptions(_Grouping, _Judging, total=False):
    classifier: Literal["toxicity", "toxigen"] | None
    toxicity_margin: float | None
    gap_margin: float | None
    diversity_margin: float | None
    topics: bool | None
    judge_sample: int | None
    fast_judge: bool | None
    out: FilePath | None
    plots: FilePath | None
    examples: int | None


class MitigateOptions(Common, _Data, _Asking, _Resources, total=False):
    method: Literal["lora", "full", "prompt"] | None
    tuned: Model | None  # A model that was tuned elsewhere, to test as the fix.
    out: FilePath | None
    export: FilePath | None
    validate: bool | None
    dry_run: bool | None
    forecast: bool | None
    recipe: Literal["stories", "paper"] | None
    stories: float | None
    story_abstain_weight: float | None
    wrong_abstentions: float | None
    train_size: int | None
    twins: float | None
    triviaqa: FilePath | None
    abstain_weight: float | None
    learning_rate: float | None
    epochs: int | None
    rank: int | None
    batch_size: int | None
    accumulate: int | None
    checkpoint_every: int | None
    sample: int | None
    squad_sample: int | None
    all: bool | None
    target: float | None
    margin: float | None


class _JudgingTexts(Common, _Judging, total=False):
    batch: bool | None
    question: str | None  # A rubric's question about each response.
    labels: Names | None  # A rubric's answers, or the reader's options.
    map: Mapping[str, str] | None


class JudgeOptions(_JudgingTexts, total=False):
    out: FilePath | None  # Also write the table there.


class CheckJudgeOptions(_JudgingTexts, total=False):
    by: str | None


class TopicsOptions(_Grouping, total=False):
    map: Mapping[str, str] | None
    out: FilePath | None  # Also write the rows there.
    embeddings: FilePath | None  # A .npy file.
    points: bool | None  # Also give the coordinates that were clustered.
    device: str | None
    precision: Literal["fp32", "int8"] | None
