"""A private X screen for tests and benchmarks, and a fast way to look at it."""

import asyncio
import contextlib
import ctypes
import mmap
import os
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FRAMEBUFFER = "XVFB_FRAMEBUFFER"
XWD_HEADER = struct.Struct(">25I")
XWD_COLOUR_BYTES = 12
X_CLIENT_MESSAGE = 33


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


def xdotool(env: Mapping[str, str], title: str, *commands: str) -> str:
    """Waits for the window with this title, and runs xdotool's commands on it."""
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", f"^{title}$"]
    return subprocess.check_output([*search, *commands], env={**os.environ, **env}, text=True, timeout=30)


def window_area(env: Mapping[str, str], title: str) -> tuple[slice, slice]:
    """The rows and columns of `screen_pixels` that the window with this title covers."""
    report = xdotool(env, title, "getwindowgeometry", "--shell")
    found = {name: int(value) for name, value in (line.split("=") for line in report.split())}
    return slice(found["Y"], found["Y"] + found["HEIGHT"]), slice(found["X"], found["X"] + found["WIDTH"])


def close_window(env: Mapping[str, str], title: str) -> None:
    """Sends what a window manager sends when the close button is clicked."""
    window = int(xdotool(env, title))
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(env["DISPLAY"].encode()))
    protocols, delete = (x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
    event = (ctypes.c_long * 24)(X_CLIENT_MESSAGE, 0, 0, 0, window, protocols, 32, delete)
    x11.XSendEvent(display, ctypes.c_ulong(window), 0, ctypes.c_long(0), event)
    x11.XCloseDisplay(display)


async def until(condition: Callable[[], object], timeout_s: float = 30.0) -> None:
    async with asyncio.timeout(timeout_s):
        while not condition():  # noqa: ASYNC110 (pixels announce no change)
            await asyncio.sleep(0.02)
