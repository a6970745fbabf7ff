"""Separates a model's stream into words to say, actions to perform, and everything else.

Each rule is tried as a partial match, so text is held back only while it could still become markup.
Rules look ahead only for characters that are present, never for their absence, and END stands for the end
of the reply: a rule that has matched would match whatever came next.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import regex

from vtuber.speech import directions

END = "\x03"
MAX_SPAN_CHARS = 160  # an opening mark that is not closed within this was not one
_CONTEXT_CHARS = 40

_ROLES = ("user", "viewer", "human", "host", "chat", "you", "system", "用户", "观众", "主持人")
_OWN_ROLES = ("assistant", "ai", "{{char}}", "助手")

_LINE_START = r"(?<=(?:^|\n)[ ]*)"
_SENTENCE_START = r"(?<=(?:^|[\n.!?…~。！？])[\"” ]*)"
_WORD_START = r"(?<![\p{Latin}\d])"
_WORD_END = r"(?=[^\p{Latin}\d])"
_TURN_MARKER = (
    r"(?:<[|｜][^<>\s]{1,30}[|｜]>|</?s>|<(?:start|end)_of_turn>|<eos>|\[/?INST\]|<</?SYS>>"
    r"|###? ?(?:Instruction|Input|Response):)"
)
_BLOCK_MARK = r"(?:#{1,6} |>+ |[-*+•] |[•⁃]|(?:\d{1,2}|[a-h])(?:\.\)?|\)) |[-=_*|:][-=_*|: ]{2,}(?=\n))"
_EMOJI = (
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0e\ufe0f\u20e3"
    r"\U000e0020-\U000e007f\u2190-\u21ff\u2500-\u27bf]"
)
_EMOTICON = (
    r"(?:>?[:;=]['-]?(?:\)+|\(+|[DPpOo3/|*\]])|[xX]D+|\^[_.w-]?\^|[>T;oO0-][_.][<T;oO0-](?<!\d.\d|\w\.\w)"
    r"|>w?<|[uUoO]w[uUoO]|QAQ|\\o/|</?3+|¯\\_\(ツ\)_/¯)"
)


@dataclass(frozen=True)
class Action:
    text: str


Piece: TypeAlias = str | Action
_Match: TypeAlias = regex.Match[str]
# A handler gives an action, or text to read again in place of the match, or None to try the next rule.
_Handler: TypeAlias = Callable[[_Match], Piece | None]


def _span(excluded: str) -> str:
    return rf"(?P<words>[^{excluded}\n{END}]{{1,{MAX_SPAN_CHARS}}})"


def _label(names: Sequence[str]) -> str:
    name = "|".join(regex.escape(name) for name in names if name.strip())
    mood = rf" ?\([^()\n{END}]{{1,30}}\)"
    return rf"(?i)(?:[*#\[<]{{1,3}} ?)?(?:{name})(?:{mood})?[*\]>]{{0,2}}[:：](?:\*\*|(?=[^*)]))"


def _before(match: _Match) -> str:
    return str(match.string[: match.start()])


def _drop(match: _Match) -> str:
    return ""


def _separate(match: _Match) -> str:
    """What goes may have been all that kept two words apart."""
    return " " if regex.search(r"[\p{Latin}\d]$", _before(match)) else ""


def _starred(match: _Match) -> Piece:
    words, before = match["words"], _before(match)
    if len(match["mark"]) > 1:
        acted = words.islower() and directions.is_gesture(words, before)
    else:
        acted = directions.is_starred_action(words, before, match["next"])
    return Action(words) if acted else words


def _gesture(match: _Match) -> Action | None:
    return Action(match["words"]) if directions.is_gesture(match["words"]) else None


def _parenthesised(match: _Match) -> Piece | None:
    words = match["words"].strip("*_ ")
    is_face = not regex.search(r"[\p{L}\p{M}]{2}|[\d\p{Han}]|^[a-zA-Z]$", words)
    if is_face:
        return _separate(match)
    return Action(words) if directions.is_bracketed_action(words, _before(match)) else None


def _tag(match: _Match) -> Piece:
    words = match["words"]
    is_placeholder = regex.search(r"(?i)_|name|insert|\b(?:user|viewer|your)\b|名|^\P{L}*$", words)
    return "" if is_placeholder else Action(words)


class MarkupReader:
    def __init__(self, speaker: str, others: Sequence[str]) -> None:
        self.ended = False
        self._said = ""  # the last of the plain text, for rules that look behind
        self._held = ""
        self._has_words = False
        self._skip_until = ""
        own = [speaker, *speaker.split()[:1], *_OWN_ROLES]
        rules: list[tuple[str, _Handler]] = [
            (r"(?i)<(think|thinking|thought|reasoning)>", lambda match: self._skip(f"</{match[1]}>")),
            (r"```", lambda match: self._skip("```")),
            (rf"{_TURN_MARKER}(?<=(?:start\|>|start_header_id\|>|start_of_turn>))\w+\W", self._role_header),
            (rf"{_TURN_MARKER}(?<!start\|>|start_header_id\|>|start_of_turn>)", self._turn_marker),
            (_SENTENCE_START + _label(own), _drop),
            (_SENTENCE_START + _label([*others, *_ROLES, "{{user}}"]), self._end),
            (r"(?<=\S\s*\n)(?:@\w{2,25}|[a-zA-Z]{2,25}[\d_]\w{0,25}): ", self._end),  # an invented viewer
            (r"(?i)\{\{char\}\}", lambda match: speaker.replace("{", "")),
            (r"\{+" + _span("{}") + r"\}+(?=[^}])", _drop),
            (
                rf"(?i){_WORD_START}(?:https?://(?:www\.)?|www\.)(?P<host>[\w-]+(?:\.[\w-]+)*)"
                rf"[!-~]*?(?=[.,!?;:)>*\"]*[^!-~])",
                lambda match: match["host"],
            ),
            (r"(?<=\b(?:I|[Ww]e) )<3(?= )", lambda match: "love"),
            (rf"(?<![\d(]|\d )(?:{_WORD_START}|(?=[:;^<]\W)|(?=<3)){_EMOTICON}{_WORD_END}", _separate),
            (r"(?<=\d )[:;]-?[()DP]" + _WORD_END, _drop),
            (rf"{_EMOJI}(?:{_EMOJI}|\u200d)*+(?=[\p{{Latin}}\d])", _separate),
            (rf"{_EMOJI}(?:{_EMOJI}|\u200d)*|[\ufffd\ufeff\u200b]", _drop),
            (r"(?<=[\d)] ?)\*(?= ?[\d(])", lambda match: "×"),
            (r"(?<= )\.(?: \.){2,3}(?= ?[^. ])", lambda match: "..."),
            (r"\* " + _span("*") + r"\*", _gesture),
            (_LINE_START + _BLOCK_MARK, _drop),
            (
                _WORD_START + r"(?P<mark>\*{1,3}|_{1,2})(?=[^\s*_])" + _span("*_")
                + r"(?<! )(?P=mark)(?= *(?P<next>[^ ]))",
                _starred,
            ),
            (r"[*(\[（]" + _span(r"*()\[\]（）.!?。！？") + f"(?={END})", _gesture),
            (r"(?:(?<!\S)!)?\[" + _span(r"\[\]") + rf"\]\([^\s(){END}]{{1,300}}\)", self._link),
            (r"[\[【]+" + _span(r"\[\]【】") + r"[\]】]+(?=[^\]])", _tag),
            (r"[(（]" + _span("()（）") + r"[)）]", _parenthesised),
            (r"<(?P<words>[a-z]+(?: [a-z]+){0,5})>", _gesture),
            (rf"</?[a-zA-Z][\w-]{{0,30}}(?: [\w-]+=\"[^\"\n{END}]{{0,200}}\")* ?/?>", _separate),
            (r"(?<=[\p{L}\d])_+(?=[\p{L}\d])|[|\t\u00a0\u3000]", lambda match: " "),
            (r"[*_`\\\[\]{}【】\x00-\x02\x04-\x08\x0b-\x1f]|~~", _drop),
        ]  # fmt: skip
        self._rules = [(regex.compile(pattern), handler) for pattern, handler in rules]

    def read(self, character: str) -> Iterator[Piece]:
        """Gives plain text a character at a time. Call it with END last."""
        self._held += character
        while self._held and not self.ended:
            if self._skip_until:
                _, found, rest = self._held.partition(self._skip_until)
                if not found:
                    self._held = self._held[-len(self._skip_until) :]
                    return
                self._held, self._skip_until = rest, ""
            elif self._held == END:
                return
            elif (pieces := self._step()) is not None:
                yield from pieces
            else:
                return

    def _step(self) -> list[Piece] | None:
        """Settles the start of the held text, or gives None if that takes more of it."""
        text = self._said + self._held
        for pattern, handler in self._rules:
            match = pattern.match(text, len(self._said), partial=not text.endswith(END))
            if match and match.partial:
                return None
            if match and (result := handler(match)) is not None:
                self._held = text[match.end() :]
                if isinstance(result, Action):
                    return [Action(result.text.strip()), _separate(match)]
                self._held = result + self._held
                return []
        character, self._held = self._held[0], self._held[1:]
        self._said = (self._said + character)[-_CONTEXT_CHARS:]
        self._has_words |= character.isalnum()
        return [character]

    def _skip(self, until: str) -> str:
        self._skip_until = until
        return ""

    def _end(self, match: _Match) -> str:
        self.ended = True
        return ""

    def _turn_marker(self, match: _Match) -> str:
        return self._end(match) if self._has_words else ""

    def _role_header(self, match: _Match) -> str:
        if regex.search(r"(?:assistant|model)\W$", match[0]) and not self._has_words:
            return "<" if match[0].endswith("<") else ""
        return self._end(match)

    @staticmethod
    def _link(match: _Match) -> str:
        return "" if match[0].startswith("!") else match["words"]
