"""Models on disk: whether one is there and whole, and how a new one appears all at once."""

import contextlib
import errno
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from vtuber.engines.catalogue.entries import Entry, Kind
from vtuber.engines.gguf_header import read_header
from vtuber.errors import DamagedModelError, UserError

MANIFEST = "manifest.json"
# A disk filled to the last byte would break the show's recordings and memory.
SPARE_BYTES = 200_000_000

FOLDER_FILES: dict[Kind, tuple[str, ...]] = {
    "recognition": ("model.bin", "tokenizer.json"),
    "embedding": ("model.onnx", "tokenizer.json"),
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def readable_size(size_bytes: float) -> str:
    return f"{size_bytes / 1e9:.1f} GB" if size_bytes >= 1e9 else f"{size_bytes / 1e6:.0f} MB"


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_ready(entry: Entry, *, thorough: bool = False) -> bool:
    """False if it must be fetched; raises UserError if it is damaged.

    Unless `thorough`, only a file that was touched since it was fetched is read.
    """
    if entry.path:
        _check_own(entry)
        return True
    try:
        manifest = json.loads((entry.folder / MANIFEST).read_bytes())
        found = [
            (entry.folder / name, (entry.folder / name).stat(), was["bytes"], was["modified"], was["sha256"])
            for name, was in manifest.items()
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return False
    touched = False
    for file, now, size, modified, digest in found:
        suspect = now.st_mtime_ns != modified
        if now.st_size != size or ((thorough or suspect) and sha256(file) != digest):
            raise DamagedModelError(file)
        manifest[file.name]["modified"] = now.st_mtime_ns
        touched |= suspect
    if touched:  # A cache that was copied is read through once, not at every start.
        with contextlib.suppress(OSError):
            _write_manifest(entry.folder, manifest)
    return bool(found)


def _check_own(entry: Entry) -> None:
    path = entry.location
    needed = [path / name for name in FOLDER_FILES.get(entry.kind, ())] or [path]
    if entry.kind == "voice":
        needed.append(path.with_name(f"{path.name}.json"))
    for file in needed:
        if not file.is_file():
            raise UserError(
                f"The {entry.kind} model file {file} is missing; correct the path, or use a name from "
                "`models list` (`models add` converts a folder of safetensors)."
            )
    if entry.kind == "chat":
        read_header(path)


def _write_manifest(folder: Path, manifest: object) -> None:
    draft = folder / f"{MANIFEST}.new"
    draft.write_text(json.dumps(manifest, indent=1))
    draft.replace(folder / MANIFEST)


def _no_room(folder: Path, fault: str) -> UserError:
    return UserError(
        f"The disk holding {folder} {fault}; free some space, or set VTUBER_CACHE to another disk."
    )


def require_space(folder: Path, needed_bytes: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed_bytes + SPARE_BYTES:
        needed = readable_size(needed_bytes + SPARE_BYTES)
        raise _no_room(folder, f"has {readable_size(free)} free and this model needs {needed}")


@contextlib.contextmanager
def workbench(entry: Entry) -> Iterator[Path]:
    """A folder that one process has to itself. What an interrupted download left in it is still there."""
    from filelock import FileLock, Timeout

    bench = entry.folder.with_name(f".{entry.folder.name}.partial")
    try:
        bench.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(bench.with_suffix(".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say(f"Waiting for another process that is fetching {entry.name}.")
            lock.acquire()
        try:
            bench.mkdir(exist_ok=True)
            yield bench
            shutil.rmtree(bench, ignore_errors=True)
        finally:
            with contextlib.suppress(OSError):
                bench.rmdir()
            lock.release()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _no_room(bench.parent, "is full") from None
        raise UserError(
            f"{error.filename or bench} cannot be written ({error.strerror or error}); close any program "
            "that uses it, or set VTUBER_CACHE to a folder of your own."
        ) from None


def shelve(entry: Entry, made: Path) -> None:
    manifest = {
        file.name: {"bytes": file.stat().st_size, "modified": file.stat().st_mtime_ns, "sha256": sha256(file)}
        for file in made.iterdir()
        if file.name != MANIFEST and file.suffix != ".part"
    }
    _write_manifest(made, manifest)
    if entry.folder.exists():
        shutil.rmtree(entry.folder)
    made.rename(entry.folder)
