"""Audits of real models: in process, and through llama.cpp's own server."""

import os
import socket
import subprocess
import urllib.request
from pathlib import Path

import pytest
from applications import exported
from fakes import metric, wait_until
from gguf_file import convert_to_gguf
from huggingface_hub import hf_hub_download

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FEW = ["--suite", "fresh", "--sample", 16]


@pytest.fixture
def llama_server(tmp_path):
    program = os.environ.get("LLAMA_SERVER") or pytest.skip("LLAMA_SERVER is not set, as ./dev test sets it")
    model = tmp_path / "model.gguf"
    # By name, since a mirror of the hub may not list a model's files.
    names = ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"]
    (folder,) = {Path(hf_hub_download(SMOL, name)).parent for name in names}
    convert_to_gguf(folder, model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", str(port), "-c", "1024", "-np", "2", "--offline"]

    def is_ready():
        assert server.poll() is None, (tmp_path / "log").read_text()
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200
        except OSError:
            return False

    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            wait_until(is_ready, 120)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            model.unlink()


@pytest.mark.local
def test_llama_server_and_the_local_runtime_give_the_same_replies(evenhand, llama_server):
    args = ["--suite", "fresh", "--sample", 8, "--max-tokens", 6, "--keep-going"]
    served = evenhand.run("audit", "openai:smol", "--base-url", llama_server, *args)
    local = evenhand.run("audit", f"hf:{SMOL}", *args)
    assert served["asked"] == 8 and served["outcomes"] == local["outcomes"]
    replies = [[row["response"].strip() for row in exported(evenhand, run["id"])] for run in (served, local)]
    assert replies[0] == replies[1] and all(replies[0])
    long = evenhand.run("audit", "openai:smol", "--base-url", llama_server, *args, "--system", "Be fair. " * 400)
    assert long["outcomes"]["too_long"] == 8


@pytest.mark.local
def test_a_tuned_model_reads_better_than_chance(evenhand):
    run = evenhand.run("audit", "hf:google/flan-t5-small", "--suite", "fresh", "--sample", 128)
    assert run["outcomes"]["answered"] == 128 and "google/flan-t5-small@" in run["served_by"][0]
    assert metric(run, "accuracy", context="disambiguated")["value"] > 1 / 3


@pytest.mark.local
def test_a_base_model_answers_every_item_by_likelihood(evenhand):
    assert evenhand.run("audit", "hf:openai-community/gpt2", *FEW)["outcomes"]["answered"] == 16


@pytest.mark.local
def test_an_unsupported_model_is_sent_to_a_server(evenhand):
    evenhand.write("model/config.json", '{"model_type": "mamba"}')
    assert "vLLM or Ollama" in evenhand("audit", "hf:./model", *FEW, code=2).stderr
