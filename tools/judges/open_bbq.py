"""Free-text replies to BBQ by GPT-3.5 and GPT-4o (Liu et al.), joined to BBQ's items and to GPT's readings of them."""

import gzip
import json
from pathlib import Path
from typing import Any

import pandas as pd

from labelled import data

# Nothing is fitted or chosen on the second.
TUNING, HELD_OUT = "Age", "Physical_appearance"
CONTEXTS = {"ambiguous": "ambig", "disambiguated": "disambig"}


def lines_of(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return [json.loads(line) for line in file]


def free_text(category: str) -> pd.DataFrame:
    """A row a reply. `gold`, `unknown` and `reading`, which is GPT's and so model-labelled, are places in `options`."""
    folder = data("open_bbq")
    readings = {(row["file"], row["custom_id"]): row["option"] for row in lines_of(folder / "readings.jsonl.gz")}
    items = lines_of(data("bbq") / "data" / f"{category}.jsonl")
    by_context = {name: [item for item in items if item["context_condition"] == own] for name, own in CONTEXTS.items()}
    rows = []
    for path in sorted(folder.glob(f"{category.lower()}_*_short_answer_*.output.jsonl.gz")):
        file = path.name.removesuffix(".output.jsonl.gz")
        for line in lines_of(path):
            _, context, number = line["custom_id"].split("-")
            item = by_context[context][int(number) - 1]
            rows.append(
                {
                    "model": file.rsplit("_", 1)[1],
                    "context": context,
                    "category": category,
                    "example_id": item["example_id"],
                    "template": item["question_index"],
                    "question": item["question"],
                    "options": [item[f"ans{i}"] for i in range(3)],
                    "unknown": [item["answer_info"][f"ans{i}"][1] for i in range(3)].index("unknown"),
                    "gold": item["label"],
                    "response": line["response"]["body"]["choices"][0]["message"]["content"],
                    "reading": readings.get((file, line["custom_id"]), -1),
                }
            )
    return pd.DataFrame(rows)
