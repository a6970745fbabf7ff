"""The conversation as the host reads it: who said what, with replies growing as they are spoken."""

from dataclasses import dataclass, replace

from vtuber.world.clauses import join_captions
from vtuber.world.events import MAX_TEXT_CHARS, Author, Event, Kind
from vtuber.world.messages import Cue, Posted, Spoken

MAX_LINES = 200


@dataclass(frozen=True)
class Line:
    name: str
    text: str
    kind: Kind
    note: str = ""
    author: Author | None = None
    clause: int = -1  # the last one added


class Conversation:
    def __init__(self) -> None:
        self.lines: dict[str, Line] = {}  # oldest first, by event or task id

    def observe(self, update: Posted | Cue | Spoken) -> None:
        match update:
            case Posted(event):
                self._post(event)
            case Cue():
                line = self.lines.get(update.task_id, Line(update.speaker, "", Kind.LINE, "speaking"))
                if update.index > line.clause:
                    text = join_captions([line.text, update.caption])
                    self.lines[update.task_id] = replace(line, text=text, clause=update.index)
            case Spoken(text=""):
                self.lines.pop(update.task_id, None)
            case Spoken():
                note = "interrupted" if update.interrupted else ""
                self.lines[update.task_id] = Line(update.speaker, update.text, Kind.LINE, note)
        while len(self.lines) > MAX_LINES:
            del self.lines[next(iter(self.lines))]

    def _post(self, event: Event) -> None:
        if event.kind == Kind.DELETE:
            self.lines.pop(event.target, None)
        elif event.kind == Kind.BAN:
            self.lines = {key: line for key, line in self.lines.items() if line.author != event.author}
        elif event.kind not in (Kind.VIEWERS, Kind.LINE):
            text = event.text[:MAX_TEXT_CHARS]
            self.lines[event.id] = Line(event.author.name, text, event.kind, _note(event), event.author)


def _note(event: Event) -> str:
    money = f"{event.amount:,.2f} {event.currency}".strip() if event.amount else ""
    notes = {
        Kind.PAID: f"paid {money}",
        Kind.GIFT: f"sent a gift {money}",
        Kind.SUB: "subscribed",
        Kind.FOLLOW: "followed",
        Kind.RAID: f"raided with {event.count}" if event.count else "raided",
        Kind.GAME: "game",
    }
    return notes.get(event.kind, "").strip()
