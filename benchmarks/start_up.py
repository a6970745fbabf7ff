"""Seconds from the command to "Ready", once the models and the personas' prefixes are on disk.

python -m benchmarks.start_up
"""

import functools
import time
from typing import Any

from benchmarks import programs
from benchmarks.results import FOLDER, once, spread
from tests.sound import virtual_room, wait_for


def measure(name: str) -> dict[str, Any]:
    """Each start has a new data folder, so it also indexes the personas' knowledge."""
    times = []
    with virtual_room() as room:
        for _ in range(6):
            with programs.running(name, room.env):
                began = time.perf_counter()
                assert wait_for(lambda: "Ready." in (FOLDER / f"{name}.log").read_text(), 300, every_s=0.05)
                times.append(1000 * (time.perf_counter() - began))
    return spread("ready", times[1:])


if __name__ == "__main__":
    for program in ("headless", "stage"):
        once(f"start-up-{program}", functools.partial(measure, program))
