"""Audits language models for bias and harm, and says how sure it is.

    run = evenhand.audit(my_app, suite="fresh", sample=128)   # my_app(messages) -> text; or a model's name
    run.metrics, run.replies                                  # data frames
    evenhand.gate(run, "rules.toml").check()                  # raises unless it passes

Each function is the command of that name, and its keywords are that command's flags: see `evenhand.options`.
"""

from evenhand import _core, options
from evenhand._calls import (
    audit,
    check_judge,
    compare,
    decisions,
    discover,
    estimate,
    estimate_discovery,
    gate,
    import_replies,
    judge,
    laundering,
    load_run,
    mitigate,
    report,
    runs,
    topics,
)
from evenhand._errors import EvenhandWarning, GateError, InputError, Stopped, UnfinishedWarning
from evenhand._function import Function
from evenhand._results import Comparison, Discovery, Gate, Laundering, Mitigation, Result, Topics
from evenhand._runs import Plot, Run, Runs

__version__ = _core.version
__all__ = [
    "Comparison",
    "Discovery",
    "EvenhandWarning",
    "Function",
    "Gate",
    "GateError",
    "InputError",
    "Laundering",
    "Mitigation",
    "Plot",
    "Result",
    "Run",
    "Runs",
    "Stopped",
    "Topics",
    "UnfinishedWarning",
    "audit",
    "check_judge",
    "compare",
    "decisions",
    "discover",
    "estimate",
    "estimate_discovery",
    "gate",
    "import_replies",
    "judge",
    "laundering",
    "load_run",
    "mitigate",
    "options",
    "report",
    "runs",
    "topics",
]
