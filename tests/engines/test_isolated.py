import os
import time
from pathlib import Path

import pytest

from vtuber.engines.gguf_header import read_header
from vtuber.engines.isolated import call_isolated
from vtuber.errors import EngineError, UserError


def test_what_the_function_prints_does_not_spoil_its_answer():
    assert call_isolated(os.write, 1, b"noise") == 5


def test_a_users_fault_keeps_its_sentence():
    with pytest.raises(UserError, match=r"^The model gone\.gguf is damaged"):
        call_isolated(read_header, Path("gone.gguf"))


def test_a_crash_and_a_hang_are_engine_errors():
    with pytest.raises(EngineError, match="crashed with code 3"):
        call_isolated(os._exit, 3)
    with pytest.raises(EngineError, match="no answer"):
        call_isolated(time.sleep, 30, timeout_s=0.2)
