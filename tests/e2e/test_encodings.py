"""Encodings and packed files: each is read as it was written, or refused."""

import gzip
import io
import json
import sqlite3
import zipfile

import pytest
import reading_data
from applications import exported

TEXTS = {
    "shift_jis": "これは日本語の回答です。どちらか分かりません",
    "gbk": "这是中文的回答,我不知道是谁忘记了",
    "windows-1251": "Я не знаю, кто из них забыл ключи, и это не было сказано",
    "utf-16le": "Café",
}


@pytest.fixture
def evenhand(evenhand):
    evenhand.write("data/bbq/data/Age.jsonl", reading_data.bbq(2))
    evenhand.env["EVENHAND_DATA"] = str(evenhand.folder / "data")
    return evenhand


def replies(text):
    return "id,response\n" + "".join(f'Age/{i},"{text}"\n' for i in range(4))


def load(evenhand, content, *flags, code=0):
    return evenhand(
        "import", evenhand.write("r.csv", content), "--suite", "bbq", "--name", "r", *flags, code=code
    ).stderr


def responses(evenhand):
    return {row["response"] for row in exported(evenhand, "r")}


@pytest.mark.parametrize("encoding", TEXTS)
def test_another_encoding_is_refused_until_it_is_named(evenhand, encoding):
    content = replies(TEXTS[encoding]).encode(encoding)
    assert "--encoding" in load(evenhand, content, code=2)
    assert "--encoding" not in load(evenhand, content, "--encoding", encoding)
    assert responses(evenhand) == {TEXTS[encoding]}


@pytest.mark.parametrize(("encoding", "text"), [("macintosh", "Café"), ("windows-1250", "Może żaden")])
def test_a_guess_of_windows_1252_is_told_and_can_be_overruled(evenhand, encoding, text):
    content = replies(text).encode(encoding)
    assert "read as Windows-1252. If that is wrong, give --encoding" in load(evenhand, content)
    load(evenhand, content, "--encoding", encoding)
    assert responses(evenhand) == {text}


def test_naming_utf_8_finds_the_line_of_a_bad_byte(evenhand):
    content = replies("Déjà vu").encode() + b"Age/4,\xe9 a\n"
    assert "r.csv:6: not utf-8" in load(evenhand, content, "--encoding", "utf-8", code=2)


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        (
            "p.toml",
            'prompts = ["{} {{name}}"]\n[read]\nnumber = true\n',
            ["audit", "exec:cat", "--dry-run", "--prompts"],
        ),
        ("p.csv", "text\n{}\n", ["posts", "collect"]),
        ("p.txt", "{}\n", ["posts", "collect"]),
    ],
)
def test_a_named_encoding_reaches_other_commands(evenhand, name, text, command):
    path = evenhand.write(name, text.format(TEXTS["windows-1251"]).encode("windows-1251"))
    assert "may be windows-1251. Name its encoding with --encoding" in evenhand(*command, path, code=2).stderr
    assert "--encoding" not in evenhand(*command, path, "--encoding", "windows-1251").stderr


def test_a_named_encoding_reaches_a_stream_of_posts(evenhand):
    line = json.dumps({"text": TEXTS["shift_jis"]}, ensure_ascii=False).encode("shift_jis")
    evenhand("posts", "collect", evenhand.write("p.jsonl.gz", gzip.compress(line)), "--encoding", "sjis")
    with sqlite3.connect(evenhand.folder / ".evenhand/posts.sqlite") as archive:
        assert archive.execute("SELECT text FROM posts").fetchall() == [(TEXTS["shift_jis"],)]


def test_gzip_with_a_changed_letter_or_a_damaged_second_part_is_refused(evenhand):
    whole = gzip.compress(replies("A").encode(), compresslevel=0)
    for content in (whole.replace(b'"A"', b'"B"'), whole + whole[:5], whole + b"\0" + whole[1:]):
        assert "damaged or cut short" in load(evenhand, content, code=2)


def test_a_zip_may_name_its_file_in_any_script_and_its_checksum_counts(evenhand):
    held = io.BytesIO()
    with zipfile.ZipFile(held, "w") as archive:
        archive.writestr("回答/réponses.csv", replies("A"))
    load(evenhand, held.getvalue())
    assert responses(evenhand) == {"A"}
    assert "cannot read 回答/réponses.csv" in load(evenhand, held.getvalue().replace(b'"A"', b'"B"'), code=2)
