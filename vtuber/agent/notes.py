"""Chooses which of the recalled records are worth the time it takes the model to read them."""

import re
from collections.abc import Sequence

from vtuber.memory.memory import Recalled
from vtuber.memory.store import Record
from vtuber.world.conversation import Exchange

LEAST_FOR_A_PASSAGE, LEAST_FOR_AN_EXCHANGE = 0.36, 0.45
LEAST_WHEN_CLEAR = 0.28
SAME_AGAIN = 0.9  # An old copy of the question matches it best of all, and answers nothing.
NEAR_BEST = 0.1  # Beside a good match, a much weaker one only distracts.
READING_S = 0.35
MOST_TOKENS = 1500
BYTES_PER_TOKEN = 4
_ONLY_A_QUESTION = re.compile(
    r"(?:(?:\w+, )?(?:wh(?:at|o|ere|en|y|ich)|how|do|does|did|are|is|have|can|would|tell)\b[^.!,]*(?:, \w+)?"
    r"|[^。！，]*[吗呢？])\W*",
    re.IGNORECASE,
)


def choose_notes(
    recalled: Sequence[Recalled], history: Sequence[Exchange], reading_speed: float
) -> list[Record]:
    """The best passage and the best exchange always get in; others as far as the reading speed allows."""
    in_view = {exchange.event.id for exchange in history}
    passages = [found for found in recalled if not found.record.viewer]
    # Short questions match everything weakly, so a passage that stands well clear of the rest counts too.
    third = passages[2].relevance if len(passages) > 2 else 1.0
    least = min(LEAST_FOR_A_PASSAGE, max(LEAST_WHEN_CLEAR, third + NEAR_BEST))
    passages = [found for found in passages if found.relevance >= least]
    exchanges = [
        found
        for found in recalled
        if found.record.viewer
        and LEAST_FOR_AN_EXCHANGE <= found.relevance < SAME_AGAIN
        and found.record.event_id not in in_view
        and not _ONLY_A_QUESTION.fullmatch(found.record.text)
    ]
    tokens = min(MOST_TOKENS, reading_speed * READING_S)
    margin = NEAR_BEST * (1 + 3 * tokens / MOST_TOKENS)
    chosen = {kind[0].record.text: kind[0].record for kind in (passages, exchanges) if kind}
    room = tokens * BYTES_PER_TOKEN - sum(len(text.encode()) for text in chosen)
    others = [
        found
        for kind in (passages, exchanges)
        for found in kind
        if found.relevance >= kind[0].relevance - margin
    ]
    for found in sorted(others, key=lambda found: -found.relevance):
        size = len(found.record.text.encode())
        if found.record.text not in chosen and size <= room:
            chosen[found.record.text] = found.record
            room -= size
    return list(chosen.values())
