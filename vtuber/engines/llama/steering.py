"""Keeps a small model to spoken words by ruling tokens out, which costs no time and no retry."""

import re
from collections import defaultdict
from collections.abc import Callable

from vtuber.engines.llama.runtime import Vocabulary
from vtuber.world.protocols import Prompt

ECHO_TOKENS = 2  # of a line that may be quoted in a row
_NEVER = re.compile(rb"[\[\]{}`]")  # tags, placeholders and code
_NOT_FIRST = re.compile(rb'^\s*(?:$|[*(<#_~"\-:.,!?])')  # a stage direction up front is heard as silence


class Steering:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._never = [token for token in vocabulary.markers if token not in vocabulary.endings]
        self._not_first = list(vocabulary.endings)
        self._spellings: dict[bytes, list[int]] = defaultdict(list)
        self._vocabulary = vocabulary
        for token, piece in enumerate(vocabulary.pieces):
            self._spellings[self._spelling(token)].append(token)
            if _NEVER.search(piece) and token not in vocabulary.endings:
                self._never.append(token)
            elif _NOT_FIRST.match(piece):
                self._not_first.append(token)

    def bans(self, prompt: Prompt) -> Callable[[list[int]], list[int]]:
        """Gives a function from the reply's tokens so far to those that may not come next."""
        tokenize, pieces = self._vocabulary.tokenize, self._vocabulary.pieces
        stale = [self._spelling(tokenize(word)[0]) for word in prompt.stale_openings]
        first = [*self._not_first, *(token for start in stale for token in self._spellings[start])]
        line = tokenize(prompt.not_to_echo)
        echoes: dict[tuple[bytes, ...], list[int]] = defaultdict(list)
        for place in range(ECHO_TOKENS, len(line)):
            if pieces[line[place]].startswith(b" "):  # A word once begun must be allowed to end.
                echoes[tuple(map(self._spelling, line[place - ECHO_TOKENS : place]))].append(line[place])
        return lambda reply: (
            self._never + (echoes[tuple(map(self._spelling, reply[-ECHO_TOKENS:]))] if reply else first)
        )

    def _spelling(self, token: int) -> bytes:
        return self._vocabulary.pieces[token].strip().lower()
