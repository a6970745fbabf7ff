"""Turns a model's stream into clauses, each sent to the voice as soon as the audience needs it."""

import contextlib
import re
from collections.abc import AsyncGenerator, Sequence

import numpy as np

from vtuber.agent.acting import Acting
from vtuber.agent.persona import Persona
from vtuber.errors import EngineError
from vtuber.speech.clauses import ClauseSplitter, Phrase
from vtuber.speech.mouth import mouth_curve
from vtuber.world.clauses import SAMPLE_RATE, Clause, words_of
from vtuber.world.messages import Notice, Publish
from vtuber.world.protocols import OUT_OF_TOKENS, Turn, Voice
from vtuber.world.timing import Clock

# Punctuation is worth this long a wait. A fast model reaches it, and its clauses are never broken.
WAIT_FOR_PUNCTUATION_S = 0.09
LEAST_SLACK_S = 0.2
LEAST_WORDS = 2
COMMA_PAUSE_S, SENTENCE_PAUSE_S = 0.1, 0.22
READING_S_PER_WORD = 0.35
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)」]*$")


class Delivery:
    def __init__(
        self, persona: Persona, voice: Voice, acting: Acting, reply_s: float, publish: Publish, clock: Clock
    ) -> None:
        self._persona = persona
        self._voice = voice
        self._acting = acting
        self._reply_s = reply_s
        self._publish = publish
        self._clock = clock

    async def stream(
        self, text: AsyncGenerator[str, None], others: Sequence[str], turn: Turn
    ) -> AsyncGenerator[Clause, None]:
        spoken_s, previous = 0.0, ""
        async with contextlib.aclosing(self._phrases(text, others, turn)) as phrases:
            async for phrase in phrases:
                turn.mark("first words")
                clause = await self._clause(phrase, previous)
                yield clause
                spoken_s, previous = spoken_s + clause.duration_s, phrase.caption
                if spoken_s >= self._reply_s and _SENTENCE_END.search(previous):
                    return

    async def say(self, text: str) -> list[Clause]:
        splitter = ClauseSplitter(self._persona.name, (), self._persona.language)
        clauses: list[Clause] = []
        for phrase in [*splitter.feed(text), *splitter.finish()]:
            clauses.append(await self._clause(phrase, clauses[-1].caption if clauses else ""))
        return clauses

    async def _phrases(
        self, text: AsyncGenerator[str, None], others: Sequence[str], turn: Turn
    ) -> AsyncGenerator[Phrase, None]:
        splitter = ClauseSplitter(self._persona.name, others, self._persona.language)
        began, truncated = None, False
        async with contextlib.aclosing(text):
            async for piece in text:
                turn.mark("first token")
                began = self._clock() if began is None else began
                truncated = piece.endswith(OUT_OF_TOKENS)
                phrases = splitter.feed(piece.removesuffix(OUT_OF_TOKENS))
                overdue = self._clock() - began >= WAIT_FOR_PUNCTUATION_S and turn.slack_s() < LEAST_SLACK_S
                if overdue and not phrases and not truncated:
                    phrases = splitter.hurry(LEAST_WORDS)
                for phrase in phrases:
                    yield phrase
                if splitter.ended:
                    break
        for phrase in splitter.finish(truncated):
            yield phrase

    async def _clause(self, phrase: Phrase, previous: str) -> Clause:
        try:
            audio = await self._voice.speak(phrase.speech) if phrase.speech else np.zeros(0, np.float32)
        except EngineError as error:
            self._publish(Notice(f"A line of {self._persona.name}'s is only captioned, because {error}"))
            audio = np.zeros(
                round(len(words_of(phrase.caption)) * READING_S_PER_WORD * SAMPLE_RATE), np.float32
            )
        expression, motion = self._acting.choose(phrase)
        return Clause(phrase.caption, audio, mouth_curve(audio), expression, motion, _pause_after(previous))


def _pause_after(caption: str) -> float:
    if _SENTENCE_END.search(caption):
        return SENTENCE_PAUSE_S
    return COMMA_PAUSE_S if caption and not caption[-1].isalnum() else 0.0
