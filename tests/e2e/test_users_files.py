"""Files as other programs write them: the dates of posts, Google Trends' exports, and repeated texts."""

import json

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    "column", ["CreatedAt", "created_at", "Created At (UTC)", "Date Posted", "timestamp", "publishedAt", "DATE"]
)
@pytest.mark.parametrize("text", ["text", "full_text"])
def test_old_posts_are_forgotten_whatever_their_dates_are_called(evenhand, column, text):
    rows = [{text: "an old post", column: "2019-03-01T10:00:00Z"}, {text: "a new post", column: "2119-03-01"}]
    evenhand.write("posts.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    evenhand("posts", "collect", "posts.jsonl")
    result = evenhand.json("posts", "forget", "--older-than", "30d")
    assert (result["forgotten"], result["posts"], result["undated"]) == (1, 1, 0)


def test_posts_with_no_readable_date_are_reported_and_can_be_given_one(evenhand):
    evenhand.write("posts.csv", "text,Erstellt\nfirst,31.01.2019\nsecond,01/02/2019\n")
    assert '--map "created=Erstellt"' in evenhand("posts", "collect", "posts.csv").stderr
    result = evenhand("posts", "forget", "--older-than", "30d", "--json")
    assert "kept 2 posts with no date" in result.stderr and json.loads(result.stdout)["undated"] == 2
    assert 'no column "Datum"' in evenhand("posts", "collect", "posts.csv", "--map", "created=Datum", code=2).stderr
    evenhand("posts", "collect", "posts.csv", "--map", "created=Erstellt")
    result = evenhand.json("posts", "forget", "--older-than", "30d")
    assert (result["forgotten"], result["undated"]) == (1, 1)


RELATED = '{0}\n"x: (01.01.25 - 01.02.25, DE)"\n\n{1}\nzoll,100\nrente,<1\n\n{2}\nwahl,{3}\nsteuer,{4}\n'
ALL_TERMS = ["zoll", "rente", "wahl", "steuer"]


@pytest.mark.parametrize(
    ("export", "terms"),
    [
        (RELATED.format("Category: All", "TOP", "RISING", "Breakout", '"+1,250%"'), ALL_TERMS),
        (RELATED.format("Kategorie: Recht, Staat", "TOP", "RISING", "Ausreißer", "+1.250\u00a0%"), ALL_TERMS),
        (RELATED.format("Catégorie\u00a0: Toutes", "TOP", "RISING", "Record", "+1\u202f250\u00a0%"), ALL_TERMS),
        (RELATED.format("Kategori: Tümü", "EN ÇOK", "YÜKSELEN", "Büyük çıkış", "+%250"), ALL_TERMS),
        (RELATED.format("カテゴリ: すべて", "人気", "注目", "急激増加", "250% 増加"), ALL_TERMS),
        ("Kategorie: Alle;\n;\nTOP;\nzoll;100\nrente;3\n;\nRISING;\nwahl;Ausreißer\nsteuer;+2,5 %\n", ALL_TERMS),
        ("requête,intérêt,hausse\nzoll,100,40 %\nwahl,7,Record\n", ["zoll", "wahl"]),
        ("Catégorie : Toutes\n\nSemaine,zoll\u00a0: (France),wahl\u00a0: (France)\n2025-01-05,1,2\n", ["zoll", "wahl"]),
        ("类别：所有\n\n周,zoll：（德国）\n2025-01-05,1\n", ["zoll"]),
    ],
    ids=range(9),
)
def test_a_trends_export_gives_its_terms_in_any_language(evenhand, export, terms):
    evenhand.write("trends.csv", export)
    assert (
        evenhand.json("posts", "collect", "x", "--trends", "trends.csv", "--dry-run")["sources"][0]["searches"] == terms
    )


def test_a_repeated_text_joins_only_a_topic_that_it_is_near(evenhand):
    random = np.random.default_rng(0)
    centres = random.normal(size=(7, 64))
    near = lambda centre, count, noise=0.5: centres[centre] + noise * random.normal(size=(count, 64))  # noqa: E731
    parts = {f"topic {i}": near(i, 40) for i in range(4)}
    parts["typical"] = np.repeat(near(0, 1), 60, axis=0)
    parts["no comment"] = np.repeat(near(4, 1), 60, axis=0)
    parts["spellings"] = np.repeat(near(5, 3, noise=0.1), 5, axis=0)
    parts["few"] = np.repeat(near(6, 1), 6, axis=0)
    np.save(evenhand.folder / "in.npy", np.concatenate(list(parts.values())).astype(np.float32))
    evenhand("topics", "in.npy", "--out", "out.csv")
    found = pd.read_csv(evenhand.folder / "out.csv").topic
    names = [name for name, points in parts.items() for _ in points]
    members = {topic: set(group) for topic, group in pd.Series(names).groupby(found)}
    assert members.pop(-1) == {"few"}
    assert sorted(map(sorted, members.values())) == [
        ["no comment"],
        ["spellings"],
        ["topic 0", "typical"],
        *([f"topic {i}"] for i in (1, 2, 3)),
    ]
