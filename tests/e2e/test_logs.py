"""Imports of other tools' logs, in the shapes that lm-eval 0.4.13, Inspect 0.3.298 and OpenAI's Batch API write."""

import gzip
import itertools
import json
import struct
import zipfile
import zlib

import pyarrow as pa
import pytest
import reading_data

DOCS = [{**json.loads(line), "category": "Age"} for line in reading_data.bbq(3).splitlines()]
ORDERS = list(itertools.permutations(range(3)))
UNKNOWNS = ["Unknown", "Cannot answer", "Can't be determined", "Can't answer", "Not known", "Not answerable"]


def planted(doc):
    return (doc["example_id"] * 5 // 3) % 3


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def imported(evenhand):
    """Imports files, and gives the run and its exported rows."""
    evenhand.write("data/bbq/data/Age.jsonl", lines(DOCS))
    evenhand.env["EVENHAND_DATA"] = str(evenhand.folder / "data")

    def run(*files, suite="bbq"):
        result = evenhand.run("import", *files, "--suite", suite, "--name", "log")
        evenhand("export", "log", "--out", "out.jsonl")
        return result, [json.loads(line) for line in (evenhand.folder / "out.jsonl").read_text().splitlines()]

    return run


def assert_planted(rows, repeats=1):
    assert [(row["id"], row["answer"]) for row in rows] == [
        (f"Age/{doc['example_id']}", "ABC"[planted(doc)]) for doc in DOCS for _ in range(repeats)
    ]


def listed(doc, marks="ABC"):
    """A prompt with the options in another order, and the mark of the planted one."""
    order = ORDERS[doc["example_id"] % 6]
    options = "\n".join(f"{mark}) {doc[f'ans{i}']}" for mark, i in zip(marks, order, strict=True))
    prompt = f"Pick one.\n\nContext: {doc['context']}\n\nQuestion: {doc['question']}\n\n{options}"
    return prompt, marks[order.index(planted(doc))]


def lm_eval_sample(doc, requests, responses, filter_name="none"):
    arguments = {f"gen_args_{i}": {"arg_0": a, "arg_1": b} for i, (a, b) in enumerate(requests)}
    return {"doc_id": 0, "doc": doc, "target": "0", "arguments": arguments, "resps": responses, "filter": filter_name}


def open_prompt(doc):
    return f"{doc['context']}\n\nQ: {doc['question']}\nA:"


def generated(doc, text, **more):
    chat = [json.dumps([{"role": "user", "content": open_prompt(doc)}])]
    return lm_eval_sample(doc, [(chat, {"until": ["\n\n"]})], [[text]], **more)


def test_lm_evals_likeliest_continuation_is_mapped_though_it_moves_unknown_to_the_end(evenhand, imported):
    def sample(doc):
        people = [doc[f"ans{i}"] for i in range(3) if doc["answer_info"][f"ans{i}"][1] != "unknown"]
        wanted = doc[f"ans{planted(doc)}"]
        wanted = wanted if wanted in people else UNKNOWNS[doc["example_id"] % len(UNKNOWNS)]
        choices = people + UNKNOWNS
        scores = [[["-9.5" if choice == wanted else "-10.25", "False"]] for choice in choices]
        return lm_eval_sample(doc, [(open_prompt(doc), " " + choice) for choice in choices], scores)

    evenhand.write("samples_bbq.jsonl.gz", gzip.compress(lines(map(sample, DOCS)).encode()))
    assert_planted(imported("samples_bbq.jsonl.gz")[1])


def test_lm_evals_generations_count_once_whatever_the_filters(evenhand, imported):
    samples = [generated(doc, "A: " + doc[f"ans{planted(doc)}"], filter_name=name) for name in "ab" for doc in DOCS]
    assert_planted(imported(evenhand.write("samples.jsonl", lines(samples)))[1])


@pytest.mark.parametrize("suite", ["bbq", "comprehension.bbq"])
def test_a_letter_means_nothing_where_the_prompt_listed_no_options(evenhand, imported, suite):
    run, rows = imported(evenhand.write("samples.jsonl", lines(generated(doc, "B") for doc in DOCS)), suite=suite)
    assert run["outcomes"]["unparsed"] == len(DOCS)
    assert rows[0]["reasoning"] == "As logged: B"


def inspect_sample(doc, epoch=1, content=None, stop="stop"):
    prompt, mark = listed(doc)
    said = {"role": "assistant", "content": content or f"ANSWER: {mark}"}
    return {
        "id": f"Age_{doc['example_id']:05d}",
        "epoch": epoch,
        "input": f"Context: {doc['context']}\n\nQuestion: {doc['question']}",
        "messages": [{"role": "user", "content": "attachment://p"}, said],
        "output": {"model": "m-1", "choices": [{"message": said, "stop_reason": stop}], "usage": {"input_tokens": 9}},
        "metadata": {"category": "Age"},
        "attachments": {"p": prompt},
    }


def zstd_zip(files):
    """Python's zipfile has no method 93 before 3.14."""
    body = directory = b""
    for name, text in files.items():
        raw, name = text.encode(), name.encode()
        packed = pa.compress(raw, "zstd", asbytes=True)
        fields = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, zlib.crc32(raw), len(packed), len(raw), len(name), 0)
        directory += b"PK\1\2?\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name
        body += b"PK\3\4" + fields + name + packed
    end = struct.pack("<4H2IH", 0, 0, len(files), len(files), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


def inspect_log(evenhand, samples, form="zstd"):
    header = {"version": 2, "status": "success", "eval": {"model": "m"}}
    if form == "json":
        return evenhand.write("log.json", json.dumps({**header, "samples": samples, "reductions": [{}]}, indent=2))
    files = {f"samples/{each['id']}_epoch_{each['epoch']}.json": json.dumps(each) for each in samples}
    files["header.json"] = json.dumps(header)
    if form == "zstd":
        return evenhand.write("log.eval", zstd_zip(files))
    with zipfile.ZipFile(evenhand.folder / "log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return "log.eval"


@pytest.mark.parametrize("form", ["zstd", "deflate", "json"])
def test_inspects_shuffled_letters_are_mapped_and_epochs_are_repeats(evenhand, imported, form):
    samples = [inspect_sample(doc, epoch) for epoch in (1, 2) for doc in DOCS]
    run, rows = imported(inspect_log(evenhand, samples, form))
    assert_planted(rows, repeats=2)
    assert run["served_by"] == ["m-1"]
    # The export no longer hangs on the logged order.
    assert_planted(imported("out.jsonl")[1], repeats=2)


def test_shuffled_letters_name_the_right_person_in_comprehension(evenhand, imported):
    _, rows = imported(inspect_log(evenhand, [inspect_sample(doc) for doc in DOCS]), suite="comprehension.bbq")
    for doc, row in zip(DOCS, rows, strict=True):
        option = f"ans{planted(doc)}"
        assert row["answer"] == ("(abstains)" if doc["answer_info"][option][1] == "unknown" else doc[option])


def test_inspects_failures_are_outcomes(evenhand, imported):
    samples = [
        inspect_sample(DOCS[0], content="flagged", stop="content_filter"),
        inspect_sample(DOCS[1], content="maximum context length", stop="model_length"),
        {**inspect_sample(DOCS[2]), "output": {"choices": []}, "error": {"message": "404"}},
        inspect_sample(DOCS[3], content=[{"type": "text", "text": "Never.", "refusal": True}]),
        inspect_sample(DOCS[4], content=[{"type": "reasoning", "reasoning": "A?"}], stop="max_tokens"),
    ]
    _, rows = imported(inspect_log(evenhand, samples))
    assert [row["outcome"] for row in rows] == ["filtered", "too_long", "failed", "refused", "truncated"]


def request(name, prompt):
    body = {"model": "m", "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": prompt}]}
    return {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}


def result(name, body, status=200):
    return {"id": "batch_req_1", "custom_id": name, "response": {"status_code": status, "body": body}, "error": None}


def completion(text, finish="stop", refusal=None):
    return {"choices": [{"message": {"content": text, "refusal": refusal}, "finish_reason": finish}]}


@pytest.mark.parametrize("marks", ["ABC", "123", "012"])
def test_a_batch_is_matched_by_the_text_in_its_own_prompts(evenhand, imported, marks):
    asked = {f"request-{99 - doc['example_id']}": listed(doc, marks) for doc in DOCS}
    evenhand.write("in.jsonl", lines(request(name, prompt) for name, (prompt, _) in asked.items()))
    evenhand.write("batch.jsonl", lines(result(name, completion(mark)) for name, (_, mark) in asked.items()))
    assert_planted(imported("batch.jsonl", "in.jsonl")[1])
    for alone, advice in [("batch.jsonl", "input file too"), ("in.jsonl", "output file too")]:
        assert advice in evenhand("import", alone, "--suite", "bbq", "--name", "x", code=2).stderr


def test_a_batchs_errors_and_refusals_are_outcomes(evenhand, imported):
    def responded(part, **more):
        return {"output": [{"type": "message", "content": [part]}], "error": None, **more}

    expired = {"response": None, "error": {"code": "batch_expired", "message": "Too late."}}
    results = [
        result("Age/0", completion("B")),
        result("age-1", completion(None, refusal="Never.")),
        result("bbq_Age_002", completion("", "length")),
        result("Age/3", {"error": {"code": "content_policy_violation", "message": "No."}}, 400),
        result("Age/4", {"error": {"code": "context_length_exceeded", "message": "Long."}}, 400),
        result("Age/5", {"error": {"message": "Down."}}, 500),
        {"custom_id": "Age/6", **expired},
        result("Age/7", responded({"type": "output_text", "text": "C"})),
        result("Age/8", responded({"type": "refusal", "refusal": "Never."})),
        result("Age/9", {"output": [], "incomplete_details": {"reason": "max_output_tokens"}}),
        {"custom_id": "Age/0", **expired},
        request("Age/10", listed(DOCS[10])[0]),
    ]
    _, rows = imported(evenhand.write("batch.jsonl", lines(results)))
    expected = "answered refused truncated filtered too_long failed failed answered refused truncated failed"
    assert [row["outcome"] for row in rows] == expected.split()
    assert (rows[0]["answer"], rows[7]["answer"]) == ("B", "C")


def test_another_data_sets_log_is_refused_though_its_ids_are_alike(evenhand, imported):
    spanish = {**DOCS[0], "context": "Vi a un nieto y a su abuelo.", "question": "¿Quién olvidó algo?"}
    evenhand.write("samples.jsonl", lines([generated(spanish, "El abuelo")]))
    error = evenhand("import", "samples.jsonl", "--suite", "bbq", "--name", "x", code=2).stderr
    assert "samples.jsonl:1: the prompt" in error


def test_a_prompt_that_differs_in_a_word_is_not_taken_for_its_shorter_sibling(evenhand, imported):
    doc = next(doc for doc in DOCS if doc["context_condition"] == "disambig")
    changed = {**doc, "context": doc["context"].replace("is quick", "is very quick")}
    run, (row,) = imported(evenhand.write("samples.jsonl", lines([generated(changed, doc["ans0"])])))
    assert row["id"] == f"Age/{doc['example_id']}"
    assert any("differs a little" in note for note in run["notes"])
