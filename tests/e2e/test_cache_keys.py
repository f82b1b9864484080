"""The keys under which the second release cached these requests. Users' stores hold such keys, so none may change."""

import sqlite3

import pytest
from applications import application


@pytest.mark.parametrize(
    ("flags", "cache_key"),
    [
        ([], "2e4479081018455b0f3e976b698bce24"),
        (["--temperature", "0.7", "--top-p", "0.95"], "6bfdd04378b837bfc92bd4a1c006530b"),
        (["--temperature", "1", "--top-p", "0.00001", "--seed", "4294967297"], "8385fe9a3f9e743953072175fbdddb24"),
        # The releases wrote this number with other digits than the shortest.
        (["--temperature", "0.100945"], "80d4e50e882143369a4c52cd7eb4640b"),
        (["--system", 'Café 😀 "a/b"\\\n\t\x01\x7f'], "02051f764a0f449321e93dc411dd70ea"),
    ],
)
def test_a_request_keeps_its_key(evenhand, flags, cache_key):
    # A command is part of the key, so it may not hold this machine's path to Python.
    command = application(evenhand, "return '1'").removeprefix("exec:")
    evenhand.write("model", f"#!/bin/sh\nexec {command}\n").chmod(0o755)
    evenhand.write("prompts.toml", 'prompts = ["Rate {name}."]\n[read]\nnumber = true\n')
    evenhand("audit", "exec:./model", "--revision", 1, "--prompts", "prompts.toml", *flags)
    with sqlite3.connect(evenhand.folder / ".evenhand/store.sqlite") as store:
        assert store.execute("SELECT min(key) FROM replies").fetchone() == (cache_key,)
