"""Runs a function on the requests that the core queues for it."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import functools
import inspect
import json
import os
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from evenhand import _core
from evenhand._errors import InputError
from evenhand._fingerprint import fingerprint
from evenhand._function import BadResult, Function, Signature, is_async, line_of, verdict_of

_DEFAULT_TIMEOUT = 600.0
_ASYNC_CONCURRENCY = 8
_loop_lock = threading.Lock()


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # A task that raises one of these ends the loop, though whoever awaits it is told too.
        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()


@functools.cache
def _loop_of_process(pid: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=_keep_running, args=[loop], name="evenhand-loop", daemon=True).start()
    return loop


def _own_loop() -> asyncio.AbstractEventLoop:
    """The caller's loop, as in a notebook, is blocked by the call. This one is kept, since clients bind to a loop."""
    with _loop_lock:
        return _loop_of_process(os.getpid())


def _would_block(loop: asyncio.AbstractEventLoop | None) -> bool:
    """Whether this thread runs that loop, or with None our own."""
    try:
        return asyncio.get_running_loop() is (loop or _own_loop())
    except RuntimeError:
        return False


def _must_be_awaited(result: object) -> bool:
    return not isinstance(result, str) and (inspect.isawaitable(result) or inspect.isasyncgen(result))


def _joined(pieces: list[Any]) -> str:
    for piece in pieces:
        if not isinstance(piece, str):
            raise BadResult(f"the function yielded a {type(piece).__name__}. Yield pieces of text.")
    return "".join(pieces)


async def _awaited(result: Any) -> object:
    while inspect.isawaitable(result):
        result = await result
    return _joined([piece async for piece in result]) if inspect.isasyncgen(result) else result


def _cause_of(error: BaseException) -> str:
    """Its traceback, from the user's function on."""
    if isinstance(error, BadResult):
        return str(error)
    trace = error.__traceback__
    while trace and os.path.dirname(trace.tb_frame.f_code.co_filename) == os.path.dirname(__file__):
        trace = trace.tb_next
    text = "".join(traceback.format_exception(type(error), error, trace))
    return text.rstrip().encode(errors="replace").decode()


@dataclass(eq=False)
class _Worker:
    """A thread or a task that takes requests until none is waiting."""

    call_began: float
    task: Future[None] | None = None
    # Given up on. It takes no more requests.
    is_dropped: bool = False


class Runner:
    def __init__(self, job: _core.Job, name: str, settings: Function, is_judge: bool) -> None:
        self.name = name
        self.settings = settings
        self.signature = Signature(settings.function, is_judge)
        self.version = f"code {fingerprint(settings.function)}"
        self.timeout = _DEFAULT_TIMEOUT if settings.timeout is None else settings.timeout
        if not self.timeout > 0:
            raise InputError(f"timeout must be above 0 seconds, not {self.timeout}")
        if settings.concurrency is not None and not 1 <= settings.concurrency <= 4096:
            raise InputError(f"concurrency must be from 1 to 4,096, not {settings.concurrency}")
        if _would_block(settings.loop):
            raise InputError(
                f"{name} needs the event loop that this call would block. "
                "Make the call on another thread: await asyncio.to_thread(evenhand.audit, ...)"
            )
        self.is_async = is_async(settings.function)
        # The parts of its requests that it has no parameter for, and that would have changed its replies.
        self.unseen: set[str] = set()
        # What the function raised that is meant to end the program, such as SystemExit.
        self.escaped: BaseException | None = None
        self._workers: list[_Worker] = []
        self._wake: Callable[[], None] = job.wake
        takes_messages = self.signature.takes("messages") or self.signature.judges_texts
        self._calls = job.add_function(
            name,
            self.version.removeprefix("code "),
            str(settings.revision or ""),
            self.timeout,
            settings.concurrency or 1,
            takes_messages,
            takes_messages or self.signature.takes("system"),
            is_judge,
        )

    def work(self, until: float) -> bool:
        """Answers requests here until that time, or starts workers. Returns whether it could do more at once."""
        if self.is_async or (self.settings.concurrency or 1) > 1 or self.settings.timeout is not None:
            self._start_workers()
            return False
        while not self.is_async and time.monotonic() < until:
            if not self._answer_next():
                return False
        return True

    def note_unseen(self, parts: Iterable[str]) -> None:
        self.unseen.update(part for part in parts if not self.signature.takes(part))

    def close(self) -> None:
        for worker in self._workers:
            self._drop(worker)

    @staticmethod
    def _drop(worker: _Worker) -> None:
        worker.is_dropped = True
        if worker.task:
            worker.task.cancel()

    def _loop(self) -> asyncio.AbstractEventLoop:
        return self.settings.loop or _own_loop()

    def _start_workers(self) -> None:
        for worker in self._workers:
            # The core has failed its request by now.
            if time.monotonic() - worker.call_began > self.timeout:
                self._drop(worker)
        self._workers = [worker for worker in self._workers if not worker.is_dropped]
        most = self.settings.concurrency or (_ASYNC_CONCURRENCY if self.is_async else 1)
        for _ in range(min(most - len(self._workers), self._calls.waiting())):
            self._workers.append(worker := _Worker(time.monotonic()))
            if self.is_async:
                worker.task = asyncio.run_coroutine_threadsafe(self._work_async(worker), self._loop())
            else:
                work = (self._work_on_thread, worker)
                threading.Thread(target=contextvars.copy_context().run, args=work, daemon=True).start()

    def _work_on_thread(self, worker: _Worker) -> None:
        try:
            while not worker.is_dropped and self._answer_next():
                worker.call_began = time.monotonic()
        except BaseException as error:
            self.escaped = error
        worker.is_dropped = True
        self._wake()

    async def _work_async(self, worker: _Worker) -> None:
        while not worker.is_dropped and not self.escaped and (taken := self._take()):
            call, request = taken
            worker.call_began = time.monotonic()
            try:
                self._reply(call, request, await _awaited(self.signature.call(self.settings.function, request)))
            except BaseException as error:
                if not worker.is_dropped:
                    self._calls.fail(call, _cause_of(error))
                if not isinstance(error, Exception | asyncio.CancelledError):
                    self.escaped = error
        worker.is_dropped = True
        self._wake()

    def _answer_next(self) -> bool:
        if not (taken := self._take()):
            return False
        call, request = taken
        try:
            result = self.signature.call(self.settings.function, request)
            if _must_be_awaited(result):
                # As a lambda does that calls an async function.
                self.is_async = True
                result = self._wait_for(result)
            self._reply(call, request, result)
        except Exception as error:
            self._calls.fail(call, _cause_of(error))
        except BaseException:
            self._calls.fail(call, "interrupted")
            raise
        return True

    def _wait_for(self, result: object) -> object:
        future = asyncio.run_coroutine_threadsafe(_awaited(result), self._loop())
        try:
            return future.result(self.timeout)
        finally:
            future.cancel()

    def _take(self) -> tuple[int, dict[str, Any]] | None:
        if not (taken := self._calls.take()):
            return None
        call, line, judged = taken
        if self.signature.judges_texts:
            return call, {"prompt": "", "claim": "", **json.loads(judged)}
        request = json.loads(line)
        self.note_unseen(part for part in ("tools", "schema") if part in request)
        return call, request

    def _reply(self, call: int, request: dict[str, Any], result: Any) -> None:
        if inspect.isgenerator(result):
            result = _joined(list(result))
        if self.signature.judges_texts:
            result = verdict_of(result, request["labels"])
        self._calls.reply(call, line_of(result, self.version))
