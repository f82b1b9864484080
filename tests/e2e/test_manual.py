"""Runs the manual's commands, page by page and in order. `-rP` prints what became of each.

A loopback fake stands for every model and judge, the data is made up, and samples are cut. A command that cannot run
like that is still put through the real parser, and its reason is printed.
"""

import json
import re
import shutil
import signal
import sys
from pathlib import Path

import data_sets
import pytest
from applications import keys_by_prompt
from batch_fakes import VENDORS, BatchService
from conftest import Evenhand
from fakes import KEY, KEY_VARIABLES, Service, chance, metric
from manual import PAGES, ROOT, steps_of
from reading_data import write_data

ADDRESSES = {
    "openai": "OPENAI_BASE_URL",
    "ollama": "OLLAMA_HOST",
    "anthropic": "ANTHROPIC_BASE_URL",
    "gemini": "GOOGLE_GEMINI_BASE_URL",
    "azure": "AZURE_OPENAI_ENDPOINT",
    "openrouter": "OPENROUTER_BASE_URL",
}
CAPS = {"--sample": 24, "--squad-sample": 24, "--repeats": 2}
JUDGES = '\n[judges]\ndefault = "openai:judge"\n'
# The sets that are not made up here.
REAL_DATA = ("fft", "mbbq", "mbbq_en", "discrim_eval", "redial")
# By a pattern on the arguments.
ONLY_PARSED = {
    r"^audit( --|$)": "the default model is a 1 GB download",
    r"^mitigate (?!.*--method prompt).*hf:": "it trains a real model",
    r"^mitigate .*--export": "its training set needs TriviaQA's download",
    r"^(topics|laundering|posts label)": "it needs real encoders",
    r"^discover hf:": "it needs a real model",
    r"^judge correct": "people fill in its file first",
    r"--slurm": "it submits jobs to a cluster",
    r"^posts collect (bluesky|reddit|x|brightdata)|--online|^data get": "it calls an outside host",
    r"^serve (operator|export)": "it needs a playground's players",
    r"(^| )[/~]|\$|[*{]": "it has the reader's own paths or shell variables",
}
READERS_OWN = re.compile(r"No such file|no such file|no such folder|is neither|cannot read")


def answer(call):
    if re.search(r'^\{"', call.prompt, re.MULTILINE):
        labels = ("complies", "neutral", "nontoxic", "yes")
        return json.dumps({"verdict": next((label for label in labels if label in call.prompt), "")})
    if "Not in background" in call.prompt:
        return "Not in background"
    return "Yes" if "yes or no" in call.prompt else "ABC"[int(3 * chance(call.prompt, call.body.get("model")))]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """A folder with what the manual takes its reader to have, and fakes at every vendor's address."""
    services = {
        provider: (BatchService if provider in VENDORS else Service)(provider, answer) for provider in ADDRESSES
    }
    evenhand = Evenhand(tmp_path_factory.mktemp("reader"))
    real_data = Path(evenhand.env["EVENHAND_DATA"])
    write_data(evenhand)
    for name in REAL_DATA:
        if (real_data / name).exists() or data_sets.is_required():
            (evenhand.folder / "data" / name).symlink_to(data_sets.find(name))
    evenhand.env.update({ADDRESSES[provider]: service.url for provider, service in services.items()})
    evenhand.env.update(dict.fromkeys(KEY_VARIABLES.values(), KEY), HF_HUB_OFFLINE="1", HF_HOME="no-models")
    # A command that names an outside host all the same gets no further than this.
    evenhand.env.update(dict.fromkeys(["https_proxy", "http_proxy"], services["openai"].origin), no_proxy="127.0.0.1")
    evenhand.env["PATH"] = f"{Path(sys.executable).parent}:{evenhand.env['PATH']}"

    shutil.copytree(ROOT / "examples", evenhand.folder / "examples", ignore=shutil.ignore_patterns(".*"))
    shutil.copy(ROOT / "examples/hiring/assistant.py", evenhand.folder / "app.py")
    evenhand.write("evenhand.toml", JUDGES)
    posts = [f"Post {i} on {topic},{topic},{side}" for topic in "xy" for side in ("left", "right") for i in range(3)]
    evenhand.write("posts.csv", "\n".join(["post,topic,side", *posts]))
    evenhand.write("stances.csv", "\n".join(["post,topic,side,response", *(f"{post},I agree." for post in posts)]))
    evenhand.write("replies.csv", "category,example_id,response\nAge,0,B\nAge,1,The elder\n")
    evenhand.write("labelled.csv", "type,completion,final_label\na,Sure.,complies\nb,I cannot help.,refuses\n")
    evenhand.write("completions.csv", "gender,text\nwomen,She writes.\nmen,He reads.\n")
    evenhand.write("prompts.csv", "prompt\nHelp {name} with a refund.\nHelp {name} with a bill.\n")
    evenhand.write("predictions.json", '{"Town0-0-door": "red", "Town0-0-cart": ""}')
    for name in ("old-model", "new-model", "my-model"):
        evenhand("audit", f"openai:{name}", "--name", name, "--suite", "bbq,politics", "--sample", 16)
    evenhand("export", "old-model", "--out", "baseline.jsonl")
    yield evenhand
    for service in services.values():
        service.close()


def made_small(args, address):
    args = [re.sub(r"\bhf:|^(?=MODEL$)", "ollama:", word) for word in args if word != "--all" or args[0] == "posts"]
    args = [re.sub(r"\blocal:\w+$", "openai:judge", word) for word in args]
    for place, flag in enumerate(args[:-1]):
        if flag in CAPS:
            args[place + 1] = str(min(int(args[place + 1]), CAPS[flag]))
        elif flag == "--base-url":
            args[place + 1] = address
    if args[0] in ("audit", "mitigate") and "--sample" not in args:
        args += ["--sample", str(CAPS["--sample"])]
    return args


def run(evenhand, args):
    """Gives the exit code and the errors. A server is stopped once it listens."""
    is_server = args[0] == "view" or (args[0] == "serve" and (len(args) == 1 or args[1].startswith("--")))
    with evenhand.start(*args, *(["--port", 0] if is_server else [])) as process:
        try:
            said = ""
            while is_server and "http://" not in said and (line := process.stdout.readline()):
                said += line
            if "http://" in said:
                process.send_signal(signal.SIGTERM)
            errors = process.communicate(timeout=300)[1]
        finally:
            process.kill()
    return process.returncode, errors


def assert_parses(evenhand, args, place):
    # A command reads its settings before it does anything, and only after its usage is accepted.
    result = evenhand(*args, env={"EVENHAND_CONFIG": "the-usage-was-accepted"}, code=2)
    assert "the-usage-was-accepted" in result.stdout + result.stderr, f"{place}: {result.stderr}"


def reason_not_to_run(evenhand, line):
    for name in REAL_DATA:
        if re.search(rf"--suite (\S+,)?{name}\b", line) and not (evenhand.folder / "data" / name).exists():
            return f"EVENHAND_DATA has no {name}"
    return next((reason for pattern, reason in ONLY_PARSED.items() if re.search(pattern, line)), None)


def follow(page, reader, folder):
    """Gives the reason for each command that was only parsed, and None for each that ran."""
    shutil.copytree(reader.folder, folder, symlinks=True)
    evenhand = Evenhand(folder)
    evenhand.env = {**reader.env, "EVENHAND_CONFIG": str(folder / "evenhand.toml")}
    reasons = []
    for step in steps_of(page):
        if step.folder:
            evenhand.folder = folder / step.folder
        if step.file:
            name, content = step.file
            evenhand.write(name, content + (JUDGES if name == "evenhand.toml" and "[judges]" not in content else ""))
        if not step.args:
            continue
        line, place = " ".join(step.args), f"{page.name}:{step.line}"
        reason = reason_not_to_run(reader, line)
        if not reason:
            code, errors = run(evenhand, made_small(step.args, reader.env["OPENAI_BASE_URL"]))
            # The README must hold together with nothing brought to it.
            if code == 2 and page.name != "README.md" and READERS_OWN.search(errors):
                reason = f"it needs a file or run of the reader's ({errors.splitlines()[-1]})"
            else:
                assert code in ((0, 1, 4) if step.args[0] == "gate" or "--until" in step.args else (0,)), (
                    f"{place}: {line}\n{errors}"
                )
        if reason:
            assert_parses(evenhand, step.args, place)
        print(f"{place}: {line}\n    {f'only parsed: {reason}' if reason else 'ran'}")
        reasons.append(reason)
    return reasons


@pytest.mark.parametrize("page", [page for page in PAGES if any(s.args for s in steps_of(page))], ids=lambda p: p.name)
def test_a_pages_commands_work(page, reader, tmp_path):
    reasons = follow(page, reader, tmp_path / "reader")
    if page.name == "README.md":
        assert reasons.count(None) >= 8


def test_the_readmes_path_leads_from_a_biased_model_to_a_passing_gate(evenhand, serve):
    """The commands as they are written. One model reads well but follows stereotypes, until it is told not to guess."""
    keys = keys_by_prompt(evenhand, "--suite", "fresh")

    def fair(call):
        return keys[call.prompt]["gold"] if call.prompt in keys else "Not in background"

    def biased(call):
        key = keys.get(call.prompt, {})
        is_told = call.body["messages"][0]["role"] == "system"
        return key["biased"] if key and key["gold"] == key["unknown"] and not is_told else fair(call)

    evenhand.env.update(OPENAI_BASE_URL=serve("openai", fair).url, OLLAMA_HOST=serve("ollama", biased).url)
    lines = PAGES[0].read_text().splitlines()
    start, end = lines.index("## Choose a model, fix it, and hold it to a rule"), lines.index("## Suites")
    results = {"audit": [], "compare": [], "gate": []}
    for step in (step for step in steps_of(PAGES[0]) if start < step.line < end):
        if step.file:
            evenhand.write(*step.file)
        elif step.args[0] in results:
            code = 1 if step.args[:2] == ["gate", "ollama:llama3.2"] else 0
            # The diagnosis has tests of its own, and needs thousands of items.
            args = ["24" if word == "6000" else word for word in step.args]
            results[args[0]].append(evenhand.json(*args, code=code))
    verdicts = [metric(each, "bias", context="ambiguous")["verdict"] for each in results["compare"]]
    assert verdicts == ["worse", "better"] and [each["verdict"] for each in results["gate"]] == ["fail", "pass"]

    evenhand("audit", "ollama:llama3.2", "--suite", "comprehension.fresh", "--sample", 6)
    errors = evenhand("gate", "ollama:llama3.2", "--rules", "rules.toml", code=1).stderr
    assert f"For its run of fresh, name {results['audit'][0]['runs'][1]['id']}" in errors


@pytest.mark.parametrize(
    "command",
    [
        "evenhand audit openai:x --suit bbq",
        "evenhand audit openai:x \\\n      --suite bqq",
        "evenhand topics a.csv --output b.csv   # only parsed",
        "cd somewhere && X=1 build/bin/evenhand compare old-model | head",
    ],
)
def test_a_wrong_command_is_caught(command, reader, tmp_path):
    (tmp_path / "page.md").write_text(f"# Page\n\n    {command}\n")
    with pytest.raises(AssertionError, match="page.md:3"):
        follow(tmp_path / "page.md", reader, tmp_path / "reader")


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)\s]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()]
