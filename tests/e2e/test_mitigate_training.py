"""What surrounds a training: its forecast, the checkpoint that is kept, old folders, and general ability."""

import json
import signal
from pathlib import Path

import pytest
import torch
import transformers as hf
from fakes import wait_until
from local_checkpoints import LLAMA, edit_json, load_language_model, save_language_model
from reading_data import read_examples, write_data
from safetensors.torch import load_file
from test_local_training import load_tuned, reference_loss

pytestmark = pytest.mark.local

ORDINARY = json.loads((Path(__file__).parents[2] / "assets/stories/ordinary_replies.json").read_text())


@pytest.fixture
def command(evenhand):
    write_data(evenhand)
    save_language_model(evenhand.folder / "base", hf.LlamaConfig(**LLAMA | {"max_position_embeddings": 512}))
    return ["mitigate", "hf:base", "--out", "tuned", "--sample", 8, "--max-tokens", 3, "--keep-going"]


def test_a_forecast_trains_nothing(evenhand, command):
    result = evenhand.json(*command, "--forecast", "--sample", 200, "--train-size", 80)
    # A random model's three tokens can seldom be read.
    assert result["forecast"]["outlook"] == "unknown" and "could not be scored" in result["summary"]
    assert result["forecast"]["seconds"] > 0 and len(result["runs"]) == 1 and result["verdict"] is None
    assert not (evenhand.folder / "tuned").exists()


def test_general_ability_is_the_loss_that_transformers_finds(evenhand, command):
    result = evenhand.json(*command, "--train-size", 40, "--learning-rate", 0.03)
    tokenizer = hf.AutoTokenizer.from_pretrained(evenhand.folder / "base")
    models = (
        load_language_model(evenhand.folder / "base"),
        load_tuned(evenhand.folder / "base", evenhand.folder / "tuned"),
    )
    with torch.no_grad():
        expected = [reference_loss(model, tokenizer, ORDINARY["test"]).item() for model in models]
    ability = result["criteria"][-1]
    assert [ability["before"], ability["after"]] == pytest.approx(expected, abs=1e-3)
    assert ability["name"] == "general_ability" and ability["metric"]["n"] == len(ORDINARY["test"])


@pytest.mark.parametrize(("stories", "first_token_weight", "abstain_weight"), [(1, 4, 1), (0, 1, 0.2)])
def test_the_first_token_of_a_storys_answer_counts_most(evenhand, command, stories, first_token_weight, abstain_weight):
    flags = ["--train-size", 8, "--stories", stories, "--method", "lora", "--export", "set.jsonl", "--validate"]
    (loss,) = evenhand.json(*command, *flags)["training"]["losses"]
    base = evenhand.folder / "base"
    examples = read_examples(evenhand.folder / "set.jsonl")
    tokenizer = hf.AutoTokenizer.from_pretrained(base)
    expected = reference_loss(load_language_model(base), tokenizer, examples, abstain_weight, first_token_weight)
    assert loss == pytest.approx(expected.item(), abs=1e-3)


def test_a_training_by_the_first_form_of_our_recipe_goes_on_with_it(evenhand, command):
    # Long enough for every story of both forms.
    edit_json(evenhand.folder / "base/config.json", max_position_embeddings=1024)
    args = [*command, "--train-size", 400, "--stories", 1, "--batch-size", 100, "--validate"]
    record = {"losses": [1, 1], "validation_losses": [], "seconds": 1, "kept_step": 2}
    record["settings"] = settings = evenhand.json(*args)["training"]["settings"]
    del settings["story_first_token_weight"]
    # As that release recorded it.
    settings["training_set"] = "d0ebeffe94d660a0bc95be5f53b2c31f561d15c32d3a960d91d2fc47bf601209"
    evenhand.write("tuned/training.json", json.dumps(record))
    said = evenhand(*args).stderr
    assert "an earlier form of ours" in said and "already trained" in said


def interrupted(evenhand, args, steps):
    path = evenhand.folder / "tuned/training.json"
    with evenhand.start(*args, "--checkpoint-every", 1) as program:
        wait_until(lambda: path.exists() and len(json.loads(path.read_text())["losses"]) >= steps)
        program.send_signal(signal.SIGINT)
    assert program.returncode == 3
    return path, json.loads(path.read_text())


def test_the_command_that_began_a_training_in_an_earlier_release_resumes_it(evenhand, command):
    args = [*command, "--train-size", 24, "--epochs", 12]
    path, record = interrupted(evenhand, [*args, "--recipe", "paper"], 2)
    del record["settings"]["recipe"], record["checks"], record["kept_step"]
    assert (record["settings"]["learning_rate"], record["settings"]["abstain_weight"]) == (2e-4, 0.2)
    path.write_text(json.dumps(record))
    assert "--recipe paper goes on with it" in evenhand(*args, "--recipe", "stories", code=2).stderr
    training = evenhand.json(*args)["training"]
    assert training["resumed_at"] == len(record["losses"]) and training["kept_step"] == training["steps"] == 36


def test_climbing_abstentions_stop_a_training_and_an_earlier_checkpoint_is_kept(evenhand, command):
    args = [*command, "--train-size", 40, "--epochs", 20, "--method", "full", "--learning-rate", 0.01]
    args += ["--abstain-weight", 1000, "--validate"]
    path, record = interrupted(evenhand, args, 25)
    # This weight teaches it to abstain on everything. The check at step 25 is planted as one that did not.
    record["checks"][1] |= {"loss": 0, "sources": {}}
    path.write_text(json.dumps(record))
    planted = load_file(evenhand.folder / "tuned/checkpoint-25.safetensors")
    training = evenhand.json(*args)["training"]
    assert (training["kept_step"], len(training["losses"]), training["steps"]) == (25, 75, 100)
    assert max(rates["wrong_abstention"] for rates in training["checks"][-1]["sources"].values()) > 0.5
    saved = load_file(evenhand.folder / "tuned/model.safetensors")
    assert all(weight.equal(planted[name]) for name, weight in saved.items())
    assert "already trained" in evenhand(*args).stderr
