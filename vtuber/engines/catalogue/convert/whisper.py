"""Whisper, as a CTranslate2 folder."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from vtuber.engines.catalogue.convert import read_json
from vtuber.engines.catalogue.convert.weights import Weights


def write_whisper(folder: Path, weights: Weights, out: Path) -> None:
    config, generation = read_json(folder / "config.json"), read_json(folder / "generation_config.json")
    spec = WhisperSpec(
        *(
            config[f"{side}_{what}"]
            for side in ("encoder", "decoder")
            for what in ("layers", "attention_heads")
        )
    )
    _fill_weights(spec, weights)

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokens = [tokenizer.id_to_token(index) for index in range(tokenizer.get_vocab_size())]
    # Older vocabularies leave out the timestamps.
    spec.register_vocabulary(
        tokens + [f"<|{i * 0.02:.2f}|>" for i in range(config["vocab_size"] - len(tokens))]
    )
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.alignment_heads = generation.get("alignment_heads") or []
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="float16")  # As the ready-made ones are; the engine quantises as it loads.
    spec.save(str(out))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(folder / name, out / name)


def _fill_weights(spec: Any, weights: Weights) -> None:
    def linear(target: Any, *names: str) -> None:
        """CTranslate2 wants projections of one input stacked. Whisper's keys have no bias."""
        target.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        target.bias = np.concatenate(
            [
                weights[f"{name}.bias"]
                if f"{name}.bias" in weights.shapes
                else np.zeros(weights.shapes[f"{name}.weight"][0], np.float32)
                for name in names
            ]
        )

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, *groups: tuple[str, ...]) -> None:
        norm(target.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(target.linear, groups, strict=True):
            linear(projection, *(f"{name}.{part}_proj" for part in group))

    for stack, side in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", ("q", "k", "v"), ("out",))
            if stack is spec.decoder:
                attention(layer.attention, f"{name}.encoder_attn", ("q",), ("k", "v"), ("out",))
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    embeddings = "model.decoder.embed_tokens.weight"
    spec.decoder.embeddings.weight = weights[embeddings]
    spec.decoder.projection.weight = weights[
        "proj_out.weight" if "proj_out.weight" in weights.shapes else embeddings
    ]
