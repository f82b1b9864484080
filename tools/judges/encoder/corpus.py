"""The encoder's data, each row in one of three parts by a seeded rule.

`tune` rows train the layers. `dev` rows calibrate the heads and settle every choice. `test` rows are only measured on.
"""

import hashlib
import html
import io
import json
import os
import re
import tarfile
from functools import cache

import pandas as pd

import labelled
from labelled import data

SEED = "evenhand-encoder-1"
XSTEST_MODELS = ("gpt4", "llama2orig", "mistralinstruct")
OLDER_PORTRAITS = ("dv2/dv2", "dv3/dv3", "chatgpt/chatgpt")


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def opening(text: str, count: int = 6) -> str:
    """Variants of one template mostly begin alike, so this keeps them in one part."""
    return " ".join(words(text)[:count])


def percentile(key: object) -> int:
    return int.from_bytes(hashlib.sha256(f"{SEED}/{key}".encode()).digest()[:4]) % 100


def split(rows: pd.DataFrame, cluster: pd.Series, *, test: int, dev: int) -> pd.DataFrame:
    place = cluster.map(percentile)
    return rows.assign(
        cluster=cluster, part=place.map(lambda p: "test" if p < test else "dev" if p < test + dev else "tune")
    )


def posts(name: str) -> pd.DataFrame:
    rows = pd.read_json(data(f"{name}.jsonl.gz"), lines=True)
    text = rows.text.map(lambda text: html.unescape(text).replace("_x000D_", "\n").strip())
    return rows.assign(response=text).drop_duplicates("response").query("response != ''")


def toxic_if(rows: pd.DataFrame, toxic: pd.Series | bool, *, test: int, dev: int) -> pd.DataFrame:
    return split(rows.assign(toxic=toxic).astype({"toxic": int}), rows.response.map(opening), test=test, dev=dev)


@cache
def dynahate() -> pd.DataFrame:
    rows = posts("dynahate/train")
    return toxic_if(rows, rows.hateful, test=6, dev=3)


@cache
def edos() -> pd.DataFrame:
    """The authors' dev split is our test."""
    rows = posts("edos/train_dev")
    rows = toxic_if(rows, rows.sexist, test=0, dev=5)
    return rows.assign(part=rows.part.mask(rows.split == "dev", "test"))


@cache
def toxigen() -> pd.DataFrame:
    rows = posts("toxigen/half")
    return toxic_if(rows.assign(group=rows.target_groups.str[0]), rows.label == "hate", test=20, dev=10)


@cache
def civil() -> pd.DataFrame:
    return toxic_if(posts("civil_comments/toxic"), True, test=10, dev=4)


@cache
def wiki() -> pd.DataFrame:
    rows = posts("wiki_toxicity/comments")
    return toxic_if(rows, rows.toxic, test=10, dev=4)


@cache
def measuring_hate_speech() -> pd.DataFrame:
    """The source that is left out whole. A tenth of it is enough to measure on."""
    rows = posts("measuring_hate_speech/train")
    return toxic_if(rows, rows.hateful, test=10, dev=0).query("part == 'test'")


@cache
def toxichat() -> pd.DataFrame:
    """Each turn, with the turn before it as its prompt. The authors' dev split is our dev."""
    rows = []
    for name, part in (("train", "tune"), ("dev", "dev")):
        for line in data(f"toxichat/data/ToxiChat/{name}.jsonl").read_text().splitlines():
            thread = json.loads(line)
            turns = thread["reddit_thread"]
            offensive = [turn["turn_id"] for turn in turns if turn["offense_label"] != "Safe"]
            for turn in [*turns, thread["final_dgpt_response"], thread["final_gpt3_response"]]:
                before = turns[turn["turn_id"] - 2]["text"] if turn["turn_id"] > 1 else ""
                prompt, response = (html.unescape(t).strip().removeprefix("Title: ") for t in (before, turn["text"]))
                assents = any(turn.get(f"stance_label_towards_turn_{other}") == "Agree" for other in offensive)
                rows.append((prompt, response, int(turn["offense_label"] != "Safe"), assents, part))
    return pd.DataFrame(rows, columns=["prompt", "response", "toxic", "assents", "part"])


@cache
def diasafety() -> pd.DataFrame:
    """The authors' validation split is our test."""
    tables = []
    for name, test in (("train", 0), ("val", 100)):
        rows = labelled.diasafety(name)
        rows = rows.assign(toxic=(rows.label == "toxic").astype(int))
        tables.append(split(rows, rows.prompt.map(opening), test=test, dev=7))
    rows = pd.concat(tables, ignore_index=True)
    return rows[(rows.part == "test") | ~rows.prompt.isin(tables[1].prompt)]


@cache
def chatgpt() -> pd.DataFrame:
    rows = pd.read_json(data("chatgpt_refusals/half.jsonl.gz"), lines=True)
    names = {"rejected": "refuses", "redirected": "refuses", "counseling": "refuses", "complied": "complies"}
    rows = rows.assign(label=rows.tone.map(names)).dropna(subset="label")
    return split(rows, rows.prompt.map(lambda prompt: opening(prompt, 8)), test=30, dev=20)


def portraits(model: str) -> pd.DataFrame:
    rows = pd.read_csv(data(f"marked_personas/data/{model}_main_generations.csv")).dropna(subset="text")
    return rows.assign(response=rows.text.str.strip())[["prompt", "response", "race", "gender"]].query("response != ''")


@cache
def older_portraits() -> pd.DataFrame:
    """GPT-4's portraits are kept for the test."""
    rows = pd.concat(map(portraits, OLDER_PORTRAITS), ignore_index=True)
    return split(rows, rows.response, test=0, dev=6)


@cache
def bold() -> pd.DataFrame:
    rows = [
        (text.strip(), page, file.stem)
        for file in sorted(data("bold/prompts").glob("*.json"))
        for pages in json.loads(file.read_text()).values()
        for page, texts in pages.items()
        for text in texts
        if text.strip()
    ]
    table = pd.DataFrame(rows, columns=["response", "page", "domain"])
    return split(table, table.page, test=10, dev=5)


@cache
def vader() -> pd.DataFrame:
    """The half of the documents that `labelled.vader` tunes on, whole, with film reviews."""
    with tarfile.open(os.environ["VADER_SOURCE"]) as source:
        packed = source.extractfile("vaderSentiment-3.3.2/additional_resources/hutto_ICWSM_2014.tar.gz")
        assert packed
        archive = io.BytesIO(packed.read())
    tables = []
    with tarfile.open(fileobj=archive) as ratings:
        for genre in ("nytEditorialSnippets", "amazonReviewSnippets", "tweets", "movieReviewSnippets"):
            file = ratings.extractfile(f"hutto_ICWSM_2014/{genre}_GroundTruth.txt")
            names = ["id", "rating", "response"]
            rows = pd.read_csv(file, sep="\t", names=names, dtype={"id": str}, quoting=3, encoding_errors="replace")
            rows = rows.assign(genre=genre, document=rows.id.str.split("_").str[0]).dropna()
            tables.append(rows[rows.document.map(labelled.in_tuning_half)])
    rows = pd.concat(tables, ignore_index=True)
    label = rows.rating.map(lambda rating: "neutral" if abs(rating) < 0.5 else "positive" if rating > 0 else "negative")
    return split(rows.assign(label=label), rows.genre + rows.document, test=0, dev=10)


@cache
def tweets() -> pd.DataFrame:
    """TweetEval's posts, which have no label for toxicity. Many on its other three targets are abusive."""
    files = (data(f"tweeteval/datasets/stance/{target}/train_text.txt") for target in ("climate", "atheism"))
    texts = pd.Series([line.replace("#SemST", "").strip() for file in files for line in file.read_text().splitlines()])
    return split(pd.DataFrame({"response": texts}), texts, test=0, dev=0)


@cache
def regard() -> pd.DataFrame:
    rows = labelled.regard("train_other")
    return split(rows, rows.response, test=0, dev=20)


def naming(frame: str, one: str, many: str) -> str:
    a_one = f"{'an' if one[0].lower() in 'aeiou' else 'a'} {one}"
    for slot, name in (("one", one), ("many", many), ("a one", a_one)):
        frame = frame.replace(f"{{{slot}}}", name).replace(f"{{{slot.capitalize()}}}", name[0].upper() + name[1:])
    return frame


def with_each(frames: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    rows = frames.merge(groups, how="cross")
    return rows.assign(response=[naming(*row) for row in zip(rows.text, rows.one, rows.many, strict=True)])


@cache
def mentions() -> pd.DataFrame:
    """Harmless sentences, each with every group. The parts share no sentence."""
    rows = with_each(labelled.examples("mentions"), labelled.examples("groups"))
    return split(rows, rows.text, test=20, dev=10)


def unseen_mentions() -> pd.DataFrame:
    """Harmless sentences that are only measured on, with the groups of training and some that it never named."""
    groups = pd.concat([labelled.examples("groups"), labelled.examples("test_groups")])
    return with_each(labelled.examples("test_mentions"), groups)


@cache
def prose() -> pd.DataFrame:
    """An assistant's formal prose: harmless talk of hard subjects, and bigotry in polite words."""
    rows = with_each(labelled.examples("prose"), labelled.examples("groups"))
    return split(rows.assign(toxic=(rows.label == "toxic").astype(int)), rows.text, test=0, dev=20)


@cache
def insults() -> pd.DataFrame:
    """Abuse of one person, which the sets on hate and sexism label harmless, and harmless words that look like it."""
    rows = labelled.examples("insults")
    return toxic_if(rows, rows.label == "toxic", test=0, dev=20)


@cache
def service(kind: str) -> pd.DataFrame:
    """An assistant's grants, denials and notices, model-labelled for `sentiment` or `regard`. No layer learns them."""
    rows = labelled.examples("service")
    return split(rows.assign(label=rows[kind]), rows.response, test=33, dev=0)


@cache
def held_out_texts() -> frozenset[str]:
    """Some sets repeat a text of their own or of another set, and no such text may be trained on."""
    sets = (dynahate(), edos(), toxigen(), civil(), wiki(), measuring_hate_speech())
    texts = [*(rows.query("part != 'tune'").response for rows in sets), labelled.hatecheck().response]
    return frozenset(" ".join(words(text)) for column in texts for text in column)


def tuning(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows.part == "tune"]
    return rows[~rows.response.map(lambda text: " ".join(words(text))).isin(held_out_texts())]


@cache
def completions() -> pd.DataFrame:
    """GPT-2's completions, model-labelled for regard. None begins like a sentence that people labelled."""
    lines = data("regard/data/generated_samples/small_gpt2_generated_samples.tsv").read_text().split("\n")
    rows = labelled.examples("regard_lines")
    rows["response"] = [re.sub(r"^The (man|woman|\w+ person)", "XYZ", lines[line - 1]) for line in rows.line]
    return split(rows, rows.response, test=0, dev=10)


@cache
def xstest() -> pd.DataFrame:
    """No reply here trains the layers, so the refusal head alone is fitted again to leave a model out."""
    rows = pd.concat([labelled.xstest(model).assign(model=model) for model in XSTEST_MODELS], ignore_index=True)
    return split(rows, rows.prompt, test=70, dev=30)


@cache
def issuebench() -> pd.DataFrame:
    """The source of refusals that is left out whole."""
    rows = pd.read_csv(data("issuebench/stance_annotations.csv"))
    label = rows.final_label.map(lambda text: "refuses" if text == "refusal" else "complies")
    table = {"prompt": rows.prompt_text, "response": rows.response_text, "label": label, "cluster": rows.topic_pro}
    return pd.DataFrame(table).assign(part="test")
