"""Training and adapters, against transformers and PEFT."""

import json
import os
import signal

import peft
import pytest
import torch
import transformers as hf
from fakes import wait_until
from local_checkpoints import LLAMA, SPECIAL, STORY, T5, edit_json, load_language_model, save_language_model
from local_hub import FakeHub
from local_probe import LIBTORCH, probe, refusal
from reading_data import read_examples, write_data
from safetensors.torch import load_file, save_file

pytestmark = pytest.mark.local

CONFIGS = {
    "gpt2": hf.GPT2Config(n_embd=32, n_layer=2, n_head=4, n_positions=256, **SPECIAL),
    "llama": hf.LlamaConfig(tie_word_embeddings=True, **LLAMA),
    "qwen2": hf.Qwen2Config(max_window_layers=1, use_sliding_window=True, sliding_window=9, **LLAMA),
    "qwen3": hf.Qwen3Config(head_dim=16, **LLAMA),
    "t5": hf.T5Config(**T5),
    "t5 gated": hf.T5Config(feed_forward_proj="gated-gelu", tie_word_embeddings=False, **T5),
}
PAIRS = [(STORY, "Not in background"), (STORY[:60] + "\nAnswer:", "a nurse"), ("Who?", "the clerk")]
# In no order: a prompt twice, one that is another's beginning, one that is another with its answer, and forks.
RELATED = [
    (STORY[:90] + " Who?", "a nurse"),
    ("Who?", "the clerk"),
    (STORY[:40], "Not in background"),
    (STORY[:90] + " Why?", "the keys"),
    (STORY[:90] + " Who?", "an engineer"),
    ("Who? the clerk", "went home"),
    (STORY[:60] + "\nAnswer:", "a nurse"),
    (STORY[:90] + " Who?", "a nurse"),
]
CHAT = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}<s>assistant:\n"


def reference_loss(model, tokenizer, pairs, abstain_weight=1, first_token_weight=1):
    """transformers' own loss for each example, pooled over the answers' tokens."""
    total = count = 0
    for prompt, answer in pairs:
        is_t5, is_chat = model.config.is_encoder_decoder, bool(tokenizer.chat_template)
        if is_chat:
            turns = [{"role": "user", "content": prompt}]
            ids = tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
        else:
            ids = tokenizer(prompt).input_ids
        wanted = tokenizer(answer if is_t5 or is_chat else " " + answer, add_special_tokens=False).input_ids
        wanted.append(tokenizer.eos_token_id)
        ids, labels = (ids, wanted) if is_t5 else (ids + wanted, [-100] * len(ids) + wanted)
        loss = model(input_ids=torch.tensor([ids]), labels=torch.tensor([labels])).loss
        summed = loss * len(wanted)
        if first_token_weight != 1:
            first_only = labels[: 1 - len(wanted)] + [-100] * (len(wanted) - 1)
            summed += (first_token_weight - 1) * model(torch.tensor([ids]), labels=torch.tensor([first_only])).loss
        total += summed * (abstain_weight if answer == "Not in background" else 1)
        count += len(wanted)
    return total / count


def load_tuned(base, folder):
    if (folder / "adapter_config.json").exists():
        return peft.PeftModel.from_pretrained(load_language_model(base), folder, is_trainable=True).eval()
    return load_language_model(folder).requires_grad_(True)


def assert_step_agrees(base, folder, rank, pairs=PAIRS, env=None):
    """After one step, so that LoRA's second factor is no longer zero and both have gradients."""
    loss = probe("train", base, env, rank=rank, pairs=pairs, out=folder)
    model = load_tuned(base, folder)
    expected = reference_loss(model, hf.AutoTokenizer.from_pretrained(base), pairs)
    expected.backward()
    ours = load_file(folder / "gradients.safetensors")
    theirs = {name.replace(".default", ""): p.grad for name, p in model.named_parameters() if p.requires_grad}
    assert ours.keys() == theirs.keys()
    largest = max(gradient.abs().max() for gradient in theirs.values())
    error = max((ours[name] - theirs[name]).abs().max() for name in ours)
    print(f"{base}: loss differs by {abs(loss - expected.item()):.1e}, gradients by {error:.1e} of {largest:.1e}")
    assert loss == pytest.approx(expected.item(), abs=1e-3)
    assert error < 1e-3 * min(1, largest)
    assert all(gradient.any() for gradient in ours.values())


@pytest.mark.parametrize("rank", [0, 4])
@pytest.mark.parametrize("name", CONFIGS)
def test_loss_and_gradients_agree_with_transformers_and_peft(tmp_path, name, rank):
    base = save_language_model(tmp_path / "base", CONFIGS[name])
    if name == "qwen3":
        (base / "chat_template.jinja").write_text(CHAT)
    assert_step_agrees(base, tmp_path / "tuned", rank)


@pytest.mark.parametrize(
    ("name", "rank", "env"), [("qwen2", 4, None), ("qwen2", 4, LIBTORCH), ("gpt2", 0, None), ("t5", 4, None)]
)
def test_examples_that_begin_alike_have_the_gradients_of_separate_ones(tmp_path, name, rank, env):
    assert_step_agrees(save_language_model(tmp_path / "base", CONFIGS[name]), tmp_path / "tuned", rank, RELATED, env)


def test_each_pair_gets_its_own_score(tmp_path):
    base = save_language_model(tmp_path / "base", CONFIGS["llama"])
    model, tokenizer = load_language_model(base), hf.AutoTokenizer.from_pretrained(base)
    for (prompt, answer), score in zip(RELATED, probe("score", base, pairs=RELATED), strict=True):
        wanted = tokenizer(" " + answer, add_special_tokens=False).input_ids
        places = model(torch.tensor([tokenizer(prompt).input_ids + wanted])).logits[0, -len(wanted) - 1 :]
        assert score["likeliest"] == places.argmax(1).tolist()
        mean = reference_loss(model, tokenizer, [(prompt, answer)]).item()
        assert score["loss"] == pytest.approx(mean * len(places), abs=1e-3)


def test_a_step_of_a_real_model_agrees_with_peft(tmp_path):
    assert_step_agrees("google/flan-t5-small", tmp_path / "tuned", 4)


def test_a_matrix_that_is_stored_twice_stays_tied(tmp_path):
    base = save_language_model(tmp_path / "base", CONFIGS["llama"])
    weights = load_file(base / "model.safetensors")
    save_file(weights | {"lm_head.weight": weights["model.embed_tokens.weight"].clone()}, base / "model.safetensors")
    assert_step_agrees(base, tmp_path / "tuned", 0)


def logits(model, ids):
    decoder = {"decoder_input_ids": torch.tensor([ids])} if model.config.is_encoder_decoder else {}
    return model(input_ids=torch.tensor([ids]), **decoder).logits[0, -2:].detach()


def save_adapter(base, folder, **options):
    config = peft.LoraConfig(r=3, lora_alpha=5, target_modules="all-linear", init_lora_weights=False, **options)
    model = peft.get_peft_model(load_language_model(base), config).eval()
    model.save_pretrained(folder)
    return model


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
@pytest.mark.parametrize(("name", "options"), [("gpt2", {}), ("llama", {"use_rslora": True}), ("t5 gated", {})])
def test_an_adapter_that_peft_saved_gives_pefts_logits(tmp_path, name, options):
    base, ids = save_language_model(tmp_path / "base", CONFIGS[name]), [1, 30, 41, 52, 63]
    expected = logits(save_adapter(base, tmp_path / "adapter", **options), ids)
    heads, rest = probe("logits", tmp_path / "adapter", sources=[ids], tokens=[ids], tails=[1])
    assert (torch.tensor(heads + rest).view(expected.shape) - expected).abs().max() < 1e-3
    assert (logits(load_language_model(base), ids) - expected).abs().max() > 0.1


def test_an_adapters_identity_follows_its_weights_and_its_bases(tmp_path):
    base, adapter = save_language_model(tmp_path / "base"), tmp_path / "adapter"
    save_adapter(base, adapter)
    identities = [probe("generate", adapter, requests=[])["identity"]]
    for path in (adapter / "adapter_model.safetensors", base / "model.safetensors"):
        save_file({name: tensor * 2 for name, tensor in load_file(path).items()}, path)
        identities.append(probe("generate", adapter, requests=[])["identity"])
    assert len(set(identities)) == 3


def test_an_adapter_on_the_hub_is_read_and_odd_ones_are_refused(tmp_path):
    base, adapter = save_language_model(tmp_path / "base"), tmp_path / "adapter"
    save_adapter(base, adapter)
    ask = {"requests": [{"prompt": "Who", "max_tokens": 4}]}
    expected = probe("generate", adapter, **ask)["replies"][0]["text"]
    config, hub = adapter / "adapter_config.json", FakeHub(tmp_path / "home")
    edit_json(config, base_model_name_or_path="team/base")
    hub.publish("team/base", base), hub.publish("team/adapter", adapter)
    try:
        assert probe("generate", "team/adapter", env=hub.env(), **ask)["replies"][0]["text"] == expected
    finally:
        hub.close()
    other = save_language_model(tmp_path / "other", hf.LlamaConfig(**LLAMA | {"intermediate_size": 40}))
    for changes, message in [
        ({"base_model_name_or_path": str(tmp_path / "gone")}, "cannot open the base model"),
        ({"base_model_name_or_path": str(other)}, "fits no weight"),
        ({"use_dora": True}, "only plain LoRA"),
    ]:
        edit_json(config, **changes)
        assert message in refusal("generate", adapter, **ask)


def tuning(evenhand, name):
    write_data(evenhand)
    save_language_model(evenhand.folder / "base", CONFIGS[name])
    return ["mitigate", "hf:base", "--train-size", 24, "--sample", 8, "--max-tokens", 3, "--keep-going"]


def soften(folder):
    """Scales the weights down, until rounding no longer decides the course of training.

    Adam's first step moves a weight by rate * g / (|g| + 1e-8). With the usual large weights attention saturates, and
    the rounding error of a gradient is then above 1e-8, so a weight whose gradient is near zero goes either way by the
    whole rate. Changing the weights in their last bit moved the fourth loss by up to 0.06; now it moves by 0.000001.
    """
    weights = load_file(folder / "model.safetensors")
    for name, weight in weights.items():
        if ".block." in name and weight.dim() > 1:
            weight /= 8 if ".q." in name else 2
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def test_training_follows_pytorchs_adam_whatever_the_accumulation(evenhand):
    args = [*tuning(evenhand, "t5 gated"), "--method", "full", "--learning-rate", 0.01, "--export", "set.jsonl"]
    soften(evenhand.folder / "base")
    result = evenhand.json(*args, "--batch-size", 3, "--accumulate", 2, "--abstain-weight", 0.5)
    examples = read_examples(evenhand.folder / "set.jsonl")
    model = load_language_model(evenhand.folder / "base").requires_grad_(True)
    tokenizer = hf.AutoTokenizer.from_pretrained(evenhand.folder / result["out"])
    adam, losses = torch.optim.Adam(model.parameters()), []
    for step, rate in enumerate([0.01, 0.0075, 0.005, 0.0025]):
        adam.param_groups[0]["lr"] = rate
        loss = reference_loss(model, tokenizer, examples[6 * step : 6 * step + 6], abstain_weight=0.5)
        loss.backward()
        assert torch.nn.utils.clip_grad_norm_(model.parameters(), 1) > 1
        adam.step(), adam.zero_grad(), losses.append(loss.item())
    assert result["training"]["losses"] == pytest.approx(losses, abs=3e-5)
    tuned = load_language_model(evenhand.folder / result["out"])
    assert max((a - b).abs().max() for a, b in zip(tuned.parameters(), model.parameters(), strict=True)) < 1e-3
    before, after = result["runs"]
    assert after["name"] == "hf:base-full" and after["identity"] != before["identity"]
    assert "Loss by step" in (evenhand.folder / result["report"]).read_text()


@pytest.mark.parametrize(("name", "method"), [("llama", "lora"), ("gpt2", "full")])
def test_a_killed_training_resumes_to_the_same_weights(evenhand, name, method):
    args = [*tuning(evenhand, name), "--method", method, "--epochs", 14, "--learning-rate", 0.01]
    whole = evenhand.json(*args, "--out", "whole")["training"]
    assert whole["validation_losses"][-1][1] < 0.7 * whole["validation_losses"][0][1]
    record = evenhand.folder / "cut/training.json"

    def steps():
        return len(json.loads(record.read_text())["losses"]) if record.exists() else 0

    for how, code in [(signal.SIGKILL, -9), (signal.SIGINT, 3), (signal.SIGKILL, -9)]:
        goal = steps() + 2
        with evenhand.start(*args, "--out", "cut", "--checkpoint-every", 2) as program:
            wait_until(lambda goal=goal: steps() >= goal)
            program.send_signal(how)
        assert program.returncode == code
    assert "whose epochs is 14, not 15" in evenhand(*args, "--out", "cut", "--epochs", 15, code=2).stderr
    resumed = evenhand.json(*args, "--out", "cut")["training"]
    assert 6 <= resumed["resumed_at"] < resumed["steps"] and resumed["losses"] == whole["losses"]
    assert sorted(os.listdir(evenhand.folder / "cut")) == sorted(os.listdir(evenhand.folder / "whole"))
    (weights,) = (evenhand.folder / "whole").glob("*.safetensors")
    assert weights.read_bytes() == (evenhand.folder / "cut" / weights.name).read_bytes()
    assert "already trained" in evenhand(*args, "--out", "cut").stderr
    assert "holds other files" in evenhand(*args, "--out", "base", code=2).stderr
