"""Starts each contestant on the virtual devices, with the same model files."""

import contextlib
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from benchmarks.results import FOLDER
from tests.screen import virtual_screen
from tests.sound import program, wait_for
from vtuber import paths
from vtuber.engines import catalogue
from vtuber.engines.hardware import usable_cores

PIPECAT = "pipecat-ai[whisper,piper,local]==1.15.0"
CHAT_MODEL = "smollm2-1.7b"


@contextlib.contextmanager
def running(name: str, env: dict[str, str]) -> Iterator[Path]:
    """`name` is pipecat, headless or stage. Yields a new data folder, which holds the program's output."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        home = Path(folder)
        log = stack.enter_context((FOLDER / f"{name}.log").open("wb"))
        if name == "pipecat":
            command = stack.enter_context(_pipecat())
        else:
            (home / "settings.toml").write_text(f'model.name = "{CHAT_MODEL}"')
            command = [sys.executable, "-m", "vtuber", *(["--headless"] if name == "headless" else [])]
        screen = stack.enter_context(virtual_screen()) if name == "stage" else {}
        stack.enter_context(program(command, env | screen | {"VTUBER_HOME": folder}, stdout=log, stderr=log))
        yield home


@contextlib.contextmanager
def _pipecat() -> Iterator[list[str]]:
    python = str(_pipecat_python())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    # The server's own default is half the cores; Pipecat gets them all, as we do.
    options = f"--host 127.0.0.1 --port {port} --logits_all false --n_ctx 4096 --n_threads {usable_cores()}"
    server = [python, "-m", "llama_cpp.server", "--model", str(catalogue.chat_model(CHAT_MODEL).path)]
    with (
        (FOLDER / "server.log").open("wb") as log,
        program([*server, *options.split()], {}, stdout=log, stderr=log),
    ):
        assert wait_for(listening, 120), "the model server did not start"
        models = catalogue.recognition_model("whisper-base"), catalogue.voice_model("en_US-kristin-medium")
        yield [
            python,
            str(Path(__file__).with_name("pipecat_bot.py")),
            f"http://127.0.0.1:{port}/v1",
            *map(str, models),
        ]


def _pipecat_python() -> Path:
    """Its own environment, with the llama.cpp that run.py built for this machine if there is one."""
    folder = paths.cache() / "pipecat"
    python, done = folder / "bin" / "python", folder / PIPECAT
    if not done.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        built = [f"--find-links={wheel.parent}" for wheel in paths.cache().glob("**/llama_cpp_python-*.whl")]
        llama = f"llama-cpp-python[server]=={version('llama-cpp-python')}"
        subprocess.run([python, "-m", "pip", "install", "--quiet", *built, PIPECAT, llama], check=True)
        done.touch()
    return python
