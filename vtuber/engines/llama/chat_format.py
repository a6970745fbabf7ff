"""Turns messages into the model's tokens, so that they fit its context and stay plain text."""

import re
from collections.abc import Sequence

from vtuber.engines.llama.runtime import Vocabulary, llama
from vtuber.world.protocols import Message, alternating

_CUT = "\ue000"  # from the private use area: marks where an unfinished message ends
# Role markers that older formats spell with ordinary tokens.
_PLAIN_MARKERS = ("<|", "##", "[INST]", "[/INST]", "<<SYS>>", _CUT)


class ChatFormat:
    def __init__(self, vocabulary: Vocabulary, template: str) -> None:
        self._vocabulary = vocabulary
        formats = llama.llama_chat_format
        self._render = formats.Jinja2ChatFormatter(
            template or formats.CHATML_CHAT_TEMPLATE,
            vocabulary.text(vocabulary.eos),
            vocabulary.text(vocabulary.bos),
        )
        markers = {text for token in vocabulary.markers if (text := vocabulary.text(token)).strip()}
        longest_first = sorted({*markers, *_PLAIN_MARKERS}, key=len, reverse=True)
        self._markers = re.compile("|".join(map(re.escape, longest_first)))
        self._must_alternate = False
        try:
            self._encode(
                [Message("system", "a"), Message("user", "b"), Message("user", "c")], unfinished=False
            )
        except ValueError:
            self._must_alternate = True

    def tokens(self, messages: Sequence[Message], room: int, *, unfinished: bool = False) -> list[int]:
        """What does not fit in `room` goes in this order: old exchanges, then the longest text's middle."""
        kept = [Message(message.role, self._defuse(message.text)) for message in messages]
        while len(tokens := self._encode(kept, unfinished)) > room:
            if len(kept) > 2:
                del kept[1 : 3 if kept[2].role == "assistant" else 2]
                continue
            place, longest = max(enumerate(kept), key=lambda item: len(item[1].text))
            if len(longest.text) < 10:
                raise ValueError("the context is too small for any prompt; raise model.context_tokens")
            part = len(longest.text) * 2 // 5
            kept[place] = Message(longest.role, f"{longest.text[:part]} {longest.text[-part:]}")
        return tokens

    def _defuse(self, text: str) -> str:
        return self._markers.sub(" ", text)

    def _encode(self, messages: Sequence[Message], unfinished: bool) -> list[int]:
        messages = alternating(messages) if self._must_alternate else messages
        turns = [{"role": message.role, "content": message.text} for message in messages]
        if unfinished:
            turns[-1]["content"] += _CUT
        text = self._render(messages=turns, enable_thinking=False).prompt
        tokens = self._vocabulary.tokenize(text.partition(_CUT)[0])
        needs_bos = self._vocabulary.wants_bos and tokens[:1] != [self._vocabulary.bos]
        return [self._vocabulary.bos, *tokens] if needs_bos else tokens
