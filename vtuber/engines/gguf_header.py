"""Reads a GGUF file's settings and tensor sizes.

The `gguf` package's reader builds an array for every token of the vocabulary, which takes seconds.
"""

import mmap
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vtuber.errors import DamagedModelError

_STRING, _ARRAY = 8, 9
_NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))


@dataclass(frozen=True)
class Header:
    settings: dict[str, Any]
    """A list of strings, such as the vocabulary, is given as its length."""
    tensor_bytes: dict[str, int]


class _Cursor:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self.at = 0

    def unpack(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._data, self.at)
        self.at += struct.calcsize(f"<{layout}")
        return values

    def text(self) -> str:
        return str(self.unpack(f"{self.unpack('Q')[0]}s")[0], "utf-8", "replace")

    def value(self) -> Any:
        (kind,) = self.unpack("I")
        if kind == _STRING:
            return self.text()
        if kind != _ARRAY:
            return self.unpack(_NUMBERS[kind])[0]
        kind, count = self.unpack("IQ")
        if kind != _STRING:
            return self.unpack(f"{count}{_NUMBERS[kind]}")
        for _ in range(count):
            self.at += 8 + struct.unpack_from("<Q", self._data, self.at)[0]
        return count


def read_header(model: Path) -> Header:
    try:
        with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return _parse(_Cursor(data), len(data))
    except (OSError, ValueError, KeyError, OverflowError, struct.error) as error:
        raise DamagedModelError(model) from error


def _parse(cursor: _Cursor, file_bytes: int) -> Header:
    magic, _version, tensor_count, setting_count = cursor.unpack("4sIQQ")
    if magic != b"GGUF":
        raise ValueError("not GGUF")
    settings = {cursor.text(): cursor.value() for _ in range(setting_count)}
    starts = {}
    for _ in range(tensor_count):
        name = cursor.text()
        (dimensions,) = cursor.unpack("I")
        starts[name] = cursor.unpack(f"{dimensions}QIQ")[-1]
    data_bytes = file_bytes - cursor.at - -cursor.at % (settings.get("general.alignment") or 32)
    names = sorted(starts, key=starts.__getitem__)
    ends = [*(starts[name] for name in names[1:]), data_bytes]
    sizes = {name: end - starts[name] for name, end in zip(names, ends, strict=False)}
    if any(size <= 0 for size in sizes.values()):
        raise ValueError("cut short")
    return Header(settings, sizes)
