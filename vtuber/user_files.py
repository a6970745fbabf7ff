"""Reads the text and TOML files that users edit, and turns each fault into one sentence."""

import difflib
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from vtuber.errors import UserError

MAX_FILE_BYTES = 5 << 20


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        matched = {}
        for typed, value in table.items():
            key = typed.casefold().replace("-", "_")
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key, cls.model_fields, n=1)
                raise ValueError(f"`{typed}` is unknown (expected {', '.join(close or cls.model_fields)})")
            if key in matched:
                raise ValueError(f"`{key}` is given twice")
            matched[key] = value
        return matched


T = TypeVar("T", bound=Table)


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{file} is over {MAX_FILE_BYTES >> 20} MB; split it into smaller files.")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text; save it again with the UTF-8 encoding.") from None
    except OSError as error:
        raise UserError(f"{file} cannot be read ({error.strerror}); check that it is there.") from None


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"])
    if first["type"] == "string_pattern_mismatch":
        return f"{place}: it is not written as the manual shows"
    return (f"{place}: " if place else "") + first["msg"].removeprefix("Value error, ")


def read_toml(file: Path, schema: type[T]) -> T:
    try:
        return schema.model_validate(tomllib.loads(read_text(file)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{file} is not valid TOML: {error}; correct that line (text goes in straight quotes, "
            "and a Windows path in single ones)."
        ) from None
    except ValidationError as error:
        raise UserError(f"{file} has a wrong entry, {describe(error)}; correct or remove it.") from None
