import pytest

from vtuber.agent.acting import Acting
from vtuber.speech.clauses import Phrase


@pytest.fixture(scope="module")
def acting(embedder):
    return Acting(embedder)


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("waves, smiling", ("happy", "Wave")),
        ("shakes her head sadly", ("sad", "Shake")),
        ("smirks", ("smug", None)),
        ("tilts head, confused", ("thinking", "Tilt")),
        ("nods", (None, "Nod")),
        ("furious", ("angry", None)),
        ("脸红", ("shy", None)),
        ("picks up a cup", (None, None)),
    ],
)
def test_an_action_is_acted_out(acting, action, expected):
    assert acting.choose(Phrase("", "", (action,))) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("I absolutely love strawberry cake!", ("happy", None)),
        ("That's terrible.", ("sad", None)),
        ("Hey, that's rude!", ("angry", None)),
        ("Really?", ("surprised", None)),
        ("Hmm,", ("thinking", "Tilt")),
        ("Hello everyone!", (None, "Wave")),
        ("Of course,", (None, "Nod")),
        ("Of course not.", (None, "Shake")),
        ("我好开心！", ("happy", None)),
    ],
)
def test_words_carry_their_own_feeling(acting, words, expected):
    assert acting.choose(Phrase(words, words)) == expected


@pytest.mark.parametrize(
    "words",
    [
        "The train leaves at five.",
        "Oh,",
        "I don't love it.",
        "I'm not angry.",
        "我不开心。",
        "火车五点开。",
        "",
    ],
)
def test_neutral_or_denied_feelings_change_nothing(acting, words):
    assert acting.choose(Phrase(words, words)) == (None, None)


def test_the_action_outranks_the_words(acting):
    assert acting.choose(Phrase("Great.", "Great.", ("sighs",))) == ("sad", None)
