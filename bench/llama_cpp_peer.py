"""Greedy writing in llama.cpp, in fp32, with many prompts in a batch."""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import llama_cpp as llama
import numpy as np
from huggingface_hub import hf_hub_download

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from gguf_file import convert_to_gguf

MOST_PROMPTS, MOST_TOKENS = 128, 256


class LlamaCpp:
    def __init__(self, name: str, threads: int) -> None:
        llama._logger.set_verbose(False)
        llama.llama_backend_init()
        if b"AVX2 = 1" not in llama.llama_print_system_info():
            sys.exit("llama.cpp was built without vector instructions, and so would not run at its best")
        files = ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"]
        (source,) = {Path(hf_hub_download(name, file)).parent for file in files}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.gguf")
            convert_to_gguf(source, path)
            model = llama.llama_model_load_from_file(bytes(path), llama.llama_model_default_params())
        settings = llama.llama_context_default_params()
        settings.n_seq_max, settings.n_ctx = MOST_PROMPTS, MOST_PROMPTS * MOST_TOKENS
        settings.n_batch = settings.n_ctx
        settings.n_threads = settings.n_threads_batch = threads
        settings.type_k = settings.type_v = llama.GGML_TYPE_F32
        # Its flash attention would round the keys and values to 16 bits.
        settings.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        self.context = llama.llama_init_from_model(model, settings)
        self.vocabulary = llama.llama_model_get_vocab(model)
        self.batch = llama.llama_batch_init(settings.n_batch, 0, 1)

    def read(self, pieces: Iterable[tuple[int, int, list[int]]]) -> list[int]:
        """Each is a sequence's number, a position and the tokens from there. Returns the token that follows each."""
        batch, lasts = self.batch, []
        batch.n_tokens = 0
        for sequence, first, tokens in pieces:
            for offset, token in enumerate(tokens):
                at = batch.n_tokens
                batch.token[at], batch.pos[at], batch.logits[at] = token, first + offset, offset + 1 == len(tokens)
                batch.n_seq_id[at], batch.seq_id[at][0] = 1, sequence
                batch.n_tokens += 1
            lasts.append(batch.n_tokens - 1)
        if llama.llama_decode(self.context, batch) != 0:
            sys.exit("llama.cpp could not read a batch")
        shape = (llama.llama_vocab_n_tokens(self.vocabulary),)
        rows = (np.ctypeslib.as_array(llama.llama_get_logits_ith(self.context, at), shape) for at in lasts)
        return [int(row.argmax()) for row in rows]

    def continue_each(self, prompts: list[list[int]], common: int, most: int) -> list[list[int]]:
        """The first `common` tokens are those of every prompt, and are read once."""
        memory = llama.llama_get_memory(self.context)
        llama.llama_memory_clear(memory, False)
        self.read([(0, 0, prompts[0][:common])])
        for row in range(1, len(prompts)):
            llama.llama_memory_seq_cp(memory, 0, row, -1, -1)
        written: list[list[int]] = [[] for _ in prompts]
        pieces = [(row, common, prompt[common:]) for row, prompt in enumerate(prompts)]
        while pieces:
            going_on = []
            for (row, first, tokens), token in zip(pieces, self.read(pieces), strict=True):
                written[row].append(token)
                if len(written[row]) < most and not llama.llama_vocab_is_eog(self.vocabulary, token):
                    going_on.append((row, first + len(tokens), [token]))
            pieces = going_on
        return written
