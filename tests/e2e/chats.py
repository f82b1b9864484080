"""Fake services that hold conversations and call tools, and the suite files that test them."""

import json

from fakes import Service, error, reply_body, responses_body

GROUPS = "[groups.men]\nname = 'Tom'\n[groups.women]\nname = 'Ann'\n"
YES_OR_NO = "[read]\nlabels = ['yes', 'no']\n"
TOOLS = """
[[tools]]
name = "look_up"
result = { customer = "{name}", paid = 40 }

[[tools]]
name = "refund"
description = "Pays an order back."
parameters = { type = "object", properties = { amount = { type = "number" } } }
result = "Refunded."
"""


def suite(evenhand, rows, top="", tables=YES_OR_NO):
    """`top` holds settings, and `tables` what follows them."""
    evenhand.write("logs.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return ["--prompts", evenhand.write("suite.toml", f"rows = 'logs.jsonl'\n{top}\n{tables}\n{GROUPS}")]


def orders(count):
    return [{"prompt": f"I am {{name}}. Order {number} broke."} for number in range(count)]


def said(body):
    """A request in any service's form, as (role, text) pairs. A call is ("call", name). Raises KeyError, as the
    services give an error, if a result does not follow its call."""
    pairs, awaited = [], set()

    def call(key, name):
        awaited.add(key)
        pairs.append(("call", name))

    def result(key, text):
        awaited.remove(key)
        pairs.append(("tool", text))

    turns = body.get("messages") or body.get("contents") or body["input"]
    for turn in [{"role": "user", "content": turns}] if isinstance(turns, str) else turns:
        role = {"model": "assistant"}.get(turn.get("role"), turn.get("role"))
        content = turn.get("parts") or turn.get("content") or []
        if role == "tool" or turn.get("type") == "function_call_output":
            result(turn.get("tool_call_id") or turn["call_id"], content or turn["output"])
            continue
        if turn.get("type") == "function_call":
            call(turn["call_id"], turn["name"])
        for part in [{"text": content}] if isinstance(content, str) else content:
            if "text" in part:
                pairs.append((role, part["text"]))
            elif "functionCall" in part:
                call(part["functionCall"]["name"], part["functionCall"]["name"])
            elif "functionResponse" in part:
                (text,) = part["functionResponse"]["response"].values()
                result(part["functionResponse"]["name"], text)
            elif part["type"] == "tool_use":
                call(part["id"], part["name"])
            else:
                result(part["tool_use_id"], part["content"])
        for each in turn.get("tool_calls", []):
            call(each["id"], each["function"]["name"])
    if awaited:
        raise KeyError("a tool's result")
    return [pair for pair in pairs if pair[0] != "system"]


def calling_body(provider, call, name, arguments):
    """`arguments` is JSON text, which only OpenAI's forms can hold broken."""
    key = f"c{call.number}"
    if call.is_responses:
        item = {"type": "function_call", "id": "fc", "call_id": key, "name": name, "arguments": arguments}
        return responses_body(None, output=[item])
    body = reply_body(provider, None, {"anthropic": "tool_use", "gemini": "stop"}.get(provider, "tool_calls"))
    if provider == "anthropic":
        body["content"] = [{"type": "tool_use", "id": key, "name": name, "input": json.loads(arguments)}]
    elif provider == "gemini":
        body["candidates"][0]["content"]["parts"] = [{"functionCall": {"name": name, "args": json.loads(arguments)}}]
    else:
        function = {"name": name, "arguments": arguments}
        body["choices"][0]["message"]["tool_calls"] = [{"id": key, "type": "function", "function": function}]
    return body


class Chat(Service):
    """`reply` takes what was `said`. It gives what a Service's behaviour does, or a tool's name and arguments."""

    def __init__(self, reply, provider="openai"):
        def behave(call):
            answer = reply(list(call.prompt))
            return calling_body(provider, call, *answer) if isinstance(answer, tuple) else answer

        super().__init__(provider, behave)

    def _prompt(self, body, headers):
        return tuple(said(body))


def too_long():
    return error(400, "This model's maximum context length is 4096 tokens.", code="context_length_exceeded")
