"""Chooses the chat model for this machine, once."""

from pathlib import Path

from vtuber import paths
from vtuber.engines.catalogue.entries import Entry, shipped


def _record() -> Path:
    return paths.cache() / "models" / "auto.txt"


def chosen() -> Entry | None:
    """The earlier choice. It stands even on a day when the GPU is busy or its driver is broken."""
    try:
        name = _record().read_text(errors="replace").strip()
    except OSError:
        return None
    return next((entry for entry in shipped() if entry.name == name and entry.kind == "chat"), None)


def keep(entry: Entry) -> None:
    _record().write_text(entry.name)


def suited(gpu_bytes: int, cores: int) -> list[Entry]:
    """Best first. `gpu_bytes` is the GPU's whole memory, which does not move from day to day."""
    return [
        entry
        for entry in shipped()
        if 0 < entry.auto_gpu_gb <= gpu_bytes / 1e9 or 0 < entry.auto_cores <= cores
    ]


def suited_here() -> list[Entry]:
    from vtuber.engines import hardware

    gpu = hardware.probe_gpu()
    return suited(gpu.total_bytes if gpu else 0, hardware.usable_cores())
