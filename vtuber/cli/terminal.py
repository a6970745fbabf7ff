"""The show in a terminal: the conversation on stdout, everything else on stderr, typed lines in."""

import asyncio
import contextlib
import re
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from vtuber.world import messages
from vtuber.world.messages import Command, ListeningMode, Update

HELP = "Type to the cast, or /skip, /mute, /unmute, /listen always|named|push-to-talk, /talk, /quit."
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a viewer's escape codes must not reach the terminal
# A Windows console blocks whoever prints while text in it is selected, and that must not be the show.
_printer = ThreadPoolExecutor(1, "terminal")


class Terminal:
    def __init__(self) -> None:
        self._listening = messages.Listening(ListeningMode.ALWAYS, muted=False)
        self._talking = False
        self._loaded: dict[str, int] = {}

    def observe(self, update: Update) -> None:
        match update:
            case messages.Posted(event) if event.text:
                _say(f"{event.author.name}: {event.text}")
            case messages.Spoken():
                _say(f"{update.speaker}: {update.text}{' (interrupted)' if update.interrupted else ''}")
            case messages.Notice(text):
                tell(text)
            case messages.Loading(what, None):
                tell(f"Loading the {what}…")
            case messages.Loading(what, float(fraction)) if self._loaded.get(what, 0) < int(fraction * 4) < 4:
                self._loaded[what] = int(fraction * 4)
                tell(f"Loading the {what}… {fraction:.0%}")
            case messages.Listening():
                self._listening, self._talking = update, False

    def command(self, line: str) -> Command | None:
        match line.lower().split():
            case ["/quit"]:
                return messages.Quit()
            case ["/skip"]:
                return messages.Skip()
            case ["/mute" | "/unmute" as word]:
                return messages.SetListening(self._listening.mode, muted=word == "/mute")
            case ["/listen", mode] if mode in list(ListeningMode):
                return messages.SetListening(ListeningMode(mode), self._listening.muted)
            case ["/talk"]:
                self._talking = not self._talking
                tell("Listening; /talk again when you are done." if self._talking else "Done.")
                return messages.HoldToTalk(self._talking)
            case [word, *_] if word.startswith("/"):
                tell(HELP)
                return None
        return messages.Say(line.strip())


async def typed_lines() -> AsyncIterator[str]:
    """Read on a daemon thread: Windows cannot poll a console, and a blocked read must not delay the exit."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str | None]()

    def read() -> None:
        with contextlib.suppress(RuntimeError):  # the show has ended
            # Not sys.stdin, whose lock the interpreter wants as it exits.
            with (
                contextlib.suppress(OSError),
                open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin,
            ):
                for line in stdin:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line


def tell(text: str) -> None:
    _printer.submit(print, _CONTROL.sub(" ", text), file=sys.stderr, flush=True)


def _say(text: str) -> None:
    _printer.submit(print, _CONTROL.sub(" ", text), flush=True)


def flush() -> None:
    _printer.submit(int).result()
