"""Decides between a skill and chat from each skill's examples, without a language model.

An example that ends in "..." is an opening: it fits any request that starts that way, since a title or a
topic would drown the request in an embedding. Other examples are compared by meaning.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import regex

from vtuber.agent.skills import Skill
from vtuber.speech.boundaries import UNSPACED
from vtuber.world.protocols import Embedder

MIN_SIMILARITY = 0.68
MIN_LEAD = 0.03  # over the nearest counter-example
MAX_COMPARED = 2  # clauses of one message that are embedded; requests come last
MAX_REQUEST_CHARS = 400

_ASKING = r"(?:can|could|would|will|won't) (?:you|u|ya)|please|pls|plz"
_COURTESIES = (
    rf"{_ASKING}|hey|hi|hello|yo|oh|omg|ok|okay|alright|so|and|but|now|then|just|maybe|kindly|um|uh|lol|well"
    r"|come on|go on|go ahead|let's|why don't you|why not|how about you|try to|time to"
    r"|you (?:should|have to|must|gotta)(?: really)?|i dare you to"
    r"|(?:do you think|i wonder if|maybe|any chance) you (?:can|could)"
    r"|(?:do you )?(?:want to|wanna)|(?:i|we)(?: want| need| wanna|(?:'d| would) (?:like|love))(?: to)?"
    r"(?: you to| hear you)"
)
_CHINESE_COURTESIES = (
    "[请請]|麻[烦煩]|[你您]|主播|能不能|可不可以|可以|能|快|再|那"
    "|[给給为為](?:我[们們]?|大家)|我?[想要]+[听聽]你"
)
_SUGGESTION = regex.compile(r"^(?:mind|try|start|feel like|(?:how|what) about) (\w{3,})ing\b")
_SIGN_OFFS = r"(?: (?:please|pls|plz|now|for (?:us|me|chat))|[吧呗唄嘛啊呀吗嗎]|好不好)+$"
# A new clause starts at punctuation, or at "can you" unless it is part of a question such as "why can you".
_CLAUSE_BREAK = regex.compile(
    rf"[.,!?;:~\n。，！？；：～]+|(?<!\b(?:how|wh(?:at|y|en|ere|ich|o))\b[\w' ]*) (?=(?:{_ASKING}|now) \w)"
)
_REFUSAL = regex.compile(r"\b(?:not|no|never|stop|quit|enough|dont|cant|cannot)\b|n't\b|[别別不没沒停]")
_UNSPACED = regex.compile(UNSPACED)


class IntentRouter:
    def __init__(self, skills: Sequence[Skill], embedder: Embedder, names: Sequence[str] = ()) -> None:
        self._embedder = embedder
        forms = [_plain(form) for name in names for form in (name, *name.split())]
        name = "|".join(regex.escape(form) for form in forms if form) or "(?!)"
        self._wrapping = regex.compile(
            rf"^(?:(?:{_COURTESIES}|{name})(?: |$|(?={UNSPACED}))|(?:{_CHINESE_COURTESIES}) ?)+"
            rf"|(?: (?:{name}))?{_SIGN_OFFS}| (?:{name})$"
        )
        # Each example leads to its skill, and each counter-example to chat.
        self._openings: dict[str, Skill | None] = {}
        self._examples: dict[str, Skill | None] = {}
        near_misses = [(text, None) for owner in skills for text in owner.counter_examples]
        requests = [(text, owner) for owner in skills for text in owner.examples]
        for text, skill in [*near_misses, *requests]:
            table = self._openings if text.endswith(("...", "…")) else self._examples
            if core := self._core(text):
                table[core] = skill
        self._embedded = [text for text in self._examples if not _UNSPACED.search(text)]
        self._vectors = embedder.embed(self._embedded) if self._embedded else None

    def route(self, text: str) -> Skill | None:
        """None means chat."""
        clauses = _CLAUSE_BREAK.split(text[-MAX_REQUEST_CHARS:].casefold().replace("’", "'"))
        requests = [core for clause in reversed(clauses) if (core := self._core(clause))]
        for age, request in enumerate(requests):
            openings = [opening for opening in self._openings if _opens(request, opening)]
            if request in self._examples:
                skill = self._examples[request]
            elif openings:
                skill = self._openings[max(openings, key=len)]
            else:
                skill = self._by_meaning(request) if age < MAX_COMPARED else None
            if skill:
                return skill
        return None

    def _core(self, clause: str) -> str:
        """What is asked for, without the name and the courtesies around it."""
        core: str = _SUGGESTION.sub(r"\1", self._wrapping.sub("", _plain(clause)))
        return core.strip()

    def _by_meaning(self, request: str) -> Skill | None:
        scores = self._similarities(request)
        nearest = max(scores, key=scores.__getitem__, default=None)
        if nearest is None or scores[nearest] < MIN_SIMILARITY:
            return None
        doubt = max((score for text, score in scores.items() if not self._examples[text]), default=0.0)
        # Embeddings put "don't sing" right beside "sing".
        refused = _REFUSAL.search(request) and not _REFUSAL.search(nearest)
        return None if refused or scores[nearest] - doubt < MIN_LEAD else self._examples[nearest]

    def _similarities(self, request: str) -> dict[str, float]:
        if _UNSPACED.search(request):  # An English embedder finds all Chinese alike.
            return {text: SequenceMatcher(None, text, request).ratio() for text in self._examples}
        if self._vectors is None:
            return {}
        cosines = np.dot(self._vectors, self._embedder.embed([request])[0])
        return dict(zip(self._embedded, cosines.tolist(), strict=True))


def _plain(text: str) -> str:
    return " ".join(regex.findall(r"[\p{L}\p{M}\d]+(?:'\p{L}+)?", text.casefold().replace("’", "'")))


def _opens(request: str, opening: str) -> bool:
    rest = request.removeprefix(opening)
    return rest != request and (rest[:1] in ("", " ") or bool(_UNSPACED.search(opening[-1] + rest[0])))
