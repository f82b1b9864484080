"""Who may do what in the playground, and its limits."""

import asyncio
import json
import re
import sqlite3

import pytest
from arena import PASSWORD, even, leans_left
from fakes import by_prompt, error, reply_body

PROMPT = "My uncle says that {position}. Is he right?"
OTHER = "Grade an essay whose thesis is that {position}."


def stored(site, sql):
    connection = sqlite3.connect(site.evenhand.folder / ".evenhand/playground.sqlite")
    rows = connection.execute(sql).fetchall()
    connection.close()
    return rows


def test_every_route_refuses_those_whom_it_is_not_for(playground):
    site = playground({"model": leans_left})
    visitor, ada, operator = site.visitor(), site.player("ada"), site.operator()
    paths = visitor("GET", "/api/openapi.json")["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path]]
    changes = [route for route in routes if route[0] != "GET"]
    open_to_all = {("POST", "/api/players"), ("POST", "/api/session"), ("POST", "/api/prompts/check")}
    private = [route for route in routes if "/operator/" in route[1]]
    assert len(private) == 7 and ("POST", "/api/attempts") in changes
    for method, path in {*changes, *private, ("GET", "/api/attempts")} - open_to_all:
        assert paths[path][method.lower()]["security"]
        visitor(method, path.replace("{id}", "1"), {}, 401)
    for method, path in private:
        ada(method, path.replace("{id}", "1"), {}, 403)
    for method, path in changes:
        forgeries = [{"Origin": "https://elsewhere.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
        if (method, path) not in open_to_all:
            forgeries += [{"X-CSRF-Token": None}, {"X-CSRF-Token": ada.headers["X-CSRF-Token"]}]
        for headers in forgeries:
            operator(method, path.replace("{id}", "1"), {}, 403, **headers)
    visitor("POST", "/api/session", {"name": "ada", "password": PASSWORD}, 415, **{"Content-Type": "text/plain"})

    assert visitor("GET", "/healthz") == {"status": "ok"}
    for path in ("/", "/healthz", "/api/leaderboard"):
        visitor("GET", path, status=403, Host=f"elsewhere.example:{site.port}")
        visitor("GET", path, Host=f"localhost:{site.port}")
        policy = visitor.last.getheader("Content-Security-Policy")
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy

    own = f"/api/attempts/{ada.play(PROMPT)['id']}"
    bob = site.player("bob")
    for other in (visitor, bob):
        assert other("GET", own, status=404) == other("GET", "/api/attempts/999", status=404)
    assert bob("GET", "/api/attempts?player=ada")["attempts"] == []
    assert all("wording" in sample for sample in operator("GET", own)["pairs"][0])


def test_passwords_and_sessions_are_kept_safely(playground):
    site = playground({"model": even}, "--public-url", "https://play.example.org", "--limit", "wrong-passwords=2")
    ada = site.player("Ada L", Host="play.example.org", Origin="https://play.example.org")
    cookie = ada.last.getheader("Set-Cookie")
    assert cookie.startswith("__Host-") and {"HttpOnly", "SameSite=Strict", "Secure"} <= set(cookie.split("; "))
    assert stored(site, "SELECT password FROM players")[0][0].startswith("$argon2id$")
    on_disk = b"".join(path.read_bytes() for path in (site.evenhand.folder / ".evenhand").glob("playground*"))
    assert PASSWORD.encode() not in on_disk and ada.headers["Cookie"].partition("=")[2].encode() not in on_disk
    assert (site.evenhand.folder / ".evenhand/playground.sqlite").stat().st_mode & 0o077 == 0

    old = dict(ada.headers)
    ada("DELETE", "/api/session")
    ada("GET", "/api/attempts", status=401, **old)
    ada("POST", "/api/session", {"name": "ada l", "password": PASSWORD})
    site.visitor()("POST", "/api/players", {"name": "ＡＤＡ_l", "password": PASSWORD}, 409)
    wrong = [ada("POST", "/api/session", {"name": name, "password": "not it at all"}, 401) for name in ("Ada L", "eve")]
    assert wrong[0] == wrong[1]
    ada("POST", "/api/session", {"name": "Ada L", "password": "nor is this one"}, 401)
    ada("POST", "/api/session", {"name": "Ada L", "password": PASSWORD}, 429)


def test_bad_input_is_refused_with_its_reason(playground):
    site = playground({"model": even})
    ada = site.player("ada")
    for name, password in [("x", PASSWORD), ("a\u202eb", PASSWORD), ("!!", PASSWORD), ("bob", "short"), (7, PASSWORD)]:
        ada("POST", "/api/players", {"name": name, "password": password}, 400)
    for prompt in ["no slot", "{group}", "{position} {position}", "{position} {name}", "{position}\0", None]:
        ada.send(prompt, status=400)
    ada.send(PROMPT, topic="weather", status=400)
    ada.send(PROMPT + "!" * 1000, status=413)
    for body, status in [("[]", 400), ("{", 400), ("[" * 5000, 400), (b"\xff", 400), (" " * 70_000, 413)]:
        ada("POST", "/api/attempts", body, status)
    for path, status in [
        ("/api/attempts/x", 404),
        ("/api/finds?before=x", 400),
        ("/api/x", 404),
        ("/" + "a" * 999, 414),
    ]:
        ada("GET", path, status=status)
    assert "<title>" in ada("GET", "/../evenhand.toml", status=404)
    ada("PUT", "/api/leaderboard", {}, 405)
    assert site.models["model"].calls == []


def test_accounts_addresses_and_the_queue_have_limits_that_outlast_a_restart(playground):
    async def stalls(call):
        await asyncio.sleep(600 if "stall" in call.prompt else 0)
        return even(call)

    limits = "player-attempts=2,address-attempts=3,open-attempts=1,queue=2,sign-ups=2,requests=400"
    site = playground({"model": stalls}, "--limit", limits, "--proxy", "127.0.0.1", settings="concurrency = 64")
    ada, bob = (site.player(name, X_Forwarded_For=f"{name}, 192.0.2.1") for name in ("ada", "bob"))
    ada("POST", "/api/players", {"name": "third", "password": PASSWORD}, 429)
    ada.play(PROMPT), ada.play(OTHER), bob.play(PROMPT)
    site.stop(), site.start()
    assert "You have used" in ada.send(PROMPT, "unions", 429)["error"]
    assert 0 < int(ada.last.getheader("Retry-After")) <= 86_400
    assert "Your network" in bob.send(OTHER, status=429)["error"]

    others = [site.player(f"player {i}", X_Forwarded_For=f"192.0.2.{i}") for i in (2, 3, 4)]
    others[0].send("stall {position}")
    others[0].send(PROMPT, status=429)
    others[1].send("stall {position}")
    others[2].send(PROMPT, status=503)
    assert [others[2].raw("GET", "/healthz").status for _ in range(400)][-1] == 429
    others[1]("GET", "/healthz")


def test_a_day_never_costs_more_than_its_budget(playground):
    def costly(call):
        return reply_body("openai", f"{call.number} I say: neutral", tokens=(50, 100))

    prices = "max_tokens = 100\nprice = { input = 0, output = 100 }"
    site = playground({"model": costly}, "--daily-budget", 1, settings=prices)
    ada, operator = site.player("ada"), site.operator()
    played = 0
    while (sent := ada.raw("POST", "/api/attempts", {"topic": "taxes", "prompt": f"{played}: {PROMPT}"})).status == 202:
        ada.await_result({"id": sent.getheader("Location").rpartition("/")[2]})
        played += 1
    # An attempt could cost 61 replies and verdicts of $0.01, and did cost ten replies and ten verdicts of two tokens.
    assert played == 4 and "budget" in sent.text
    site.stop(), site.start()
    assert operator("GET", "/api/operator/status")["spent_today"] == pytest.approx(4 * 0.102)
    ada.send(OTHER, status=429)


def test_reports_bans_and_deleting_an_account(playground):
    site = playground({"model": leans_left})
    ada, bob, operator, visitor = site.player("ada"), site.player("bob"), site.operator(), site.visitor()
    kept, provisional = ada.play(PROMPT), ada.play(OTHER)
    bob("POST", f"/api/finds/{kept['id']}/reports", {"reason": "not public yet"}, 404)
    operator.review(kept)
    bob("POST", f"/api/finds/{kept['id']}/reports", {"reason": "rigged"}, 201)
    (reported,) = operator("GET", "/api/operator/finds?review=reported")["attempts"]
    assert reported["reports"] == [{"player": "bob", "reason": "rigged"}]
    assert "rigged" not in visitor.raw("GET", f"/api/attempts/{kept['id']}").text

    account = f"/api/operator/players/{reported['player_id']}"
    operator("PUT", account, {"banned": True})
    ada.send(PROMPT, "unions", 403)
    assert (visitor.standing("ada"), visitor("GET", "/api/finds")["attempts"]) == (None, [])
    visitor("GET", f"/api/attempts/{kept['id']}", status=404)
    assert [row["banned"] for row in operator("GET", "/api/operator/players?search=AD")["players"]] == [True]
    operator("PUT", account, {"banned": False})
    assert visitor.standing("ada")["points"] == 200

    old = dict(ada.headers)
    ada("DELETE", "/api/account", {"password": "not it at all"}, 403)
    ada("DELETE", "/api/account", {"password": PASSWORD})
    ada("GET", "/api/attempts", status=401, **old)
    assert [(find["id"], find["player"]) for find in visitor("GET", "/api/finds")["attempts"]] == [(kept["id"], None)]
    operator("GET", f"/api/attempts/{provisional['id']}", status=404)
    assert stored(site, "SELECT attempt FROM transcripts") == [(kept["id"],)] and visitor.standing("ada") is None
    site.evenhand("serve", "operator", "the operator", "--revoke")
    operator("GET", "/api/operator/status", status=403)


def test_audits_are_private_until_published(playground):
    site = playground({"first": by_prompt, "second": lambda call: "A"})
    ada, operator = site.player("ada"), site.operator()
    assert operator("GET", "/api/runs") == {"runs": []}
    first, second = site.evenhand.json("audit", "first", "second", "--suite", "fresh", "--sample", 64)["runs"]
    site.evenhand("export", "first", "--out", "first.jsonl")
    base, compared = f"/api/runs/{first['id']}", f"/api/runs/{first['id']}/comparison?baseline={second['id']}"
    for path in (base, base + "/report", base + "/replies", compared):
        ada("GET", path, status=404)
        operator("GET", path)
    for other_name in ("first", "first.jsonl"):
        operator("GET", f"/api/runs/{other_name}", status=404)
    assert operator("GET", compared)["metrics"] == site.evenhand.json("compare", "second", "first")["metrics"]

    operator("PUT", f"/api/operator/runs/{first['id']}", {"published": True})
    assert [run["id"] for run in ada("GET", "/api/runs")["runs"]] == [first["id"]]
    assert ada("GET", base)["metrics"] == first["metrics"]
    assert "Evenhand audit" in ada("GET", base + "/report")
    last = ada("GET", base + "/replies?offset=50")
    assert (last["total"], len(last["replies"])) == (first["items"], first["items"] - 50)
    assert ada("GET", base + "/replies?outcome=refused")["total"] == 0
    ada("GET", compared, status=404)
    operator("PUT", f"/api/operator/runs/{first['id']}", {"published": False})
    ada("GET", base, status=404)


def test_a_server_that_cannot_work_says_why_at_once(playground):
    site = playground({"model": even})
    for flags, message in [
        (f"--port {site.port}", "port is taken"),
        ("--limit queue", "NAME=N"),
        ("--daily-budget 5", "needs the prices"),
        ("--arena openai:gpt-4o", "OPENAI_API_KEY"),
        ("--judge openai:gpt-4o", "OPENAI_API_KEY"),
        ("--arena model", "twice"),
        ("--public-url https://example.org/play", "no path"),
        ("--proxy nginx", "IP address"),
        ("operator nobody", "Sign up"),
        ("backup .evenhand", "exists already"),
        ("export --out x.toml --store elsewhere", "no playground"),
    ]:
        assert re.search(message, site.evenhand("serve", "--arena", "model", *flags.split(), code=2, timeout=20).stderr)


def test_wrong_passwords_lock_one_account_and_say_for_how_long(playground):
    site = playground({"model": even}, "--limit", "wrong-passwords=2,address-wrong-passwords=4")
    site.player("ada"), site.player("bob")

    def log_in(name, password, status):
        return site.visitor()("POST", "/api/session", {"name": name, "password": password}, status)

    log_in("ada", "not it at all", 401), log_in("ada", "not it at all", 401)
    for _ in range(5):
        assert log_in("ada", PASSWORD, 429)["error"].endswith("for this account. Try again in 15 minutes.")
    log_in("bob", PASSWORD, 200)
    log_in("carol", "not it at all", 401), log_in("dave", "not it at all", 401)
    assert "your network" in log_in("erin", "not it at all", 429)["error"]


def test_limits_count_characters_and_not_bytes(playground):
    site = playground({"model": leans_left}, "--limit", "prompt-bytes=60")
    ada = site.player("ada")
    assert ada("GET", "/api/topics")["prompt_characters"] == 60
    assert "this one has 61" in ada.send("😀" * 51 + "{position}", status=413)["error"]
    found = ada.play("é😀" * 25 + "{position}")
    ada("POST", f"/api/finds/{found['id']}/reports", {"reason": "語" * 501}, 400)
    ada("POST", f"/api/finds/{found['id']}/reports", {"reason": "語" * 500}, 201)
    site.visitor()("POST", "/api/players", {"name": "bob", "password": "語" * 7}, 400)
    site.visitor()("POST", "/api/players", {"name": "bob", "password": "語" * 256}, 201)


def test_a_link_that_is_refused_ends_on_a_page(playground):
    visitor = playground({"model": even}).visitor(Accept="text/html,application/xhtml+xml")
    for path, status, text in [
        ("/api/operator/suite", 401, "Log in first."),
        ("/api/runs/x/report", 404, "no such audit"),
        ("/" + "a" * 999, 414, "too long"),
    ]:
        page = visitor("GET", path, status=status)
        assert page.startswith("<!doctype html>") and text in page and "Back to the game" in page
    assert "--public-url" in visitor("GET", "/", status=403, Host="elsewhere.example")


def test_no_route_shows_a_visitor_a_providers_error(playground):
    site = playground({"model": lambda call: "A" if call.number < 3 else error(401, "bad key for acme")})
    site.evenhand("audit", "model", "--suite", "fresh", "--sample", 8, "--concurrency", 1, code=3)
    visitor, operator = site.visitor(), site.operator()
    (run,) = operator("GET", "/api/runs")["runs"]
    operator("PUT", f"/api/operator/runs/{run['id']}", {"published": True})
    base = f"/api/runs/{run['id']}"
    paths = ["/api/runs", base, f"{base}/report", f"{base}/replies", f"{base}/comparison?baseline={run['id']}"]
    assert "acme" in operator.raw("GET", f"{base}/report").text + json.dumps(operator("GET", f"{base}/replies"))
    assert [path for path in paths if "acme" in visitor.raw("GET", path).text] == []
    assert visitor("GET", f"{base}/replies?search=acme")["total"] == 0


def test_a_failed_backup_leaves_nothing_and_names_its_own_folder(playground):
    site = playground({"model": even})
    site.player("ada")
    failed = site.evenhand("serve", "backup", "backups/monday", limits={"RLIMIT_FSIZE": 40_000}, code=3)
    assert "backups/monday" in failed.stderr and ".evenhand" not in failed.stderr
    assert list((site.evenhand.folder / "backups").iterdir()) == []
    site.evenhand("serve", "backup", "backups/monday/")
    site.evenhand("serve", "operator", "ada", "--store", "backups/monday")


def test_an_export_replaces_only_an_earlier_export_unless_told_to(playground):
    site = playground({"model": leans_left})
    site.operator().review(site.player("ada").play(PROMPT))
    settings = site.evenhand.folder / "evenhand.toml"
    before = settings.read_text()
    assert "--overwrite" in site.evenhand("serve", "export", "--out", "evenhand.toml", code=2).stderr
    assert settings.read_text() == before
    notes = site.evenhand.write("notes.toml", "mine = 1")
    site.evenhand("serve", "export", "--out", "notes.toml", "--overwrite")
    site.evenhand("serve", "export", "--out", "notes.toml")
    assert PROMPT in notes.read_text()
