import os
import subprocess
import sys
from pathlib import Path

import pytest

from vtuber.engines import catalogue, hardware
from vtuber.engines.gguf_header import Header, read_header

GIB = 1 << 30
ROOT = Path(__file__).parents[2]


def model_shaped(blocks, heads, cache_heads, vocabulary, block_bytes, output_bytes):
    settings = {
        "block_count": blocks,
        "embedding_length": 5120,
        "attention.head_count": heads,
        "attention.head_count_kv": cache_heads,
        "attention.key_length": 128,
        "attention.value_length": 128,
    }
    return Header(
        {"general.architecture": "llama", "tokenizer.ggml.tokens": vocabulary}
        | {f"llama.{key}": value for key, value in settings.items()},
        {"token_embd.weight": 377_000_000, "output.weight": output_bytes}
        | {f"blk.{block}.weight": block_bytes for block in range(blocks)},
    )


MINISTRAL_14B = model_shaped(40, 32, 8, 131072, 182_600_000, 550_000_000)
LLAMA_2_13B = model_shaped(40, 40, 40, 32000, 191_000_000, 134_000_000)


def test_every_byte_is_counted():
    weights, cache = 40 * 182_600_000 + 550_000_000, 40 * 8192 * 8 * 256 * 2
    compute = 4 * 512 * (4 * 5120 + 131072)
    needed = weights + cache + compute + hardware.WHISPER + hardware.OBS_AND_GAME
    assert hardware.layers_that_fit(MINISTRAL_14B, 8192, needed) == 41
    assert hardware.layers_that_fit(MINISTRAL_14B, 8192, needed - 1) == 40


@pytest.mark.parametrize(
    ("model", "characters", "free_gib", "layers"),
    [
        (MINISTRAL_14B, 2, 11, 41),
        (MINISTRAL_14B, 4, 11, 36),
        (MINISTRAL_14B, 2, 6, 17),
        (MINISTRAL_14B, 2, 2, 0),
        (LLAMA_2_13B, 2, 11, 27),
        (LLAMA_2_13B, 2, 23, 41),
    ],
)
def test_layers_for_usual_cards(model, characters, free_gib, layers):
    assert hardware.layers_that_fit(model, 4096 * characters, free_gib * GIB) == layers


def test_a_real_file_is_planned_from_its_header(monkeypatch):
    path = catalogue.chat_model("smollm2-135m").path
    header = read_header(path)
    assert header.settings["tokenizer.ggml.tokens"] == 49152
    assert header.tensor_bytes["token_embd.weight"] == 49152 * 576 * 34 // 32
    monkeypatch.setattr(hardware, "find_gpu", lambda: hardware.Device("card", 8 * GIB, 7 * GIB))
    assert hardware.plan_gpu_layers(path, 2048, 2) == 31
    monkeypatch.setattr(hardware, "find_gpu", lambda: None)
    assert hardware.plan_gpu_layers(path, 2048, 2) == 0


def test_llama_cpp_lists_its_devices_and_their_memory():
    cpu = next(device for kind, device in hardware.ggml_devices() if kind == 0)
    assert cpu.name
    assert cpu.total_bytes >= cpu.free_bytes > 100_000_000


def output_of(code, **variables):
    command = [sys.executable, "-c", f"from vtuber.engines import hardware\n{code}"]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | variables, text=True).strip()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no affinity")
def test_cores_follow_affinity():
    confine = "me = hardware.psutil.Process(); me.cpu_affinity(me.cpu_affinity()[:1])"
    assert output_of(f"{confine}; print(hardware.usable_cores())") == "1"


def test_a_build_that_does_not_load_gives_way_to_the_spare_one(tmp_path):
    for name in ("libllama.so", "libllama.dylib", "llama.dll"):
        (tmp_path / name).write_text("needs a driver that is gone")
    working = str(hardware.load_llama_cpp().llama_cpp._base_path)
    code = f"hardware.SPARE_CPU_BUILD = hardware.Path({working!r}); llama = hardware.load_llama_cpp()"
    assert (
        output_of(f"{code}; print(llama.llama_cpp._base_path)", LLAMA_CPP_LIB_PATH=str(tmp_path)) == working
    )
