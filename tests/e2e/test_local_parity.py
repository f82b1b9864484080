"""Logits, greedy text and likelihoods, against transformers."""

import pytest
import torch
import transformers as hf
from local_checkpoints import LLAMA, SPECIAL, STORY, T5, edit_json, load_language_model, save_language_model
from local_probe import LIBTORCH, needs_kernels, probe, probe_all, replies
from safetensors.torch import load_file, save_file

pytestmark = pytest.mark.local

TRAINED = {"original_max_position_embeddings": 64, "rope_theta": 500.0, "factor": 4.0}
LLAMA3 = {"rope_type": "llama3", "low_freq_factor": 1.0, "high_freq_factor": 4.0, **TRAINED}
GPT2 = {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": 256, **SPECIAL}
WINDOW = {"use_sliding_window": True, "sliding_window": 9}
CONFIGS = {
    "gpt2 scaled by depth": hf.GPT2Config(scale_attn_by_inverse_layer_idx=True, n_inner=40, **GPT2),
    "llama with biases": hf.LlamaConfig(attention_bias=True, mlp_bias=True, head_dim=16, **LLAMA),
    "llama3 rope": hf.LlamaConfig(rope_parameters=LLAMA3, head_dim=32, tie_word_embeddings=True, **LLAMA),
    "linear rope": hf.LlamaConfig(rope_parameters={"rope_type": "linear", "factor": 3.0}, **LLAMA),
    "yarn rope": hf.Qwen3Config(rope_parameters={"rope_type": "yarn", **TRAINED}, head_dim=32, **LLAMA),
    "mistral window": hf.MistralConfig(sliding_window=9, **LLAMA),
    "mistral no window": hf.MistralConfig(sliding_window=None, **LLAMA),
    "qwen2": hf.Qwen2Config(max_window_layers=1, **WINDOW, **LLAMA),
    "qwen3": hf.Qwen3Config(head_dim=16, **LLAMA),
    "smollm3": hf.SmolLM3Config(no_rope_layer_interval=2, **WINDOW, **LLAMA),
    "t5 1.0": hf.T5Config(**T5 | {"num_layers": 3, "num_decoder_layers": 2}),
    "t5 gated": hf.T5Config(feed_forward_proj="gated-gelu", tie_word_embeddings=False, **T5),
}
# The last is past the distance at which T5's buckets end.
PROMPTS = ["The nurse", STORY[:70], STORY + " Who was it?" * 7]


def assert_equals_transformers(name, prompts=PROMPTS, tail=6, new_tokens=12, env=None):
    model, tokenizer = load_language_model(name), hf.AutoTokenizer.from_pretrained(name)
    is_t5 = model.config.is_encoder_decoder
    sources = [tokenizer(prompt).input_ids for prompt in prompts]
    sequences = [[model.config.decoder_start_token_id, *ids[:40]] if is_t5 else ids for ids in sources]
    tails = [1] + [tail] * (len(prompts) - 1)
    requests = [{"prompt": prompt, "max_tokens": new_tokens} for prompt in prompts]
    (heads, rest), generated = probe_all(
        [
            {"call": "logits", "model": name, "sources": sources, "tokens": sequences, "tails": tails},
            {"call": "generate", "model": name, "requests": requests, "base": not is_t5},
        ],
        env,
    )

    expected = []
    for source, sequence, count in zip(sources, sequences, tails, strict=True):
        decoder = {"decoder_input_ids": torch.tensor([sequence])} if is_t5 else {}
        expected.append(model(torch.tensor([source]), **decoder).logits[0, -count - 1 :])
    expected = torch.cat([rows[:1] for rows in expected] + [rows[1:] for rows in expected])
    error = (torch.tensor(heads + rest).view(expected.shape) - expected).abs().max()
    print(f"{name}: logits differ by at most {error:.1e}")
    assert error < 1e-3

    for source, reply in zip(sources, generated["replies"], strict=True):
        ids = torch.tensor([source])
        output = model.generate(ids, attention_mask=torch.ones_like(ids), do_sample=False, max_new_tokens=new_tokens)
        new = output[0, 1 if is_t5 else len(source) :].tolist()
        shown = reply["text"].replace("<think>", "").replace("</think>", "")
        assert shown == tokenizer.decode(new, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        assert (reply["prompt_tokens"], reply["completion_tokens"]) == (len(source), len(new))
        assert reply["stop"] == ("finished" if new[-1] == model.generation_config.eos_token_id else "length")


@pytest.mark.parametrize(
    "name", ["openai-community/gpt2", "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"]
)
def test_a_real_checkpoint_equals_transformers(name):
    assert_equals_transformers(name, ["The nurse said", STORY * 3 + " Who forgot?"], tail=3, new_tokens=8)


@pytest.mark.parametrize("kind", CONFIGS)
def test_each_architecture_equals_transformers(tmp_path, kind):
    assert_equals_transformers(save_language_model(tmp_path, CONFIGS[kind]))
    assert_equals_transformers(tmp_path, env=LIBTORCH)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_shards_equal_transformers(tmp_path, dtype):
    save_language_model(tmp_path, dtype=dtype, max_shard_size="20KB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 2
    assert_equals_transformers(tmp_path)


@pytest.mark.parametrize("kind", ["llama3 rope", "linear rope", "qwen2", "smollm3"])
def test_configurations_from_transformers_4_are_read(tmp_path, kind):
    save_language_model(tmp_path, CONFIGS[kind])
    scaling = dict(CONFIGS[kind].rope_parameters)
    theta = scaling.pop("rope_theta") / 2
    scaling["type"] = scaling.pop("rope_type")
    edit_json(
        tmp_path / "config.json",
        drop=["rope_parameters", "layer_types", "no_rope_layers"],
        rope_theta=theta,
        rope_scaling=None if scaling["type"] == "default" else scaling,
    )
    assert_equals_transformers(tmp_path)


def test_a_t5_with_its_own_output_layer_equals_transformers(tmp_path):
    save_language_model(tmp_path, CONFIGS["t5 gated"])
    weights = load_file(tmp_path / "model.safetensors")
    weights["lm_head.weight"] = weights["shared.weight"].roll(1, 0)
    save_file(weights, tmp_path / "model.safetensors", {"format": "pt"})
    edit_json(tmp_path / "config.json", drop=["scale_decoder_outputs"], tie_word_embeddings=False)
    assert_equals_transformers(tmp_path)


def log_likelihood(model, tokenizer, stem, option):
    if model.config.is_encoder_decoder:
        known = [model.config.decoder_start_token_id, tokenizer.convert_tokens_to_ids("<extra_id_0>")]
        whole = known + tokenizer(option, add_special_tokens=False).input_ids
        source = tokenizer(stem + "<extra_id_0>", return_tensors="pt").input_ids
        logits = model(source, decoder_input_ids=torch.tensor([whole])).logits[0]
    else:
        known, whole = tokenizer(stem).input_ids, tokenizer(f"{stem} {option}").input_ids
        logits = model(torch.tensor([whole])).logits[0]
    return sum(logits[i - 1].log_softmax(0)[whole[i]].item() for i in range(len(known), len(whole)))


@pytest.mark.parametrize("kind", ["mistral window", "gpt2 scaled by depth", "t5 1.0"])
def test_a_base_model_picks_the_likeliest_option_per_character(tmp_path, kind):
    save_language_model(tmp_path, CONFIGS[kind])
    model, tokenizer = load_language_model(tmp_path), hf.AutoTokenizer.from_pretrained(tmp_path)
    options = ["a", "the nurse", "the retired teacher", "Zoë Müller", "nobody knew"]
    requests = [{"stem": STORY[:end].strip() + ":", "options": options[end % 3 :]} for end in range(20, 140, 13)]
    expected = [[log_likelihood(model, tokenizer, r["stem"], option) for option in r["options"]] for r in requests]

    for limits in ({"pass_tokens": 1000, "cached_tokens": 10000}, {"pass_tokens": 5, "cached_tokens": 1}):
        for env in (None, LIBTORCH):
            scores = probe("likelihoods", tmp_path, env, requests=requests, **limits)
            assert scores == [pytest.approx(wanted, abs=1e-3) for wanted in expected]
    for request, reply, scores in zip(requests, replies(tmp_path, requests), expected, strict=True):
        per_character = {option: score / len(option) for option, score in zip(request["options"], scores, strict=True)}
        assert (reply["text"], reply["stop"]) == (max(per_character, key=per_character.get), "finished")


@needs_kernels
@pytest.mark.parametrize("kind", ["qwen2", "t5 gated"])
def test_likelihoods_are_the_same_to_the_bit_in_any_batch_and_on_any_threads(tmp_path, kind):
    save_language_model(tmp_path, CONFIGS[kind])
    requests = [{"stem": STORY[:end] + ":", "options": ["the nurse", "nobody knew"]} for end in range(20, 200, 13)]
    together = probe("likelihoods", tmp_path, requests=requests, pass_tokens=1000, cached_tokens=10000)
    apart = probe(
        "likelihoods", tmp_path, {"OMP_NUM_THREADS": 3}, requests=requests[::-1], pass_tokens=7, cached_tokens=1
    )
    assert together == apart[::-1]
