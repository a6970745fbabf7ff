"""What a control room that opens late, or opens again, has to be told."""

from collections import deque

from vtuber.world.messages import Cue, Loading, Notice, Posted, Spoken, Update

MAX_HISTORY = 1000


class Backlog:
    def __init__(self) -> None:
        self._history: deque[Update] = deque(maxlen=MAX_HISTORY)
        self._latest: dict[object, Update] = {}

    def add(self, update: Update) -> None:
        if isinstance(update, Posted | Cue | Spoken | Notice):
            self._history.append(update)
        else:
            key = update.what if isinstance(update, Loading) else type(update)
            self._latest.pop(key, None)  # Order matters: Ready ends all loading before it.
            self._latest[key] = update

    def updates(self) -> list[Update]:
        return [*self._history, *self._latest.values()]
