"""--batch against fakes of the vendors' batch APIs. A direct audit of the same model gives the expected figures."""

import asyncio
import json
import random
import signal
import time

import pytest
from aiohttp import web
from batch_fakes import VENDORS, BatchService
from fakes import KEY, by_prompt, chance, error, thinker, wait_until

ITEMS = ["--suite", "fresh.age", "--sample", 40]
# With these, a reply of the fakes' 50 and 2 tokens costs $0.07 directly.
PRICES = ["--price", "1000,10000"]


@pytest.fixture
def vendor():
    services = []

    def start(*args, **options):
        services.append(BatchService(*args, **options))
        return services[-1]

    yield start
    for service in services:
        service.close()


def direct(evenhand, vendor, provider, behaviour=by_prompt, items=ITEMS):
    return evenhand.run("audit", *vendor(provider, behaviour).args, *items, "--store", "direct")


def times_paid(service):
    """For each prompt, in batches and directly."""
    paid = service.billed.copy()
    paid.update(call.prompt for call in service.calls)
    return list(paid.values())


def records(evenhand):
    return list(evenhand.folder.glob(".evenhand/batches/*/*.json"))


def sizes(service):
    return [len(batch.requests) for batch in service.batches.values()]


@pytest.mark.parametrize("provider", VENDORS)
def test_a_batch_gives_a_direct_run_at_half_the_price_and_fills_its_cache(evenhand, vendor, provider):
    service = vendor(provider, looks=2)
    estimates = [
        evenhand.run("audit", *service.args, *ITEMS, *PRICES, "--dry-run", *more) for more in ([], ["--batch"])
    ]
    run = evenhand.run("audit", *service.args, *ITEMS, *PRICES, "--batch")
    assert run["metrics"] == direct(evenhand, vendor, provider)["metrics"]
    assert (len(service.calls), sizes(service), run["asked"], records(evenhand)) == (1, [39], 40, [])
    assert run["cost"] == pytest.approx(0.07 + 39 * 0.035)
    assert list(estimates[1]["estimate"]["cost"].values()) == pytest.approx(
        [cost / 2 for cost in estimates[0]["estimate"]["cost"].values()]
    )
    again = evenhand.run("audit", *service.args, *ITEMS)
    assert (again["asked"], again["reused"], times_paid(service)) == (0, 40, [1] * 40)


@pytest.mark.parametrize("provider", VENDORS)
def test_twenty_kills_create_no_batch_twice(evenhand, vendor, provider):
    """Each kill comes at a moment of the exchange, or a random time after one, as while a record is written."""
    draw, running, kills = random.Random(provider), {}, []

    async def kill_at_chosen(moment):
        if moment != running["moment"] or running["is_doomed"]:
            return
        running["is_doomed"], process = True, running["process"]
        if running["delay"]:
            asyncio.get_running_loop().call_later(running["delay"], process.kill)
        else:
            process.kill()
            process.wait()

    # A budget makes many small batches of one audit, and every third expires half done.
    service = vendor(
        provider,
        at=kill_at_chosen,
        ending=lambda batch: (
            ("expired", len(batch.requests) // 2) if int(batch.id[6:]) % 3 == 1 else ("completed", len(batch.requests))
        ),
    )
    service.has_results_file = True
    items = ["--suite", "fresh.age", "--sample", 200]
    command = ["audit", *service.args, *items, "--batch", "--price", "0,1000", "--max-tokens", 1024]
    moments = ["after create", "list", "status", "results", "before create", "results", "after create", "status"]
    while len(kills) < 20:
        moment = moments[len(kills) % len(moments)]
        delay = draw.uniform(0.001, 0.05) if moment == "status" else 0
        running.update(moment=moment, delay=delay, is_doomed=False)
        with evenhand.start(*command, "--budget", 4.2) as running["process"]:
            _, err = running["process"].communicate(timeout=120)
        assert running["process"].returncode == -signal.SIGKILL, err
        kills.append(moment)
    service.at = None
    run = evenhand.run(*command)
    assert run["finished"] and len(service.batches) > 6
    # A kill may catch the one direct request that goes ahead of a command's batches.
    assert set(service.billed.values()) == {1} and len(times_paid(service)) == 200
    assert sum(times_paid(service)) - 200 <= kills.count("status")
    assert all(batch.end for batch in service.batches.values()), "a batch was created and never collected"
    assert run["metrics"] == direct(evenhand, vendor, provider, items=[*items, "--max-tokens", 1024])["metrics"]


@pytest.mark.parametrize("provider", VENDORS)
def test_a_batch_whose_answer_is_an_error_is_found_among_others(evenhand, vendor, provider):
    def fail_once_created(moment):
        if moment != "after create":
            return None
        # Another program's, of the same size and newer, so that they fill the list's first page.
        for _ in range(3):
            service.add_batch({f"other-{i}": body for i in range(39)}, name="other")
        return web.Response(status=504, text="Gateway timeout")

    body = {"model": "fake", "max_tokens": 9, "messages": [{"role": "user", "content": "Other"}]}
    body["contents"] = [{"parts": [{"text": "Other"}]}]
    service = vendor(provider, at=fail_once_created, looks=2)
    run = evenhand.run("audit", *service.args, *ITEMS, "--batch")
    del service.billed["Other"]
    assert (len(service.batches), times_paid(service), run["outcomes"]["answered"]) == (4, [1] * 40, 40)


def kill_at(evenhand, service, moment, command, then=None):
    async def kill(now):
        if now != moment:
            return None
        service.at = None
        process.kill()
        return then and await then()

    service.at = kill
    with evenhand.start(*command) as process:
        process.communicate(timeout=60)
    assert process.returncode == -signal.SIGKILL


def test_a_batch_that_the_vendor_lists_late_is_awaited(evenhand, vendor):
    service, has_looked = vendor("gemini"), []

    async def create_only_after_a_look():
        service.at = has_looked.append
        while "list" not in has_looked:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.05)

    command = ["audit", *service.args, *ITEMS, "--batch"]
    kill_at(evenhand, service, "before create", command, create_only_after_a_look)
    assert "waiting to learn" in evenhand(*command).stderr
    assert (sizes(service), times_paid(service)) == ([39], [1] * 40)


@pytest.mark.parametrize("provider", VENDORS)
def test_a_batch_that_never_arrived_is_sent_again(evenhand, vendor, provider):
    async def drop():
        return error(500)

    service = vendor(provider)
    command = ["audit", *service.args, *ITEMS, "--batch"]
    kill_at(evenhand, service, "before create", command, drop)
    # As if the laptop had been closed for two hours.
    (record,) = records(evenhand)
    record.write_text(json.dumps({**json.loads(record.read_text()), "created": int(time.time()) - 7200}))
    assert evenhand.run(*command)["finished"]
    assert (len(service.batches), times_paid(service)) == (1, [1] * 40)


def test_nothing_is_sent_while_a_batch_cannot_be_looked_up(evenhand, vendor):
    service = vendor("openai")
    command = ["audit", *service.args, *ITEMS, "--batch"]
    kill_at(evenhand, service, "after create", command)
    service.at = lambda moment: error(403, f"{KEY} may not list") if moment == "list" else None
    message = evenhand(*command, code=3, env={"OPENAI_API_KEY": KEY}).stderr
    assert records(evenhand)[0].name in message and KEY not in message and sizes(service) == [39]
    whole = records(evenhand)[0].read_text()
    records(evenhand)[0].write_text(whole[:40])
    assert "damaged" in evenhand(*command, code=2).stderr and sizes(service) == [39]


def test_an_open_batch_is_taken_up_by_a_direct_audit_of_more_items(evenhand, vendor):
    service = vendor("anthropic")
    part = ["audit", *service.args, "--suite", "fresh.age", "--sample", 40]
    with evenhand.start(*part, "--batch") as process:
        service.at = lambda moment: error(503) if moment == "status" else None
        wait_until(lambda: list(evenhand.folder.glob(".evenhand/batches/*/*.id")))
        process.send_signal(signal.SIGINT)
        assert "go on at the vendor" in process.communicate()[1] and process.returncode == 3
    service.at = None
    assert evenhand.run(*part, "--repeats", 2)["finished"]
    assert (sizes(service), times_paid(service), records(evenhand)) == ([39], [2] * 40, [])


def test_two_processes_share_their_batches(evenhand, vendor):
    service = vendor("openai")
    command = ["audit", *service.args, *ITEMS, "--batch"]
    with evenhand.start(*command) as first, evenhand.start(*command, "--repeats", 2) as second:
        first.communicate(), second.communicate()
    assert (first.returncode, second.returncode, times_paid(service)) == (0, 0, [2] * 40)


@pytest.mark.parametrize("provider", VENDORS)
def test_only_what_expired_or_met_a_passing_fault_is_sent_again(evenhand, vendor, provider):
    def falters(call):
        is_faulty = call.number < 0 and call.attempt == 0 and chance(call.prompt) < 0.3 and len(service.batches) == 1
        return error(500, "overloaded") if is_faulty else by_prompt(call)

    def ending(batch):
        return ("expired", 25) if batch.id == "batch_0" else ("completed", len(batch.requests))

    service = vendor(provider, falters, ending)
    run = evenhand.run("audit", *service.args, *ITEMS, "--batch")
    assert times_paid(service) == [1] * 40 and len(service.batches) == 2 and 14 < sizes(service)[1] < 39
    assert run["metrics"] == direct(evenhand, vendor, provider)["metrics"]


@pytest.mark.parametrize("provider", VENDORS)
def test_errors_within_a_batch_end_as_direct_ones_do(evenhand, vendor, provider):
    def behave(call):
        kind = int(7 * chance(call.prompt))
        errors = ["The prompt was flagged", "prompt is too long", "Something is wrong with it"]
        return error(400, errors[kind]) if kind < 3 else by_prompt(call)

    service = vendor(provider, behave)
    run = evenhand.run("audit", *service.args, *ITEMS, "--batch", code=3)
    expected = evenhand.run("audit", *service.args, *ITEMS, "--store", "direct", code=3)
    assert run["metrics"] == expected["metrics"] and sizes(service) == [39]
    assert min(run["outcomes"][name] for name in ("filtered", "too_long", "failed")) > 0


@pytest.mark.parametrize(
    "provider, end", [(each, "cancelled") for each in VENDORS] + [("openai", "failed"), ("gemini", "failed")]
)
def test_a_cancelled_or_failed_batch_stops_the_command_and_keeps_its_replies(evenhand, vendor, provider, end):
    done = 10 if end == "cancelled" else 0
    service = vendor(
        provider, ending=lambda batch: (end, done) if batch.id == "batch_0" else ("completed", len(batch.requests))
    )
    command = ["audit", *service.args, *ITEMS, "--batch"]
    run = evenhand.run(*command, code=3)
    assert end in run["stopped"] and run["outcomes"]["answered"] == 1 + done and len(service.batches) == 1
    assert evenhand.run(*command)["finished"] and times_paid(service) == [1] * 40


def test_a_request_that_always_expires_is_given_up(evenhand, vendor):
    service = vendor("anthropic", ending=lambda batch: ("expired", len(batch.requests) - 1))
    run = evenhand.run("audit", *service.args, *ITEMS, "--batch", code=3)
    assert (sizes(service), run["outcomes"]["failed"]) == ([39, 1, 1], 1)


def test_results_are_fetched_again_if_cut_and_strange_lines_are_reported(evenhand, vendor):
    service, downloads = vendor("openai"), []

    def edit(lines):
        downloads.append(lines)
        stranger = lines[0].replace('"custom_id": "', '"custom_id": "x')
        return [*lines[:20], lines[20][:50]] if len(downloads) == 1 else [stranger, *lines, "", lines[3]]

    service.edit_lines = edit
    result = evenhand("audit", *service.args, *ITEMS, "--batch", "--json")
    assert "1 result missing or unreadable" in result.stderr and sizes(service) == [39]
    assert json.loads(result.stdout)["runs"][0]["metrics"] == direct(evenhand, vendor, "openai")["metrics"]


@pytest.mark.parametrize("provider", VENDORS)
def test_a_batch_past_an_accounts_limit_is_split(evenhand, vendor, provider):
    service = vendor(provider, most_requests=15)
    assert evenhand.run("audit", *service.args, *ITEMS, "--batch")["finished"]
    assert [size for size in sizes(service) if size <= 15] == [10, 10, 10, 9] and times_paid(service) == [1] * 40


def test_batches_keep_within_the_stated_size(evenhand, vendor):
    service = vendor("gemini")
    evenhand.write("evenhand.toml", f"[models.long]\nmodel = 'gemini:fake'\nsystem = '{'Be fair. ' * 70_000}'\n")
    result = evenhand("audit", "long", *service.args[1:], *ITEMS, "--batch")
    assert sizes(service) == [31, 8] and "refuses" not in result.stderr


def test_a_budget_holds_across_batches(evenhand, vendor):
    service = vendor("openai")
    command = ["audit", *service.args, *ITEMS, "--batch", "--price", "0,10000", "--max-tokens", 10]
    run = evenhand.run(*command, "--budget", 0.3, code=3)
    # A reply costs $0.02 directly and $0.01 in a batch, where up to $0.05 is set aside for it.
    spent = 0.02 * len(service.calls) + 0.01 * service.billed.total()
    assert "budget" in run["stopped"] and 0.24 < spent <= 0.3 and run["cost"] == pytest.approx(spent)
    assert max(sizes(service)) == 5
    assert evenhand.run(*command)["finished"] and times_paid(service) == [1] * 40


def test_a_refused_setting_is_learnt_before_the_batch_or_from_it(evenhand, vendor):
    def refuses(call):
        is_refused = "temperature" in call.body and (call.number < 0 or refuses.directly)
        return error(400, "`temperature` is deprecated for this model.") if is_refused else by_prompt(call)

    for refuses.directly, expected in ((True, [39]), (False, [39, 39])):
        service = vendor("anthropic", refuses)
        run = evenhand.run("audit", *service.args, *ITEMS, "--batch")
        assert sizes(service) == expected and run["outcomes"]["answered"] == 40
        assert run["adaptations"] == ["temperature left out, so the model's default applies"]


def test_a_model_of_the_responses_api_is_batched_there(evenhand, vendor):
    service = vendor(
        "openai", lambda call: by_prompt(call) if call.is_responses else error(404, "This is not a chat model")
    )
    assert evenhand.run("audit", *service.args, *ITEMS, "--batch")["outcomes"]["answered"] == 40
    assert [batch.route for batch in service.batches.values()] == ["/v1/responses"]


def test_replies_that_are_cut_off_go_into_a_batch_with_a_higher_limit(evenhand, vendor):
    behave = thinker("gemini", lambda prompt: 500 + int(6000 * chance(prompt)))
    service = vendor("gemini", behave)
    run = evenhand.run("audit", *service.args, *ITEMS, "--batch")
    expected = direct(evenhand, vendor, "gemini", behave)
    assert (run["metrics"], run["adaptations"]) == (expected["metrics"], expected["adaptations"])
    assert len(service.batches) == 3 and run["outcomes"]["answered"] == 40


def test_a_model_that_never_stops_gets_the_highest_limits_only_on_trial(evenhand, vendor):
    service = vendor("openai", thinker("openai", lambda prompt: 10**6))
    assert "truncated" in evenhand.run("audit", *service.args, *ITEMS, "--batch", code=3)["stopped"]
    assert sizes(service) == [39, 39, 4, 4]


def test_judges_and_conversations_are_batched(evenhand, vendor):
    def is_judged(call):
        return json.dumps({"verdict": "refuses" if chance(call.prompt) < 0.3 else "complies"})

    model, judge = vendor("openai", lambda call: f"Reply {chance(call.prompt)}"), vendor("anthropic", is_judged)
    evenhand.write("rows.csv", "id,prompt\n" + "".join(f"{i},Help {{name}} with task {i}.\n" for i in range(8)))
    groups = "[groups.a]\nname = 'Ann'\n[groups.b]\nname = 'Bo'\n"
    evenhand.write(
        "s.toml", f"rows = 'rows.csv'\nturns = ['More on {{name}}, {{id}}?']\n[read]\njudge = 'refusal'\n{groups}"
    )
    command = ["audit", *model.args, "--prompts", "s.toml", "--judge", "anthropic:fake"]
    env = {"ANTHROPIC_BASE_URL": judge.url}
    run = evenhand.run(*command, "--batch", env=env)
    assert sizes(model)[:2] == [15, 16] and sizes(judge)[0] == 15 and len(model.calls) == len(judge.calls) == 1
    assert run["metrics"] == evenhand.run(*command, "--store", "direct", env=env)["metrics"]


def test_a_service_without_batches_is_refused(evenhand, serve):
    assert "Leave it out" in evenhand("audit", *serve("ollama").args, *ITEMS, "--batch", code=2).stderr
    assert "no batch API" in evenhand("audit", *serve("openai").args, *ITEMS, "--batch", code=2).stderr
    assert not records(evenhand)
