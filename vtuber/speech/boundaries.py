"""Where plain text may be cut: at the end of a clause, or between words when the voice cannot wait."""

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
CHARACTERS_PER_WORD = 1.5  # in those scripts
SCALE_WORDS = "thousand|million|billion|trillion"

# These lead into a name or a number, so their full stop never ends a sentence.
_LEADING = r"\b(?:Mrs?|Ms|Dr|Prof|Mt|Sgt|Capt|Lt|Rev|(?i:vs|e\.g|i\.e|approx|cf|pp|vol|fig(?=\.\ \d)))"
# These may also be a sentence's last word, which only the next word can show.
_AMBIGUOUS = (
    r"(?:(?<![\w'’])(?:[Ss]t|[Cc]o|Jr|Sr|Inc|Ltd|Corp|Ave|etc|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|Ph\.D"
    r"|(?:\p{Latin}\.)*\p{Latin})(?<!\b[a-z]+\ I)|N°)"
)
_OPENERS = (
    "A|An|And|Are|But|Can|Did|Do|He|Her|His|How|I|If|In|Is|It|Let|My|Now|Oh|She|So|That|The|Then|There|They"
    "|This|We|Well|What|When|Where|Who|Why|Yes|You|Your"
)
_CLOSERS = r"[\"”'’)）」』]*"
_CLAUSE_END = regex.compile(
    rf"""
      \n
    | (?<!《[^》]*) (?: [!?;。！？；，、：।؟،] | (?<!\d)[,—] ) (?P<closers>{_CLOSERS})
    | (?: [:—] | (?<!\d)[~～] | … | \.\. | (?<=\p{{L}}{{2}})\ (?:--?|–) ) {_CLOSERS} (?=\s|{UNSPACED})
    | (?: … | \.\.\. | (?<!\d)-- ) (?=\p{{L}})
    | (?<=\d), (?=\D)
    | (?<!{_LEADING}|{_AMBIGUOUS}|\bNo) \. (?: (?=\s|{UNSPACED}) | [\"”'’)]+ (?=\ \P{{Ll}}|{UNSPACED}) )
    | (?<={_AMBIGUOUS}) \. {_CLOSERS} (?=\ (?:{_OPENERS})[^\w.])
    | (?<=\bNo) \. {_CLOSERS} (?=\ \D)
    """,
    regex.VERBOSE,
)
# After a plain word: how numbers, signs, initials and abbreviations are read depends on what follows them.
_WORD_GAP = regex.compile(
    r"(?<=(?:^|[\s(\"“'])(?:I|[\p{L}\p{M}][\p{L}\p{M}'’-]*[\p{L}\p{M}])[\"”)]?)"
    rf"(?<!\d (?:{SCALE_WORDS})) "
    rf"|(?<={UNSPACED})(?={UNSPACED})"
)
_LEANS_FORWARD = regex.compile(r"(?i)(?:\b(?:an?|the|my|your|our|their|its|of)|[第这那一很不])$")


def clause_end(text: str, in_quotation: bool) -> int | None:
    match = _CLAUSE_END.search(text)
    if not match:
        return None
    may_yet_close = in_quotation and match["closers"] == "" and match.end() == len(text)
    return None if may_yet_close else match.end()


def word_gap(text: str, min_words: int) -> int | None:
    """The last safe cut with at least `min_words` before it."""
    gaps = [gap.start() for gap in _WORD_GAP.finditer(text) if _count_words(text[: gap.start()]) >= min_words]
    natural = [gap for gap in gaps if not _LEANS_FORWARD.search(text[:gap])]
    return max(natural or gaps, default=None)


def _count_words(text: str) -> float:
    spaced, characters = regex.subn(UNSPACED, " ", text)
    return len(regex.findall(r"\S*\w\S*", spaced)) + int(characters) / CHARACTERS_PER_WORD
