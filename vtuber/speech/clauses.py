"""Turns a model's tokens into phrases for the voice, each as early as it can be known."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from vtuber.speech.boundaries import clause_end, word_gap
from vtuber.speech.markup import END, Action, MarkupReader
from vtuber.speech.spoken_form import close_up, spoken_form
from vtuber.world.clauses import WIDE

LONG_CLAUSE_BYTES = 160  # UTF-8 size follows speaking time across scripts better than length does
MAX_CLAUSE_BYTES = 240

_LEFT_OVER = regex.compile(
    r"^(?:[\s,!?;:…—～)）”’」』。！？；，、：]|[.~](?!\p{Sc}?\d)|(?<=[.!?])[\"']|[\"'](?=\s|$))+"
)


@dataclass(frozen=True)
class Phrase:
    """`speech` and `caption` are empty only when an action has no words left to ride on."""

    speech: str  # for the voice
    caption: str  # the same words as written, for the subtitle and the history
    actions: tuple[str, ...] = ()


class ClauseSplitter:
    """One reply's worth. It works a character at a time, so how the tokens fall changes nothing."""

    def __init__(self, speaker: str = "", others: Sequence[str] = (), language: str = "en") -> None:
        self._reader = MarkupReader(speaker, others)
        self._language = regex.split(r"[-_]", language.casefold())[0]
        self._text = ""
        self._actions: list[str] = []
        self._in_quotation = False

    @property
    def ended(self) -> bool:
        """The model has begun someone else's line; nothing more will be taken from it."""
        return self._reader.ended

    def feed(self, token: str) -> list[Phrase]:
        phrases = [phrase for character in token.replace(END, "") for phrase in self._read(character)]
        return phrases + self._rest() if self.ended else phrases

    def finish(self, truncated: bool = False) -> list[Phrase]:
        """`truncated` says that the model hit its token limit, so an unfinished clause is dropped."""
        phrases = self._read(END)
        if truncated and not self.ended:
            if not regex.search(r"\d[.,:]$", self._text):
                phrases += self._add(" ")
            self._text = ""
        return phrases + self._rest()

    def hurry(self, min_words: int) -> list[Phrase]:
        """Gives up the words that are safe to say without waiting for punctuation, if there are enough."""
        gap = word_gap(self._text, min_words)
        return [] if gap is None else self._cut(gap, unfinished=True)

    def _read(self, character: str) -> list[Phrase]:
        phrases = []
        for piece in self._reader.read(character):
            if isinstance(piece, Action):
                self._actions.append(piece.text)
            else:
                phrases += self._add(piece)
        return phrases

    def _add(self, character: str) -> list[Phrase]:
        if character in ('"', "“", "”", "「", "」"):
            self._in_quotation = not self._in_quotation
        self._text += character
        phrases = []
        while (end := clause_end(self._text, self._in_quotation)) is not None:
            phrases += self._cut(end)
        size = len(self._text.encode(errors="replace"))
        if size > LONG_CLAUSE_BYTES and (gap := word_gap(self._text, min_words=4)):
            phrases += self._cut(gap, unfinished=True)
        elif size > MAX_CLAUSE_BYTES:
            phrases += self._cut(self._text.rfind(" ") + 1 or len(self._text), unfinished=True)
        return phrases

    def _cut(self, end: int, unfinished: bool = False) -> list[Phrase]:
        caption, self._text = _tidy(self._text[:end]), self._text[end:]
        speech = spoken_form(caption, self._language)
        if not any(character.isalnum() for character in speech):
            return []
        if unfinished:
            speech += "，" if WIDE.match(speech[-1]) else ","
        return [Phrase(speech, caption, self._take_actions())]

    def _rest(self) -> list[Phrase]:
        phrases = self._cut(len(self._text))
        return [*phrases, Phrase("", "", self._take_actions())] if self._actions else phrases

    def _take_actions(self) -> tuple[str, ...]:
        actions, self._actions = tuple(self._actions), []
        return actions


def _tidy(text: str) -> str:
    """Closes the holes that markup left, and drops punctuation whose clause has already gone."""
    return close_up(_LEFT_OVER.sub("", text))
