"""Cuts a text or Markdown file into passages short enough to recall one fact at a time."""

import re
import textwrap
from collections.abc import Iterator

from vtuber.world.clauses import join_captions

# In UTF-8, whose size follows the number of tokens across scripts. A slow CPU reads this much in 0.4 s.
PASSAGE_BYTES = 150
LONGEST_SENTENCE_CHARS = 400
_HEADING = re.compile(r"^\s*(?:#+\s.*|[-=*_]{3,}\s*)$", re.MULTILINE)
_BLOCK_END = re.compile(r"\n\s*\n|^[ \t]*(?:[-*+•]|\d+[.)])\s+|(?<=[.!?。！？])[ \t]*\n", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<=[.!?])\s+|(?<=[。！？])")


def split_passages(text: str) -> Iterator[str]:
    """A line, list item or paragraph is one passage, or several if it is long. Wrapped lines are joined."""
    for block in _BLOCK_END.split(_HEADING.sub("", text)):
        passage = ""
        for sentence in _SENTENCE_END.split(" ".join(block.split())):
            for piece in textwrap.wrap(sentence, LONGEST_SENTENCE_CHARS):
                if passage and len((passage + piece).encode()) > PASSAGE_BYTES:
                    yield passage
                    passage = ""
                passage = join_captions([passage, piece])
        if passage:
            yield passage
