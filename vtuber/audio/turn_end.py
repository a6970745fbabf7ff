"""Judges from the host's words how long a pause must last to end their turn."""

import re

from vtuber.world.clauses import words_of

AFTER_QUESTION_S = 0.5
AFTER_STATEMENT_S = 0.8
MID_SENTENCE_S = 1.6
LEAST_QUESTION_WORDS = 5  # The recogniser puts a question mark on a question's opening words too.

# Words that no English sentence ends on, whatever mark the recogniser put after them.
_LEADS_ON = re.compile(
    r"""(?:\b(?:a|an|the|my|your|our|their|its|every|and|but|or|because|if|unless|whether|although|than|
    very|i|i'm|i've|i'll|i'd|you're|we're|they're|it's|that's|there's|um+|uh+|erm?)
    |因为|但是|然后|而且|如果|所以|还是|或者|就是|那个|[和跟把被])\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_LEAD_ON = re.compile(
    r"\b(?:about|at|by|for|from|in|into|like|of|on|to|with|that|is|are|was|were|be|have|what|which|who|how)\W*$",
    re.IGNORECASE,
)
_TRAILS_OFF = re.compile(r"(?:\.\.|[…,，、;:\-–—])\s*$")
_QUESTION = re.compile(r"(?:[?？]|[吗呢]\W?)\s*$")
_MURMUR = re.compile(
    r"(?:\W*(?:m+h*m+|hm+|uh+|huh|um+|ah+|oh+|eh+|ugh|ahem|(?:h[ae])+h?|cough\w*|嗯|啊|哦|呃|哈|咳))*\W*",
    re.IGNORECASE,
)
_AGREEMENT = re.compile(
    r"(?:\W*(?:yeah|yes|yep|right|ok(?:ay)?|sure|wow|nice|cool|对|好|是的?))+\W*", re.IGNORECASE
)


def patience_s(text: str) -> float:
    if _LEADS_ON.search(text) or _TRAILS_OFF.search(text):
        return MID_SENTENCE_S
    whole_question = _QUESTION.search(text) and len(words_of(text)) >= LEAST_QUESTION_WORDS
    return AFTER_QUESTION_S if whole_question and not _MAY_LEAD_ON.search(text) else AFTER_STATEMENT_S


def takes_a_turn(text: str, *, over_a_reply: bool) -> bool:
    """A cough or a laugh never does. Nor does a "yeah" that only keeps a speaker company."""
    short = len(text) < 24  # which also bounds the patterns' backtracking
    return not (short and (_MURMUR.fullmatch(text) or (over_a_reply and _AGREEMENT.fullmatch(text))))
