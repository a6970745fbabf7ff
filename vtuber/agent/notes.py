"""Chooses which of the recalled records are worth the time it takes the model to read them."""

from collections.abc import Sequence

from vtuber.agent.prompt import plain
from vtuber.memory.memory import Recalled
from vtuber.world.conversation import Exchange

LEAST_RELEVANCE = 0.36
NEAR_BEST = 0.1  # Beside a good match, a much weaker one only distracts.
READING_S = 0.35
LEAST_TOKENS, MOST_TOKENS = 24, 1500
LONGEST_QUOTE_CHARS = 200
BYTES_PER_TOKEN = 4


def choose_notes(
    recalled: Sequence[Recalled], history: Sequence[Exchange], asker: str, reading_speed: float
) -> dict[str, str]:
    """By record id. The best match always gets in; the others as far as the model's reading speed allows."""
    budget = min(MOST_TOKENS, max(LEAST_TOKENS, reading_speed * READING_S)) * BYTES_PER_TOKEN
    in_view = {exchange.event.id for exchange in history}
    fresh = [found for found in recalled if found.record.event_id not in in_view and not _only_asked(found)]
    notes: dict[str, str] = {}
    for found in fresh:
        note = _note(found, asker)
        weak = found.relevance < max(LEAST_RELEVANCE, fresh[0].relevance - NEAR_BEST * (1 + budget / 1000))
        if not weak and note not in notes.values() and (not notes or len(note.encode()) <= budget):
            notes[found.record.id] = note
            budget -= len(note.encode())
    return notes


def _only_asked(found: Recalled) -> bool:
    """An old question matches the same question perfectly, and would push out the fact that answers it."""
    said = found.record.text
    return (
        bool(found.record.viewer)
        and said.endswith(("?", "？"))
        and not any(mark in said for mark in ".!。！")
    )


def _note(found: Recalled, asker: str) -> str:
    record = found.record
    if not record.viewer:
        return record.text
    return f'{plain(asker)} once told you "{plain(record.text[:LONGEST_QUOTE_CHARS])}"'
