import json
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from vtuber.agent.intent import IntentRouter
from vtuber.agent.skills import load_skills

INTENTS = Path(__file__).parents[3] / "shared/data/intents"
HELD_OUT = Path(__file__).parents[1] / "skills/sing_requests.toml"
STORY = SimpleNamespace(
    name="story",
    examples=["tell us a story", "tell a story about ...", "I can't sleep"],
    counter_examples=["that was a good story"],
)


@pytest.fixture
def route(embedder):
    router = IntentRouter([*load_skills(["sing"]), STORY], embedder, ["Mika Star", "Rin", "小猫"])
    return lambda text: getattr(router.route(text), "name", None)


@pytest.mark.parametrize(
    "text",
    [
        "Sing us something",
        "can you sing Twinkle Twinkle",
        "mika sing!",
        "Rin, why don’t you sing Never Enough?",
        "I love that one could you sing it again",
        "I want a song",
        "Would you mind singing for us?",
        "that was great now sing another",
        "唱首歌",
        "小猫你能不能唱两只老虎",
    ],
)
def test_a_request_starts_the_skill(route, text):
    assert route(text) == "sing"


@pytest.mark.parametrize(
    "text",
    [
        "what's your favourite song",
        "I can't sing",
        "don't sing",
        "stop singing",
        "who sings this",
        "do you like singing",
        "why can you sing so high",
        "can you sing well",
        "single file please",
        "你喜欢唱歌吗",
        "唱歌很好玩",
        "不要唱歌",
        "Mika",
        "🎉",
        "",
        "can you " * 500,
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_chat(route, text):
    assert route(text) is None


@pytest.mark.parametrize(
    ("text", "skill"),
    [
        ("could you tell me a story", "story"),
        ("Tell a story about a dragon who files taxes", "story"),
        ("I cannot fall asleep", "story"),
        ("don't tell us a story", None),
        ("what a good story", None),
    ],
)
def test_any_skill_is_routed_by_its_examples(route, text, skill):
    assert route(text) == skill


def test_without_skills_everything_is_chat(embedder):
    assert IntentRouter([], embedder).route("sing") is None


def test_requests_that_were_not_tuned_on(route):
    held_out = tomllib.loads(HELD_OUT.read_text(encoding="utf-8"))
    assert sum(route(text) == "sing" for text in held_out["requests"]) >= 26  # 28 measured; int8 kernels vary
    assert sum(route(text) == "sing" for text in held_out["chat"]) <= 1


@pytest.mark.skipif(not INTENTS.is_dir(), reason="needs ../shared/data/intents")
def test_asking_an_assistant_about_music_is_chat(route):
    clinc = json.loads((INTENTS / "clinc150.json").read_bytes())["val"]
    texts = [text for text, intent in clinc if intent in ("play_music", "next_song", "what_song")]
    assert len(texts) == 60
    assert [text for text in texts if route(text) == "sing"] == []
