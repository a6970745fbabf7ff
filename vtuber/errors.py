"""Faults that are reported as a sentence, not a traceback."""


class UserError(Exception):
    """Something the user can fix. The message is one sentence naming the cause and the fix."""


class EngineError(Exception):
    """An engine died, timed out or refused a request. The show goes on without that result."""
