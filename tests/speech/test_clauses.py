import itertools
import json
from pathlib import Path

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from vtuber.speech.clauses import MAX_CLAUSE_BYTES, ClauseSplitter, Phrase
from vtuber.world.clauses import join_captions

GOLDEN_RULES = Path(__file__).parents[3] / "shared/data/sentence_rules"

# The model's text, and the captions with "|" between them.
CAPTIONS = [
    ("<think>plan, then. Go!</think>Hi!", "Hi!"),
    ("Hi! <think>never closed. Oh", "Hi!"),
    ("Nice! 🎉", "Nice!"),
    ("Family👨‍👩‍👧time 🇯🇵 is 👍🏽 great ❤️.", "Family time is great."),
    ("Yay :) that was fun XD really ^_^ (≧▽≦) :D", "Yay that was fun really"),
    ("Thanks <3 See you", "Thanks See you"),
    ("I <3 you all so much.", "I love you all so much."),
    ("# Plan\n- **one**\n2. `two`\n---\n> ~~three~~", "Plan|one|two|three"),
    ("Try this:\n```py\nprint('a, b')\n```\nDone.", "Try this:|Done."),
    ("See https://www.example.com/a?b=1,2. Or [my page](http://x.io/a).", "See example.com.|Or my page."),
    ("That is **not** okay.", "That is not okay."),
    ("That is *not* okay.", "That is not okay."),
    ("That is _so_ ***very*** good.", "That is so very good."),
    ("*That* is it. *Never!* She *smiles* a lot.", "That is it.|Never!|She smiles a lot."),
    ("*I mean it.* Go.", "I mean it.|Go."),
    ("**Mika**: Hi. **Really** good.", "Hi.|Really good."),
    ("Thanks, cool_cat_99!", "Thanks,|cool cat 99!"),
    ("Hi [best_friend]! Hi {{user}}, I am {{char}}. Bye [Your Name].", "Hi!|Hi,|I am Mika.|Bye."),
    ("Take one (the red one) now.", "Take one (the red one) now."),
    ("(I never said that.) Go.", "(I never said that.)|Go."),
    ("I have two (looks like three) cats.", "I have two (looks like three) cats."),
    ("It is $3.5 today.", "It is $3.5 today."),
    ("I have 1,000 fans. Ask Dr. Lee now.", "I have 1,000 fans.|Ask Dr. Lee now."),
    ("Count 1, 2, 3. At 3:30 we go.", "Count 1,|2,|3.|At 3:30 we go."),
    ("It is 5 * 3 = 15, or 2*4.", "It is 5 × 3 = 15,|or 2×4."),
    ("Wait... what?! Well—fine; go: now", "Wait...|what?|Well—|fine;|go:|now"),
    ("So do I. Cats agree.", "So do I.|Cats agree."),
    ('She said "Hi!" and left. "Bye," I said.', 'She said "Hi!"|and left.|"Bye,"|I said.'),
    ("*oops. The rest, all of it", "oops.|The rest,|all of it"),
    ("If a <b then go. And [this too. Or (this", "If a <b then go.|And this too.|Or (this"),
    ("<b>Bold</b> move<br>here", "Bold move here"),
    ("你好，世界！😀", "你好，|世界！"),
    ("他说：“好！”我们看《摔跤吧！爸爸》吧。", "他说：|“好！”|我们看《摔跤吧！爸爸》吧。"),
    ("你好,世界.再见", "你好,|世界.|再见"),
    ("नमस्ते दुनिया। สวัสดี cafe\u0301 क्\u200dष 😀", "नमस्ते दुनिया।|สวัสดี cafe\u0301 क्\u200dष"),
    ("Mika: Hello.\nMika (happy): Again.", "Hello.|Again."),
    ("<|im_start|>assistant\nHello.", "Hello."),
    ("<|start_header_id|>assistant<|end_header_id|>\n\nHello.", "Hello."),
    ("Rin is right. I told you: no.", "Rin is right.|I told you:|no."),
    ("... !!! 🎉", ""),
]
ACTIONS = [
    ("*waves, smiling* Hi!", [("Hi!", ("waves, smiling",))]),
    ("Hi *waves* there.", [("Hi there.", ("waves",))]),
    ("I love it *laughs*", [("I love it", ("laughs",))]),
    ("*picks up a cup* Tea?", [("Tea?", ("picks up a cup",))]),
    ("Hi, *Mika says, seated* you.", [("Hi,", ()), ("you.", ("Mika says, seated",))]),
    ("* sighs * Fine.", [("Fine.", ("sighs",))]),
    ("[sad][shy] Oh. (sighs deeply) Fine.", [("Oh.", ("sad", "shy")), ("Fine.", ("sighs deeply",))]),
    ("(softly) Hello <laughs> you.", [("Hello you.", ("softly", "laughs"))]),
    ("Bye! *waves*", [("Bye!", ()), ("", ("waves",))]),
    ("Bye! *waves at the", [("Bye!", ()), ("", ("waves at the",))]),
    ("（微笑）你好*挥手*呀。", [("你好呀。", ("微笑", "挥手"))]),
    ("这个*非常*好。", [("这个非常好。", ())]),
]
OTHERS_LINES = [
    "Sure.\nUser: and then?",
    "Sure. Rin: me too!",
    "Sure.\n\n**pebble_42:** hi",
    "Sure.\n{{user}}: hi",
    "Sure.\ncool_guy7: hi",
    "Sure.\n用户：你好",
    "Sure.<|im_end|>\nmore",
    "Sure.<|im_start|>user\nmore",
    "Sure.</s>more",
    "Sure.\n### Instruction:\nmore",
    "Sure. [INST] more",
]
AMOUNTS = [
    "It costs $5 million dollars or 5 km and 1 1/2 cups at 5:00 p.m. in 1999 with St. John and No. 5 too",
    "we know x < y and 5 - 3 = 2 so about ~5 or 3-5 days w/ Dr. Lee in the U.S. for good",
    "我有2个苹果和3.5元还有50%的电在2024年",
]
TEXTS = [text for text, _ in CAPTIONS + ACTIONS] + OTHERS_LINES + AMOUNTS
replies = st.lists(st.sampled_from(TEXTS) | st.text("*_<>[]().,!$15 \naI好", max_size=8), max_size=3).map(
    " ".join
)


def new_splitter(language="en"):
    return ClauseSplitter("Mika", ["Rin", "pebble_42"], language)


def split(*tokens, truncated=False):
    splitter = new_splitter()
    return [phrase for token in tokens for phrase in splitter.feed(token)] + splitter.finish(truncated)


def captions(phrases):
    return "|".join(phrase.caption for phrase in phrases)


def words(phrases, field):
    return regex.findall(r"\p{Han}|[^\W\p{Han}]+", " ".join(getattr(phrase, field) for phrase in phrases))


@pytest.mark.parametrize(("text", "expected"), CAPTIONS)
def test_only_the_words_are_kept(text, expected):
    phrases = split(text)
    assert captions(phrases) == expected
    assert all(phrase.speech and not phrase.actions for phrase in phrases)


@pytest.mark.parametrize(("text", "expected"), ACTIONS)
def test_actions_go_to_the_avatar(text, expected):
    assert [(phrase.speech, phrase.actions) for phrase in split(text)] == expected


@pytest.mark.parametrize("text", OTHERS_LINES)
def test_someone_elses_line_ends_the_reply(text):
    splitter = new_splitter()
    assert splitter.feed(text) == [Phrase("Sure.", "Sure.")]
    assert splitter.ended
    assert splitter.feed(" More.") + splitter.finish() == []


def test_an_amount_is_spoken_as_money_and_captioned_as_written():
    assert split("It is $3", ".", "5 today.") == [
        Phrase("It is 3 dollars and 50 cents today.", "It is $3.5 today.")
    ]


@pytest.mark.parametrize(
    "text", ["Hello,", "Hello!", "You?", "Mika,", "*waves* Hi!", "你好，", "Wow. ", "No. I"]
)
def test_a_clause_goes_without_waiting_for_another_token(text):
    assert len(new_splitter().feed(text)) == 1


@pytest.mark.parametrize("text", ["I have 1,", "It is $3.", "Ask Dr. ", "*waves,", "At 3:", "example."])
def test_a_doubtful_ending_waits(text):
    assert new_splitter().feed(text) == []


@pytest.mark.parametrize(
    "tail", ["and then we", "it costs $3.", "*smiles, and lo", "ask Dr.", "<|im_e", "[best_"]
)
def test_a_truncated_tail_is_not_spoken(tail):
    assert words(split(f"Done. {tail}", truncated=True), "speech") == ["Done"]


def test_a_sentence_that_ends_at_the_token_limit_is_kept():
    assert captions(split("Done. All of it.", truncated=True)) == "Done.|All of it."


@pytest.mark.parametrize("text", ["word " * 200, "好" * 400, "a" * 900, "12 " * 300, "*" + "word " * 200])
def test_an_endless_clause_is_bounded_and_complete(text):
    phrases = new_splitter().feed(text)
    assert len(phrases) >= 3
    assert max(len(phrase.caption.encode()) for phrase in phrases) <= MAX_CLAUSE_BYTES + 4
    assert regex.sub(r"\W", "", captions(split(text))) == regex.sub(r"\W", "", text)


@pytest.mark.parametrize(
    ("text", "min_words", "expected"),
    [
        ("I think that we sho", 3, [Phrase("I think that we,", "I think that we")]),
        ("I think that the ca", 3, [Phrase("I think that,", "I think that")]),
        ("I think tha", 3, []),
        ("It costs about $5 mill", 3, [Phrase("It costs about,", "It costs about")]),
        ("Go and ask Dr. Le", 2, [Phrase("Go and ask,", "Go and ask")]),
        ("*looks at all of you ", 1, []),
        ("Rin (very happy now", 1, []),
        ("*nods* Yes we can", 2, [Phrase("Yes we,", "Yes we", ("nods",))]),
        ("我今天真的好开", 3, [Phrase("我今天真的好，", "我今天真的好")]),
        ("我今天", 3, []),
    ],
)
def test_hurry_gives_up_whole_safe_words(text, min_words, expected):
    splitter = new_splitter()
    assert splitter.feed(text) + splitter.hurry(min_words) == expected


@settings(max_examples=60)
@given(replies, st.sets(st.integers(0, 150)))
def test_how_the_tokens_fall_changes_nothing(text, cuts):
    edges = [0, *sorted(cuts), None]
    assert split(*(text[start:end] for start, end in itertools.pairwise(edges))) == split(text)


def hurried(text, language, moments):
    splitter, phrases = new_splitter(language), []
    for place, character in enumerate(text):
        phrases += splitter.feed(character)
        if place in moments:
            phrases += splitter.hurry(1)
    return phrases + splitter.finish()


def assert_hurry_changes_no_word(text, language, moments):
    rushed, calm = hurried(text, language, moments), hurried(text, language, ())
    assert words(rushed, "speech") == words(calm, "speech")
    assert words(rushed, "caption") == words(calm, "caption")
    assert [a for phrase in rushed for a in phrase.actions] == [a for phrase in calm for a in phrase.actions]


@settings(max_examples=80)
@given(replies, st.sampled_from(["en", "zh"]), st.sets(st.integers(0, 100), min_size=10))
def test_hurry_at_any_moments_changes_no_word(text, language, moments):
    assert_hurry_changes_no_word(text, language, moments)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_hurry_at_every_moment_changes_no_word(language):
    for text in TEXTS:
        assert_hurry_changes_no_word(text, language, range(len(text)))


def test_captions_join_with_spaces_except_in_chinese():
    assert (
        join_captions(["Hi,", "", "you.", "你好，", "世界", "真好！", "Well—", "no."])
        == "Hi, you.你好，世界真好！Well—no."
    )


@pytest.mark.skipif(not GOLDEN_RULES.is_dir(), reason="needs ../shared/data/sentence_rules")
def test_full_stops_follow_the_golden_rules():
    """Commas and the like also end a clause, so only the cuts at full stops are compared."""

    def stops(parts):
        ends = itertools.accumulate(len(regex.findall(r"\p{L}", part)) for part in parts)
        return {end for end, part in zip(ends, parts, strict=True) if regex.search(r"[.。]\W?$", part)}

    rules = [
        rule for file in sorted(GOLDEN_RULES.glob("golden_*.json")) for rule in json.loads(file.read_bytes())
    ]
    missed = [
        rule["text"]
        for rule in rules
        if stops([phrase.caption for phrase in split(rule["text"])]) != stops(rule["sentences"])
    ]
    # What remains: lists run together on one line, "P.M. Mr.", a URL cut to its host, a spaced ellipsis.
    assert (len(rules), len(missed)) == (50, 9), missed
