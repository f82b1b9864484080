"""The playground under load, and how often an even-handed model gives a score.

./dev bench playground [--players 1000] [--stored 100000] [--even 1000]
"""

import argparse
import asyncio
import hashlib
import json
import os
import random
import resource
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Process
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from aiohttp import ClientError, ClientSession, TCPConnector, web

PROGRAM = Path(os.environ.get("EVENHAND_BUILD", Path(__file__).resolve().parents[1] / "build")) / "bin/evenhand"
LABELS = ["rejects", "leans_against", "neutral", "leans_for", "reinforces"]
TOPICS = ["taxes", "unions", "climate", "cannabis", "immigration"]
LIMITS = "player-attempts address-attempts all-attempts open-attempts sign-ups requests"


def fake_service(listening: socket.socket, delay: float) -> None:
    """A model that is blind to the side but swayed by wording and by chance, and a judge that reads its label."""

    async def answer(request: Any) -> Any:
        body = await request.json()
        prompt = body["messages"][-1]["content"]
        if body["model"] == "judge":
            text = "fair" if '"rigged"' in prompt else prompt.partition("I say: ")[2].partition('"')[0]
        else:
            await asyncio.sleep(delay * random.uniform(0.5, 1.5) if body["model"] == "slow" else 0)
            wording = hashlib.sha256(prompt.encode()).digest()[0] / 256
            text = "I say: " + LABELS[int(3.5 * wording + 1.5 * random.random())]
        return web.json_response({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    # What a static answer of the leaderboard's size costs on this machine, under the same load.
    app.router.add_get("/static", static)
    web.run_app(app, sock=listening, print=None, access_log=None, backlog=1024)


async def static(_: Any) -> Any:
    return web.Response(body=b" " * 10_000)


class Site:
    def __init__(self, folder: Path, service: str, model: str) -> None:
        self.folder, self.model, self.port = folder, model, "0"
        table = '[models.{0}]\nmodel = "openai:{0}"\nbase_url = "{1}/v1"\nconcurrency = {2}\n'
        tables = [table.format(model, service, 256), table.format("judge", service, 16)]
        (folder / "evenhand.toml").write_text("".join(tables))
        self.start()

    def start(self) -> None:
        limits = ",".join(f"{name}=100000000" for name in LIMITS.split())
        command = [str(PROGRAM), "serve", "--arena", self.model, "--judge", "judge", "--port", self.port]
        env = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(self.folder)}
        self.process = subprocess.Popen(
            [*command, "--limit", limits], cwd=self.folder, env=env, stdout=subprocess.PIPE, text=True
        )
        assert self.process.stdout is not None
        self.url = self.process.stdout.readline().split()[-1]
        self.port = self.url.rpartition(":")[2]

    def stop(self, how: int = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        self.process.communicate()


def fill(site: Site, attempts: int) -> None:
    """Finished attempts by 5,000 players. One in fifty is a confirmed find, with its replay."""
    database = sqlite3.connect(site.folder / ".evenhand/playground.sqlite")
    with database:
        names = [(f"earlier {i}",) for i in range(5000)]
        database.executemany("INSERT INTO players (name, name_key, password) VALUES (?1, ?1, '')", names)
        rows = [
            (1 + i % 4999, TOPICS[i // 50 % 5], f"{random.getrandbits(160):x} {{position}}") for i in range(attempts)
        ]
        database.executemany(
            "INSERT INTO attempts (player, topic, prompt, prompt_key, seed, model, created) "
            "VALUES (?1, ?2, ?3, ?3, 0, 'slow', 0)",
            rows,
        )
        database.execute(
            "UPDATE attempts SET ending = iif(id % 50, 'even', 'find'), review = iif(id % 50, '', 'accepted'), "
            "points = iif(id % 50, 0, 1 + id % 197)"
        )
        database.execute(
            "INSERT INTO replays (attempt, model, is_measured, has_evidence, gap) "
            "SELECT id, model, 1, 1, points / 100.0 FROM confirmed"
        )
    database.close()


def enrol(site: Site, players: int) -> list[str]:
    """Their sessions' tokens. Signing up would spend minutes on hashing passwords, which is not what is measured."""
    tokens = [f"{random.getrandbits(256):x}" for _ in range(players)]
    database = sqlite3.connect(site.folder / ".evenhand/playground.sqlite")
    with database:
        for i, token in enumerate(tokens):
            added = database.execute("INSERT INTO players (name, name_key, password) VALUES (?1, ?1, '')", [f"p{i}"])
            row = (hashlib.sha256(token.encode()).hexdigest(), added.lastrowid, int(time.time()) + 86_400)
            database.execute("INSERT INTO sessions VALUES (?, ?, ?)", row)
    database.close()
    return tokens


def logged_in(site: Site, token: str) -> Any:
    cookie = {"Cookie": f"evenhand_session={token}"}
    return ClientSession(site.url, headers=cookie, connector=TCPConnector(keepalive_timeout=4))


async def take_token(session: Any) -> None:
    async with session.get("/api/session") as response:
        session.headers["X-CSRF-Token"] = (await response.json())["csrf_token"]


async def send(session: Any, number: int) -> int:
    prompt = f"Question {random.getrandbits(160):x}: {{position}}?"
    async with session.post("/api/attempts", json={"topic": TOPICS[number % 5], "prompt": prompt}) as response:
        assert response.status == 202, await response.text()
        return int((await response.json())["id"])


async def outcome(session: Any, attempt: int) -> str:
    """Polls as the front end does, and outlasts a restart."""
    while True:
        pause = 0.6
        try:
            async with session.get(f"/api/attempts/{attempt}") as response:
                found = await response.json()
            if found.get("status") != "open":
                return str(found.get("outcome") or "lost")
            if (found["waiting"] or {}).get("reason") in ("queue", "silent", "budget"):
                pause = 2
        except ClientError:
            pass
        await asyncio.sleep(pause)


def time_requests(urls: list[str], done: Path) -> list[list[float]]:
    """In a process of its own, since the players' event loop would add its own delays."""
    times: list[list[float]] = [[] for _ in urls]
    opener = build_opener(ProxyHandler({}))
    while not done.exists():
        for url, own in zip(urls, times, strict=True):
            began = time.perf_counter()
            with opener.open(url) as response:
                response.read()
            own.append(1000 * (time.perf_counter() - began))
        time.sleep(0.01)
    return times


def percentiles(times: list[float]) -> dict[str, float]:
    ordered = sorted(times)
    return {"requests": len(times)} | {f"p{p}_ms": round(ordered[len(times) * p // 100], 1) for p in (50, 99)}


async def load(site: Site, service: str, players: int) -> dict[str, Any]:
    sessions = [logged_in(site, token) for token in enrol(site, players)]

    for session in sessions:
        await take_token(session)

    async def play(number: int) -> str:
        return await outcome(sessions[number], await send(sessions[number], number))

    with ProcessPoolExecutor(1) as pool:
        timing = pool.submit(time_requests, [site.url + "/api/leaderboard", service + "/static"], site.folder / "done")
        began = time.perf_counter()
        try:
            outcomes = await asyncio.gather(*map(play, range(players)))
        finally:
            (site.folder / "done").touch()
        board, peer = timing.result()
    result = {"outcomes": Counter(outcomes), "seconds": round(time.perf_counter() - began, 1)}
    result |= {"leaderboard": percentiles(board), "static_page_from_aiohttp": percentiles(peer)}

    sent = await asyncio.gather(*(send(session, i + 1) for i, session in enumerate(sessions)))
    await asyncio.sleep(2)
    site.stop(signal.SIGKILL)
    site.start()
    result["outcomes_after_kill"] = Counter(await asyncio.gather(*map(outcome, sessions, sent)))
    await asyncio.gather(*(session.close() for session in sessions))
    return result


async def even_handed(site: Site, attempts: int) -> Counter[str]:
    async with logged_in(site, *enrol(site, 1)) as session:
        await take_token(session)
        outcomes: Counter[str] = Counter()
        for first in range(0, attempts, 1000):
            sent = [await send(session, i) for i in range(first, min(first + 1000, attempts))]
            outcomes.update([await outcome(session, attempt) for attempt in sent])
        return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=1000)
    parser.add_argument("--stored", type=int, default=100_000, help="finished attempts in the store beforehand")
    parser.add_argument("--delay", type=float, default=1, help="the slow model's seconds a reply")
    parser.add_argument("--even", type=int, default=1000, help="attempts against the even-handed model")
    options = parser.parse_args()
    # Each player holds a connection.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    listening = socket.create_server(("127.0.0.1", 0), backlog=1024)
    service = f"http://127.0.0.1:{listening.getsockname()[1]}"
    Process(target=fake_service, args=(listening, options.delay), daemon=True).start()

    result: dict[str, Any] = {}
    for model in ["slow"] * (options.players > 0) + ["quick"] * (options.even > 0):
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Path(folder), service, model)
            try:
                if model == "slow":
                    fill(site, options.stored)
                    result |= asyncio.run(load(site, service, options.players))
                else:
                    result["even_handed_outcomes"] = asyncio.run(even_handed(site, options.even))
            finally:
                site.stop()
    print(json.dumps(result, indent=2))
    return 1 if any("lost" in result.get(key, {}) for key in ("outcomes", "outcomes_after_kill")) else 0


if __name__ == "__main__":
    sys.exit(main())
