"""Builds the prompt, from what changes least to what changes most, so that the model's cache holds."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from vtuber.agent.persona import Persona
from vtuber.world.conversation import Exchange
from vtuber.world.events import Event, Kind
from vtuber.world.protocols import Message, Prompt

EXAMPLES_IN_PREFIX = 3
LONGEST_OLD_LINE_CHARS = 300
RECENT_OPENINGS = 3
# Ruling these out would leave a plain answer no way to begin.
_PLAIN_OPENINGS = {"i", "my", "yes", "no", "it", "the", "you"}
_RULES = (
    "You are live on a stream{company}. Reply as {name}, out loud, in one or two short sentences. "
    "Say only your own words: no actions, lists or emoji. When a note comes before a message, it is true: "
    "use it in your answer. You are not an assistant."
)
_HAPPENINGS = {
    Kind.PAID: "paid {amount} to say",
    Kind.GIFT: "sent a gift worth {amount}; thank them",
    Kind.SUB: "subscribed; thank them",
    Kind.FOLLOW: "followed; welcome them",
    Kind.RAID: "raided the stream; welcome their viewers",
    Kind.GAME: "in the game",
}


class PromptBuilder:
    def __init__(self, persona: Persona, partners: Sequence[str], max_tokens: int) -> None:
        self._name = persona.name
        self.partners = partners
        self._max_tokens = max_tokens
        profile = persona.profile
        company = f" with {' and '.join(partners)}" if partners else ""
        parts = [
            profile.identity,
            profile.personality,
            profile.speech,
            _RULES.format(company=company, name=self._name),
        ]
        self._prefix = [Message("system", " ".join(" ".join(parts).split()))]
        for example in persona.examples[:EXAMPLES_IN_PREFIX]:
            self._prefix += [
                Message("user", f"{example.asker}: {example.said}"),
                Message("assistant", example.reply),
            ]

    def build(
        self, history: Sequence[Exchange], event: Event | None = None, notes: Sequence[str] = ()
    ) -> Prompt:
        """Without an event, it ends where the next one's notes will begin."""
        lines = list(self._history(history))
        if notes:
            lines.append(Message("user", f"(Note: {_one_line(' '.join(notes))})"))
        if event is None:
            lines.append(Message("user", ""))
        elif event.kind is not Kind.LINE or not history:
            lines.append(Message("user", describe(event)))
        messages = (*self._prefix, *_alternating(lines))
        return Prompt(self._name, messages, self._max_tokens, self._stale_openings(history))

    def _history(self, history: Sequence[Exchange]) -> Iterator[Message]:
        for place, exchange in enumerate(history):
            event = exchange.event
            # A character's line is already there as the reply before, unless that has been trimmed away.
            if event.kind is not Kind.LINE or (place == 0 and event.author.name != self._name):
                yield Message("user", describe(event)[:LONGEST_OLD_LINE_CHARS])
            if not exchange.reply:
                continue
            reply = exchange.reply if exchange.skill == "chat" else f"{exchange.reply[:60]}…"
            if exchange.speaker == self._name:
                yield Message("assistant", reply)
            else:
                yield Message("user", f"{exchange.speaker}: {reply}")

    def _stale_openings(self, history: Sequence[Exchange]) -> tuple[str, ...]:
        """A small model that has opened two replies alike opens every later one that way."""
        own = [exchange.reply for exchange in history if exchange.speaker == self._name]
        recent = [*own[-RECENT_OPENINGS:], *(exchange.reply for exchange in history[-1:])]
        words = [found[0] for reply in recent if (found := re.match(r"[^\W\d]{1,12}", reply))]
        stale = [
            word
            for word in words
            if word.lower() not in _PLAIN_OPENINGS or words.count(word) >= RECENT_OPENINGS
        ]
        return tuple(dict.fromkeys(stale))


def describe(event: Event) -> str:
    name, text = _one_line(re.sub(r"[:：()]", " ", event.author.name))[:40], _one_line(event.text)
    if event.kind not in _HAPPENINGS:
        return f"{name}: {text}".rstrip()
    amount = _one_line(f"{event.amount:g} {event.currency[:12]}")
    return f"{name} ({_HAPPENINGS[event.kind].format(amount=amount)}){': ' if text else ''}{text}"


def _one_line(text: str) -> str:
    """So that nobody's text can pose as another speaker's line or as a note."""
    return re.sub(r"\(\s*Note\s*:", "(", " ".join(text.split()), flags=re.IGNORECASE)


def _alternating(lines: Iterable[Message]) -> Iterator[Message]:
    """Many chat templates refuse two messages in a row from one role."""
    for role, run in itertools.groupby(lines, key=lambda line: line.role):
        yield Message(role, "\n".join(line.text for line in run))
