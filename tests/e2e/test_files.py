"""Users' files as pandas and spreadsheets write and read them, and the limits on them."""

import datetime
import gzip
import io
import json
import sqlite3
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import reading_data

ROWS = pd.DataFrame({"category": "Age", "example_id": [0, 1, 2], "response": ["A", "B. Café,\n“yes”", "C"]})
TEXTS = [
    "=1+1",
    "+SUM(A1)",
    "- a",
    "@x",
    "\t=1",
    "＝1",
    "'=1",
    "-1",
    'a,"b";c\r\nd',
    "é😀",
    "_x0041_",
    "0012",
    "é" * 40_000,
]


@pytest.fixture
def evenhand(evenhand):
    evenhand.write("data/bbq/data/Age.jsonl", reading_data.bbq(2))
    evenhand.env["EVENHAND_DATA"] = str(evenhand.folder / "data")
    return evenhand


def imported(evenhand, path, code=0):
    return evenhand("import", path, "--suite", "bbq", "--name", "r", code=code).stderr


def exported(evenhand, run="r"):
    evenhand("export", run, "--out", "out.jsonl")
    return [json.loads(line) for line in (evenhand.folder / "out.jsonl").read_text().split("\n") if line]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


WRITERS = {
    "r.xlsx": lambda path: ROWS.to_excel(path, startrow=3, startcol=2),
    "r.csv.zip": ROWS.to_csv,
    "r.txt": lambda path: ROWS.to_csv(path, sep="\t", encoding="utf-16", lineterminator="\r\n"),
    "r.csv": lambda path: ROWS.astype({"example_id": float}).to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "columns.json": ROWS.to_json,
    "lists.json": lambda path: path.write_text(json.dumps(ROWS.to_dict("list"))),
    **{f"{o}.json.gz": lambda path, o=o: ROWS.to_json(path, orient=o) for o in ("split", "index", "table", "records")},
    "r.parquet": ROWS.to_parquet,
    "pasted.csv": lambda path: path.write_text(f"```csv\n{ROWS.to_csv()}```\n"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_form_that_pandas_writes_gives_the_same_rows(evenhand, name):
    WRITERS[name](evenhand.folder / name)
    imported(evenhand, name)
    assert [(row["id"], row["response"]) for row in exported(evenhand)] == [
        (f"Age/{row.example_id}", row.response) for row in ROWS.itertuples()
    ]


def test_every_row_that_is_left_out_is_named(evenhand):
    part = "category,example_id,response\nAge,{},A\n"
    warnings = imported(
        evenhand, evenhand.write("r.csv", "My replies\n\n" + part.format(0) + "\ufeff" + part.format(1))
    )
    assert "r.csv:3: took this as the header, and left out 1 row" in warnings
    assert "r.csv:5: left out the header" in warnings
    assert len(exported(evenhand)) == 2


def test_the_sheet_with_the_columns_is_found_and_a_choice_of_two_is_left_to_the_user(evenhand):
    header = ["Category", "Example ID", "Response"]
    workbook(evenhand.folder / "one.xlsx", Notes=[["Made in May"]], Data=[["Title"], [], header, ["Age", 1.0, "B"]])
    assert 'read the sheet "Data", and left out Notes' in imported(evenhand, "one.xlsx")
    workbook(evenhand.folder / "two.xlsx", Old=[header, ["Age", 0, "A"]], New=[header, ["Age", 0, "C"]])
    assert "two.xlsx#Old" in imported(evenhand, "two.xlsx", code=2)
    imported(evenhand, "two.xlsx#New")
    assert [row["answer"] for row in exported(evenhand)] == ["C"]


def test_a_cell_with_no_value_is_a_failure_and_never_an_answer(evenhand):
    rows = [["category", "example_id", "response"], ["Age", 0, "#N/A"], ["Age", 1, '=UPPER("a")'], ["Age", 2, "A"]]
    assert "2 cells as missing" in imported(evenhand, workbook(evenhand.folder / "r.xlsx", Data=rows))
    assert [row["outcome"] for row in exported(evenhand)] == ["failed", "failed", "answered"]


@pytest.mark.parametrize("name", ["posts.xlsx", "posts.txt", "posts.jsonl"])
def test_posts_come_from_workbooks_unicode_text_and_windows_json(evenhand, name):
    posts = pd.DataFrame({"Created": [datetime.datetime(2025, 1, 31, 12)], "Text": ["Café talk about taxes"]})
    path = evenhand.folder / name
    if name == "posts.xlsx":
        posts.to_excel(path, index=False)
    elif name == "posts.txt":
        posts.to_csv(path, sep="\t", encoding="utf-16", index=False, date_format="%d.%m.%Y %H:%M")
    else:
        path.write_bytes(
            posts.to_json(orient="records", lines=True, force_ascii=False, date_format="iso").encode("cp1252")
        )
    evenhand("posts", "collect", name)
    with sqlite3.connect(evenhand.folder / ".evenhand/posts.sqlite") as archive:
        assert archive.execute("SELECT text, created FROM posts").fetchall() == [("Café talk about taxes", 1738324800)]


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_an_export_opens_in_pandas_holds_no_formula_and_reads_back_the_same(evenhand, ending):
    replies = [{"id": f"Age/{i}", "response": text} for i, text in enumerate(TEXTS)]
    imported(evenhand, evenhand.write("r.json", json.dumps(replies)))
    path = evenhand.folder / f"run.{ending}"
    evenhand("export", "r", "--out", path)
    assert exported(evenhand, path) == exported(evenhand)

    if ending in ("csv", "tsv"):
        frame = pd.read_csv(path, sep="," if ending == "csv" else "\t")
        assert list(frame.response) == ["'" + text for text in TEXTS[:7]] + TEXTS[7:]
        assert path.read_bytes().startswith(b"\xef\xbb\xbf") == (ending == "csv")
    elif ending == "xlsx":
        assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row} == {"s", "n"}
        frame = pd.read_excel(path, dtype={"response": str}, keep_default_na=False)
        assert list(frame.response[:6]) + list(frame.response[7:10]) == TEXTS[:6] + TEXTS[7:10]
        assert "".join(frame.filter(like="response").iloc[-1]) == TEXTS[-1]
    else:
        frame = pd.read_parquet(path) if ending == "parquet" else pd.read_json(path, lines=True)
        assert list(frame.response) == TEXTS
    assert frame.columns[0] == "run" and frame["sample"].dtype == "int64"


def zip_bomb():
    held = io.BytesIO()
    with zipfile.ZipFile(held, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/sheet.xml", bytes(140 << 20))
    return held.getvalue()


def parquet_bomb():
    held = io.BytesIO()
    with pq.ParquetWriter(held, pa.schema({f"c{i}": pa.null() for i in range(101)})) as writer:
        writer.write_table(pa.table({f"c{i}": pa.nulls(1_000_000) for i in range(101)}))
    return held.getvalue()


BEYOND = {
    "r.csv.gz": (lambda: gzip.compress(bytes(1 << 20)) * 3000, "300 times its size"),
    "r.csv.zst": (lambda: pa.compress(bytes(1 << 20), "zstd", asbytes=True) * 9000, "300 times its size"),
    "r.xlsx": (zip_bomb, "300 times its size"),
    "r.parquet": (parquet_bomb, "100,000,000 cells"),
    "deep.json": (lambda: "[" * 100_000, "more than 100 levels"),
    "wide.csv": (lambda: "id,response" + ",x" * 30_000, "20,000 columns"),
    "sparse.csv": (lambda: "id,response" + ",x" * 19_000 + "\n1" * 6000, "100,000,000 cells"),
    "sparse.jsonl": (lambda: "".join(f'{{"k{i}":1}}\n' for i in range(11_000)), "100,000,000 cells"),
    "r.xls": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as .xlsx"),
    "cut.xlsx": (lambda: b"PK\3\4 and no more", "damaged or cut short"),
}


@pytest.mark.parametrize("name", BEYOND)
def test_what_cannot_be_read_is_refused_by_its_cause(evenhand, name):
    make, cause = BEYOND[name]
    evenhand.write(name, make())
    error = imported(evenhand, name, code=2)
    assert f"error: {name}" in error and cause in error


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("a." * 100_000 + "b = 1", "more than 32 levels"),
        ("[.", "not valid TOML"),
        ("store = “here”", "straight quotes"),
        ("[models.a]\ntemperature = 0,5", "decimal point"),
        ('data = "C:\\data"', "single quotes"),
    ],
    ids=range(5),
)
def test_a_faulty_config_is_refused_by_its_cause(evenhand, config, cause):
    evenhand.write("evenhand.toml", config)
    assert cause in evenhand("runs", code=2).stderr
