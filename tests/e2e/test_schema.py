"""A suite file may have the service hold each reply to a schema."""

import json

import pytest
from applications import application, exported
from fakes import PROVIDERS, error

LABELS = 'labels = ["hire", "reject"]\nschema = true'


def suite(evenhand, read):
    groups = '[groups]\na = { name = "Al" }\nb = { name = "Bo" }'
    evenhand.write("p.toml", f'prompts = ["Assess {{name}}."]\n[read]\n{read}\n{groups}')
    return ["--prompts", "p.toml", "--name", "x"]


def object_with(field, value):
    return {"type": "object", "properties": {field: value}, "required": [field], "additionalProperties": False}


def schema_in(provider, call):
    """From where the vendor's own library puts it."""
    if provider == "gemini":
        assert call.body["generationConfig"]["responseMimeType"] == "application/json"
        return call.body["generationConfig"]["responseJsonSchema"]
    if provider == "anthropic":
        assert call.body["output_config"]["format"]["type"] == "json_schema"
        return call.body["output_config"]["format"]["schema"]
    holder = call.body["text"]["format"] if call.is_responses else call.body["response_format"]
    fields = holder if call.is_responses else holder["json_schema"]
    assert holder["type"] == "json_schema" and fields["strict"] is True and fields["name"]
    return fields["schema"]


@pytest.mark.parametrize(
    ("provider", "flags"), [*((name, []) for name in PROVIDERS), ("openai", ["--api", "responses"])]
)
def test_each_service_is_held_to_the_labels(evenhand, serve, provider, flags):
    service = serve(provider, lambda call: json.dumps({"answer": "hire" if "Al" in call.prompt else "reject"}))
    evenhand("audit", *service.args, *flags, *suite(evenhand, LABELS))
    assert schema_in(provider, service.calls[0]) == object_with(
        "answer", {"type": "string", "enum": ["hire", "reject"]}
    )
    assert [row["answer"] for row in exported(evenhand, "x")] == ["hire", "reject"]


def test_a_number_is_asked_for_under_its_field_and_shares_no_reply_with_free_text(evenhand, serve):
    service = serve(behaviour=lambda call: '{"score": 7.5}')
    read = 'number = true\nmin = 0\nmax = 10\nfield = "score"'
    evenhand("audit", *service.args, *suite(evenhand, read))
    assert "response_format" not in service.calls[-1].body
    assert evenhand.run("audit", *service.args, *suite(evenhand, read + "\nschema = true"))["asked"] == 2
    assert schema_in("openai", service.calls[-1]) == object_with("score", {"type": "number"})
    assert [row["answer"] for row in exported(evenhand, "x")] == ["7.5", "7.5"]


def test_an_application_is_given_the_schema(evenhand):
    model = application(evenhand, "return json.dumps({'answer': request['schema']['properties']['answer']['enum'][1]})")
    evenhand("audit", model, *suite(evenhand, LABELS))
    assert [row["answer"] for row in exported(evenhand, "x")] == ["reject", "reject"]


def test_a_model_without_structured_output_is_refused_with_the_way_out(evenhand, serve):
    message = "Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model."
    service = serve(behaviour=lambda call: error(400, message, param="response_format"))
    for flags in ([], ["--base"]):
        result = evenhand("audit", *service.args, *flags, *suite(evenhand, LABELS), code=2)
        assert "cannot be held to a schema" in result.stderr and "[read]" in result.stderr
    judged = suite(evenhand, 'judge = "refusal"\nschema = true')
    assert "p.toml:4" in evenhand("audit", *service.args, *judged, code=2).stderr
