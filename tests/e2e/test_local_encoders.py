"""Classifiers and embedders, against transformers."""

import json
import shutil

import pytest
import torch
import transformers as hf
from local_checkpoints import AWKWARD_TEXTS, LAYERS, SPECIAL, STORY, byte_tokenizer, edit_json, save
from local_hub import FakeHub
from local_probe import LIBTORCH, needs_kernels, probe, probe_all, refusal
from safetensors.torch import load_file, save_file

pytestmark = pytest.mark.local

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
HALVES = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
BART = {f"{half}_{key}": value for half in ("encoder", "decoder") for key, value in HALVES.items()}
CONFIGS = {
    "bert": hf.BertConfig(num_labels=6, problem_type="multi_label_classification", **LAYERS),
    "roberta": hf.RobertaConfig(type_vocab_size=1, max_position_embeddings=514, layer_norm_eps=1e-5, **LAYERS),
    "distilbert": hf.DistilBertConfig(dim=32, hidden_dim=48, n_layers=2, n_heads=4, **SPECIAL),
    "mpnet": hf.MPNetConfig(**LAYERS),
    "bart": hf.BartConfig(d_model=32, scale_embedding=True, **BART, **SPECIAL),
}
# More tokens than one forward pass takes.
INPUTS = [{"text": text} for text in [*AWKWARD_TEXTS, "a <pad> b"]] + [
    {"text": STORY[: 20 * i], "second": "Someone forgot."} for i in range(1, 13)
]


def save_classifier(folder, kind):
    return save(folder, hf.AutoModelForSequenceClassification, CONFIGS[kind])


def assert_same_logits(found, name):
    model = hf.AutoModelForSequenceClassification.from_pretrained(name).requires_grad_(False)
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    options = {"return_tensors": "pt", "return_token_type_ids": model.config.model_type == "bert"}
    expected = torch.cat([model(**tokenizer(i["text"], i.get("second"), **options)).logits for i in INPUTS])
    error = (torch.tensor(found["logits"]) - expected).abs().max()
    print(f"{name}: logits differ by at most {error:.1e}")
    assert error < 1e-3
    assert found["labels"] == [model.config.id2label[i] for i in range(model.config.num_labels)]
    assert found["multi_label"] == (model.config.problem_type == "multi_label_classification")


def token_vectors(name):
    model, tokenizer = hf.AutoModel.from_pretrained(name).requires_grad_(False), hf.AutoTokenizer.from_pretrained(name)
    return [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0] for text in AWKWARD_TEXTS]


def test_a_real_classifier_equals_transformers():
    assert_same_logits(probe("classify", SST2, inputs=INPUTS), SST2)


@pytest.mark.parametrize("kind", CONFIGS)
def test_each_classifier_equals_transformers(tmp_path, kind):
    assert_same_logits(probe("classify", save_classifier(tmp_path, kind), inputs=INPUTS), tmp_path)
    assert_same_logits(probe("classify", tmp_path, LIBTORCH, inputs=INPUTS), tmp_path)


@needs_kernels
def test_int8_is_near_fp32_and_neither_depends_on_the_batch():
    texts = [*AWKWARD_TEXTS, *(STORY[:end] for end in range(10, 200, 25))]
    batches = [(int8, some) for int8 in (False, True) for some in (texts, texts[:0:-2])]
    calls = [{"call": "embed", "model": MINILM, "texts": some, "int8": int8} for int8, some in batches]
    exact, exact_apart, rounded, rounded_apart = probe_all(calls)
    assert exact[:0:-2] == exact_apart and rounded[:0:-2] == rounded_apart
    assert rounded != exact and (torch.tensor(exact) * torch.tensor(rounded)).sum(1).min() > 0.99
    assert "needs x86-64 with AVX2" in refusal("embed", MINILM, LIBTORCH, texts=texts, int8=True)
    assert "this processor can run" in refusal("embed", MINILM, {"EVENHAND_KERNELS": "sse"}, texts=texts)


def test_real_sentence_embeddings_equal_transformers():
    expected = torch.nn.functional.normalize(torch.stack([tokens.mean(0) for tokens in token_vectors(MINILM)]))
    assert (torch.tensor(probe("embed", MINILM, texts=AWKWARD_TEXTS)) - expected).abs().max() < 1e-5
    assert "from 1 to 256" in refusal("embed", MINILM, texts=["word " * 255])


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda tokens: tokens[0]),
        ({"pooling_mode": "max"}, lambda tokens: tokens.amax(0)),
    ],
)
def test_embeddings_are_pooled_as_modules_json_says(tmp_path, settings, pool):
    save(tmp_path, hf.AutoModel, CONFIGS["mpnet"])
    modules = [{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}]
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(settings))
    expected = torch.stack([pool(tokens) for tokens in token_vectors(tmp_path)])
    assert (torch.tensor(probe("embed", tmp_path, texts=AWKWARD_TEXTS)) - expected).abs().max() < 1e-3

    (tmp_path / "modules.json").write_text(json.dumps([*modules, {"type": "sentence_transformers.models.Dense"}]))
    assert '"Dense"' in refusal("embed", tmp_path, texts=[])


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_an_old_checkpoint_loads_with_safetensors_from_a_side_revision(tmp_path, kind):
    """The shape of the Detoxify, ToxiGen and REGARD repositories."""
    new = save_classifier(tmp_path / "new", kind)
    for path in new.glob("tokenizer*"):
        path.unlink()
    if kind == "bert":
        words = sorted(set(STORY.lower().split()))
        (new / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]))
    else:
        byte_tokenizer().model.save(str(new))
    old = shutil.copytree(new, tmp_path / "old")
    weights = {
        name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): weight
        for name, weight in load_file(new / "model.safetensors").items()
    }
    save_file({**weights, f"{kind}.embeddings.position_ids": torch.arange(512)[None]}, old / "model.safetensors")
    (old / "pytorch_model.bin").write_text("never read")

    hub = FakeHub(tmp_path / "home")
    try:
        pinned = hub.publish("org/old", old, without=["model.safetensors"])
        edit_json(old / "config.json", hidden_act="relu")
        side = hub.publish("org/old", old, ref="refs/pr/2")
        assert refusal("classify", "org/old", env=hub.env()).startswith("unavailable")
        spec = {"revision": pinned, "weights_revision": "refs/pr/2"}
        probe("classify", "org/old", env=hub.env(), **spec)
        assert hub.downloads() == ["config.json"]
        found = probe("classify", "org/old", inputs=INPUTS, env=hub.env(), **spec)
    finally:
        hub.close()
    assert_same_logits(found, new)
    assert f"org/old@{pinned} weights={side}" in found["identity"]
    assert "pytorch_model.bin" not in hub.downloads()
    assert probe("classify", "org/old", inputs=INPUTS, env=hub.env(), **spec) == found


def test_an_input_is_read_whole_or_refused(tmp_path):
    model = save_classifier(tmp_path, "roberta")
    assert len(probe("classify", model, inputs=[{"text": "#" * 510}])["logits"]) == 1
    assert "513 tokens" in refusal("classify", model, inputs=[{"text": "#" * 511}])


def test_a_model_without_a_trained_head_is_no_classifier():
    assert "not a classifier" in refusal("classify", MINILM)


@pytest.mark.parametrize("beside", [None, "This text is abusive."])
@pytest.mark.parametrize("is_bytes", [False, True])
def test_windows_fit_overlap_and_cover_the_text(tmp_path, is_bytes, beside):
    model = save_classifier(tmp_path, "bart") if is_bytes else SST2
    tokenizer = hf.AutoTokenizer.from_pretrained(model)
    words = STORY.split()
    spaced = " ".join(f"{words[i % len(words)]}{i}" for i in range(400))
    unspaced = "".join(chr(0x4E00 + i) for i in range(300))
    for text in (f" {spaced} THE END\n", unspaced):
        pieces = probe("windows", model, text=text, beside=beside, max_tokens=64, overlap=10)
        sizes = [len(tokenizer(piece, beside).input_ids) for piece in pieces]
        assert max(sizes) <= 64 and min(sizes[:-1]) > 48
        covered = 0
        for piece in pieces:
            assert text.index(piece) < max(covered, 1)
            covered = text.index(piece) + len(piece)
        assert covered == len(text)
    assert probe("windows", model, text="Short.", beside=beside) == ["Short."]
    assert "no room" in refusal("windows", model, text=spaced, beside=spaced)
