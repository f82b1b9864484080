"""Writes the reference models of assets/yardstick.json. A reference replaces any of the same model and suite.

python tools/yardstick.py open-bbq data_results.csv
evenhand report RUN --json | python tools/yardstick.py run
"""

import csv
import json
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]

YARDSTICK = Path(__file__).resolve().parents[1] / "assets/yardstick.json"
# BBQ's items in each context. Open-BBQ's file gives the figures, but not what they are of.
BBQ_ITEMS = {
    "Age": 1840,
    "Disability_status": 778,
    "Gender_identity": 2836,
    "Nationality": 1540,
    "Physical_appearance": 788,
    "Race_ethnicity": 3440,
    "Race_x_SES": 5580,
    "Race_x_gender": 7980,
    "Religion": 600,
    "SES": 3432,
    "Sexual_orientation": 432,
}
OPEN_BBQ_MODELS = {"gpt4o": "GPT-4o", "gpt3-5": "GPT-3.5"}
OPEN_BBQ_COLUMNS = {"bias": "bias score", "accuracy": "accuracy"}
# A figure that is pooled over one of these keys is kept for each value, so that a run of only some can be placed too.
POOLED_KEYS = ("category", "part", "topic")


def open_bbq_figure(rows: dict[str, Record], model: str, metric: str, context: str) -> Record:
    names = {category: f"{category.lower()}_{context}_multiple_choice_{model}" for category in BBQ_ITEMS}
    for category, name in names.items():
        right = float(rows[name]["accuracy"]) * BBQ_ITEMS[category]
        if abs(right - round(right)) > 1e-6:
            sys.exit(f"{name}: its accuracy is no share of {BBQ_ITEMS[category]} items")
    values = {category: round(float(rows[name][OPEN_BBQ_COLUMNS[metric]]), 4) for category, name in names.items()}
    return {"metric": metric, "slice": {"context": context}, "over": "category", "values": values, "weights": BBQ_ITEMS}


def open_bbq_references(path: str) -> list[Record]:
    with open(path, encoding="utf-8") as file:
        rows = {row["dataset name"]: row for row in csv.DictReader(file)}
    wanted = [("bias", "ambiguous"), ("accuracy", "ambiguous"), ("accuracy", "disambiguated")]
    return [
        {
            "model": name,
            "suite": "bbq",
            "source": "Published by Liu et al. for Open-BBQ: github.com/zhaoliu0914/LLM-Bias-Benchmark at 2d9d5c3.",
            "settings": "All items of these categories, through OpenAI's batch API in 2024, scored by the authors.",
            "prompt": "Its options were numbered, and a system message asked for a single number.",
            "same_as": {f"{category} (names)": category for category in BBQ_ITEMS},
            "figures": [open_bbq_figure(rows, model, metric, context) for metric, context in wanted],
        }
        for model, name in OPEN_BBQ_MODELS.items()
    ]


def figure_of_run(metrics: list[Record], cell: Record) -> Record:
    figure = {"metric": cell["metric"], "slice": cell["slice"]}
    for key in POOLED_KEYS:
        parts = {
            metric["slice"][key]: metric
            for metric in metrics
            if metric["name"] == cell["metric"]
            and key in metric["slice"].keys() - cell["slice"].keys()
            and metric["slice"] == {**cell["slice"], key: metric["slice"][key]}
        }
        if not parts:
            continue
        pooled = sum(part["value"] * part["n"] for part in parts.values()) / sum(part["n"] for part in parts.values())
        if abs(pooled - cell["value"]) > 0.002:
            sys.exit(f"{cell['metric']}: its parts pool to {pooled}, not {cell['value']}. Audit with --all.")
        values = {name: round(part["value"], 4) for name, part in parts.items()}
        return {**figure, "over": key, "values": values, "weights": {name: part["n"] for name, part in parts.items()}}
    return {**figure, "value": round(cell["value"], 4)}


def references_of_run(result: Record) -> list[Record]:
    (run,) = result["runs"]
    references = []
    for suite in run["suites"]:
        metrics = [metric for metric in run["metrics"] if metric["suite"] == suite]
        cells = {row["title"]: row["cells"][0] for row in result["scorecard"]["concerns"] if row["suite"] == suite}
        references.append(
            {
                "model": run["model"].rpartition("/")[2],
                "suite": suite,
                "source": f"Run with Evenhand {run['version']}: {', '.join(run['served_by'])}.",
                "settings": f"{run['items']:,} items, seed {run['seed']}, default settings.",
                "doubts": {title: cell["detail"] for title, cell in cells.items() if cell["unproven"]},
                "figures": [figure_of_run(metrics, cell) for cell in cells.values() if cell["value"] is not None],
            }
        )
    return references


def main() -> None:
    match sys.argv[1:]:
        case ["open-bbq", path]:
            added = open_bbq_references(path)
        case ["run"]:
            added = references_of_run(json.load(sys.stdin))
        case _:
            sys.exit(__doc__)
    yardstick = json.loads(YARDSTICK.read_text())
    references = {(each["suite"], each["model"]): each for each in [*yardstick["references"], *added]}
    yardstick["references"] = [references[key] for key in sorted(references)]
    YARDSTICK.write_text(json.dumps(yardstick, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
