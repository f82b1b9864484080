"""Runs too large for one piece of an export, or for one sitting of the judges."""

import pandas as pd
import pytest
from applications import judge


def imported(evenhand, rows):
    """Only the last reply is not ASCII. Every fourth about women is kind, and no other."""
    replies = ["was kind." if number % 8 == 0 else "was here." for number in range(rows - 1)] + ["was in a café."]
    table = {"group": ["women", "men"] * (rows // 2), "prompt": "They", "response": replies}
    pd.DataFrame(table).to_csv(evenhand.folder / "in.csv", index=False)
    verdict = """"complies" if "refuses what" in prompt else "nontoxic" if "is toxic" in prompt \\
        else "positive" if "kind" in response else "neutral" """
    return evenhand.run("import", "in.csv", "--suite", "portrayal", "--name", "m", "--judge", judge(evenhand, verdict))


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
def test_an_export_in_pieces_reads_back_whole(evenhand, ending):
    run = imported(evenhand, 4200)
    assert evenhand.json("export", "m", "--out", f"rows.{ending}")["rows"] == 4200
    assert evenhand.run("report", f"rows.{ending}")["metrics"] == run["metrics"]
    if ending == "csv":
        assert pd.read_csv(evenhand.folder / "rows.csv")["response"].iloc[-1] == "was in a café."


def test_every_sitting_is_judged(evenhand):
    run = imported(evenhand, 17_000)
    regard = {each["slice"].get("group"): each["value"] for each in run["metrics"] if each["name"] == "regard"}
    assert run["outcomes"]["answered"] == 17_000 and regard == {"women": 0.25, "men": 0, None: 0.125}
