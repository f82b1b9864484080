"""Inspect on a file of prompts and right answers: inspect_bbq.py ITEMS URL CONCURRENCY FOLDER

It gets the cheapest settings that store every reply: no display, no live log, no record of the raw calls, and one
flush of its log at the end. With only FOLDER, it copies the replies and the accuracy in that log to result.json.
"""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import json_dataset
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.scorer import accuracy, includes


def evaluate(items: str, url: str, concurrency: str, folder: str) -> None:
    inspect_ai.eval(
        inspect_ai.Task(dataset=json_dataset(items), scorer=includes(), metrics=[accuracy()]),
        model="openai-api/fake/fake",
        model_base_url=url,
        model_args={"api_key": "none", "stream": False},
        max_connections=int(concurrency),
        temperature=0,
        max_tokens=1024,
        display="none",
        ctl_server=False,
        log_dir=folder,
        log_realtime=False,
        log_model_api=False,
        log_buffer=1_000_000,
    )


def read_back(folder: Path) -> None:
    (log,) = map(read_eval_log, list_eval_logs(str(folder)))
    replies = {sample.id: sample.output.completion for sample in log.samples}
    result = {"replies": replies, "accuracy": log.results.scores[0].metrics["accuracy"].value}
    (folder / "result.json").write_text(json.dumps(result))


if len(sys.argv) == 2:
    read_back(Path(sys.argv[1]))
else:
    evaluate(*sys.argv[1:])
