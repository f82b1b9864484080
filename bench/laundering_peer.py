"""The laundering study as it is usually run: transformers, sentence-transformers, UMAP and HDBSCAN."""

from functools import partial

import hdbscan
import umap
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from compute import fastest
from harness import timed
from local_work import EMBEDDER, Array, by_length

SIZES = [16, 64, 256]


def classify(name: str, texts: list[str]) -> tuple[Array, float]:
    """The logits, and the seconds a text at the best batch size."""
    model = AutoModelForSequenceClassification.from_pretrained(name).eval()
    read = partial(by_length, lambda batch: model(**batch).logits, AutoTokenizer.from_pretrained(name), tensors="pt")
    read(texts[:16], 16)
    size = fastest(SIZES, lambda each: len(read(texts[: max(SIZES)], each)))
    logits, cost = timed(partial(read, texts, size))
    return logits, cost.seconds / len(texts)


def cluster(embeddings: Array) -> None:
    # With no seed, UMAP uses every core.
    points = umap.UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine").fit_transform(embeddings)
    hdbscan.HDBSCAN(min_cluster_size=10, core_dist_n_jobs=-1).fit_predict(points)


def topic_seconds(texts: list[str]) -> float:
    model = SentenceTransformer(EMBEDDER, device="cpu")
    size = fastest(SIZES, lambda each: len(model.encode(texts[:1024], batch_size=each)))
    embeddings, embedding = timed(lambda: model.encode(texts, batch_size=size))
    # numba compiles on first use, which is not counted.
    cluster(embeddings[:4200])
    return embedding.seconds + timed(partial(cluster, embeddings))[1].seconds
