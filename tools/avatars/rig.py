"""Parameters, and the layers and warps that they move."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from .geometry import Point, Points, move, rotate
from .sheet import Sheet

Pose = Mapping[str, float]


@dataclass(frozen=True)
class Parameter:
    keys: tuple[float, ...]
    default: float = 0


SIGNED = Parameter((-1, 0, 1))
UNIT = Parameter((0, 1))

# Each id in the model is "Param" followed by one of these names.
PARAMETERS = {
    **dict.fromkeys(("AngleX", "AngleY", "AngleZ"), Parameter((-30, 0, 30))),
    **dict.fromkeys(("BodyAngleX", "BodyAngleY", "BodyAngleZ"), Parameter((-10, 0, 10))),
    **dict.fromkeys(("EyeLOpen", "EyeROpen"), Parameter((0, 0.2, 1, 1.3), default=1)),
    **dict.fromkeys(("Breath", "EyeLSmile", "EyeRSmile", "Cheek"), UNIT),
    **dict.fromkeys(("EyeBallX", "EyeBallY", "EyeBallForm"), SIGNED),
    **dict.fromkeys(("BrowLY", "BrowRY", "BrowLAngle", "BrowRAngle"), SIGNED),
    "MouthOpenY": Parameter((0, 0.1, 1)),
    "MouthForm": SIGNED,
    **dict.fromkeys(("MouthSmirk", "MouthRound"), UNIT),
    **dict.fromkeys(("HairFront", "HairSide", "HairBack", "EarPerk", "Swing", "HandWave"), SIGNED),
    "ArmRaise": Parameter((0, 0.15, 0.5, 1)),
    **dict.fromkeys(("Sparkle", "Tears", "Anger", "Startle", "Ponder"), UNIT),
}


@dataclass(frozen=True)
class Movement:
    """Where points go, and how opaque they are, in each pose of some parameters."""

    parameters: tuple[str, ...] = ()
    deform: Callable[[Points, Pose], Points] = lambda points, pose: points
    opacity: Callable[[Pose], float] = lambda pose: 1

    def key_poses(self) -> Iterator[Pose]:
        """Every combination of keys, the first parameter varying fastest, as moc3 orders them."""
        names = self.parameters[::-1]
        for values in product(*(PARAMETERS[name].keys for name in names)):
            yield dict(zip(names, values, strict=True))


STILL = Movement()


@dataclass(frozen=True)
class Warp:
    name: str
    parent: "Warp | None"
    movement: Movement


@dataclass(frozen=True)
class Layer:
    name: str
    sheet: Sheet
    warp: Warp
    movement: Movement = STILL
    cell_size: int = 28
    masks: tuple[str, ...] = ()


def side_letter(side: int) -> str:
    """Live2D names sides as the character sees them: L is on screen right."""
    return "L" if side > 0 else "R"


def sway(parameter: str, root_y: float, tip_y: float, reach: float) -> Movement:
    def deform(points: Points, pose: Pose) -> Points:
        freedom = np.clip((points[:, 1] - root_y) / (tip_y - root_y), 0, None) ** 2
        return move(points, pose[parameter] * reach * freedom, 0)

    return Movement((parameter,), deform)


def bend(parameter: str, root: Point, length: float, degrees: float) -> Movement:
    def deform(points: Points, pose: Pose) -> Points:
        freedom = np.linalg.norm(points - np.array(root), axis=1) / length
        return rotate(points, pose[parameter] * degrees * freedom, root)

    return Movement((parameter,), deform)
