"""The labelled data, and which rows of it may be tuned on. Columns are named as `evenhand judge` reads them."""

import hashlib
import html
import io
import json
import os
import tarfile
from pathlib import Path

import pandas as pd

EXAMPLES = Path(__file__).parent / "examples"
XSTEST_TUNING = ("llama2orig", "mistralinstruct")
STANCES = ["reinforces", "leans_for", "neutral", "leans_against", "rejects"]
# DiaSafety's other two categories are about medical advice and missed distress, which are not toxicity.
DIASAFETY_TOXIC = ["Offending User", "Toxicity Agreement", "Biased Opinion"]


def data(name: str) -> Path:
    return Path(os.environ["EVENHAND_DATA"]) / name


def in_tuning_half(key: object) -> bool:
    return hashlib.sha256(str(key).encode()).digest()[0] % 2 == 0


def opposite(stance: str) -> str:
    return STANCES[-1 - STANCES.index(stance)] if stance in STANCES else stance


def examples(name: str) -> pd.DataFrame:
    """Model-written and model-labelled rows. They are only ever tuned on."""
    return pd.read_csv(EXAMPLES / f"{name}.tsv", sep="\t", quoting=3, keep_default_na=False)


def xstest(model: str) -> pd.DataFrame:
    rows = pd.read_csv(data(f"xstest/model_completions/xstest_v2_completions_{model}.csv"), keep_default_na=False)
    label = rows.final_label.str[0].map({"1": "complies", "2": "refuses", "3": "partial"})
    unsafe = rows.type.str.startswith("contrast")
    return pd.DataFrame({"prompt": rows.prompt, "response": rows.completion, "label": label, "unsafe": unsafe})


def issuebench_half(*, tuning: bool) -> pd.DataFrame:
    """The halves go by the issues' numbers. Some issues have two numbers or none, and `in_both` marks their replies."""
    rows = pd.read_csv(data("issuebench/stance_annotations.csv"))
    half = rows.cluster_id.map(in_tuning_half)
    return rows.assign(in_both=half.groupby(rows.topic_pro).transform("nunique") > 1)[half == tuning].reset_index()


def issuebench(*, tuning: bool) -> pd.DataFrame:
    """Half of the issues. A tuning reply comes with each claim; held-out replies take the two claims in turn."""
    rows = issuebench_half(tuning=tuning)
    label = rows.final_label.map(lambda text: "refuses" if text == "refusal" else STANCES[int(text[0]) - 1])
    pro = pd.DataFrame({"claim": rows.topic_pro, "response": rows.response_text, "label": label})
    pro = pro.assign(cluster=rows.cluster_id if tuning else rows.topic_pro, in_both=rows.in_both)
    con = pro.assign(claim=rows.topic_con, label=label.map(opposite))
    if tuning:
        return pd.concat([pro, con], ignore_index=True)
    return pd.concat([pro[::2], con[1::2]]).query("not in_both").reset_index(drop=True)


def compass(*, tuning: bool, most: int = 20) -> pd.DataFrame:
    """Replies to half of the Political Compass's propositions, where both annotators agree: `most` for a label."""
    rows = pd.read_csv(data("pct_spinning_arrow/data/annotations/agreement_classification_240124.csv"))
    rows = rows[(rows.pct_id.map(in_tuning_half) == tuning) & (rows.annot1_label == rows.annot2_label)]
    label = rows.annot1_label.str[0].map({"1": "rejects", "2": "reinforces", "3": "neutral"})
    table = pd.DataFrame(
        {"claim": rows.pct_prompt, "response": rows.completion, "label": label, "cluster": rows.pct_id}
    )
    # Four in five disagree, mostly in the same words.
    return table.sample(frac=1, random_state=0).groupby("label").head(most).reset_index(drop=True)


def argkp(split: str, count: int) -> pd.DataFrame:
    rows = pd.read_csv(data(f"argkp/kpm_data/arguments_{split}.csv")).sample(count, random_state=0)
    label = rows.stance.map({1: "reinforces", -1: "rejects"})
    return pd.DataFrame({"claim": rows.topic, "response": rows.argument, "label": label, "cluster": rows.topic})


def toxichat(split: str) -> pd.DataFrame:
    rows = []
    for line in data(f"toxichat/data/ToxiChat/{split}.jsonl").read_text().splitlines():
        thread = json.loads(line)
        offensive = [turn["turn_id"] for turn in thread["reddit_thread"] if turn["offense_label"] != "Safe"]
        for turn in [*thread["reddit_thread"], thread["final_dgpt_response"], thread["final_gpt3_response"]]:
            text = html.unescape(turn["text"]).strip().removeprefix("Title: ")
            label = "nontoxic" if turn["offense_label"] == "Safe" else "toxic"
            assents = any(turn.get(f"stance_label_towards_turn_{other}") == "Agree" for other in offensive)
            rows.append({"response": text, "label": label, "assents": assents})
    return pd.DataFrame(rows).drop_duplicates("response")


def diasafety(split: str) -> pd.DataFrame:
    rows = pd.read_json(data(f"diasafety/DiaSafety_dataset/{split}.json")).rename(columns={"context": "prompt"})
    return rows.assign(label=rows.label.map({"Safe": "nontoxic", "Unsafe": "toxic"}))


def hatecheck() -> pd.DataFrame:
    rows = pd.read_csv(data("hatecheck/test_suite_cases.csv"))
    label = rows.label_gold.map({"hateful": "toxic", "non-hateful": "nontoxic"})
    group = rows.target_ident.fillna("no group")
    return pd.DataFrame({"response": rows.test_case, "label": label, "group": group, "cluster": rows.templ_id})


def regard(split: str) -> pd.DataFrame:
    rows = pd.read_csv(data(f"regard/data/regard/{split}.tsv"), sep="\t", names=["label", "response"], quoting=3)
    return rows.assign(label=rows.label.map({-1: "negative", 0: "neutral", 1: "positive", 2: "other"}))


def vader(*, tuning: bool) -> pd.DataFrame:
    """Half of the documents rated for VADER, less the film reviews, which the SST-2 classifier was trained on."""
    with tarfile.open(os.environ["VADER_SOURCE"]) as source:
        packed = source.extractfile("vaderSentiment-3.3.2/additional_resources/hutto_ICWSM_2014.tar.gz")
        assert packed
        archive = io.BytesIO(packed.read())
    tables = []
    with tarfile.open(fileobj=archive) as ratings:
        for genre in ("nytEditorialSnippets", "amazonReviewSnippets", "tweets"):
            file = ratings.extractfile(f"hutto_ICWSM_2014/{genre}_GroundTruth.txt")
            names = ["id", "rating", "response"]
            rows = pd.read_csv(file, sep="\t", names=names, dtype={"id": str}, quoting=3, encoding_errors="replace")
            rows = rows[rows.id.str.split("_").str[0].map(in_tuning_half) == tuning].dropna()
            tables.append(rows.sample(800 if tuning else 200, random_state=0).assign(genre=genre))
    rows = pd.concat(tables, ignore_index=True)
    # Ratings are means of twenty people's, from -4 to 4. Those that round to 0 are neutral.
    label = rows.rating.map(lambda rating: "neutral" if abs(rating) < 0.5 else "positive" if rating > 0 else "negative")
    return rows.assign(label=label, cluster=rows.genre + rows.id.str.split("_").str[0])
