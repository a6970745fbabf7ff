"""Finds a Live2D avatar and checks its files, since the native loader dies on a bad one without a word."""

import contextlib
import json
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from vtuber import paths
from vtuber.errors import UserError
from vtuber.stage.animation import Expression, Motion, parameter_key

PNG_START = b"\x89PNG\r\n\x1a\n"
PNG_END = b"IEND\xaeB`\x82"
MOC_START = b"MOC3"
MOC_SECTION_OFFSETS = struct.Struct("<64x100I")  # every version has at least this many

USUAL_MOUTH = ("parammouthopeny",)
USUAL_EYELIDS = ("parameyelopen", "parameyeropen")

_WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError)
Animation = TypeVar("Animation", Expression, Motion)


class DamagedAvatarError(UserError):
    def __init__(self, file: Path) -> None:
        super().__init__(f"The avatar's file {file} is damaged; copy or export the avatar again.")


@dataclass(frozen=True)
class Avatar:
    moc: Path
    textures: tuple[Path, ...]
    simulations: Mapping[str, Any]  # the contents of the Physics and Pose files
    expressions: Mapping[str, Expression]  # by lower-case name
    motions: Mapping[str, tuple[Motion, ...]]  # by lower-case group
    mouth: tuple[str, ...]
    eyelids: tuple[str, ...]


def find_avatar(name_or_path: str) -> Path:
    """The checked model3.json for a name under models/live2d, a folder, or that file itself."""
    known = paths.data_folders("models/live2d")
    place = known.get(name_or_path.casefold()) or Path(name_or_path).expanduser()
    if place.is_dir():
        found = sorted(place.glob("[!.]*.model3.json")) or sorted(place.glob("[!._]*/[!.]*.model3.json"))
        if not found:
            raise UserError(f"{place} holds no .model3.json file; choose the folder of a Live2D avatar.")
        place = found[0]
    elif not place.is_file():
        raise UserError(
            f"There is no avatar called {name_or_path}; "
            f"give the path of its folder{''.join(f', or {name}' for name in known)}."
        )
    elif not place.name.casefold().endswith(".model3.json"):
        raise UserError(f"{place} is not a .model3.json file; choose that file in the avatar's folder.")
    read_avatar(place)
    return place.resolve()


def read_avatar(model_file: Path) -> Avatar:
    def beside(name: str) -> Path:
        return model_file.parent / name.replace("\\", "/")

    model = _read_json(model_file)
    try:
        files = model["FileReferences"]
        groups = {g["Name"]: tuple(map(parameter_key, g["Ids"])) for g in model.get("Groups") or []}
        loose_motions = _lying_about(Motion, model_file.parent, ".motion3.json")
        if not files["Textures"]:
            raise DamagedAvatarError(model_file)
        expressions = {
            entry["Name"].casefold().removesuffix(".exp3.json"): _parse(Expression, beside(entry["File"]))
            for entry in files.get("Expressions") or []
        }
        motions = {
            group.casefold(): tuple(_parse(Motion, beside(entry["File"])) for entry in entries)
            for group, entries in (files.get("Motions") or {}).items()
            if entries
        }
        return Avatar(
            moc=_checked_moc(beside(files["Moc"])),
            textures=tuple(_checked_texture(beside(name)) for name in files["Textures"]),
            simulations={k: _read_json(beside(files[k])) for k in ("Physics", "Pose") if files.get(k)},
            expressions=_lying_about(Expression, model_file.parent, ".exp3.json") | expressions,
            motions={name: (motion,) for name, motion in loose_motions.items()} | motions,
            mouth=groups.get("LipSync") or USUAL_MOUTH,
            eyelids=groups.get("EyeBlink") or USUAL_EYELIDS,
        )
    except _WRONG_SHAPE:
        raise DamagedAvatarError(model_file) from None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UserError(
            f"The avatar's file {file} cannot be read ({error.strerror}); copy its whole folder again."
        ) from None


def _read_json(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(_read(file))
    except ValueError:
        raise DamagedAvatarError(file) from None
    if not isinstance(content, dict):
        raise DamagedAvatarError(file)
    return content


def _parse(kind: type[Animation], file: Path) -> Animation:
    try:
        return kind.parse(_read_json(file))
    except _WRONG_SHAPE:
        raise DamagedAvatarError(file) from None


def _lying_about(kind: type[Animation], folder: Path, suffix: str) -> dict[str, Animation]:
    """By file name. Avatars made for VTube Studio seldom list these in their model3.json."""
    found = {}
    for file in sorted([*folder.glob(f"*{suffix}"), *folder.glob(f"*/*{suffix}")]):
        with contextlib.suppress(UserError):
            found[file.name.removesuffix(suffix).casefold()] = _parse(kind, file)
    return found


def _checked_moc(file: Path) -> Path:
    content = _read(file)
    if (
        not content.startswith(MOC_START)
        or len(content) < MOC_SECTION_OFFSETS.size
        or max(MOC_SECTION_OFFSETS.unpack_from(content)) > len(content)
    ):
        raise DamagedAvatarError(file)
    return file


def _checked_texture(file: Path) -> Path:
    content = _read(file)
    if not content.startswith(PNG_START) or content.rfind(PNG_END) < 0:
        raise DamagedAvatarError(file)
    return file
