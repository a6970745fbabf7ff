"""A private X screen for tests and benchmarks, and a fast way to look at it."""

import contextlib
import mmap
import os
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FRAMEBUFFER = "XVFB_FRAMEBUFFER"
XWD_HEADER = struct.Struct(">25I")
XWD_COLOUR_BYTES = 12


@contextlib.contextmanager
def virtual_screen(width: int = 1920, height: int = 1080) -> Iterator[dict[str, str]]:
    """Yields the environment variables that put a program's windows on the new screen."""
    with tempfile.TemporaryDirectory() as folder:
        read_end, write_end = os.pipe()
        options = f"-displayfd {write_end} -screen 0 {width}x{height}x24 -nolisten tcp -noreset -nocursor"
        command = ["Xvfb", *options.split(), "-fbdir", folder]
        with subprocess.Popen(command, pass_fds=[write_end], stderr=subprocess.DEVNULL) as server:
            try:
                os.close(write_end)
                with os.fdopen(read_end) as announcement:
                    number = announcement.readline().strip()
                if not number:
                    raise RuntimeError("Xvfb did not start")
                yield {
                    "DISPLAY": f":{number}",
                    "QT_QPA_PLATFORM": "xcb",
                    FRAMEBUFFER: str(Path(folder) / "Xvfb_screen0"),
                }
            finally:
                server.terminate()


def screen_pixels(env: Mapping[str, str]) -> NDArray[np.uint8]:
    """A live RGB view of the screen, by row and column. To grab a moment, slice it and `.copy()`."""
    with Path(env[FRAMEBUFFER]).open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    header = XWD_HEADER.unpack_from(memory)
    header_bytes, width, height, row_bytes, colours = (header[field] for field in (0, 4, 5, 12, 19))
    pixels = np.frombuffer(memory, np.uint8, height * row_bytes, header_bytes + colours * XWD_COLOUR_BYTES)
    return pixels.reshape(height, -1, 4)[:, :width, 2::-1]


def window_area(env: Mapping[str, str], title: str) -> tuple[slice, slice]:
    """The rows and columns of `screen_pixels` that the window with this title covers. Needs xdotool."""
    command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", f"^{title}$"]
    report = subprocess.check_output(
        [*command, "getwindowgeometry", "--shell"], env={**os.environ, **env}, text=True, timeout=30
    )
    found = {name: int(value) for name, value in (line.split("=") for line in report.split())}
    return slice(found["Y"], found["Y"] + found["HEIGHT"]), slice(found["X"], found["X"] + found["WIDTH"])
