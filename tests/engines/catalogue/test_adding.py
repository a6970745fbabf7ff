import json

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from vtuber import paths
from vtuber.engines import catalogue
from vtuber.engines.catalogue.adding import add
from vtuber.engines.hardware import load_llama_cpp
from vtuber.errors import UserError

WIDTH, VOCABULARY = 32, 258


def save_safetensors(file, tensors):
    header, data = {}, b""
    for name, tensor in tensors.items():
        raw = tensor.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [len(data), len(data + raw)]}
        data += raw
    text = json.dumps(header).encode()
    file.write_bytes(len(text).to_bytes(8, "little") + text + data)


@pytest.fixture
def fine_tune(home):
    """A one-block Llama in two shards, which answers each token with the one after it."""
    folder = home / "My Tune"
    folder.mkdir()
    letters = {letter: index for index, letter in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    tokenizer = Tokenizer(models.BPE(letters | {"zz": 256}, [("z", "z")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.add_special_tokens(["<|endoftext|>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "architectures": ["LlamaForCausalLM"],
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 256,
        "rms_norm_eps": 1e-5,
        "vocab_size": VOCABULARY,
        "eos_token_id": 257,
    }
    (folder / "config.json").write_text(json.dumps(config))
    embeddings = np.random.default_rng(0).choice([-1.0, 1.0], (VOCABULARY, WIDTH))
    ends = {
        "model.embed_tokens": embeddings,
        "lm_head": np.roll(embeddings, 1, 0),
        "model.norm": np.ones(WIDTH),
    }
    block = {f"self_attn.{part}_proj": np.zeros((WIDTH, WIDTH)) for part in "qkvo"}
    block |= {f"mlp.{part}_proj": np.zeros((WIDTH, WIDTH)) for part in ("gate", "up", "down")}
    block |= {f"{part}_layernorm": np.ones(WIDTH) for part in ("input", "post_attention")}
    for shard, (prefix, tensors) in enumerate([("", ends), ("model.layers.0.", block)], 1):
        named = {f"{prefix}{name}.weight": tensor for name, tensor in tensors.items()}
        save_safetensors(folder / f"model-0000{shard}-of-00002.safetensors", named)
    return folder


def continue_text(name, text):
    model = load_llama_cpp().Llama(str(catalogue.chat_model(name).path), verbose=False, n_ctx=64, n_threads=1)
    return model(text, max_tokens=4, temperature=0)["choices"][0]["text"]


def publish(hub, repo, folder):
    hub.files |= {f"{repo}/{file.name}": file.read_bytes() for file in folder.iterdir()}


def test_a_folder_of_safetensors_is_converted_and_known_by_name(hub, fine_tune):
    before = sorted(fine_tune.iterdir())
    assert add(str(fine_tune), prompt="alpaca").name == "my-tune"
    assert continue_text("my-tune", "a") == "bcde"
    assert "### Instruction" in catalogue.chat_model("my-tune").stops
    assert sorted(fine_tune.iterdir()) == before


def test_a_repository_is_converted_and_only_the_result_is_kept(hub, fine_tune):
    publish(hub, "me/tune", fine_tune)
    add("https://huggingface.co/me/tune")
    assert continue_text("tune", "K") == "LMNO"
    kept = {file.name for file in paths.cache().rglob("*") if file.is_file() and file.suffix != ".lock"}
    assert kept == {"model.gguf", "manifest.json"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"architectures": ["MambaForCausalLM"]}, "architecture MambaForCausalLM"),
        ({"quantization_config": {"quant_method": "awq"}}, "already quantised"),
        ({"rope_scaling": {"type": "yarn"}}, "yarn position scaling"),
    ],
)
def test_an_unsuitable_model_is_refused_before_its_weights_are_downloaded(hub, fine_tune, change, message):
    config = fine_tune / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    publish(hub, "me/odd", fine_tune)
    with pytest.raises(UserError, match=f"{message}.*add a GGUF"):
        add("me/odd")
    assert not [name for name, _ in hub.transfers if name.endswith(".safetensors")]
    assert not catalogue.entries.added()


def test_a_cut_or_missing_shard_leaves_no_model(hub, fine_tune):
    shard = fine_tune / "model-00002-of-00002.safetensors"
    shard.write_bytes(shard.read_bytes()[:-100])
    with pytest.raises(UserError, match=r"00002\.safetensors is damaged"):
        add(str(fine_tune))
    shard.unlink()
    with pytest.raises(UserError, match="could not be converted"):
        add(str(fine_tune))
    assert not list(paths.cache().rglob("*.gguf"))


def test_the_usual_quantisation_is_taken_from_a_gguf_repository(hub):
    for name in ("mmproj-Q4_K_M", "cat-Q2_K", "cat-Q4_K_M", "cat-Q8_0"):
        hub.files[f"me/cat-GGUF/{name}.gguf"] = name.encode()
    assert add("me/cat-GGUF").location.read_bytes() == b"cat-Q4_K_M"
    add("https://huggingface.co/me/cat-GGUF/blob/main/cat-Q8_0.gguf?download=true", "cat")
    assert catalogue.chat_model("cat").path.read_bytes() == b"cat-Q8_0"


@pytest.mark.parametrize(
    ("what", "name", "message"),
    [
        ("nonsense", "", "check its spelling"),
        ("models/gone.gguf", "", "check its spelling"),
        ("me/nothing", "", "does not offer me/nothing"),
        ("me/lora", "", "merge the adapter"),
        ("me/cat/cat.gguf", "smollm2-135m", "another name"),
        ("me/cat/cat.gguf", "..", "another name"),
    ],
)
def test_what_cannot_be_added_is_explained(hub, what, name, message):
    hub.files["me/lora/adapter_config.json"] = b"{}"
    with pytest.raises(UserError, match=message):
        add(what, name)
