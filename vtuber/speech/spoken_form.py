"""Spells out what voices misread: money, times, signs, units and abbreviations.

Plain numbers, ordinals, "%" and "&" are left to the voice in English, which reads them well.
A rule may look past a space only from a number, a sign or an abbreviation, because a clause can be cut
after any plain word.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import regex
from num2words import num2words

from vtuber.speech.boundaries import SCALE_WORDS

_Match: TypeAlias = regex.Match[str]
_Rule: TypeAlias = tuple[str, str | Callable[[_Match], str]]

_NUMBER = r"(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.(?P<fraction>\d+))?"
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_CURRENCIES = {  # one, many, one hundredth, many hundredths
    "$": ("dollar", "dollars", "cent", "cents"),
    "€": ("euro", "euros", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¥": ("yen", "yen", "", ""),
    "￥": ("yuan", "yuan", "", ""),
    "₩": ("won", "won", "", ""),
}
_UNITS = {
    "km": "kilometer", "cm": "centimeter", "mm": "millimeter", "kg": "kilogram", "mg": "milligram",
    "ml": "milliliter", "lb": "pound", "lbs": "pound", "oz": "ounce", "ms": "millisecond", "sec": "second",
    "min": "minute", "mins": "minute", "hr": "hour", "hrs": "hour", "KB": "kilobyte", "MB": "megabyte",
    "GB": "gigabyte", "TB": "terabyte", "°": "degree",
}  # fmt: skip
_MEASURES = {
    "km/h": "kilometers per hour", "mph": "miles per hour", "ft": "feet", "°C": "degrees Celsius",
    "°F": "degrees Fahrenheit", "k": "thousand", "x": "times",
}  # fmt: skip
_ABBREVIATIONS = {
    "Mr.": "Mister", "Mrs.": "Missus", "Ms.": "Miz", "Dr.": "Doctor", "Prof.": "Professor", "Mt.": "Mount",
    "Sgt.": "Sergeant", "Capt.": "Captain", "Lt.": "Lieutenant", "Rev.": "Reverend", "Jr.": "Junior",
    "Sr.": "Senior", "vs.": "versus", "vs": "versus", "e.g.": "for example", "i.e.": "that is",
    "approx.": "approximately", "w/": "with", "w/o": "without", "and/or": "and or",
    "24/7": "twenty-four seven",
}  # fmt: skip
_FRACTIONS = {"1/2": "one half", "1/3": "one third", "2/3": "two thirds", "1/4": "one quarter",
              "3/4": "three quarters"}  # fmt: skip
_SIGNS = {
    "<": "less than", ">": "greater than", "<=": "at most", ">=": "at least", "≤": "at most", "≥": "at least",
    "≠": "is not", "≈": "is about", "+": "plus", "=": "equals", "×": "times", "÷": "divided by",
}  # fmt: skip
_MONTHS = "January February March April May June July August September October November December"
_CHINESE_CURRENCIES = {"$": "美元", "€": "欧元", "£": "英镑", "¥": "元", "￥": "元", "₩": "韩元", "₹": "卢比"}
_CHINESE_SIGNS = {
    "+": "加",
    "-": "减",
    "×": "乘",
    "÷": "除以",
    "/": "除以",
    "=": "等于",
    "<": "小于",
    ">": "大于",
}
_CHINESE_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")


def _look_up(table: Mapping[str, str], context: str) -> _Rule:
    """`context` is a pattern in which KEY stands for any of the table's keys."""
    keys = "|".join(regex.escape(key) for key in sorted(table, key=len, reverse=True))
    return context.replace("KEY", f"(?P<key>{keys})"), lambda match: f" {table[match['key']]} "


def _money(match: _Match) -> str:
    one, many, cent, cents = _CURRENCIES[match["sign"]]
    whole, fraction, scale = match["whole"] or "0", match["fraction"] or "", match["scale"]
    if scale or len(fraction) > 2 or (fraction and not cent):
        scale = _SCALES.get(scale.lower(), scale) if scale else ""
        return f" {whole}{'.' if fraction else ''}{fraction} {scale} {many} "
    hundredths = int(fraction.ljust(2, "0"))
    parts = [f"{whole} {one if whole == '1' else many}"] if whole != "0" or not hundredths else []
    if hundredths:
        parts.append(f"{hundredths} {cent if hundredths == 1 else cents}")
    return f" {' and '.join(parts)} "


def _time(match: _Match) -> str:
    hour, minutes = int(match["hour"]), int(match["minutes"])
    if minutes:
        return f"{hour} {'oh ' if minutes < 10 else ''}{minutes} "
    return f"{hour} " if match["half"] else f"{hour} o'clock "


def _date(match: _Match) -> str:
    day = num2words(int(match["day"]), to="ordinal_num")
    return f"{_MONTHS.split()[int(match['month']) - 1]} {day}, {match['year']}"


def _year(match: _Match) -> str:
    words: str = num2words(int(match["year"]), to="year")
    return regex.sub(r"y$", "ie", words) + "s" if match["plural"] else words


def _chinese_whole(digits: str) -> str:
    if len(digits) > 10 or digits.startswith("0"):  # a phone number or a code
        return digits.translate(_CHINESE_DIGITS)
    value = int(digits)
    for size, unit in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if value >= size:
            count, rest = divmod(value, size)
            head = "" if (count, size) == (1, 10) else _chinese_whole(str(count))
            tail = regex.sub(r"^十", "一十", _chinese_whole(str(rest))) if rest else ""
            return head + unit + ("零" if 0 < rest < size // 10 else "") + tail
    return digits.translate(_CHINESE_DIGITS)


def _chinese_number(match: _Match) -> str:
    whole = _chinese_whole(match["whole"].replace(",", "") or "0")
    return f"{whole}点{match['fraction'].translate(_CHINESE_DIGITS)}" if match["fraction"] else whole


_SIGN = f"(?P<sign>[{''.join(_CURRENCIES)}])"
_ENGLISH: list[_Rule] = [
    (r"\b(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)\b", _date),
    (rf"(?<={_SIGN}[\d,.]+)[-–](?=\d)", r" to \g<sign>"),
    (r"(?<=\d[%k]?)(?<![-–]\d+)[-–~](?=\p{Sc}?\d++(?![-–]\d| ?=))", " to "),
    (r"(?<=[\d)])(?: [-−] |[-−](?=\d+ ?=))(?=\p{Sc}?[\d(])|(?<!\S)[-−](?=\p{Sc}\d)|−", " minus "),
    (rf"(?<![\w.,])(?P<amount>\d[\d,.]*+) ?{_SIGN}(?!\d)", r"\g<sign>\g<amount>"),
    (
        rf"(?:\bUS)?{_SIGN} ?{_NUMBER}(?:(?P<scale>(?i:k|m|bn?))\b| (?P<scale>{SCALE_WORDS})\b)?"
        r"(?: dollars?\b)?",
        _money,
    ),
    (r"(?i)(?<![\d:])(?P<hour>[012]?\d):(?P<minutes>[0-5]\d)(?![\d:])(?=(?P<half> ?[ap]\.?m\b)?)", _time),
    (r"(?i)(?<=\d *)(?P<half>[ap])(?:\.m\.(?=.)|\.?m\b)", lambda match: f" {match['half'].upper()}-M"),
    (
        r"(?<![\w.,])(?P<year>1[5-9]\d\d|20\d\d)(?P<plural>'?s)?\b(?![.,]\d|%| +(?:dollars|euros|yen))",
        _year,
    ),
    (r"(?<![\w.,])'?(?P<year>[2-9]0)(?P<plural>'?s)\b", _year),
    _look_up(_ABBREVIATIONS, r"(?<![\w/])KEY(?![\w/])"),
    (r"\bSt\.(?= \p{Lu})", "Saint"),
    (r"\b[Ss]t\.(?=.)", "Street"),
    (r"\bpp?\.(?= \d)", "page"),
    (r"(?:\bNo\. |#)(?=\d)", "number "),
    (r"(?<=\d) ?x ?(?=\d)", " times "),
    _look_up(_MEASURES, r"(?<=\d) ?KEY(?!\w)"),
    _look_up(_UNITS, r"(?<=(?<![\d.,])1) ?KEY(?!\w)"),
    _look_up({short: f"{name}s" for short, name in _UNITS.items()}, r"(?<=\d) ?KEY(?!\w)"),
    (r"(?<=\d) (?=[1-3]/[2-4]\b)", " and "),
    _look_up(_FRACTIONS, r"(?<![\d/])KEY(?![\d/])"),
    (r"(?<=(?<![\d/])\d+)/(?=(?:5|10|100)(?![\d/]))", " out of "),
    (r"(?<=\d) / (?=\d)", " divided by "),
    (r"[-=]+>", " to "),
    (r"(?<=\w)\^(?=-?\w)", " to the power of "),
    _look_up(_SIGNS, r"KEY(?= ?\d| \S)"),
    (r"(?<![\w!])~(?=\p{Sc}?\d| \d)", "about "),
    (r"(?<=[a-z]{2})\.(?=[a-z]{2})", " dot "),
    # The voice would take these full stops for the end of a sentence.
    (r"(?<=\b\p{Lu})\.(?= \w)|(?<=\p{L}{2})\.(?= \w)", ""),
]
_CHINESE: list[_Rule] = [
    (
        rf"{_SIGN} ?(?P<amount>\d[\d,.]*(?<=\d)[万亿]?)",
        lambda m: m["amount"] + _CHINESE_CURRENCIES[m["sign"]],
    ),
    (r"(?P<amount>\d[\d.]*) ?[%％]", r"百分之\g<amount>"),
    (r"(?<!\d)\d{4}(?=年)", lambda match: match[0].translate(_CHINESE_DIGITS)),
    (r"(?<!\d)0?(\d\d?):(?:00|([0-5]\d))(?!\d)", lambda m: f"{m[1]}点{m[2] + '分' if m[2] else ''}"),
    (r"(?<=\d)[-~～](?=\d++(?! ?=))", "到"),
    (r"(?<![\d/])(\d+)/(\d+)(?![\d/])", r"\2分之\1"),
    _look_up(_CHINESE_SIGNS, r"(?<=\d) ?KEY ?(?=-?\d)"),
    (r"(?<![\p{Latin}\d])-(?=\d)", "负"),
    (r"(?<=\d) ?(?:°C?|℃)", "度"),
    (r"(?<![\d.第])2(?=[个只位次天本张条点岁块年件杯首倍种]|小时|分钟)", "两"),
    (_NUMBER, _chinese_number),
    (r"(?<=\p{Han}) +(?=\p{Han})", ""),
]
_ANY_LANGUAGE: list[_Rule] = [
    (r"(?<=\w)[~～]+$", "."),
    (r"[~～#<>^]|(?<=\p{L})/(?=\p{L})", " "),
]
_RULES = {
    language: [(regex.compile(pattern), words) for pattern, words in rules + _ANY_LANGUAGE]
    for language, rules in {"en": _ENGLISH, "zh": _CHINESE, "": []}.items()
}


def spoken_form(caption: str, language: str) -> str:
    """Languages other than "en" and "zh" keep their numbers and signs for the voice to read."""
    for pattern, words in _RULES.get(language, _RULES[""]):
        caption = pattern.sub(words, caption)
    return close_up(caption)


def close_up(text: str) -> str:
    """Single spaces, and none before punctuation."""
    return str(regex.sub(r" (?=[,!?;:)]|\.(?!\w)|['’]s\b)", "", " ".join(text.split())))
