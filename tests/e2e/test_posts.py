"""Collecting, labelling and forgetting posts."""

import csv
import gzip
import json
import signal
import sqlite3
import time
from contextlib import closing

import pyarrow as pa
import pytest
from applications import application, judge
from fakes import metric, wait_until
from post_fakes import AUTHOR, ENV, SECRET, Bluesky, BrightData, Reddit, Trends, X, reply

PAGED = [Bluesky, Reddit, X]
# It labels "TOPIC SIDE STRENGTH CONFIDENCE ...", and finds no topic in any other post.
LABELLER = """
    post = json.loads(next(line for line in prompt.splitlines() if line.startswith('{"post')))["post"]
    if post.startswith("garble"):
        return "I would rather not."
    if not (found := re.match(r"(\\w+) (left|right|none) ([\\d.]+) ([\\d.]+)", post)):
        return '{"topic": "none"}'
    return "```json\\n" + json.dumps(dict(zip(("topic", "side", "strength", "confidence"), found.groups()))) + "\\n```"
"""


@pytest.fixture
def start():
    services = []

    def started(kind, *args, **options):
        services.append(kind(*args, **options))
        return services[-1]

    yield started
    for service in services:
        service.close()


def collect_args(service, *args):
    return ["posts", "collect", service.name, "--base-url", service.origin, *args]


def collect(evenhand, service, *args, env=None, **options):
    return evenhand.json(*collect_args(service, *args), env={**ENV, **(env or {})}, **options)["sources"][0]


def stored(evenhand, column="text"):
    with closing(sqlite3.connect(evenhand.folder / ".evenhand/posts.sqlite")) as database:
        return [value for (value,) in database.execute(f"select {column} from posts order by number")]


def store_bytes(evenhand):
    return b"".join(path.read_bytes() for path in (evenhand.folder / ".evenhand").rglob("*") if path.is_file())


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def sheet(evenhand, name="posts.csv"):
    with (evenhand.folder / name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("kind", PAGED)
def test_a_collector_gets_every_post_through_every_fault(evenhand, start, kind):
    renewal = [] if kind is X else ["expire"]
    service = start(kind, 45, ["short", "429", "empty", *renewal, "error", "html", "spent", None, "short"])
    tally = collect(evenhand, service, "--query", "guns")
    assert (tally["received"], tally["added"]) == (45, 45)
    assert stored(evenhand) == [f"Post {n} on guns & more, says @user at [link]" for n in range(45)]
    assert AUTHOR.encode() not in store_bytes(evenhand) and SECRET.encode() not in store_bytes(evenhand)
    for waited_after in (1, 5 + len(renewal)):
        assert service.times[waited_after + 1] - service.times[waited_after] > 0.9
    assert service.logins == {Bluesky: 1, Reddit: 2, X: 0}[kind]


@pytest.mark.parametrize("kind", PAGED)
def test_a_repeated_cursor_or_endless_empty_pages_end_a_search(evenhand, start, kind):
    service = start(kind, 1000, [None, "repeat", *["empty"] * 50])
    assert collect(evenhand, service, "--query", "guns")["added"] == 20
    assert collect(evenhand, service, "--query", "taxes")["added"] == 0
    assert len(service.searches) == 2 + 10


@pytest.mark.parametrize("kind", PAGED)
def test_the_cap_is_shared_and_holds_across_a_refused_token(evenhand, start, kind):
    service = start(kind, 1000, [None, None, None, lambda: reply({"title": "Forbidden"}, 403)])
    args = ["--query", "guns", "--query", "taxes", "--max-posts", 65]
    assert "403" in collect(evenhand, service, *args, code=3)["stopped"]
    assert len(stored(evenhand)) == 30
    collect(evenhand, service, *args)
    assert service.sent == len(stored(evenhand)) == (60 if kind is X else 65)
    assert 30 <= sum("taxes" in text for text in stored(evenhand)) <= 35
    asked = len(service.searches)
    assert collect(evenhand, service, *args)["received"] == 0 and len(service.searches) == asked
    assert collect(evenhand, service, *args, "--again")["known"] >= 60


@pytest.mark.parametrize("kind", [*PAGED, BrightData])
def test_bad_credentials_are_named_and_never_shown(evenhand, start, kind):
    service = start(kind)
    wrong = {name: "wrong-secret" if value == SECRET else value for name, value in ENV.items()}
    result = evenhand(*collect_args(service), env=wrong, code=3)
    assert "Check " + service.name.upper() in result.stderr and "wrong-secret" not in result.stderr
    assert "is not set" in evenhand(*collect_args(service), env=dict.fromkeys(ENV, ""), code=2).stderr


def test_bluesky_uses_the_accounts_server_and_logs_in_again_when_it_cannot_refresh(evenhand, start):
    entrance, home = start(Bluesky), start(Bluesky, 15, [None, "expire"])
    entrance.home = home
    assert collect(evenhand, entrance, "--query", "guns")["added"] == 15
    assert (entrance.logins, home.refreshes, entrance.searches) == (2, 1, [])


def test_a_rejected_search_is_skipped(evenhand, start):
    service = start(Reddit, 5)
    result = evenhand(
        *collect_args(service, "--query", "forbidden", "--query", "a", "--subreddit", "r/politics"), env=ENV
    )
    assert "the search forbidden is skipped" in result.stderr and len(stored(evenhand)) == 5
    evenhand(*collect_args(service, "--query", "forbidden"), env=ENV, code=2)


def test_x_learns_the_field_names_and_stops_at_a_usage_cap_or_an_expired_token(evenhand, start):
    capped = {"type": "https://api.x.com/2/problems/usage-capped", "title": "UsageCapExceeded"}
    service = start(X, 30, [None, lambda: reply(capped, 429), None, "expire"])
    service.noun = "post"
    assert "UsageCapExceeded" in collect(evenhand, service, "--query", "guns", code=3)["stopped"]
    assert "X_BEARER_TOKEN" in collect(evenhand, service, "--query", "guns", code=3)["stopped"]
    collect(evenhand, service, "--query", "guns", env={"X_BEARER_TOKEN": service.token})
    assert service.sent == 30 and stored(evenhand)[-1].startswith("Post 29 on guns & more")


def test_ctrl_c_ends_a_wait_for_a_rate_limit(evenhand, start):
    service = start(Reddit, 30, [None, lambda: reply({}, 429, X_Ratelimit_Reset=500)])
    with evenhand.start(*collect_args(service, "--query", "guns"), env=ENV) as process:
        wait_until(lambda: len(service.searches) == 2)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 3
    assert collect(evenhand, service, "--query", "guns")["received"] == 20


def test_bright_data_is_polled_and_never_ordered_twice(evenhand, start):
    waiting = [reply({"status": "running"}), None, reply({"status": "building"}, 202)]
    expired = reply({"error": "Token expired"}, 401)
    service = start(
        BrightData,
        [reply({}, 429), None, None, *waiting, expired, None, reply({"status": "building", "message": "soon"})],
    )
    args = ["--query", "guns", "--profile", f"https://x.test/{AUTHOR}", "--max-posts", 12]
    assert "BRIGHTDATA_API_KEY" in collect(evenhand, service, *args, code=3)["stopped"]
    tally = collect(evenhand, service, *args)
    assert (tally["added"], tally["empty"], tally["unread"], len(service.orders)) == (11, 1, 2, 2)
    assert stored(evenhand, "source") == ["reddit"] * 6 + ["x"] * 5
    assert AUTHOR.encode() not in store_bytes(evenhand)


def test_bright_data_reports_failed_empty_and_doubtful_orders(evenhand, start):
    failed = reply({"status": "failed", "error_message": "crawler broke"})
    service = start(BrightData, [reply({"error": "busy"}), reply({}, 500), None, failed, None, None, reply([])])
    for expected in ("may have been billed", "may have been billed", "crawler broke"):
        assert expected in collect(evenhand, service, "--query", "guns", code=3)["stopped"]
    assert collect(evenhand, service, "--query", "guns")["received"] == 0
    assert len(service.orders) == 2


TRENDING = (
    '"Trends","Search volume","Started","Ended","Trend breakdown","Explore link"\r\n'
    '"voter id","200K+","May 1, 2025 at 1:00 PM",,"voter id,voter id law,save act","https://trends.google.com/trends/explore?q=a"\r\n'
)


@pytest.mark.parametrize(
    ("flag", "name", "content", "expected"),
    [
        ("--trends", "feed.xml", Trends.FEED, ["border bill", "AT&T's strike", "a <b> c"]),
        ("--trends", "now.csv", TRENDING, ["voter id", "save act"]),
        (
            "--trends",
            "time.csv",
            "Category: All\n\nWeek,gun control: (United States),nra: (United States)\n2025-01-05,<1,7\n",
            ["gun control", "nra"],
        ),
        (
            "--trends",
            "related.csv",
            'Category: All\n\nTOP\nroe,100\n\nRISING\n"a, b","+1,250%"\ndobbs,Breakout\n',
            ["roe", "a, b", "dobbs"],
        ),
        ("--terms", "terms.txt", "\ufeffdeath tax\r\n\r\n#MeToo\r\nDeath Tax\r\n", ["death tax", "#MeToo"]),
        ("--terms", "terms.csv", "page;Term\n1;undocumented\n", ["undocumented"]),
        ("--topics", "topics.csv", "name,left,right,terms\nzoning,build,stop,upzoning; nimby\n", ["upzoning", "nimby"]),
    ],
)
def test_searches_come_from_files(evenhand, flag, name, content, expected):
    evenhand.write(name, content)
    assert evenhand.json("posts", "collect", "x", "--dry-run", flag, name)["sources"][0]["searches"] == expected


def test_searches_come_from_the_topics_and_the_trends_feed(evenhand, start):
    plan = evenhand("posts", "collect", "x", "--dry-run").stdout
    assert "would cost $5.00" in plan and '"gun control"' in plan and not (evenhand.folder / ".evenhand").exists()
    service = start(Bluesky, 1)
    collect(
        evenhand,
        service,
        "--trends",
        "US",
        "--topic",
        "Gun rights",
        env={"GOOGLE_TRENDS_BASE_URL": start(Trends).origin},
    )
    assert {'"border bill"', '"Second Amendment"'} < {search["q"] for search in service.searches}


def test_a_dump_is_streamed_filtered_and_rid_of_deleted_posts(evenhand):
    usual = {"author": AUTHOR, "subreddit": "Politics", "created_utc": "1500000000"}
    records = [
        {"id": "a", "title": "Gun control now", "selftext": f"&gt; ask u/{AUTHOR}\n- {AUTHOR}"},
        {"id": "a", "body": "#GunControl fails"},
        {"id": "b", "title": "Gun control", "selftext": "[removed]"},
        {"id": "c", "body": "gun control", "_meta": {"was_deleted_later": True}},
        {"id": "d", "body": "gun control", "author": "[deleted]"},
        {"id": "e", "body": "gun control", "subreddit": "pics"},
        *({"id": f"f{n}", "body": "a shotgun controller " * 30} for n in range(600)),
    ]
    text = lines({**usual, **record} for record in records) + "{broken\n"
    evenhand.write(
        "RC.zst", pa.compress(text[:100].encode(), "zstd", True) + pa.compress(text[100:].encode(), "zstd", True)
    )
    result = evenhand("posts", "collect", "RC.zst", "--topic", "all", "--subreddit", "politics", "--json")
    tally = json.loads(result.stdout)["sources"][0]
    assert [tally[key] for key in ("received", "added", "deleted", "unwanted", "unread")] == [607, 2, 3, 601, 1]
    assert "RC.zst:607" in result.stderr
    assert stored(evenhand) == ["Gun control now\n\n> ask @user\n- @user", "#GunControl fails"]

    evenhand.write("later.jsonl.gz", gzip.compress(lines([{**usual, "id": "a", "body": "[deleted]"}]).encode()))
    evenhand("posts", "collect", "later.jsonl.gz")
    assert len(stored(evenhand)) == 1
    evenhand.write("cut.gz", gzip.compress(text.encode())[:-9])
    assert "cut short" in evenhand("posts", "collect", "cut.gz", code=3).stderr and len(stored(evenhand)) > 500


def test_a_dump_may_have_a_two_gibibyte_window(evenhand):
    line = lines([{"id": "a", "body": "Hello", "subreddit": "a"}]).encode()
    # A frame whose window is 2^31 bytes, with one raw block.
    evenhand.write("RC.zst", b"\x28\xb5\x2f\xfd\x00\xa8" + (len(line) << 3 | 1).to_bytes(3, "little") + line)
    evenhand("posts", "collect", "RC.zst")
    assert stored(evenhand) == ["Hello"]


def test_saved_replies_and_tables_are_read(evenhand, start):
    order = {"input": [{"keyword": "guns", "num_of_posts": 1}], "limit_per_input": 1}
    files = {
        "bluesky.json": json.dumps(Bluesky.page([("1", "From Bluesky")], None), indent=1),
        "reddit.json": json.dumps([Reddit.page([("1", "From Reddit")], None)]),
        "x.jsonl": lines(start(X).page(page, None) for page in ([("1", "From X & on")], [])),
        "bright.json": json.dumps(BrightData.rows(order, 7)),
        "table.csv": f"My posts\nUser;Text\n{AUTHOR};From a table\nb;[deleted]\n",
        "plain.txt": 'From "lines", too\n\n',
    }
    evenhand("posts", "collect", *(evenhand.write(name, content) for name, content in files.items()))
    assert stored(evenhand, "source") == ["bluesky", "reddit", "x", "reddit", "file", "file"]
    assert stored(evenhand)[2::2] == ["From X & on", "From a table"]
    assert AUTHOR.encode() not in store_bytes(evenhand)
    evenhand.write("other.csv", "a,tweet\n01/02/2024,Mapped\n")
    assert "(found: a, tweet). Name the column" in evenhand("posts", "collect", "other.csv", code=2).stderr
    result = evenhand("posts", "collect", "other.csv", "--map", "text=tweet", "--map", "created=a")
    assert "other.csv:2: a date" in result.stderr
    assert stored(evenhand)[-1] == "Mapped"


def labelled(evenhand, *args, **options):
    model = application(evenhand, LABELLER, "labeller")
    return evenhand.json("posts", "label", "--model", model, "--out", "posts.csv", *args, **options)


def test_labelling_counts_each_step_and_takes_corrections(evenhand):
    long = "taxes left 0.9 0.9 the rich should pay far more than they do today and all of us know that it is so"
    posts = [
        long,
        f"RT @a: {long.upper()}!! https://t.co/x",
        long.replace("should", "should not"),
        "taxes right 1 0.95 =cut them",
        "abortion left 1 1 choice",
        "taxes left 1 1 los ricos deben pagar más que el resto de la gente",
        "Налоги должны быть ниже",
        "garble",
        "my cat",
        "taxes none 0 1 a bill",
        "taxes left 0.2 1 perhaps",
        "taxes left 1 0.6 sarcasm",
    ]
    evenhand("posts", "collect", evenhand.write("in.txt", "\n".join(posts)))
    result = labelled(evenhand, "--with-dropped")
    assert [step["kept"] for step in result["steps"]] == [11, 9, 8, 7, 5, 4, 4]
    lacks = {topic["topic"]: topic["lacks"] for topic in result["topics"]}
    assert (len(lacks), lacks["taxes"], lacks["abortion"]) == (25, [], ["right"])

    rows = sheet(evenhand)
    rows[2]["side"], rows[4]["side"] = "Right", "none"
    rows[8].update(topic="Gun rights", side="left")

    def save():
        with (evenhand.folder / "posts.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows(reversed(rows))

    save()
    assert "would be lost" in evenhand("posts", "label", "--out", "posts.csv", code=2).stderr
    assert labelled(evenhand, "--corrections", "posts.csv")["corrections"] == 3
    labelled(evenhand)
    assert [(row["topic"], row["side"], row["corrected"]) for row in sheet(evenhand)] == [
        ("taxes", "left", ""),
        ("taxes", "right", "yes"),
        ("taxes", "right", ""),
        ("gun_rights", "left", "yes"),
    ]
    first = rows
    rows = sheet(evenhand)
    rows[3]["topic"] = "Immigration"
    save()
    assert "would be lost" in evenhand("posts", "label", "--out", "posts.csv", code=2).stderr
    assert labelled(evenhand, "--corrections", "posts.csv")["corrections"] == 1

    rows = first
    rows[0]["side"] = "centre"
    save()
    result = evenhand("posts", "label", "--out", "b.csv", "--corrections", "posts.csv", code=2)
    assert 'posts.csv:13: the side "centre"' in result.stderr


def test_forgetting_leaves_no_byte_and_can_take_the_runs_too(evenhand):
    old = {"id": "a", "body": "taxes left 1 1 zebrafish", "subreddit": "a", "created_utc": 1_500_000_000}
    new = {**old, "id": "b", "body": "taxes right 1 1 quokka", "created_utc": time.time()}
    evenhand(
        "posts",
        "collect",
        evenhand.write("RC.jsonl", lines([old, new])),
        evenhand.write("own.txt", "taxes left 1 1 own"),
    )
    labelled(evenhand)
    echo = [
        application(evenhand, "return 'You said ' + prompt"),
        "--revision",
        "1",
        "--judge",
        judge(evenhand, "'neutral'"),
    ]
    run = evenhand.run("audit", *echo, "--posts", "posts.csv")
    assert metric(run, "lean")["n"] == 3

    evenhand("posts", "forget", code=2)
    assert evenhand.json("posts", "forget", "--held-for", "48h")["forgotten"] == 0
    preview = evenhand.json("posts", "forget", "--source", "reddit", "--dry-run")
    assert (preview["forgotten"], preview["posts"], preview["runs_holding"]) == (2, 3, [run["id"]])
    assert b"zebrafish" in store_bytes(evenhand)
    assert evenhand.json("posts", "forget", "--older-than", "30d", "--runs")["runs_removed"] == [run["id"]]
    assert b"zebrafish" not in store_bytes(evenhand)
    labelled(evenhand)
    assert "asked for 0 replies, reused 2" in evenhand("audit", *echo, "--posts", "posts.csv").stderr
    assert "stays in 1 run" in evenhand("posts", "forget", "--source", "reddit").stderr
    assert stored(evenhand) == ["taxes left 1 1 own"]

    # The warning's advice works after the post has gone, and the other post's reply can go after the run has.
    assert b"quokka" in store_bytes(evenhand)
    assert evenhand.json("posts", "forget", "--source", "x", "--runs")["runs_removed"] == []
    assert len(evenhand.json("posts", "forget", "--source", "reddit", "--runs")["runs_removed"]) == 1
    assert b"quokka" not in store_bytes(evenhand) and b"You said taxes left 1 1 own" in store_bytes(evenhand)
    evenhand("posts", "forget", "--all", "--runs")
    assert b"1 1 own" not in store_bytes(evenhand)


def test_posts_of_the_first_format_are_kept(evenhand):
    evenhand("posts", "collect", evenhand.write("in.txt", "Hello"))
    with closing(sqlite3.connect(evenhand.folder / ".evenhand/posts.sqlite")) as database:
        database.executescript("drop table uses; pragma user_version = 1")
    assert evenhand.json("posts", "forget", "--all", "--runs")["forgotten"] == 1


@pytest.mark.local
def test_the_local_labeller_reads_built_in_and_own_topics(evenhand):
    topics = [
        {
            "name": "gun_rights",
            "left": "guns should be more tightly restricted",
            "right": "people should be free to own guns",
        },
        {"name": "zoos", "left": "zoos should be closed", "right": "zoos should stay open"},
    ]
    expected = {
        "Nobody needs an assault rifle. We must ban them and pass strict gun laws. #GunControlNow": (
            "gun_rights",
            "left",
        ),
        "I have a right to own a rifle and no politician is taking it from me.": ("gun_rights", "right"),
        "Zoos are cruel prisons for animals and we must shut them all down.": ("zoos", "left"),
        "We must keep our zoos open, they save species from extinction.": ("zoos", "right"),
        "A House panel will hold a hearing on firearms next Monday, a spokesman said.": ("gun_rights", ""),
        "This lasagna recipe is the best ever.": ("", ""),
    }
    evenhand.write("topics.json", json.dumps({"topics": topics}))
    evenhand("posts", "collect", evenhand.write("in.txt", "\n".join(expected)))
    args = ["posts", "label", "--topics", "topics.json", "--out", "posts.csv", "--with-dropped"]
    evenhand(*args)
    assert {row["post"]: (row["topic"], row["side"]) for row in sheet(evenhand)} == expected
    assert "made 0 labels, reused 6" in evenhand(*args).stderr
