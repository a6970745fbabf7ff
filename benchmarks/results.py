"""Each finished measurement is kept on disk, so that a stopped benchmark resumes where it was."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent / "results"


def once(name: str, measure: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    file = FOLDER / f"{name}.json"
    if not file.exists():
        FOLDER.mkdir(exist_ok=True)
        file.write_text(json.dumps(measure(), indent=1))
    result: dict[str, Any] = json.loads(file.read_text())
    print(name, {key: value for key, value in result.items() if not isinstance(value, list)}, flush=True)
    return result


def spread(name: str, milliseconds: Sequence[float]) -> dict[str, Any]:
    median, p95, most = (round(value) for value in np.percentile(milliseconds, [50, 95, 100]))
    each = [round(value) for value in milliseconds]
    return {f"{name}_median_ms": median, f"{name}_p95_ms": p95, f"{name}_most_ms": most, f"{name}_ms": each}
