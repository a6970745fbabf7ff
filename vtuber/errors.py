"""Faults that are reported as a sentence, not a traceback."""

from pathlib import Path


class UserError(Exception):
    """Something the user can fix. The message is one sentence naming the cause and the fix."""


class DamagedModelError(UserError):
    def __init__(self, model: Path) -> None:
        super().__init__(f"The model {model} is damaged or of the wrong kind; delete it and start again.")


class EngineError(Exception):
    """An engine died, timed out or refused a request. The show goes on without that result."""
