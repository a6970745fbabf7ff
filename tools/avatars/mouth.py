"""The mouth, drawn wide open and squeezed shut by the rig."""

from dataclasses import dataclass

import numpy as np

from .geometry import Points, Values, between, ellipse, move
from .rig import Layer, Movement, Pose
from .sheet import Sheet, faded, gradient
from .skeleton import FACE

HALF_WIDTH = 32
UPPER_HEIGHT = 9
LOWER_HEIGHT = 32
LIP_COLOUR = "#7c3634"


@dataclass(frozen=True)
class MouthStyle:
    y: float
    resting_smile: float
    fang: bool


def mouth_layers(style: MouthStyle) -> list[Layer]:
    parameters = ("MouthOpenY", "MouthForm", "MouthSmirk", "MouthRound")

    def stretch(points: Points, pose: Pose) -> Points:
        return _shape(style, points[:, 0], (points[:, 1] - style.y) * _gape(pose), pose)

    def ride_upper_lip(points: Points, pose: Pose) -> Points:
        x, y = points.T
        return _shape(style, x, y - style.y - UPPER_HEIGHT * _arch(x) * _gape(pose), pose)

    def ride_lower_lip(points: Points, pose: Pose) -> Points:
        x, y = points.T
        return _shape(style, x, y - style.y + LOWER_HEIGHT * _gape(pose), pose)

    upper_lip, lower_lip = Sheet(), Sheet()
    upper_lip.ink(move(f"M {-HALF_WIDTH - 2} 0 L {HALF_WIDTH + 2} 0", 0, style.y), LIP_COLOUR, 3.9)
    lower_lip.airbrush(ellipse(0, style.y + 6, 13, 3), faded("#f08a80", 0.45), 2)
    lower_lip.ink(move("M -7 11 Q 0 13 7 11", 0, style.y), faded("#c9786c", 0.6), 2)
    inside = Movement(parameters, stretch, lambda pose: float(_gape(pose) > 0))
    teeth = Movement(parameters, stretch, lambda pose: (_gape(pose) > 0) * (1 - pose["MouthRound"]))
    return [
        Layer("LowerLip", lower_lip, FACE, Movement(parameters, ride_lower_lip), 12),
        Layer("Mouth", _interior(style), FACE, inside, 7),
        Layer("Teeth", _teeth(style), FACE, teeth, 7),
        Layer("UpperLip", upper_lip, FACE, Movement(parameters, ride_upper_lip), 4),
    ]


def _arch(x: Values) -> Values:
    return np.clip(1 - (x / HALF_WIDTH) ** 2, 0, 1) ** 0.55


def _gape(pose: Pose) -> float:
    parted = 0.42 * pose["MouthRound"]
    return parted + (1 - parted) * pose["MouthOpenY"]


def _shape(style: MouthStyle, x: Values, dy: Values, pose: Pose) -> Points:
    form, smirk, roundness = pose["MouthForm"], pose["MouthSmirk"], pose["MouthRound"]
    t = x / HALF_WIDTH
    smile = float(np.interp(form, (-1, 0, 1), (-9, style.resting_smile, 12))) * (1 - roundness)
    width = float(np.interp(form, (-1, 0, 1), (0.78, 0.9, 1.2))) * (1 - 0.58 * roundness)
    width *= 1 + 0.3 * roundness * pose["MouthOpenY"]
    curve = smile * (0.5 - t**2) - smirk * (5 * t + 4 * np.clip(t, 0, None) ** 2) - 3 * _gape(pose)
    return np.column_stack([x * width + 6 * smirk, style.y + dy + curve])


def _lip_edge(y: float, bulge: float) -> Points:
    x = HALF_WIDTH * np.sin(np.linspace(-np.pi / 2, np.pi / 2, 65))
    return np.column_stack([x, y + bulge * _arch(x)])


def _interior(style: MouthStyle) -> Sheet:
    sheet, y = Sheet(), style.y
    outline = between(_lip_edge(y, -UPPER_HEIGHT), _lip_edge(y, LOWER_HEIGHT))
    with sheet.cel(outline, gradient(y - 5, y + 25, "#6e2433", "#a8404c"), LIP_COLOUR, 2.4):
        sheet.fill(ellipse(0, y + 27, 25, 17), gradient(y + 10, y + 32, "#e86f78", "#fba09a"))
    return sheet


def _teeth(style: MouthStyle) -> Sheet:
    sheet = Sheet()
    sheet.fill(between(_lip_edge(style.y, -UPPER_HEIGHT), _lip_edge(style.y, 0))[6:-6], "#fffaf6")
    if style.fang:
        sheet.fill(move("M 13 -2 L 19 8 L 24 -2", 0, style.y), "#fffaf6")
    return sheet
