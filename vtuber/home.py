"""One program at a time uses the user's data folder, and logs there."""

import contextlib
import logging
import logging.handlers
from collections.abc import Iterator
from pathlib import Path

import filelock

from vtuber import paths
from vtuber.errors import UserError

MOST_LOG_BYTES = 1 << 20


@contextlib.contextmanager
def own_home() -> Iterator[Path]:
    home = paths.home()
    (home / "logs").mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(home / "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(
            f"Another copy is using {home}; close it, or set VTUBER_HOME to another folder."
        ) from None
    handler = logging.handlers.RotatingFileHandler(
        home / "logs" / "show.log", "a", MOST_LOG_BYTES, 1, "utf-8"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(message)s"))
    logging.raiseExceptions = False  # A full disk is reported once, by what it stops, not by every log line.
    logging.getLogger("vtuber").setLevel(logging.INFO)
    logging.root.addHandler(handler)
    try:
        with lock:
            yield home
    finally:
        logging.root.removeHandler(handler)
        with contextlib.suppress(OSError):
            handler.close()
