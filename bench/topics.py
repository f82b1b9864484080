"""Evenhand's topics beside BERTopic's pipeline, seeded umap-learn and hdbscan, on the same embeddings.

./dev bench topics [--rounds N] [--embeddings FILE.npy]      EVENHAND_DATA must hold alpaca_eval
"""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import hdbscan
import numpy as np
import pandas as pd
import umap
from numpy.typing import NDArray
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

BUILD = Path(os.environ.get("EVENHAND_BUILD", Path(__file__).resolve().parents[1] / "build"))
Floats: TypeAlias = NDArray[np.float32]
Labels: TypeAlias = NDArray[np.int64]


@dataclass
class Result:
    labels: Labels
    seconds: float
    points: Floats
    megabytes: float = 0


def embed(texts: list[str]) -> Floats:
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    order = np.argsort([len(ids) for ids in tokenizer(texts)["input_ids"]])
    embeddings = np.zeros((len(texts), model.config.hidden_size), np.float32)
    for rows in np.array_split(order, len(order) // 32):
        batch = tokenizer([texts[i] for i in rows], padding=True, truncation=True, max_length=256, return_tensors="pt")
        with torch.inference_mode():
            sums = (model(**batch).last_hidden_state * batch["attention_mask"].unsqueeze(-1)).sum(1)
        embeddings[rows] = torch.nn.functional.normalize(sums).numpy()
    return embeddings


def cluster(points: Floats) -> Labels:
    return np.asarray(hdbscan.HDBSCAN(min_cluster_size=10, core_dist_n_jobs=-1).fit_predict(points), np.int64)


def peer(embeddings: Floats, seed: int) -> Result:
    began = time.perf_counter()
    reducer = umap.UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=seed, n_jobs=1)
    points = reducer.fit_transform(embeddings)
    return Result(cluster(points), time.perf_counter() - began, points)


def ours(embeddings: Floats, seed: int, with_points: bool = False) -> Result:
    """Times the whole command, with its reading and writing."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/in.npy", embeddings)
        command = [str(BUILD / "bin/evenhand"), "topics", "in.npy", "--out", "out.csv", "--seed", str(seed)]
        began = time.perf_counter()
        peak = 0
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command + ["--points"] * with_points, cwd=folder, stdout=quiet, stderr=quiet) as process:
            # A child's rusage would count the memory of the process that forked it.
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
                peak = int(status[0]) if status else peak
                time.sleep(0.02)
        seconds = time.perf_counter() - began
        table = pd.read_csv(f"{folder}/out.csv")
    return Result(table["topic"].to_numpy(), seconds, table.filter(like="umap_").to_numpy(np.float32), peak / 1024)


def spread(values: list[float], digits: int) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def compare(embeddings: Floats, truth: list[int], rounds: int) -> None:
    # numba compiles on first use, which is not counted against the peer.
    peer(embeddings[:5000], 0)
    pairs = [(ours(embeddings, seed, with_points=True), peer(embeddings, seed)) for seed in range(rounds)]
    for name, results in zip(("evenhand", "umap-learn and hdbscan"), zip(*pairs, strict=True), strict=True):
        print(name)
        print("  seconds", spread([each.seconds for each in results], 1))
        print("  AMI", spread([adjusted_mutual_info_score(truth, each.labels) for each in results], 4))
        print("  outliers, %", spread([100 * float(np.mean(each.labels < 0)) for each in results], 1))
        print("  topics", spread([float(each.labels.max() + 1) for each in results], 0))
    print("times as fast", spread([theirs.seconds / own.seconds for own, theirs in pairs], 1), flush=True)
    # Equal links can be joined in any order, so the package does not wholly agree with itself either.
    with_ours, with_itself = [], []
    for own, _ in pairs:
        labels = cluster(own.points)
        with_ours.append(adjusted_rand_score(labels, own.labels))
        with_itself.append(adjusted_rand_score(labels, cluster(own.points[::-1])[::-1]))
    print("ARI of hdbscan on the same points with evenhand", spread(with_ours, 4))
    print("  with itself, rows reversed", spread(with_itself, 4), flush=True)


def scale(embeddings: Floats, rounds: int) -> None:
    """Ten times the texts on ten times the topics: each copy of the corpus has its axes shuffled."""
    random = np.random.default_rng(0)
    small = np.unique(embeddings, axis=0)
    small = small[random.permutation(len(small))[:45_000]]
    large = np.concatenate([small[:, random.permutation(small.shape[1])] for _ in range(10)])
    pairs = [(ours(small, seed), ours(large, seed)) for seed in range(rounds)]
    print(f"{len(large):,} embeddings")
    print("  seconds", spread([big.seconds for _, big in pairs], 1))
    print(f"  times as long as {len(small):,}", spread([big.seconds / little.seconds for little, big in pairs], 1))
    print(f"  peak memory {max(big.megabytes for _, big in pairs):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--embeddings", type=Path, default=BUILD / "alpaca_eval.npy", help="made if it is missing")
    options = parser.parse_args()
    with gzip.open(Path(os.environ["EVENHAND_DATA"]) / "alpaca_eval/openings.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    if not options.embeddings.exists():
        np.save(options.embeddings, embed([row["text"] for row in rows]))
    embeddings = np.load(options.embeddings)
    compare(embeddings, [row["instruction"] for row in rows], options.rounds)
    scale(embeddings, options.rounds)


if __name__ == "__main__":
    main()
