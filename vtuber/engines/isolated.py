"""Calls one function in a fresh process, so that a native library's crash or memory ends with that call."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from vtuber.errors import EngineError, UserError

T = TypeVar("T")

_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv[1]); from vtuber.engines.isolated import _answer; _answer()"
)


def call_isolated(function: Callable[..., T], *args: object, timeout_s: float | None = None) -> T:
    """Passes on a UserError or OSError. Any other failure, a crash included, raises EngineError."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-c", _PROGRAM, str(Path(__file__).parents[2])],
            input=pickle.dumps((function, args)),
            stdout=subprocess.PIPE,
            timeout=timeout_s,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise EngineError(f"no answer in {timeout_s} s") from None
    if not done.stdout:
        raise EngineError(f"it crashed with code {done.returncode}")
    result, fault = pickle.loads(done.stdout)
    if fault:
        raise fault
    return cast(T, result)


def _answer() -> None:
    # Native libraries print to stdout, which here carries the answer.
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    result = None
    fault: BaseException | None = None
    try:
        function, args = pickle.load(sys.stdin.buffer)
        result = function(*args)
    except UserError as error:
        fault = UserError(str(error))
    except (OSError, KeyboardInterrupt) as error:
        fault = error
    except Exception as error:
        fault = EngineError(f"{type(error).__name__}: {error}")
    with answer:
        pickle.dump((result, fault), answer)
