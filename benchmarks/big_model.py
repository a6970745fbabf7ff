"""Loads and runs a GGUF with the shape of Llama 2 13B, for its memory, load progress and deadlines.

python -m benchmarks.big_model

The weights are random, so what it says is noise. It needs 8 GB of disk and 12 GB of memory.
"""

import asyncio
import tempfile
import time
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import psutil

from benchmarks.results import once
from vtuber.engines.catalogue import chat_model
from vtuber.engines.cores import CoreBudget
from vtuber.engines.llama.model import LocalModel
from vtuber.engines.llama.requests import Config
from vtuber.world.messages import Loading, Notice, Update
from vtuber.world.protocols import Message, Prompt

LAYERS, WIDTH, HIDDEN, HEADS = 40, 5120, 13824, 40
Q4_0 = gguf.GGMLQuantizationType.Q4_0


def write_model(file: Path) -> None:
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_block_count(LAYERS)
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    donor = gguf.GGUFReader(chat_model("smollm2-135m").path).fields
    for key, field in donor.items():
        if key.startswith("tokenizer."):
            writer.add_key_value(key, field.contents(), *field.types)
    vocabulary = len(donor["tokenizer.ggml.tokens"].data)
    noise = gguf.quantize(np.random.default_rng(0).normal(0, 0.02, (512, WIDTH)).astype(np.float32), Q4_0)
    blocks = np.resize(noise, vocabulary * noise.shape[1])

    def matrix(name: str, rows: int, columns: int) -> None:
        weights = blocks[: rows * columns // 32 * 18].reshape(
            rows, -1
        )  # a Q4_0 block is 32 weights in 18 bytes
        writer.add_tensor(f"{name}.weight", weights, raw_dtype=Q4_0)

    norms = [f"blk.{layer}.{part}" for layer in range(LAYERS) for part in ("attn_norm", "ffn_norm")]
    for name in ("output_norm", *norms):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("token_embd", "output"):
        matrix(name, vocabulary, WIDTH)
    shapes = {f"attn_{part}": (WIDTH, WIDTH) for part in ("q", "k", "v", "output")}
    shapes |= {"ffn_gate": (HIDDEN, WIDTH), "ffn_up": (HIDDEN, WIDTH), "ffn_down": (WIDTH, HIDDEN)}
    for layer in range(LAYERS):
        for name, shape in shapes.items():
            matrix(f"blk.{layer}.{name}", *shape)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


async def run(file: Path) -> dict[str, Any]:
    updates: list[tuple[float, Update]] = []
    cores = CoreBudget()
    config = Config(file, None, (), ("Poppy", "Jasper"), 0, "auto", 0.6, cores.model_threads)
    model = LocalModel(config, cores, lambda update: updates.append((time.perf_counter(), update)))
    await model.start()
    try:
        prompt = Prompt("Poppy", (Message("user", "Tell me about the harbour at night. " * 30),), 20)
        began = time.perf_counter()
        pieces = [time.perf_counter() async for _ in model.write(prompt)]
        reports = [at for at, update in updates if isinstance(update, Loading)]
        return {
            "memory_mb": psutil.Process(model.worker.child.pid).memory_info().rss >> 20,
            "load_s": round(reports[-1] - reports[0], 1),
            "progress_reports": len(reports),
            "longest_without_progress_s": round(float(np.diff(reports).max()), 1),
            "reading_tokens_per_s": round(model.reading_speed, 1),
            "first_token_s": round(pieces[0] - began, 1),
            "token_s": round(float(np.median(np.diff(pieces))), 2),
            "silence_limit_s": round(model.silence_limit_s, 1),
            "restarts": sum(isinstance(update, Notice) for _, update in updates),
        }
    finally:
        await model.stop()


def measure() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        write_model(Path(folder, "13b.gguf"))
        return asyncio.run(run(Path(folder, "13b.gguf")))


if __name__ == "__main__":
    once("big-model", measure)
