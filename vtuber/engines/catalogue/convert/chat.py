"""A Llama-like chat model, as a quantised GGUF file."""

import contextlib
import ctypes
import json
import logging
import math
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tqdm import tqdm

from vtuber.engines.catalogue.convert import CHAT_ARCHITECTURES, architecture, read_json, rope_settings
from vtuber.engines.catalogue.convert.weights import Weights
from vtuber.engines.hardware import load_llama_cpp, usable_cores

# llama.cpp names each way of splitting text into words. A mark of each in tokenizer.json, first match first.
_SPLITTERS = {
    "{Lu}": "tekken",
    "{N}{1,3}": "llama-bpe",
    '"Split"': "qwen2",
    '"Digits"': "smollm",
    "": "gpt-2",
}
_PROBE = "Hello, I'M Zoë's cat!\n\nIt's 12345.6 km to McDonald's... 你好，世界 🙂 (really?)\tOK"


def write_chat(folder: Path, weights: Weights, out: Path, quantisation: str) -> None:
    config = read_json(folder / "config.json")
    family = CHAT_ARCHITECTURES[architecture(folder)]
    config.setdefault("num_key_value_heads", config["num_attention_heads"])
    config["head_dim"] = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    # Relative names, because llama.cpp cannot write to a path outside Windows' code page.
    with contextlib.chdir(out):
        writer = gguf.GGUFWriter("f16.gguf", family)
        _add_settings(writer, config)
        _add_vocabulary(writer, folder, config["vocab_size"])
        _write_tensors(writer, weights, config, family)
        _quantise("f16.gguf", "model.gguf", quantisation)
        Path("f16.gguf").unlink()
        _check_loads_and_tokenises("model.gguf", folder)


def _add_settings(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(config["head_dim"])
    writer.add_value_length(config["head_dim"])
    writer.add_rope_dimension_count(config["head_dim"])
    writer.add_rope_freq_base(rope_settings(config)["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    known = {index: (text, gguf.TokenType.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
    for token in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        known[token["id"]] = token["content"], kind
    tokens = [known.get(index, (f"[PAD{index}]", gguf.TokenType.UNUSED)) for index in range(size)]
    splitter = json.dumps(tokenizer["pre_tokenizer"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(next(name for mark, name in _SPLITTERS.items() if mark in splitter))
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    gguf.SpecialVocab(folder, load_merges=True, n_vocab=size).add_to_gguf(writer, quiet=True)


def _llama3_rope_factors(rope: dict[str, Any], head_width: int) -> NDArray[np.float32]:
    wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, head_width, 2) / head_width)
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), dtype=np.float32)


def _write_tensors(writer: gguf.GGUFWriter, weights: Weights, config: dict[str, Any], family: str) -> None:
    name_map = gguf.get_tensor_name_map(gguf.MODEL_ARCH[family.upper()], config["num_hidden_layers"])
    precisions: dict[str, np.dtype[Any]] = {}
    for name, shape in weights.shapes.items():
        if name.endswith(".inv_freq"):
            continue
        if not (renamed := name_map.get_name(name, try_suffixes=(".weight", ".bias"))):
            raise ValueError(f"unknown tensor {name}")
        precision = precisions[name] = np.dtype(np.float16 if len(shape) > 1 else np.float32)
        writer.add_tensor_info(renamed, shape, precision, math.prod(shape) * precision.itemsize)
    rope = rope_settings(config)
    factors = _llama3_rope_factors(rope, config["head_dim"]) if rope["rope_type"] == "llama3" else None
    if factors is not None:
        writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)

    with contextlib.closing(writer):
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, precision in tqdm(precisions.items(), desc="Converting", unit="tensor", disable=None):
            tensor = weights[name].astype(precision)
            if family == "llama" and (".q_proj." in name or ".k_proj." in name):
                # Transformers rotates the two halves of each head, and llama.cpp neighbouring pairs.
                halves = tensor.reshape(-1, 2, config["head_dim"] // 2, *tensor.shape[1:])
                tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
            writer.write_tensor_data(tensor)
        if factors is not None:
            writer.write_tensor_data(factors)


def _quantise(source: str, target: str, quantisation: str) -> None:
    llama_cpp = load_llama_cpp()
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantisation}")
    options.nthread = usable_cores()
    if llama_cpp.llama_model_quantize(source.encode(), target.encode(), ctypes.byref(options)):
        raise ValueError("llama.cpp could not quantise it")


def _check_loads_and_tokenises(model: str, folder: Path) -> None:
    """A missing tensor would otherwise show only on air, and a wrong vocabulary only as worse replies."""
    loaded = load_llama_cpp().Llama(model, n_ctx=256, verbose=False)
    expected = (
        Tokenizer.from_file(str(folder / "tokenizer.json")).encode(_PROBE, add_special_tokens=False).ids
    )
    with contextlib.closing(loaded):
        if loaded.tokenize(_PROBE.encode(), add_bos=False) != expected:
            raise ValueError("llama.cpp splits text differently from its tokenizer")
