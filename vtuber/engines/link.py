"""The child's side of a supervised process, and the framing that both sides share.

Run as `python -m vtuber.engines.link module:function NICENESS`. The function gets a Link and the
parent's config.
"""

import faulthandler
import os
import pickle
import pkgutil
import queue
import signal
import struct
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

HEADER = struct.Struct("<I")


@dataclass(frozen=True)
class Started:
    info: Any


@dataclass(frozen=True)
class Progress:
    fraction: float


@dataclass(frozen=True)
class Refused:
    reason: str


def frame(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(body)) + body


class Link:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._outgoing = outgoing
        self._sending = threading.Lock()
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def send(self, message: object) -> None:
        with self._sending:
            self._outgoing.write(frame(message))
            self._outgoing.flush()

    def receive(self) -> Any:
        return self._inbox.get()

    def listen(self, handle: Callable[[Any], None]) -> None:
        """Hands each message from the parent to `handle`, on a thread of its own."""

        def relay() -> None:
            while True:
                handle(self.receive())

        threading.Thread(target=relay, daemon=True).start()

    def progress(self, fraction: float) -> None:
        """Reports loading, which also renews the start-up deadline."""
        self.send(Progress(fraction))

    def ready(self, info: object = None) -> None:
        self.send(Started(info))

    def _read(self, incoming: BinaryIO) -> None:
        try:
            while header := incoming.read(HEADER.size):
                self._inbox.put(pickle.loads(incoming.read(*HEADER.unpack(header))))
        finally:
            os._exit(0)  # The pipe closes however the parent ends, so no child outlives it.


def main() -> None:
    from vtuber.errors import UserError

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    faulthandler.enable()
    if sys.platform != "win32":  # There the sound threads raise their own priority.
        os.nice(int(sys.argv[2]))
    # Native libraries print to stdout and probe stdin, so the pipes move out of their reach.
    link_ends = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    link = Link(*link_ends)
    try:
        pkgutil.resolve_name(sys.argv[1])(link, link.receive())
    except UserError as error:
        link.send(Refused(str(error)))
    os._exit(0)


if __name__ == "__main__":
    # Messages must pickle under this module's real name, not `__main__`.
    pkgutil.resolve_name("vtuber.engines.link:main")()
