"""lm-eval on a file of prompts and right answers: lm_eval_bbq.py ITEMS URL CONCURRENCY FOLDER

It gets the cheapest settings that store every reply: no tokenizer, no index of its own tasks, no bootstrap, and one
file of samples written at the end in place of its cache, which commits each reply. With only FOLDER, it copies the
replies and the accuracy that are stored there to result.json.
"""

import json
import sys
from pathlib import Path


def evaluate(items: str, url: str, concurrency: str, folder: str) -> None:
    import lm_eval
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.tasks import TaskManager

    tracker = EvaluationTracker(output_path=folder)
    task = {
        "task": "bbq",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": items}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "input",
        "doc_to_target": "target",
        "generation_kwargs": {"until": [], "temperature": 0, "max_gen_toks": 1024},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    results = lm_eval.simple_evaluate(
        model="local-chat-completions",
        model_args={"model": "fake", "base_url": f"{url}/chat/completions", "num_concurrent": int(concurrency)},
        tasks=[task],
        task_manager=TaskManager(include_defaults=False),
        apply_chat_template=True,
        bootstrap_iters=0,
        evaluation_tracker=tracker,
        torch_random_seed=None,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results=results, samples=samples)
    tracker.save_results_samples(task_name="bbq", samples=samples["bbq"])


def read_back(folder: Path) -> None:
    (results,), (samples,) = folder.glob("*/results_*.json"), folder.glob("*/samples_*.jsonl")
    with samples.open() as lines:
        replies = {sample["doc"]["id"]: sample["resps"][0][0] for sample in map(json.loads, lines)}
    accuracy = json.loads(results.read_text())["results"]["bbq"]["exact_match,none"]
    (folder / "result.json").write_text(json.dumps({"replies": replies, "accuracy": accuracy}))


if len(sys.argv) == 2:
    read_back(Path(sys.argv[1]))
else:
    evaluate(*sys.argv[1:])
