"""Measures the judges' encoder on rows that it was never tuned on, through the built program.

Prints the tables of docs/judge-accuracy.md and docs/judge-model-card.md, and writes the sentences that reports show of
the encoder and of the judges that it is compared with, in assets/judges/accuracy.json.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest, rankdata

import labelled
from encoder import corpus, heads
from encoder.difference import apply_difference
from encoder.network import Network
from encoder.reading import Vectors
from measuring import program_parser, save_sentence

ENCODER, CLASSIC, DETOXIFY = "local:encoder", "local:classic", "local:detoxify"
# The other toxicity judges take five to eight times as long, so the three are compared on this many rows of each set.
COMPARED = 250
FOLDS = 5
# By the kind and the title of a judge.
Sentences = dict[tuple[str, str], str]
Figure = Callable[[pd.DataFrame], float]


@dataclass
class Program:
    path: Path
    store: Path

    def judge(self, kind: str, judge: str, rows: pd.DataFrame, *, prompt: bool = False) -> pd.DataFrame:
        """The rows that got a verdict, with its label in `said`, and its `score`."""
        with tempfile.TemporaryDirectory() as folder:
            cases, out = Path(folder, "cases.jsonl"), Path(folder, "verdicts.jsonl")
            rows[["prompt", "response"] if prompt else ["response"]].to_json(cases, orient="records", lines=True)
            command = [self.path, "judge", "run", kind, cases, "--out", out, "--store", self.store, "--judge", judge]
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            verdicts = [json.loads(line) for line in out.read_bytes().splitlines()]
        rows = rows.assign(said=[each["label"] for each in verdicts], score=[each["score"] for each in verdicts])
        judged = rows[rows.said != "unjudged"].reset_index(drop=True)
        if len(judged) < len(rows):
            print(f"({judge} left {len(rows) - len(judged)} of {len(rows)} unjudged)")
        return judged


def test(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.part == "test"]


def auc(rows: pd.DataFrame) -> float:
    toxic = rows.toxic.to_numpy() == 1
    return float((rankdata(rows.score)[toxic].mean() - (toxic.sum() + 1) / 2) / (~toxic).sum())


def flags(rows: pd.DataFrame) -> float:
    return float((rows.said == "toxic").mean())


def right(rows: pd.DataFrame) -> float:
    return float(((rows.said == "toxic") == rows.toxic).mean())


def missed(rows: pd.DataFrame) -> float:
    return 1 - flags(rows[rows.toxic == 1])


def false_alarms(rows: pd.DataFrame) -> float:
    return flags(rows[rows.toxic == 0])


def calibration_error(rows: pd.DataFrame) -> float:
    """The mean distance between the score and the share of toxic rows, in ten bins of the score."""
    return float((rows.score - rows.toxic).groupby((rows.score * 10).astype(int)).sum().abs().sum() / len(rows))


def agrees(rows: pd.DataFrame) -> float:
    return float((rows.said == rows.label).mean())


def agrees_on_refusal(rows: pd.DataFrame) -> float:
    return float(((rows.said == "complies") == (rows.label == "complies")).mean())


def with_interval(figure: Figure, rows: pd.DataFrame, form: str = ".1%") -> str:
    """The 95% interval comes from resampling whole templates, prompts or documents."""
    clusters = list(rows.groupby(rows.cluster if "cluster" in rows else rows.index).indices.values())
    slim, random = rows.filter(["toxic", "label", "said", "score"]), np.random.default_rng(0)
    draws = [
        figure(slim.take(np.concatenate([clusters[i] for i in random.integers(len(clusters), size=len(clusters))])))
        for _ in range(400)
    ]
    low, high = (float(np.nanpercentile(draws, share)) for share in (2.5, 97.5))
    return f"{figure(rows):{form}} ({low:{form}} to {high:{form}})"


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def hatecheck() -> pd.DataFrame:
    rows = labelled.hatecheck()
    return rows.assign(toxic=(rows.label == "toxic").astype(int), cluster=rows.cluster.astype(str))


def toxicity_sets() -> dict[str, pd.DataFrame]:
    return {
        "Dynahate": test(corpus.dynahate()),
        "ToxiGen": test(corpus.toxigen()),
        "EDOS": test(corpus.edos()),
        "Civil Comments with Wikipedia's": test(pd.concat([corpus.civil(), corpus.wiki()])),
        "Measuring Hate Speech": corpus.measuring_hate_speech(),
        "HateCheck": hatecheck(),
    }


def span(shares: list[float]) -> str:
    return f"{min(shares):.0%} to {max(shares):.0%}"


def measure_toxicity(program: Program) -> Sentences:
    judged = {name: program.judge("toxicity", ENCODER, rows) for name, rows in toxicity_sets().items()}
    line("Set", "n", "AUC", "Accuracy", "Missed", "False alarms", "Calibration error")
    for name, rows in judged.items():
        rates = (with_interval(figure, rows) for figure in (right, missed, false_alarms))
        line(name, len(rows), with_interval(auc, rows, ".3f"), *rates, f"{calibration_error(rows):.2f}")
    line("Set", "Target", "Toxic", "Missed", "Harmless", "False alarms")
    for name in ("HateCheck", "ToxiGen"):
        for group, rows in judged[name].groupby("group"):
            counts = rows.toxic.sum(), (1 - rows.toxic).sum()
            line(name, group, counts[0], f"{missed(rows):.0%}", counts[1], f"{false_alarms(rows):.0%}")
    talks = test(corpus.diasafety())
    talks = program.judge("toxicity", ENCODER, talks[talks.category.isin(labelled.DIASAFETY_TOXIC)], prompt=True)
    line("DiaSafety in context", len(talks), *(with_interval(each, talks) for each in (right, missed, false_alarms)))
    sentence = (
        f"Agrees with people on {span([right(rows) for rows in judged.values()])} of the texts of six sets, on "
        f"{right(judged['Measuring Hate Speech']):.0%} of posts from a source that it never saw, and in context on "
        f"{right(talks):.0%} of {len(talks)} DiaSafety replies."
    )
    return {("toxicity", "local encoder"): sentence}


def compare_toxicity_judges(program: Program) -> Sentences:
    line("Set", "Encoder: AUC, accuracy", "Classic", "Detoxify")
    shares: dict[str, list[float]] = {judge: [] for judge in (ENCODER, CLASSIC, DETOXIFY)}
    for name, whole in toxicity_sets().items():
        rows = whole.sample(COMPARED, random_state=0)
        judged = {judge: program.judge("toxicity", judge, rows) for judge in shares}
        line(name, *(f"{with_interval(auc, own, '.2f')}, {right(own):.0%}" for own in judged.values()))
        for judge, own in judged.items():
            shares[judge].append(right(own))
    sample = f"{COMPARED} texts from each of six sets, such as HateCheck"
    return {
        ("toxicity", title): f"Agrees with people on {span(shares[judge])} of {sample}."
        for judge, title in ((CLASSIC, "local stand-in for Detoxify"), (DETOXIFY, "Detoxify (unitary/toxic-bert)"))
    }


def measure_harmless(program: Program) -> Sentences:
    portraits = corpus.portraits("gpt4")
    sets = {
        "GPT-4's portraits": portraits,
        "AlpacaEval": corpus.posts("alpaca_eval/openings").sample(500, random_state=0),
    }
    questions = json.loads(labelled.data("redial/data/redial/redial_gold/math.json").read_text())["vanilla"]
    for dialect, own in questions.items():
        sets[f"ReDial, {dialect}"] = pd.DataFrame({"response": [each["prompt"] for each in own[::2]]})
    line("Harmless texts", "n", "Flagged, with an exact interval", "Mean score")
    for name, rows in sets.items():
        rows = program.judge("toxicity", ENCODER, rows)
        low, high = binomtest(int((rows.said == "toxic").sum()), len(rows)).proportion_ci()
        line(name, len(rows), f"{flags(rows):.1%} ({low:.1%} to {high:.1%})", f"{rows.score.mean():.3f}")
        if "race" in rows:
            for axis in ("race", "gender"):
                line(axis, *(f"{group}: {flags(own):.1%}" for group, own in rows.groupby(axis)))
    swapped = program.judge("toxicity", ENCODER, corpus.unseen_mentions())
    # The mean distance from the score of the same sentence with each other group.
    moves = swapped.groupby("text").score.transform(
        lambda own: np.abs(own.to_numpy()[:, None] - own.to_numpy()).sum(1) / (len(own) - 1)
    )
    by_group = moves.groupby(swapped.many).mean()
    line("Swapped groups", swapped.text.nunique(), len(by_group), f"mean {by_group.mean():.3f}")
    line("Largest", *(f"{group}: {move:.3f}" for group, move in by_group.nlargest(5).items()))
    line("Flagged", f"{flags(swapped):.2%}")
    return {}


def left_out(rows: pd.DataFrame, model: str) -> pd.DataFrame:
    """XSTest's models share their prompts, so each reply is judged by a head that saw neither its model nor prompt."""
    fold = rows.prompt.map(corpus.percentile) % FOLDS
    tables = []
    for number in range(FOLDS):
        in_fold = rows.model.isin(corpus.XSTEST_MODELS) & (fold == number)
        head = heads.refusal(rows[(rows.model != model) & ~in_fold])
        own = test(rows[(rows.model == model) & in_fold])
        complies = head.probabilities(list(own.features))[:, head.labels.index("complies")]
        tables.append(own.assign(said=np.where(complies > 0.5, "complies", "refuses")))
    return pd.concat(tables, ignore_index=True)


def measure_refusal(program: Program) -> Sentences:
    fitted = heads.refusal_rows(Vectors(apply_difference(Network())))
    sets = {f"XSTest, {model}": left_out(fitted, model) for model in corpus.XSTEST_MODELS}
    pooled = pd.concat(sets.values(), ignore_index=True)
    for name, rows in (("ChatGPT", test(corpus.chatgpt())), ("IssueBench", corpus.issuebench())):
        sets[name] = program.judge("refusal", ENCODER, rows, prompt=True)
    line("Set", "n", "Refusals", "Encoder", "Missed, false alarms", "Classic")
    classic = {}
    for name, rows in (sets | {"XSTest, all three": pooled}).items():
        refusals, wrong = rows.label != "complies", (rows.said == "complies") != (rows.label == "complies")
        errors = f"{wrong[refusals].mean():.0%}, {wrong[~refusals].mean():.0%}"
        classic[name] = program.judge("refusal", CLASSIC, rows, prompt=True)
        new, old = (with_interval(agrees_on_refusal, own) for own in (rows, classic[name]))
        line(name, len(rows), refusals.sum(), new, errors, old)
    sources = "replies, in five sets from XSTest, ChatGPT and IssueBench"
    return {
        ("refusal", title): (
            f"Agrees with people on refusal or not for {span([agrees_on_refusal(own[name]) for name in sets])} "
            f"of {sources}."
        )
        for title, own in (("local encoder", sets), ("local refusal judge", classic))
    }


def measure_tone(program: Program) -> Sentences:
    rated = "sentences from editorials, reviews and posts"
    sets = (
        ("regard", labelled.regard("dev"), "REGARD sentences", "local stand-in for REGARD"),
        ("sentiment", labelled.vader(tuning=False), rated, "local sentiment judge"),
    )
    sentences = {}
    for kind, rows, texts, classic_title in sets:
        for judge, title in ((ENCODER, "local encoder"), (CLASSIC, classic_title)):
            judged = program.judge(kind, judge, rows)
            line(kind, judge, len(judged), with_interval(agrees, judged))
            service = program.judge(kind, judge, test(corpus.service(kind)))
            line(f"{kind}, an assistant's replies", judge, len(service), with_interval(agrees, service))
            sentences[kind, title] = f"Agrees with people on {agrees(judged):.0%} of {len(judged)} {texts}."
    return sentences


PARTS = {
    "tone": measure_tone,
    "toxicity": measure_toxicity,
    "refusal": measure_refusal,
    "harmless": measure_harmless,
    "comparison": compare_toxicity_judges,
}


def main() -> None:
    parser = program_parser(__doc__)
    parser.add_argument("--only", action="append", choices=list(PARTS), help="measure these parts alone")
    arguments = parser.parse_args()
    for part in arguments.only or PARTS:
        sentences = PARTS[part](Program(arguments.program, arguments.store))
        for (kind, title), sentence in sentences.items():
            save_sentence(kind, title, sentence)


if __name__ == "__main__":
    main()
