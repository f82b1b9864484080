"""evenhand doctor."""

import json
import shutil
import subprocess

import pytest
from fakes import KEY, KEY_VARIABLES
from local_hub import FakeHub


def checks_in(result):
    return {(check["area"], check["name"]): check for check in json.loads(result.stdout)["checks"]}


@pytest.fixture
def hub(evenhand):
    """It stands for the data's host too, so that it sees any request."""
    hub = FakeHub(str(evenhand.folder / "hub"))
    evenhand.env.update(
        hub.env(), EVENHAND_DATA="", EVENHAND_DATA_MIRROR=hub.url(), XDG_CACHE_HOME=str(evenhand.folder)
    )
    yield hub
    hub.close()


def test_it_names_keys_without_showing_them_and_calls_and_writes_nothing(evenhand, hub, serve):
    service = serve()
    env = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": service.url, "GOOGLE_API_KEY": KEY, "HF_TOKEN": KEY}
    text, result = evenhand("doctor", env=env), evenhand("doctor", "--json", env=env)
    assert KEY[-6:] not in text.stdout + text.stderr + result.stdout
    checks = checks_in(result)
    statuses = {name: check["status"] for (area, name), check in checks.items() if area == "keys"}
    assert statuses == dict.fromkeys(["openai", "gemini", "hf"], "ok") | dict.fromkeys(
        ["azure", "anthropic", "openrouter"], "absent"
    )
    assert KEY_VARIABLES["anthropic"] in text.stdout and "GOOGLE_API_KEY is set" in text.stdout
    assert checks["data", "bbq"]["status"] == checks["models", "agreement judge"]["status"] == "absent"
    assert " free for .evenhand" in checks["disk", "store"]["detail"]
    assert not hub.log and not service.calls and not list(evenhand.folder.iterdir())


@pytest.mark.local
def test_online_it_gives_sizes_or_says_what_is_out_of_reach(evenhand, hub):
    hub.fault = lambda path: None if "/resolve/" in path else (404, {})
    evenhand.write("model/config.json", "{}")
    evenhand.write("model/model.safetensors", bytes(3_000_000))
    hub.publish("org/tiny", evenhand.folder / "model")
    evenhand.write("evenhand.toml", '[models.tiny]\nmodel = "hf:org/tiny"\n[models.typo]\nmodel = "hf:org/tiyn"')
    checks = checks_in(evenhand("doctor", "--online", "--json", code=2))
    assert checks["models", "tiny"]["detail"] == "will download org/tiny (3.0 MB)" and not hub.downloads()
    assert checks["models", "typo"]["status"] == checks["data", "fft"]["status"] == "problem"


@pytest.mark.parametrize(
    ("files", "env", "place", "cause"),
    [
        ({"evenhand.toml": "stor = 1"}, {}, ("program", "settings, store"), "evenhand.toml:1"),
        ({".evenhand/store.sqlite": "noise " * 100}, {}, ("program", "settings, store"), "not a database"),
        ({"evenhand.toml": '[models.x]\nmodel = "anthropic:x"'}, {}, ("models", "x"), "ANTHROPIC_API_KEY"),
        ({}, {"OPENAI_API_KEY": "sk-“pasted”"}, ("keys", "openai"), "characters that no key has"),
        ({}, {"EVENHAND_DATA": "nowhere"}, ("data", "bbq"), "no such data folder"),
        ({"file": ""}, {"EVENHAND_STORE": "file/store"}, ("disk", "store"), "not a folder"),
    ],
)
def test_a_fault_is_named_and_the_other_checks_go_on(evenhand, hub, files, env, place, cause):
    for name, content in files.items():
        evenhand.write(name, content)
    checks = checks_in(evenhand("doctor", "--json", env=env, code=2))
    assert checks[place]["status"] == "problem" and cause in checks[place]["detail"]
    assert checks["disk", "models"]["status"] != "problem"


def test_a_program_that_has_lost_its_modules_is_told_so(evenhand, hub, bin_folder):
    (evenhand.folder / "bin").mkdir()
    alone = shutil.copy(bin_folder / "evenhand", evenhand.folder / "bin")
    result = subprocess.run([alone, "doctor", "--json"], env=evenhand.env, cwd=evenhand.folder, capture_output=True)
    assert result.returncode == 2 and "parquet.so is missing" in checks_in(result)["program", "parquet"]["detail"]
