"""Tells a stage direction from words that are only stressed, or said as an aside."""

import regex

# Stems, so that "wave" also finds "waves" and "waving".
_VERBS = """
    adjust beam blink blush bounce bow chuckle clap clear cough cringe cross cry dance facepalm fidget flip
    frown gasp gaze gesture giggle glance glare grin groan growl grumble gulp hop huff hug hum jump laugh lean
    look mumble mutter nod pant pat pause point ponder pout purr raise roll rub scoff scratch shake shiver
    shrug shudder sigh sip smile smirk snicker sniff sniffle snort sob spin squeal squint stare stretch tap
    think tilt twirl wag wave whisper wiggle wince wink yawn
"""
_NOUNS = "ahem|applause|laughter|silence|sigh|gasp|giggle|chuckle|cough|sniff|yawn|shrug|wink|gulp|facepalm"
_FEELINGS = "happy|sad|angry|surprised|shy|smug|excited|nervous|confused|embarrassed|neutral|joy|curious"
_CHINESE = (
    "笑|[挥招摆拍揮][了挥招摆拍揮]?手|[点摇歪低抬挠點搖][了点摇點搖]?[头頭]|[叹嘆][了口]*[气氣息]|眨|脸红|臉紅"
    "|哭|小声|小聲|鞠躬|耸肩|皱眉|叉腰|嘟嘴|咳|鼓掌|害羞|思考"
)


def _inflected(verb: str) -> str:
    if verb.endswith("y"):
        return f"{verb[:-1]}(?:ies|ying)"
    return f"{verb}e?s|{verb.removesuffix('e')}{verb[-1]}?ing"


_GESTURE = regex.compile(
    rf"\s*(?:(?:she|he|\w+ly) )*(?:{'|'.join(map(_inflected, _VERBS.split()))}|{_NOUNS})\b(?! like)"
    rf"|I (?!think)(?:{'|'.join(_VERBS.split())})\b(?! like)"
    rf"|(?:eyes|ears|tail|cheeks|voice) \w+|(?:takes a )?deep breath|\p{{Han}}{{0,8}}(?:{_CHINESE})",
    regex.IGNORECASE,
)
_MANNER = regex.compile(
    rf"(?:\w{{3,}}ly|{_FEELINGS}|(?:in|with) an? [\w ]+|开心|生气|难过|惊讶|得意)", regex.I
)
# A verb in the third person comes first, as in "picks up a cup" or "Mika says".
_NARRATION = regex.compile(r"(?:\p{Lu}\w+ )?(?!this|yes|always)[a-z]{2,}[^\Wsu]s\b(?!'| like)")
_SOUNDS_SPOKEN = regex.compile(r"^(?:I|You|We|It|That|This|What|Oh|No|Not|So)\b|^[我你]|[!?！？]$")
_CLAUSE_START = regex.compile(r"(?:^|[.!?…~。！？～\n])[\s\"”]*\Z", regex.REVERSE)
_NEEDS_A_WORD = regex.compile(
    r"(?:\b(?:he|she|it|who|that|is|am|are|was|were|be|the|a|an|my|your|of|to|keeps?|stop|not|just|always"
    r"|never|really)|['’](?:m|re|s))\s+\Z",
    regex.IGNORECASE | regex.REVERSE,
)


def is_gesture(words: str, before: str = "") -> bool:
    """True of "Hi *waves*", but not "she *waves* a lot", where the sentence needs the word."""
    return bool(_GESTURE.match(words)) and not _NEEDS_A_WORD.search(before)


def _starts_sentence(before: str) -> bool:
    return bool(_CLAUSE_START.search(before))


def is_starred_action(words: str, before: str, following: str) -> bool:
    """`following` is the next visible character."""
    if is_gesture(words, before if following.islower() or following in ",.!?" else ""):
        return True
    if following in ",.!?，。！？" or _SOUNDS_SPOKEN.search(words):
        return False
    if _starts_sentence(before) and not following.islower():
        return words.islower() or not regex.fullmatch(r"[\p{Latin}']*[^s]\.?", words)
    return " " in words and bool(_NARRATION.match(words)) and not _NEEDS_A_WORD.search(before)


def is_bracketed_action(words: str, before: str) -> bool:
    if is_gesture(words):
        return True
    return _starts_sentence(before) and bool(_MANNER.fullmatch(words) or _NARRATION.match(words))
