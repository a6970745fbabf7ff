"""Reads the events of a rehearsal: one JSON object a line."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from vtuber.errors import UserError
from vtuber.user_files import describe, read_text
from vtuber.world.events import MAX_TEXT_CHARS, Author, Event, Kind

LATEST_S = 24 * 3600


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False)

    t: float = Field(ge=0, le=LATEST_S)
    kind: Kind
    id: str = ""
    platform: str = ""
    user_id: str = ""
    user: str = ""
    text: str = Field(default="", max_length=MAX_TEXT_CHARS)
    amount: float = Field(default=0, ge=0)
    currency: str = ""
    target: str = ""
    count: int = Field(default=0, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, record: Any) -> Any:
        if not isinstance(record, dict):
            raise ValueError("it is not a JSON object")
        record = {key.strip().lower(): value for key, value in record.items() if value is not None}
        return record | {
            key: str(record[key]).strip().lower() for key in ("kind", "platform") if key in record
        }

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> "_Line":
        if self.kind is Kind.LINE:
            raise ValueError("kind: only the cast makes `line` events")
        if self.kind in (Kind.CHAT, Kind.HOST, Kind.GAME) and not self.text:
            raise ValueError("text: it is missing")
        if self.kind is Kind.DELETE and not self.target:
            raise ValueError("target: it is missing")
        return self


def read_events(file: Path, host: Author) -> list[Event]:
    """In order of time; `at` is in seconds from the start."""
    events = []
    for number, text in enumerate(read_text(file).split("\n"), 1):
        if not text.strip():
            continue
        try:
            line = _Line.model_validate(json.loads(text))
        except json.JSONDecodeError as error:
            raise UserError(
                f"{file}, line {number}, is not JSON ({error.msg}); put one object on each line."
            ) from None
        except ValidationError as error:
            raise UserError(
                f"{file}, line {number}, has a wrong entry, {describe(error)}; correct it."
            ) from None
        events.append(_event(line, line.id or f"line-{number}", host))
    if not events:
        raise UserError(
            f'{file} has no events; add lines such as {{"t": 0, "kind": "host", "text": "Hello!"}}.'
        )
    return sorted(events, key=lambda event: event.at)


def _event(line: _Line, event_id: str, host: Author) -> Event:
    name = line.user or ("Game" if line.kind is Kind.GAME else "Someone")
    viewer = Author(line.platform or "script", line.user_id or line.user or event_id, name)
    return Event(
        line.kind,
        Author.host(line.user or host.name) if line.kind is Kind.HOST else viewer,
        line.text,
        line.t,
        event_id,
        amount=line.amount,
        currency=line.currency,
        target=line.target,
        count=line.count,
    )
