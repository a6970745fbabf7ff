"""What this machine can give the models: cores, a GPU, and how much of a model fits on it."""

import contextlib
import ctypes
import importlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import psutil

from vtuber.engines.gguf_header import Header, read_header
from vtuber.engines.isolated import call_isolated
from vtuber.errors import EngineError, UserError

# Estimates, in bytes, of what must fit beside the language model.
OBS_AND_GAME = 1_500_000_000
WHISPER = 500_000_000
BATCH_TOKENS = 512

# run.py puts a CPU build here whenever it installs a GPU build.
SPARE_CPU_BUILD = Path(sys.prefix, "llama-cpu", "llama_cpp", "lib")
PROBE_LIMIT_S = 90

# ggml lists integrated GPUs under another type. They share the CPU's memory and are no faster than it.
# Apple's count as GPUs, and report the share of unified memory that Metal may use.
_GGML_GPU = 1


@dataclass(frozen=True)
class Device:
    name: str
    total_bytes: int
    free_bytes: int


def usable_cores() -> int:
    """Physical cores that this process may run on. A core's second thread only slows llama.cpp down."""
    physical = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if sys.platform == "darwin":
        return physical
    allowed = psutil.Process().cpu_affinity()
    try:
        topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
        return len({Path(topology.format(cpu)).read_text() for cpu in allowed})
    except OSError:
        return max(1, physical * len(allowed) // (os.cpu_count() or physical))


def load_cuda_libraries() -> None:
    """Makes the CUDA runtime that run.py installed findable. Call it before CTranslate2 uses the GPU."""
    nvidia = Path(sysconfig.get_path("purelib"), "nvidia")
    if sys.platform == "win32":
        for folder in nvidia.glob("*/bin"):
            os.add_dll_directory(str(folder))
            os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    else:
        for name in ("cudart", "cublasLt", "cublas"):
            for library in nvidia.glob(f"*/lib/lib{name}.so.*"):
                with contextlib.suppress(OSError):
                    ctypes.CDLL(str(library), mode=ctypes.RTLD_GLOBAL)


def load_llama_cpp() -> ModuleType:
    """Call it before `import llama_cpp`: a GPU build fails at import when its driver or runtime is gone."""
    load_cuda_libraries()
    with contextlib.suppress(ImportError, OSError, RuntimeError):
        return importlib.import_module("llama_cpp")
    if SPARE_CPU_BUILD.is_dir():
        os.environ["LLAMA_CPP_LIB_PATH"] = str(SPARE_CPU_BUILD)
    try:
        return importlib.import_module("llama_cpp")
    except (ImportError, OSError, RuntimeError) as error:
        raise UserError(
            f"llama.cpp does not load ({error}); delete the .venv folder and start again."
        ) from None


def ggml_devices() -> Iterator[tuple[int, Device]]:
    """Every device that llama.cpp can use, the CPU included, with ggml's number for its type."""
    binding = load_llama_cpp().llama_cpp
    registry, base = (binding.load_shared_library(name, binding._base_path) for name in ("ggml", "ggml-base"))
    registry.ggml_backend_dev_get.restype = ctypes.c_void_p
    base.ggml_backend_dev_description.restype = ctypes.c_char_p
    for index in range(registry.ggml_backend_dev_count()):
        device = ctypes.c_void_p(registry.ggml_backend_dev_get(ctypes.c_size_t(index)))
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
        name = base.ggml_backend_dev_description(device).decode(errors="replace")
        yield base.ggml_backend_dev_type(device), Device(name, total.value, free.value)


def find_gpu() -> Device | None:
    """The largest usable GPU. This starts its driver in this process."""
    gpus = [device for kind, device in ggml_devices() if kind == _GGML_GPU]
    return max(gpus, key=lambda gpu: gpu.total_bytes, default=None)


def probe_gpu() -> Device | None:
    """`find_gpu` for a process that must stay clear of the driver."""
    try:
        return call_isolated(find_gpu, timeout_s=PROBE_LIMIT_S)
    except EngineError:
        return None


def plan_gpu_layers(model: Path, context_tokens: int, characters: int) -> int:
    """A value for llama.cpp's `n_gpu_layers`. `context_tokens` is each character's."""
    gpu = find_gpu()
    return layers_that_fit(read_header(model), context_tokens * characters, gpu.free_bytes) if gpu else 0


def layers_that_fit(header: Header, cached_tokens: int, free_bytes: int) -> int:
    def setting(key: str, default: int = 0) -> int:
        value = header.settings.get(f"{header.settings.get('general.architecture')}.{key}", default)
        return int(max(value) if isinstance(value, tuple) else value)  # Some models give one for each layer.

    width, heads = setting("embedding_length"), max(1, setting("attention.head_count"))
    head_width = sum(setting(f"attention.{part}_length", width // heads) for part in ("key", "value"))
    cache_bytes = 2 * cached_tokens * setting("attention.head_count_kv", heads) * head_width
    # A batch's activations and logits, as 32-bit floats. Flash attention keeps no table of scores.
    compute_bytes = 4 * BATCH_TOKENS * (4 * width + header.settings.get("tokenizer.ggml.tokens", 0))

    # llama.cpp moves the output layer first, then blocks from the last. The input layer stays on the CPU.
    tensors = header.tensor_bytes
    costs = [tensors.get("output.weight") or tensors.get("token_embd.weight", 0)]
    for block in reversed(range(setting("block_count"))):
        costs.append(cache_bytes + sum(n for name, n in tensors.items() if name.startswith(f"blk.{block}.")))
    room = free_bytes - OBS_AND_GAME - WHISPER - compute_bytes
    for layers, cost in enumerate(costs):
        room -= cost
        if room < 0:
            return layers
    return len(costs)
