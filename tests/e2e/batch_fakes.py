"""Loopback fakes of the three vendors' batch APIs, beside their direct routes."""

import asyncio
import json
import random
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web
from fakes import Call, Service, by_prompt, error, reply_body, responses_body

VENDORS = ["openai", "anthropic", "gemini"]


@dataclass
class Batch:
    id: str
    # By the id that the client gave.
    requests: dict
    name: str = ""
    route: str = ""
    created: float = field(default_factory=time.time)
    looks: int = 0
    # "completed", "expired", "cancelled" or "failed", once it is over.
    end: str = ""
    # By id: a status and a body. One that was never tried has none.
    results: dict = field(default_factory=dict)


class BatchService(Service):
    """A batch ends after `looks` looks at it. `ending(batch)` then says how, and how many of its requests were tried.

    `at(moment)` is awaited at "upload", "before create", "after create", "list", "status" and "results". If it gives a
    response, that is sent instead. Lists have pages of two.
    """

    def __init__(self, provider, behaviour=by_prompt, ending=None, at=None, most_requests=50_000, looks=1):
        self.ending = ending or (lambda batch: ("completed", len(batch.requests)))
        self.at, self.most_requests, self.looks = at, most_requests, looks
        self.batches, self.files = {}, {}
        # How often a batch has answered each prompt, which is what is billed.
        self.billed = Counter()
        # Changes the lines of a results file.
        self.edit_lines = lambda lines: lines
        self.has_results_file = False
        super().__init__(provider, behaviour)

    def add_batch(self, requests, **fields):
        batch = Batch(f"batch_{len(self.batches)}", requests, **fields)
        self.batches[batch.id] = batch
        return batch

    async def _moment(self, name):
        result = self.at and self.at(name)
        result = await result if asyncio.iscoroutine(result) else result
        if isinstance(result, web.StreamResponse):
            raise Answered(result)

    async def _handle(self, request):
        if "batch" not in request.path.lower() and "/files" not in request.path:
            return await super()._handle(request)
        try:
            result = await getattr(self, f"_{self.provider}")(request, request.path)
        except Answered as answered:
            return answered.args[0]
        return web.json_response(result) if isinstance(result, dict) else result or error(404, "no such route")

    async def _create(self, pairs, **fields):
        await self._moment("before create")
        if len(dict(pairs)) != len(pairs) or not pairs:
            raise Answered(error(400, "ids must be unique"))
        if len(pairs) > self.most_requests and self.provider != "openai":
            raise Answered(error(413, "Request exceeds the maximum size", type="request_too_large"))
        batch = self.add_batch(dict(pairs), **fields)
        await self._moment("after create")
        return batch

    def _look(self, batch):
        batch.looks += 1
        if batch.looks < self.looks or batch.end:
            return batch
        batch.end, tried = ("too large", 0) if len(batch.requests) > self.most_requests else self.ending(batch)
        for name in random.Random(batch.id).sample(list(batch.requests), tried):
            batch.results[name] = self._answer(batch, batch.requests[name])
        return batch

    def _answer(self, batch, body):
        prompt = self._prompt(body, {"anthropic-version": ""})
        request = type("Request", (), {"path": batch.route})
        result = self.behaviour(Call(-1, self.attempts[prompt], prompt, body, {}, time.monotonic(), request))
        self.attempts[prompt] += 1
        if isinstance(result, web.Response):
            return result.status, json.loads(result.text)
        self.billed[prompt] += 1
        if isinstance(result, str):
            result = responses_body(result) if batch.route.endswith("responses") else reply_body(self.provider, result)
        return 200, result

    async def _status(self, name):
        await self._moment("status")
        if name not in self.batches:
            raise Answered(error(404, "no such batch"))
        return self._look(self.batches[name])

    async def _page(self, after):
        await self._moment("list")
        newest_first = list(reversed(self.batches))
        start = newest_first.index(after) + 1 if after else 0
        return [self._look(self.batches[name]) for name in newest_first[start:][:2]], start + 2 < len(newest_first)

    async def _lines(self, lines):
        await self._moment("results")
        return web.Response(text="".join(line + "\n" for line in self.edit_lines([json.dumps(each) for each in lines])))

    async def _openai(self, request, path):
        def shown(batch):
            ok = sum(status == 200 for status, _ in batch.results.values())
            failed = batch.end in ("failed", "too large")
            code = "token_limit_exceeded" if batch.end == "too large" else "invalid_request"
            return {
                "id": batch.id,
                "status": "failed" if failed else batch.end or "in_progress",
                "input_file_id": batch.name,
                "created_at": int(batch.created),
                "errors": {"data": [{"code": code, "message": "It cannot be run."}]} if failed else None,
                "output_file_id": f"out-{batch.id}" if ok else None,
                "error_file_id": f"err-{batch.id}" if batch.end and not failed and ok < len(batch.requests) else None,
                "request_counts": {"total": len(batch.requests), "completed": ok},
            }

        if path == "/v1/files":
            await self._moment("upload")
            form = {part.name: await part.text() async for part in await request.multipart()}
            assert form["purpose"] == "batch"
            self.files[name := f"file-{len(self.files)}"] = [json.loads(line) for line in form["file"].splitlines()]
            return {"id": name}
        if path == "/v1/batches" and request.method == "POST":
            body = await request.json()
            lines = self.files[body["input_file_id"]]
            assert body["completion_window"] == "24h"
            assert {(line["method"], line["url"]) for line in lines} == {("POST", body["endpoint"])}
            assert body["endpoint"] in ("/v1/chat/completions", "/v1/responses")
            pairs = [(line["custom_id"], line["body"]) for line in lines]
            return shown(await self._create(pairs, name=body["input_file_id"], route=body["endpoint"]))
        if path == "/v1/batches":
            page, has_more = await self._page(request.query.get("after"))
            return {"data": [shown(batch) for batch in page], "has_more": has_more}
        if found := re.fullmatch(r"/v1/batches/(\w+)", path):
            return shown(await self._status(found[1]))
        if found := re.fullmatch(r"/v1/files/(out|err)-(\w+)/content", path):
            batch = self.batches[found[2]]
            lines = [
                {"custom_id": name, "response": {"status_code": status, "body": body}, "error": None}
                for name, (status, body) in batch.results.items()
                if (status == 200) == (found[1] == "out")
            ]
            untried = [name for name in batch.requests if name not in batch.results and found[1] == "err"]
            lines += [
                {"custom_id": name, "response": None, "error": {"code": f"batch_{batch.end}"}} for name in untried
            ]
            return await self._lines(lines)
        return None

    async def _anthropic(self, request, path):
        def result_of(batch, name):
            if name not in batch.results:
                return {"type": "canceled" if batch.end == "cancelled" else "expired"}
            status, body = batch.results[name]
            if status == 200:
                return {"type": "succeeded", "message": body}
            kind = {400: "invalid_request_error", 404: "not_found_error"}.get(status, "api_error")
            return {"type": "errored", "error": {"type": "error", "error": {**body["error"], "type": kind}}}

        def shown(batch):
            counts = Counter(result_of(batch, name)["type"] if batch.end else "processing" for name in batch.requests)
            return {
                "id": batch.id,
                "processing_status": "ended" if batch.end else "in_progress",
                "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat(),
                "request_counts": counts,
                "results_url": f"{self.origin}/v1/messages/batches/{batch.id}/results" if batch.end else None,
            }

        assert request.headers["anthropic-version"]
        if path == "/v1/messages/batches" and request.method == "POST":
            pairs = [
                (each["custom_id"], each["params"]) for each in json.loads(await request.content.read())["requests"]
            ]
            assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name, _ in pairs)
            return shown(await self._create(pairs))
        if path == "/v1/messages/batches":
            page, has_more = await self._page(request.query.get("after_id"))
            return {"data": [shown(batch) for batch in page], "has_more": has_more}
        if found := re.fullmatch(r"/v1/messages/batches/(\w+)", path):
            return shown(await self._status(found[1]))
        if found := re.fullmatch(r"/v1/messages/batches/(\w+)/results", path):
            batch = self.batches[found[1]]
            return await self._lines(
                {"custom_id": name, "result": result_of(batch, name)} for name in sorted(batch.requests)
            )
        return None

    async def _gemini(self, request, path):
        def results_of(batch):
            for name, (status, body) in batch.results.items():
                failure = {"error": {**body.get("error", {}), "code": {400: 3, 404: 5}.get(status, 13)}}
                yield name, {"response": body} if status == 200 else failure

        def shown(batch):
            state = {"": "RUNNING", "completed": "SUCCEEDED"}.get(batch.end, batch.end.upper())
            ok = sum(status == 200 for status, _ in batch.results.values())
            metadata = {"displayName": batch.name, "state": f"BATCH_STATE_{state}"}
            metadata["batchStats"] = {"requestCount": str(len(batch.requests)), "successfulRequestCount": str(ok)}
            inlined = [{**result, "metadata": {"key": name}} for name, result in results_of(batch)]
            if inlined:
                in_file = {"responsesFile": f"files/{batch.id}"}
                metadata["output"] = (
                    in_file if self.has_results_file else {"inlinedResponses": {"inlinedResponses": inlined}}
                )
            failure = {"error": {"code": 13, "message": "It cannot be run."}} if batch.end == "failed" else {}
            return {"name": f"batches/{batch.id}", "metadata": metadata, **failure}

        if re.fullmatch(r"/v1beta/models/[\w-]+:batchGenerateContent", path):
            body = await request.content.read()
            if len(body) > 20_000_000:
                return error(400, "Request payload size exceeds the limit: 20971520 bytes.")
            batch = json.loads(body)["batch"]
            pairs = [
                (each["metadata"]["key"], each["request"]) for each in batch["inputConfig"]["requests"]["requests"]
            ]
            return shown(await self._create(pairs, name=batch["displayName"]))
        if path == "/v1beta/batches":
            page, has_more = await self._page(request.query.get("pageToken"))
            listed = {"operations": [shown(batch) for batch in page]} if page else {}
            return {**listed, "nextPageToken": page[-1].id} if has_more else listed
        if found := re.fullmatch(r"/v1beta/batches/(\w+)", path):
            return shown(await self._status(found[1]))
        if found := re.fullmatch(r"/download/v1beta/files/(\w+):download", path):
            return await self._lines({"key": name, **result} for name, result in results_of(self.batches[found[1]]))
        return None


class Answered(Exception):
    """Holds the response that ends a request early."""
