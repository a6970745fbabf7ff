"""Keeps a small model to spoken words by ruling tokens out, which costs no time and no retry."""

import re
from collections import defaultdict
from collections.abc import Sequence

from vtuber.engines.llama.runtime import Vocabulary

_NEVER = re.compile(rb"[\[\]{}`]")  # tags, placeholders and code
_NOT_FIRST = re.compile(rb'^\s*(?:$|[*(<#_~"\-:.,!?])')  # a stage direction up front is heard as silence


class Steering:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.never = [token for token in vocabulary.markers if token not in vocabulary.endings]
        self._not_first = list(vocabulary.endings)
        self._spellings: dict[bytes, list[int]] = defaultdict(list)
        self._vocabulary = vocabulary
        for token, piece in enumerate(vocabulary.pieces):
            self._spellings[piece.strip().lower()].append(token)
            if _NEVER.search(piece) and token not in vocabulary.endings:
                self.never.append(token)
            elif _NOT_FIRST.match(piece):
                self._not_first.append(token)

    def not_first(self, stale_openings: Sequence[str]) -> list[int]:
        pieces = self._vocabulary.pieces
        starts = [
            pieces[self._vocabulary.tokenize(word)[0]].strip().lower() for word in stale_openings if word
        ]
        return [
            *self.never,
            *self._not_first,
            *(token for start in starts for token in self._spellings[start]),
        ]
