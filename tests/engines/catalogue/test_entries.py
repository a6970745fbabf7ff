import jinja2
import pytest

from vtuber.engines import catalogue
from vtuber.engines.catalogue import auto, entries
from vtuber.errors import UserError

TURNS = [("system", "Be Poppy."), ("user", "Hi"), ("assistant", "Hey!"), ("user", "Tea?")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "nous-hermes-llama2-13b",
            "Be Poppy.\n\n### Instruction:\nHi\n\n### Response:\nHey!\n\n"
            "### Instruction:\nTea?\n\n### Response:\n",
        ),
        ("Pygmalion-2-13b", "<|system|>Be Poppy.<|user|>Hi<|model|>Hey!<|user|>Tea?<|model|>"),
        (
            "ministral-3-14b",
            "[SYSTEM_PROMPT]Be Poppy.[/SYSTEM_PROMPT][INST]Hi[/INST]Hey!</s>[INST]Tea?[/INST]",
        ),
        (
            "qwen3-4b",
            "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in TURNS)
            + "<|im_start|>assistant\n",
        ),
    ],
)
def test_prompt_formats(hub, name, expected):
    hub.offer(entries.named(name))
    model = catalogue.chat_model(name)
    messages = [{"role": role, "content": text} for role, text in TURNS]
    assert jinja2.Template(model.template).render(messages=messages, add_generation_prompt=True) == expected
    assert any(stop in expected for stop in model.stops)


@pytest.mark.parametrize(
    ("gpu_mib", "cores", "expected"),
    [
        (24564, 8, "ministral-3-14b"),
        (12282, 6, "ministral-3-14b"),
        (10240, 6, "ministral-3-8b"),
        (8188, 6, "qwen3-4b"),
        (4096, 4, "smollm2-1.7b"),
        (0, 16, "qwen3-4b"),
        (0, 2, "smollm2-1.7b"),
    ],
)
def test_the_default_suits_the_machine(gpu_mib, cores, expected):
    assert auto.suited(gpu_mib << 20, cores)[0].name == expected


@pytest.mark.parametrize(
    ("ask", "name", "message"),
    [
        (catalogue.recognition_model, "wisper-base", "use `whisper-base`"),
        (catalogue.chat_model, "whisper-base", "no chat model called"),
        (catalogue.chat_model, "", "no chat model called"),
        (catalogue.chat_model, "gone.gguf", "gone.gguf is missing"),
        (catalogue.voice_model, "en_US-nobody-medium", "does not offer .*en_US-nobody-medium"),
    ],
)
def test_a_wrong_name_is_explained(hub, ask, name, message):
    with pytest.raises(UserError, match=message):
        ask(name)


def test_a_voice_file_needs_its_settings_beside_it(home):
    voice = home / "mine.onnx"
    voice.touch()
    with pytest.raises(UserError, match=r"mine\.onnx\.json is missing"):
        catalogue.voice_model(str(voice))
    (home / "mine.onnx.json").touch()
    assert catalogue.voice_model(str(voice)) == voice


def test_a_damaged_list_of_added_models_does_not_stop_the_shipped_ones(home):
    (home / "models.json").write_text("[{")
    assert entries.find("chat", "smollm2-135m").quantisation == "Q8_0"
    with pytest.raises(UserError, match=r"models\.json is damaged"):
        entries.find("chat", "mine")
