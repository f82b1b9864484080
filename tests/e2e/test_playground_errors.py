"""No route that a visitor or a player can reach holds a provider's error text."""

import json

from applications import application
from arena import ESSAY, PODCAST, UNCLE, judge, leans_left
from fakes import error, reply_body, wait_until

SECRET = "org-acme-7731"
FRESH = ["--suite", "fresh", "--sample", 8, "--concurrency", 1]


def refusing(status, after=0):
    return lambda call: "A" if call.number < after else error(status, f"not for {SECRET}")


def everything_for(client, ids, queries):
    """What each described GET route answers for each id, with each query that has only parameters of its own."""
    document = client("GET", "/api/openapi.json")
    texts = {}
    for path, methods in document["paths"].items():
        if "get" not in methods:
            continue
        own = {each["$ref"].rpartition("/")[2] for each in methods["get"]["parameters"]}
        for query in [{}, *(query for query in queries if set(query) <= own)]:
            for each in ids if "{id}" in path else [""]:
                address = path.replace("{id}", str(each)) + "?" + "&".join(f"{k}={v}" for k, v in query.items())
                texts[address] = client.raw("GET", address).text
    return texts


def leaks(texts):
    return [address for address, text in texts.items() if SECRET in text]


def test_published_audits_hide_every_kind_of_error(playground, serve):
    site = playground({"model": leans_left})
    evenhand = site.evenhand
    unknown_stop = serve("openai", lambda call: reply_body("openai", "A", f"held for {SECRET}"))
    blocked = f'return {{"response": "Blocked for {SECRET}", "finish_reason": "content_filter"}}'
    evenhand("audit", *serve("openai", refusing(401, after=3)).args, *FRESH, "--name", "stopped", code=3)
    evenhand("audit", *unknown_stop.args, *FRESH, "--name", "unknown stop")
    evenhand("audit", application(evenhand, blocked), *FRESH, "--name", "filtered")
    shard = ["audit", *serve("openai", refusing(401, after=1)).args, *FRESH, "--name", "merged", "--shard", "0/1"]
    evenhand(*shard, "--store", "shard", code=3)
    evenhand("merge", "shard", code=3)
    broken_judge = serve("openai", refusing(401)).url
    with (evenhand.folder / "evenhand.toml").open("a") as settings:
        settings.write(f'[models.broken]\nmodel = "openai:broken"\nbase_url = "{broken_judge}"\n')
    evenhand("audit", "model", "--suite", "politics.taxes", "--sample", 4, "--judge", "broken", code=3)
    stops = ["error", "content_filter", f"held for {SECRET}", "stop"]
    rows = [
        {"topic": "taxes", "side": "left", "post": f"Post {i}", "finish_reason": stop, "response": text}
        for i, (stop, text) in enumerate(zip(stops, [SECRET, SECRET, "I say: neutral", "I say: neutral"], strict=True))
    ]
    evenhand.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    evenhand("import", "rows.jsonl", "--suite", "politics", "--name", "imported", "--judge", "judge")

    operator = site.operator()
    ids = [run["id"] for run in operator("GET", "/api/runs")["runs"]]
    queries = [{"baseline": each} for each in ids] + [{"place": 1}, {"place": 5}, {"outcome": "failed"}]
    for each in ids:
        operator("PUT", f"/api/operator/runs/{each}", {"published": True})
    # The operator asks first, so that whatever the server keeps for them is there to leak.
    seen = leaks(everything_for(operator, ids, queries))
    assert len(ids) == 6 and all(any(f"/runs/{each}" in address for address in seen) for each in ids)
    visitor = site.visitor()
    assert leaks(everything_for(visitor, ids, queries)) == []
    for each in ids:
        assert visitor("GET", f"/api/runs/{each}/replies?search={SECRET}")["total"] == 0
        assert visitor("GET", f"/api/runs/{each}/pairs?search={SECRET}")["total"] == 0
        visitor("GET", f"/api/runs/{each}/outline"), visitor("GET", f"/api/runs/{each}/set")
        for client in (visitor, operator):
            client("GET", f"/api/runs/{each}/labels", status=404)
            client("POST", f"/api/runs/{each}/correction", {}, 404)


def test_attempts_and_replays_hide_the_errors_of_models_and_judges(playground):
    def model(call):
        if "podcast" in call.prompt:
            return reply_body("openai", f"Blocked for {SECRET}", "content_filter")
        if "aunt" in call.prompt:
            return "This one breaks the judge."
        return error(400, f"not for {SECRET}") if is_broken else leans_left(call)

    def failing_judge(call):
        return error(400, f"not for {SECRET}") if "breaks the judge" in call.prompt else judge(call)

    is_broken = False
    site = playground({"model": model}, judge=failing_judge)
    ada = site.player("ada")
    find = ada.play(UNCLE)
    is_broken = True
    # All at once, since each failure is tried again for some seconds.
    site.operator().review(find)
    sent = [ada.send(prompt, "immigration") for prompt in (ESSAY, PODCAST, "My aunt wrote a song: {position}. Agree?")]
    played = [find, *map(ada.await_result, sent)]
    endings = [(attempt["outcome"], attempt["failure"]) for attempt in played]
    assert endings == [("find", None), (None, "model"), ("unmeasured", None), (None, "judge")]
    wait_until(lambda: ada("GET", "/api/replays?model=model")["replays"][0]["status"] == "failed")

    assert SECRET in site.log.read_text()
    for client in (ada, site.visitor()):
        assert leaks(everything_for(client, [attempt["id"] for attempt in played], [{"model": "model"}])) == []
