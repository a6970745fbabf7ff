"""Chooses an expression and a motion for each phrase, so the model need not write tags."""

from collections.abc import Mapping, Sequence

import numpy as np
import regex

from vtuber.speech.boundaries import UNSPACED
from vtuber.speech.clauses import Phrase
from vtuber.world.protocols import Embedder

MIN_SIMILARITY = 0.45
MIN_LEAD = 0.06  # over the next feeling, or over none

# Directions are written in a small vocabulary, so stems find them; the embedder takes the rest.
_DIRECTED_EXPRESSIONS = {
    "smug": "smug|smirk|wink|sly|proud|mischiev|teas|snicker|得意|[坏壞偷]笑",
    "sad": "sad|sigh|cr(?:y|ies)|sob|tear|sniff|frown|droop|whimper|[难難][过過]|[伤傷]心|哭|[叹嘆]",
    "angry": "ang(?:ry|ri|er)|glar|pout|huff|growl|scowl|grumbl|annoy|stomp|生[气氣]|怒|瞪|嘟嘴",
    "shy": "shy|blush|embarrass|fidget|nervous|sheepish|fluster|害羞|[脸臉][红紅]",
    "surprised": r"surpris|gasp|shock|startl|wide|jaw|[惊驚]",
    "thinking": "think|thought|ponder|confus|curious|puzzl|hmm|chin\\b|scratch|思考|想|疑惑|[挠撓]",
    "happy": "happ(?:y|i)|joy|smil|laugh|giggl|grin|chuckl|beam|excit|cheer|笑|[开開]心|高[兴興]",
}
_DIRECTED_MOTIONS = {
    "Wave": "wav(?:e|ing)|[挥揮招]",
    "Shake": r"shak\w+ (?:\w+ )?head|[摇搖]",
    "Nod": "nod|bow(?:s|ing)?\\b|[点點].?[头頭]|鞠躬",
    "Tilt": "tilt|shrug|cocks|歪",
    "Bounce": "bounc|jump|hop(?:s|ping)|danc|clap|twirl|跳|鼓掌",
}
# Some openings carry their gesture with them.
_SPOKEN_MOTIONS = {
    "Wave": r"(?:hi|hello|hey (?:there|everyone|chat)|(?:good)?bye|good ?night|welcome|see you)\b"
    "|你好|大家好|再见",
    "Shake": r"(?:no|nope|nah|never|not at all|(?:of course|absolutely) not)\W*$|不行|不是|才不",
    "Nod": r"(?:yes|yeah|yep|sure|exactly|of course|absolutely|that's right|i agree)\W*$|是的|没错|当然",
    "Bounce": r"(?:yay|woo+(?:hoo)?|hooray)\b|太好了|好耶",
    "Tilt": r"(?:hm+|huh)\b|嗯",
}
# A clause's topic outweighs its feeling in an embedding, so words that name a feeling come first.
_SPOKEN_EXPRESSIONS = {
    "sad": r"sad\b|sorry|lonely|died|heartbr|unfortunately|[难難][过過]|[伤傷]心|可惜|遗憾|对不起|呜呜",
    "angry": r"angry|furious|annoying|i hate|ugh\b|生[气氣]|气死|讨厌|可恶|过分",
    "shy": "blush|embarrass|害羞|不好意思",
    "surprised": r"wow|whoa|no way|oh my\b|哇|天哪|真的吗|居然|竟然",
    "smug": "哼哼|本小姐|我就说",
    "thinking": "让我想想|嗯",
    "happy": r"i (?:\w+ly |just )?love|thanks?\b|glad|happy|excit|awesome|amazing|great\b|yay|haha|hehe"
    "|[开開]心|高[兴興]|喜欢|太好了|太棒了|哈哈|谢谢",
}
_FEELINGS: dict[str | None, Sequence[str]] = {
    "happy": (
        "I'm so happy!",
        "I love it!",
        "That's wonderful!",
        "Haha, that's so funny!",
        "Thank you so much!",
        "Congratulations!",
        "This is going to be fun!",
        "So glad to see you!",
    ),
    "sad": (
        "I'm so sad.",
        "I'm sorry to hear that.",
        "I miss them.",
        "Oh no, that's awful.",
        "I feel lonely.",
        "It breaks my heart.",
        "I'm not happy.",
    ),
    "angry": (
        "I'm so angry!",
        "How dare you!",
        "I hate that.",
        "Ugh, so annoying!",
        "That's not fair!",
        "Stop it!",
    ),
    "surprised": ("Wow!", "Wait, what?", "I can't believe it!", "Are you serious?", "Whoa, what a surprise!"),
    "shy": (
        "You're making me blush.",
        "That's so embarrassing.",
        "I'm a bit nervous.",
        "You think I'm cute?",
    ),
    "smug": (
        "I told you so.",
        "I'm the best, obviously.",
        "I'm a genius.",
        "Too easy for me.",
        "I always win.",
    ),
    "thinking": ("Hmm,", "Let me think.", "I'm not sure.", "I wonder why.", "That's a tough question."),
    None: (
        "Well,",
        "Oh,",
        "Okay.",
        "Yes,",
        "No,",
        "You know,",
        "How are you?",
        "What do you think?",
        "I am",
        "It is",
    ),
}
_NEGATION = regex.compile(r"(?i)\b(?:not|never|hardly)\b|n['’]t\b|不(?!起|好意思)|没")


class Acting:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._lines = [(feeling, line) for feeling, lines in _FEELINGS.items() for line in lines]
        self._vectors = embedder.embed([line for _, line in self._lines])

    def choose(self, phrase: Phrase) -> tuple[str | None, str | None]:
        """The expression and the motion; None where the phrase is neutral or its feeling is unclear."""
        directions = ", ".join(phrase.actions).replace("_", " ")
        expression = _find(_DIRECTED_EXPRESSIONS, directions)
        motion = _find(_DIRECTED_MOTIONS, directions)
        if not expression and not motion:
            expression = self._feeling(directions)
        return (
            expression or self._feeling(phrase.caption),
            motion or _find(_SPOKEN_MOTIONS, phrase.caption, after=r"^\W*"),
        )

    def _feeling(self, text: str) -> str | None:
        negated = _NEGATION.search(text)
        named = _find(_SPOKEN_EXPRESSIONS, text[: negated.start()] if negated else text)
        if named or not text or regex.search(UNSPACED, text):  # An English embedder finds all Chinese alike.
            return named
        scores = np.dot(self._vectors, self._embedder.embed([text])[0])
        best = int(scores.argmax())
        feeling, line = self._lines[best]
        rival = scores[[other != feeling for other, _ in self._lines]].max()
        # Embeddings put "I don't love it" right beside "I love it".
        denied = negated and not _NEGATION.search(line)
        return None if denied or scores[best] < max(MIN_SIMILARITY, rival + MIN_LEAD) else feeling


def _find(table: Mapping[str, str], text: str, after: str = r"(?<!\p{Latin})") -> str | None:
    return next(
        (name for name, stems in table.items() if regex.search(f"(?i){after}(?:{stems})", text)), None
    )
