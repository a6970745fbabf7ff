"""A private sound server with a microphone and speakers, all recorded on one clock."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
AUDIBLE = 500 / 32768
HOST, SPEAKERS, MICROPHONE = range(3)  # The host's track is the microphone's without the echo.
_TRACKS = ("aux0", "aux1", "aux2")
_ECHO_VOLUME = 41350  # PulseAudio's cubic scale for -12 dB


def _server_script(socket: Path, echo: bool) -> str:
    def view(kind: str, name: str, *tracks: int) -> str:
        master = "tape" if kind == "sink" else "tape.monitor"
        return (
            f"load-module module-remap-{kind} {kind}_name={name} master={master} remix=no "
            f"channels={len(tracks)} channel_map={'mono' if len(tracks) == 1 else 'left,right'} "
            f"master_channel_map={','.join(_TRACKS[track] for track in tracks)}"
        )

    lines = [
        f"load-module module-native-protocol-unix socket={socket} auth-anonymous=1",
        f"load-module module-null-sink sink_name=tape rate=48000 norewinds=1 channel_map={','.join(_TRACKS)}",
        view("sink", "host", HOST, MICROPHONE),
        view("sink", "speakers", SPEAKERS),
        view("source", "microphone", MICROPHONE),
        "set-default-sink speakers",
        "set-default-source microphone",
    ]
    if echo:
        lines += [
            view("sink", "air", MICROPHONE),
            f"set-sink-volume air {_ECHO_VOLUME}",
            "load-module module-loopback source=speakers.monitor sink=air latency_msec=80 adjust_time=0",
        ]
    return "\n".join(lines) + "\n"


@contextlib.contextmanager
def program(
    command: Sequence[str | Path], env: dict[str, str], **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program, and ends it with all its children afterwards."""
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(command, env=os.environ | env, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(3)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition: Callable[[], object], timeout_s: float, every_s: float = 0.2) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(every_s)
    return True


class Room:
    """Times are seconds on the recording."""

    def __init__(self, env: dict[str, str], tape: Path, server: subprocess.Popen[bytes]) -> None:
        self.env = env
        self.server = server
        self._tape = tape

    @property
    def now(self) -> float:
        return self._tape.stat().st_size // (2 * len(_TRACKS)) / RATE

    def track(self, track: int, since: float) -> NDArray[np.float32]:
        samples = np.fromfile(self._tape, "<i2", offset=round(since * RATE) * 2 * len(_TRACKS))
        return np.asarray(samples[track :: len(_TRACKS)] / 32768, np.float32)

    def audible(self, track: int, since: float) -> NDArray[np.float64]:
        return since + np.flatnonzero(np.abs(self.track(track, since)) > AUDIBLE) / RATE

    def say(self, speech: NDArray[np.float32]) -> tuple[float, float]:
        """Speaks into the microphone, and returns when the first and the last audible sample went in."""
        before = self.now
        command = f"pacat --device=host --rate={RATE} --channels=2 --format=float32le --latency-msec=40"
        subprocess.run(
            command.split(), input=np.repeat(speech, 2).tobytes(), env=os.environ | self.env, check=True
        )
        time.sleep(0.1)
        first, last = self.audible(HOST, before)[[0, -1]]
        return first, last

    def wait_for_reply(self, since: float, timeout_s: float) -> bool:
        return wait_for(lambda: len(self.audible(SPEAKERS, since)), timeout_s)

    def wait_for_quiet(self, quiet_s: float) -> bool:
        return wait_for(lambda: not len(self.audible(SPEAKERS, max(0, self.now - quiet_s))), 120)


@contextlib.contextmanager
def virtual_room(*, echo: bool = False) -> Iterator[Room]:
    """With `echo`, the speakers reach the microphone 12 dB down and about 80 ms late."""
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        (folder / "server.pa").write_text(_server_script(folder / "socket", echo))
        (folder / "alsa.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        env = {"PULSE_SERVER": f"unix:{folder / 'socket'}", "ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
        command = [
            "pulseaudio",
            "-n",
            f"--file={folder / 'server.pa'}",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
        ]
        server = stack.enter_context(
            program(command, {"HOME": name, "XDG_RUNTIME_DIR": name}, stderr=subprocess.DEVNULL)
        )
        assert wait_for((folder / "socket").exists, 20), "PulseAudio did not start"
        tape = stack.enter_context((folder / "tape.raw").open("wb"))
        record = f"parec --device=tape.monitor --rate={RATE} --format=s16le --latency-msec=10 --channels=3"
        stack.enter_context(
            program([*record.split(), f"--channel-map={','.join(_TRACKS)}"], env, stdout=tape)
        )
        room = Room(env, folder / "tape.raw", server)
        assert wait_for(lambda: room.now > 0.1, 20), "the recording did not start"
        yield room
