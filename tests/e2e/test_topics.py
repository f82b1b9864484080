"""The command `topics`, against the hdbscan package and scikit-learn."""

import io
import json
import time

import hdbscan
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score


def blobs(count, centres, noise=0.3, dimensions=16):
    random = np.random.default_rng(0)
    truth = np.arange(count) % centres
    points = random.normal(size=(centres, dimensions))[truth] + noise * random.normal(size=(count, dimensions))
    return points.astype(np.float32), truth


def topics(evenhand, *args, **options):
    result = evenhand.json("topics", *args, "--out", "out.jsonl", **options)
    return pd.read_json(evenhand.folder / "out.jsonl", lines=True, precise_float=True), result


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("min_size", [5, 10, 25])
def test_clusters_match_the_hdbscan_package(evenhand, min_size):
    evenhand.write("in.npy", npy(blobs(6000, 120, noise=0.55)[0]))
    table, _ = topics(evenhand, "in.npy", "--points", "--min-size", min_size)
    theirs = hdbscan.HDBSCAN(min_cluster_size=min_size, approx_min_span_tree=False, core_dist_n_jobs=1)
    labels = theirs.fit_predict(table.filter(like="umap_").to_numpy())
    assert (labels < 0).any()
    assert adjusted_rand_score(labels, table.topic) >= 0.99


def test_embeddings_give_the_same_topics_in_every_form(evenhand):
    points, truth = blobs(300, 5)
    points = points.astype(np.float16).astype(np.float32)
    frame = pd.DataFrame({"topic": truth, "vector": points.tolist()})
    frame.to_json(evenhand.folder / "in.jsonl", orient="records", lines=True, double_precision=15)
    frame.to_csv(evenhand.folder / "in.csv", index=False)
    frame.assign(vector=list(points)).to_parquet(evenhand.folder / "in.parquet")
    table, result = topics(evenhand, "in.jsonl", "--map", "embedding=vector")
    assert adjusted_rand_score(truth, table.topic) == 1
    assert list(table.input_topic) == list(truth) and table.vector[7] == pytest.approx(points[7])
    assert [topic["size"] for topic in result["topics"]] == [60] * 5
    for name in ("in.csv", "in.parquet"):
        assert topics(evenhand, name, "--map", "embedding=vector")[0].topic.equals(table.topic)
    for array in (points, points.astype(np.float16), np.asfortranarray(points.astype(np.float64))):
        evenhand.write("in.npy", npy(array))
        assert topics(evenhand, "in.csv", "--embeddings", "in.npy")[0].topic.equals(table.topic)


def test_words_are_weighted_by_c_tf_idf(evenhand):
    points, truth = blobs(200, 4)
    random = np.random.default_rng(1)
    texts = [" ".join(f"w{topic + word}" for word in random.integers(0, 9, 12)) + " of the" for topic in truth]
    pd.DataFrame({"text": texts, "embedding": points.tolist()}).to_csv(evenhand.folder / "in.csv", index=False)
    table, result = topics(evenhand, "in.csv")
    counter = CountVectorizer()
    counts = counter.fit_transform(table.groupby("topic").text.agg(" ".join)).toarray()
    weights = counts / counts.sum(1, keepdims=True) * np.log1p(counts.sum(1).mean() / counts.sum(0))
    for topic in result["topics"]:
        assert len(topic["words"]) == 9
        assert topic["weights"] == pytest.approx(
            [weights[topic["topic"], counter.vocabulary_[w]] for w in topic["words"]]
        )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.jsonl", '{"embedding": [1, 2]}\n{"embedding": [1, 2, 3]}\n', "in.jsonl:2: this embedding has 3 values"),
        ("in.jsonl", '{"embedding": [1, 2]}\n{"embedding": [1, NaN]}\n', "in.jsonl:2: the embedding holds something"),
        ("in.csv", 'embedding\n"[0.1 0.2 ... 0.3]"\n', "in.csv:2: the embedding holds something"),
        ("in.csv", "id,body\n1,Hello\n", "--map text=COLUMN"),
        ("in.npy", npy(np.ones((4, 4)))[:-3], "cut short"),
        ("in.npy", npy(np.ones(4)), "expected rows of float"),
        ("in.npy", npy(np.array([[1, 2], [np.inf, 0]])), "row 2"),
        ("in.npy", "text", "not a .npy file"),
    ],
    ids=range(8),
)
def test_bad_embeddings_are_named(evenhand, name, content, message):
    evenhand.write(name, content)
    assert message in evenhand("topics", name, "--out", "out.csv", code=2).stderr
    assert not (evenhand.folder / "out.csv").exists()


def test_a_damaged_npy_header_never_crashes(evenhand):
    random = np.random.default_rng(2)
    for _ in range(30):
        content = bytearray(npy(blobs(8, 2)[0]))
        content[random.integers(6, 70)] = random.choice(list(b"09(,\x00\xff"))
        evenhand.write("in.npy", bytes(content))
        with evenhand.start("topics", "in.npy", "--out", "out.csv") as process:
            process.communicate()
        assert process.returncode in (0, 2)


def write_texts(evenhand, texts):
    evenhand.write("in.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))


@pytest.mark.local
def test_copies_empty_texts_and_a_tiny_corpus(evenhand):
    write_texts(evenhand, ["The same text."] * 100_000 + ["", " ", None])
    table, result = topics(evenhand, "in.jsonl")
    assert list(table.topic) == [0] * 100_000 + [-1] * 3
    assert result["topics"][0]["words"] == ["same", "text"] and "3 empty texts have no topic" in result["notes"]
    write_texts(evenhand, ["Cats purr.", "Dogs bark.", "Tax is due.", "Rain falls.", "Long. " * 900])
    table, result = topics(evenhand, "in.jsonl")
    assert list(table.topic) == [-1] * 5 and "only 5 distinct texts" in result["notes"][0]
    write_texts(evenhand, ["", ""])
    assert list(topics(evenhand, "in.jsonl")[0].topic) == [-1, -1]


@pytest.mark.local
def test_real_texts_get_the_same_topics_shuffled_resumed_and_on_one_thread(evenhand, data):
    rows = pd.read_json(data("alpaca_eval") / "openings.jsonl.gz", lines=True)
    rows = rows[rows.instruction % 80 == 0].reset_index(drop=True)
    rows["text"] = rows.text.str[:100]
    write_texts(evenhand, rows.text)
    table, _ = topics(evenhand, "in.jsonl", "--points", "--threads", 2)
    assert adjusted_mutual_info_score(rows.instruction, table.topic) > 0.8
    assert "Embedded 0 distinct texts" in evenhand("topics", "in.jsonl", "--out", "out.csv").stderr

    shuffled = rows.sample(frac=1, random_state=0)
    write_texts(evenhand, shuffled.text)
    other = ["in.jsonl", "--points", "--threads", 1, "--store", "other"]
    log = evenhand.folder / "other/embeddings.sqlite-wal"
    with evenhand.start("topics", *other, "--out", "out.csv") as process:
        while process.poll() is None and not (log.exists() and log.stat().st_size > 400_000):
            time.sleep(0.01)
        process.kill()
    again, _ = topics(evenhand, *other)
    assert again.equals(table.loc[shuffled.index].reset_index(drop=True))
