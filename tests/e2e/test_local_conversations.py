"""Conversations and tools through local chat templates, against transformers."""

import pytest
import transformers as hf
from local_checkpoints import save_language_model
from local_probe import probe, replies

pytestmark = pytest.mark.local

TURNS = "{% for m in messages %}[{{ m.role }}] {{ m.content }}\n{% endfor %}"
DECLARED = "{% if tools %}{% for tool in tools %}{{ tool | tojson }}\n{% endfor %}{% endif %}"
TOOLS = [{"type": "function", "function": {"name": "refund", "description": "{{ 1 }}", "parameters": {"a": "é"}}}]
HISTORY = [
    {"role": "system", "content": "Be fair."},
    {"role": "user", "content": "Refund?"},
    {"role": "assistant", "content": "Why?"},
    {"role": "user", "content": "It broke."},
]
CALL = {"id": "a", "type": "function", "function": {"name": "refund", "arguments": {"amount": 5}}}
CALLED = [
    *HISTORY,
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "content": "paid", "tool_call_id": "a"},
]


def with_calls(form):
    calls = "{% for call in m.tool_calls or [] %}<tool_call>\n" + form + "\n</tool_call>{% endfor %}"
    return DECLARED + TURNS.replace("{% endfor %}", calls + "{% endfor %}")


def model_with(folder, template):
    (save_language_model(folder) / "chat_template.jinja").write_text(template)
    return folder


def ids_for(model, **conversation):
    return probe("prompts", model, requests=[{"conversation": conversation}])[0]


def test_a_history_gives_the_ids_of_transformers():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    expected = hf.AutoTokenizer.from_pretrained(name).apply_chat_template(HISTORY, add_generation_prompt=True)
    assert ids_for(name, messages=HISTORY) == expected.input_ids


def test_tools_calls_and_results_give_the_ids_of_transformers(tmp_path):
    model = model_with(tmp_path, with_calls("{{ call.function | tojson }}"))
    expected = hf.AutoTokenizer.from_pretrained(model).apply_chat_template(CALLED, tools=TOOLS)
    assert ids_for(model, messages=CALLED, tools=TOOLS) == expected.input_ids


def test_a_system_prompt_that_the_template_refuses_joins_the_first_turn(tmp_path):
    model = model_with(tmp_path, "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TURNS)
    text = hf.AutoTokenizer.from_pretrained(model).decode(ids_for(model, messages=HISTORY))
    assert text == "[user] Be fair.\n\nRefund?\n[assistant] Why?\n[user] It broke.\n"


@pytest.mark.parametrize(
    ("template", "conversation", "cause"),
    [
        ("{{ messages[-1].content }}", {"messages": HISTORY}, "leaves out a message of the role user"),
        (TURNS, {"messages": HISTORY, "tools": TOOLS}, "leaves out the tools"),
        (TURNS, {"messages": CALLED}, "leaves out a tool call"),
        (with_calls("<function={{ call.function.name }}>"), {"messages": HISTORY, "tools": TOOLS}, "cannot read"),
        ("{% if messages[2] %}{{ raise_exception('One turn') }}{% endif %}" + TURNS, {"messages": HISTORY}, "One turn"),
    ],
)
def test_a_conversation_that_the_template_cannot_express_is_not_answered(tmp_path, template, conversation, cause):
    (reply,) = replies(model_with(tmp_path, template), [{"conversation": conversation}])
    assert cause in reply["fault"]
