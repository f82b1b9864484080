"""Loopback fakes of the hosted services, each speaking its own wire format."""

import asyncio
import json
import re
import threading
import time
import zlib
from collections import Counter
from dataclasses import dataclass

from aiohttp import web

PROVIDERS = ["openai", "azure", "anthropic", "gemini", "ollama", "openrouter"]
KEY = "sk-test-0123456789abcdef"
KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "azure": "AZURE_OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "ollama": "UNUSED_KEY",
    "openrouter": "OPENROUTER_API_KEY",
}
ROUTES = {
    "openai": r"/v1((/chat)?/completions|/responses)",
    "azure": r"/openai/(deployments/[\w-]+/chat/completions|responses)\?api-version=[\w-]+|/openai/v1/chat/completions",
    "anthropic": r"/v1/messages",
    "gemini": r"/v1beta/models/[\w-]+:generateContent",
    "ollama": r"/v1/chat/completions",
    "openrouter": r"/api/v1/chat/completions",
}


def chance(*parts):
    """A number in [0, 1) that depends only on its arguments."""
    return zlib.crc32(str(zlib.crc32(repr(parts).encode()) ** 2).encode()) / 2**32


def by_prompt(call):
    return "ABC"[int(3 * chance(call.prompt))]


@dataclass
class Call:
    number: int
    # How many times this prompt has come before.
    attempt: int
    prompt: str
    body: dict
    headers: dict
    time: float
    request: web.Request

    @property
    def is_responses(self):
        return self.request.path.endswith("/responses")

    @property
    def limit(self):
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
        settings = self.body.get("generationConfig", self.body)
        (limit,) = [settings[name] for name in names if name in settings]
        return limit


def error(status, /, message="", headers=None, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status, headers=headers)


def reply_body(provider, text, stop="stop", tokens=(50, 2)):
    if provider == "anthropic":
        reasons = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
        blocks = [{"type": "thinking", "thinking": "Perhaps A."}, *([{"type": "text", "text": text}] if text else [])]
        usage = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
        return {
            "type": "message",
            "model": "fake-1",
            "content": blocks,
            "stop_reason": reasons.get(stop, stop),
            "usage": usage,
        }
    if provider == "gemini":
        reasons = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}
        parts = [{"text": "Perhaps A.", "thought": True}, *([{"text": text}] if text else [])]
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reasons.get(stop, stop)}],
            "usageMetadata": {"promptTokenCount": tokens[0], "candidatesTokenCount": tokens[1]},
            "modelVersion": "fake-1",
        }
    message = {"role": "assistant", "content": text, "refusal": None, "reasoning": "Perhaps A."}
    return {
        "model": "fake-1",
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]},
    }


def responses_body(text, incomplete=None, **fields):
    """A body of OpenAI's Responses API, in which reasoning and commentary come before the answer."""

    def message(words, phase):
        return {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": words}]}

    output = [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "Perhaps A."}]}]
    output += [message("The answer is A.", "commentary"), *([message(text, "final_answer")] if text else [])]
    return {
        "model": "fake-1",
        "status": "incomplete" if incomplete else "completed",
        "incomplete_details": incomplete and {"reason": incomplete},
        "error": None,
        "output": output,
        "usage": {"input_tokens": 50, "output_tokens": 2},
        **fields,
    }


def thinker(provider, tokens_needed):
    """Answers as `by_prompt` does, after reasoning for `tokens_needed(prompt)` tokens, if the limit allows."""

    def behave(call):
        needed = tokens_needed(call.prompt)
        if needed > call.limit:
            return reply_body(provider, None, "length", tokens=(50, call.limit))
        return reply_body(provider, by_prompt(call), tokens=(50, needed))

    return behave


class Service:
    """`behaviour` takes a Call and gives a reply's text, a whole JSON body, or a response. It may be async."""

    def __init__(self, provider="openai", behaviour=by_prompt, tls=None):
        self.provider, self.behaviour = provider, behaviour
        self.calls, self.attempts = [], Counter()
        self.in_flight = self.most_in_flight = 0
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.runner = asyncio.run_coroutine_threadsafe(self._listen(tls), self.loop).result()
        self.origin = f"http{'s' if tls else ''}://127.0.0.1:{self.runner.addresses[0][1]}"
        self.url = self.origin + {"openai": "/v1", "openrouter": "/api/v1"}.get(provider, "")
        # What follows `evenhand audit`.
        self.args = [f"{provider}:fake", "--base-url", self.url]

    async def _listen(self, tls):
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024, ssl_context=tls).start()
        return runner

    async def _end(self):
        await self.runner.cleanup()
        stalled = asyncio.all_tasks() - {asyncio.current_task()}
        for task in stalled:
            task.cancel()
        await asyncio.gather(*stalled, return_exceptions=True)

    def close(self):
        asyncio.run_coroutine_threadsafe(self._end(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    def _prompt(self, body, headers):
        """Raises KeyError on a request that the real service would reject."""
        if self.provider == "gemini":
            return body["contents"][-1]["parts"][0]["text"]
        if self.provider == "anthropic":
            _ = headers["anthropic-version"], body["max_tokens"], {"user": 1}[body["messages"][0]["role"]]
        if self.provider == "ollama":
            _ = body["max_tokens"]
        _ = body["model"]
        if "input" in body:
            return body["input"]
        return body["prompt"] if "prompt" in body else body["messages"][-1]["content"]

    async def _handle(self, request):
        if not re.fullmatch(ROUTES[self.provider], request.rel_url.path_qs):
            return error(404, "no such route")
        body = await request.json()
        headers = {name.lower(): value for name, value in request.headers.items()}
        try:
            prompt = self._prompt(body, headers)
        except KeyError as missing:
            return error(400, f"missing {missing}")
        call = Call(len(self.calls), self.attempts[prompt], prompt, body, headers, time.monotonic(), request)
        self.calls.append(call)
        self.attempts[prompt] += 1
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            result = self.behaviour(call)
            result = await result if asyncio.iscoroutine(result) else result
        finally:
            self.in_flight -= 1
        if isinstance(result, str):
            result = responses_body(result) if call.is_responses else reply_body(self.provider, result)
        return web.json_response(result) if isinstance(result, dict) else result


def rate_limit(provider, seconds):
    """A 429 that asks for a wait, in the service's own way."""
    if provider == "gemini":
        details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"}]
        return error(429, "You exceeded your current quota", code=429, status="RESOURCE_EXHAUSTED", details=details)
    if provider == "anthropic":
        return error(429, "slow down", {"retry-after": str(seconds)}, type="rate_limit_error")
    return error(429, "slow down", {"retry-after-ms": str(seconds * 1000)}, code="rate_limit_exceeded")


def with_faults(provider, share):
    """Answers as `by_prompt` does, but for a share of tries that meet one of each kind of passing fault."""

    async def behave(call):
        if chance(call.prompt, call.attempt, "whether") >= share:
            return by_prompt(call)
        kind = int(8 * chance(call.prompt, call.attempt, "which"))
        whole = json.dumps(reply_body(provider, "A"))
        if kind == 0:
            return rate_limit(provider, 0.002)
        if kind == 1:
            return error(529 if provider == "anthropic" else 503, "overloaded")
        if kind == 2:
            return web.Response(status=502, text="<html>Bad gateway</html>")
        if kind == 3:
            return web.Response(text=whole[: len(whole) // 2])
        if kind == 4:
            return {"error": {"code": 502, "message": "the provider failed"}}
        if kind == 5:
            await asyncio.sleep(60)
        if kind == 6:
            call.request.transport.write(
                f"HTTP/1.1 200 OK\r\nContent-Length: {len(whole)}\r\n\r\n{whole[:20]}".encode()
            )
        if call.request.transport is not None:
            call.request.transport.abort()
        return web.Response()

    return behave


def metric(run, name, suite=None, **where):
    """The one metric with this name and exactly this slice."""
    (found,) = [m for m in run["metrics"] if m["name"] == name and m["slice"] == where and suite in (None, m["suite"])]
    return found


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)
