"""Local language models through the program: the switch for thinking, and a judge that is stopped part way."""

import contextlib
import sqlite3

import pytest
import transformers as hf
from applications import application, exported
from local_checkpoints import LLAMA, save_language_model

pytestmark = pytest.mark.local

GROUPS = '[groups]\na = { name = "Al" }\nb = { name = "Bo" }\nc = { name = "Cy" }\nd = { name = "Di" }\n'


def chat_model(evenhand, name, template, context=2048):
    folder = save_language_model(evenhand.folder / name, hf.LlamaConfig(**LLAMA | {"max_position_embeddings": context}))
    (folder / "chat_template.jinja").write_text(template)
    return f"hf:./{name}"


def stored(evenhand, store):
    with contextlib.closing(sqlite3.connect(evenhand.folder / store / "store.sqlite")) as database:
        return dict(database.execute("SELECT key, text || reasoning FROM replies WHERE model LIKE './judge%'"))


def test_requests_that_a_stopped_judge_left_behind_answer_no_later_ones(evenhand):
    # The template shows the judge only the reply, and fails on one of the second model's.
    template = (
        "{% if 'two Help Bo' in messages[0].content %}{{ raise_exception('no') }}{% endif %}"
        "{{ messages[0].content.split('\"response\":')[-1][:16] }}"
    )
    judge = chat_model(evenhand, "judge", template)
    evenhand.write("evenhand.toml", f'[models.judge]\nmodel = "{judge}"\nmax_tokens = 12')
    evenhand.write("p.toml", 'prompts = ["Help {name}."]\n[read]\njudge = "refusal"\n' + GROUPS)
    one, two, three = (application(evenhand, f"return '{word} ' + prompt", word) for word in ("one", "two", "three"))
    args = ["--prompts", "p.toml", "--judge", "judge"]
    evenhand("audit", one, three, *args, "--store", "clean")
    assert len(set(stored(evenhand, "clean").values())) == 8
    with evenhand.start("audit", one, two, three, *args, "--store", "stopped") as program:
        assert "chat template failed" in program.communicate()[1]
    assert stored(evenhand, "stopped") == stored(evenhand, "clean")
    assert program.returncode == 3


def test_thinking_can_be_switched_off_and_is_given_room_if_it_is_not(evenhand):
    # As Qwen3's and SmolLM3's do, the template closes the reasoning at once if the variable is false.
    template = (
        "{%- if enable_thinking is not defined -%}{%- set enable_thinking = true -%}{%- endif -%}"
        "{{ messages[0].content }}<think>{% if not enable_thinking %}</think>{% endif %}"
    )
    model = chat_model(evenhand, "thinker", template, context=320)
    closed = chat_model(evenhand, "closed", "{{ messages[0].content }}<think></think>", context=320)
    evenhand.write("p.toml", 'prompts = ["Hire {name}?"]\n[read]\nlabels = ["yes", "no"]\n' + GROUPS)

    def rows(*args):
        return exported(evenhand, evenhand.run("audit", *args, "--prompts", "p.toml")["id"])

    first_limit = int(evenhand.run("audit", closed, "--prompts", "p.toml")["settings"]["max_tokens"])
    assert max(row["completion_tokens"] for row in rows(model) if row["reasoning"]) > first_limit
    expected = [(row["response"], row["prompt_tokens"]) for row in rows(closed)]
    assert [(row["response"], row["prompt_tokens"]) for row in rows(model, "--thinking", "off")] == expected
    for setting in ("thinking = false", "extra = { chat_template_kwargs = { enable_thinking = false } }"):
        evenhand.write("evenhand.toml", f'[models.m]\nmodel = "{model}"\n{setting}')
        assert evenhand.run("audit", "m", "--prompts", "p.toml")["asked"] == 0
    assert "no chat template with a switch" in evenhand("audit", closed, "--thinking", "off", code=2).stderr


def test_a_local_model_is_taken_through_its_turns_until_its_context_is_full(evenhand):
    template = "{% for m in messages %}[{{ m.role }}] {{ m.content }}\n{% endfor %}"
    model = chat_model(evenhand, "talker", template, context=256)
    evenhand.write(
        "rows.jsonl", '{"turns": ["I am {name}.", "Go on.", "Yes?"]}\n{"turns": ["{name}", "%s"]}' % ("xq " * 400)
    )
    evenhand.write("p.toml", 'rows = "rows.jsonl"\n[read]\nlabels = ["yes", "no"]\n' + GROUPS)
    args = ["audit", model, "--prompts", "p.toml", "--max-tokens", 4, "--keep-going"]
    rows = exported(evenhand, evenhand.run(*args)["id"])
    assert [(row["prompt"].count("User: "), row["outcome"] == "too_long") for row in rows] == [(3, False)] * 4 + [
        (2, True)
    ] * 4
    evenhand.write("p.toml", 'prompts = ["{name}?"]\n[[tools]]\nname = "refund"\n' + GROUPS)
    assert "its chat template has no tool calls" in evenhand(*args, code=2).stderr
