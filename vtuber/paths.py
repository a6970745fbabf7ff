"""Where things live: the user's data, the model cache, and what ships with the product."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the data folders inside the package; a clone has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def home() -> Path:
    return Path(os.environ.get("VTUBER_HOME") or platformdirs.user_data_dir("vtuber", appauthor=False))


def cache() -> Path:
    """Shared by all homes. Everything in it can be fetched or computed again."""
    return Path(os.environ.get("VTUBER_CACHE") or platformdirs.user_cache_dir("vtuber", appauthor=False))


def data_folders(kind: str) -> dict[str, Path]:
    """The folders under `kind` (such as "personas") by lower-case name. The user's hide the shipped ones."""
    return {
        folder.name.casefold(): folder
        for root in (BUNDLED, home())
        for folder in sorted((root / kind).glob("[!._]*"))
        if folder.is_dir()
    }
