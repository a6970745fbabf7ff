"""Eyes and brows. Shapes are drawn around the eye's centre, with x pointing away from the nose."""

from dataclasses import dataclass

import numpy as np

from .geometry import SIDES, Points, Shape, Values, between, ellipse, flip, move, ramp, scale, trace
from .rig import Layer, Movement, Pose, side_letter
from .sheet import Sheet, faded, gradient
from .skeleton import FACE

# Positions along a lid, from the inner corner to the outer.
ACROSS = np.linspace(-1, 1, 81)


@dataclass(frozen=True)
class EyeStyle:
    x: float
    y: float
    half_width: float
    upper_height: float
    lower_height: float
    slant: float
    iris_radii: tuple[float, float]
    iris_colours: tuple[str, str, str, str]
    lash_colour: str
    lash_thickness: float
    lash_flicks: tuple[str, ...]
    brow: str
    brow_colour: str
    brow_thickness: float

    def place(self, shape: Shape, side: int) -> Points:
        return flip(move(shape, self.x, self.y), side)

    def across(self, points: Points) -> Values:
        return np.clip((np.abs(points[:, 0]) - self.x) / self.half_width, -1, 1)

    def resting_lids(self, t: Values) -> tuple[Values, Values]:
        corners = -self.slant * t
        upper = corners - self.upper_height * (1 - np.abs(t) ** 2.5)
        return upper, corners + self.lower_height * (1 - np.abs(t) ** 3.4)

    def posed_lids(
        self, t: Values, openness: float, smile: float, brow_angle: float
    ) -> tuple[Values, Values]:
        upper, lower = self.resting_lids(t)
        arch = 1 - t**2
        closed = 8 + 2 * t + arch * (11 - 31 * smile)
        # The lid leans with the brow: down at the nose in anger, down at the temple in sorrow.
        upper = upper + (1 - t**4) * (10 * brow_angle * t + 4 * abs(brow_angle))
        lower = lower - smile * arch * self.lower_height * 0.42
        if openness > 1:
            return upper - arch * (openness - 1) * 26, lower + arch * (openness - 1) * 10
        lower_openness = min(1, openness * 0.5 + min(openness, 0.2) * 2.5)
        return closed + (upper - closed) * openness, closed + (lower - closed) * lower_openness


def eye_layers(style: EyeStyle) -> list[Layer]:
    whites = tuple(f"EyeWhite{side_letter(side)}" for side in SIDES)
    layers = []
    for side, white in zip(SIDES, whites, strict=True):
        letter = side_letter(side)
        opening, upper_lid, lower_lid = _lid_movements(style, letter)
        layers += [
            Layer(white, _white(style, side), FACE, opening, 8),
            # Irises that list the same masks share one mask pass.
            Layer(f"Iris{letter}", _iris(style, side), FACE, _gaze(style, side), masks=whites),
            Layer(f"LowerLid{letter}", _lower_lid(style, side), FACE, lower_lid, 8),
            Layer(f"Lashes{letter}", _lashes(style, side), FACE, upper_lid, 6),
        ]
    return layers


def brow_layers(style: EyeStyle) -> list[Layer]:
    return [_brow(style, side) for side in SIDES]


def _lid_curves(style: EyeStyle) -> tuple[Points, Points]:
    upper, lower = style.resting_lids(ACROSS)
    x = ACROSS * style.half_width
    return np.column_stack([x, upper]), np.column_stack([x, lower])


def _white(style: EyeStyle, side: int) -> Sheet:
    sheet = Sheet()
    upper, lower = (style.place(curve, side) for curve in _lid_curves(style))
    sheet.fill(between(upper, lower), "#fffcfa")
    with sheet.glazing():
        sheet.airbrush(between(move(upper, 0, -10), move(upper, 0, 15)), "#cfc3dc", 2)
    return sheet


def _iris(style: EyeStyle, side: int) -> Sheet:
    sheet = Sheet()
    darkest, dark, bright, glow = style.iris_colours
    x, y = side * (style.x - 2), style.y - (style.upper_height - style.lower_height) / 2 - 1
    width, height = style.iris_radii
    colours = gradient(y - height, y + height, darkest, dark, bright, glow)
    with sheet.cel(ellipse(x, y, width, height), colours, darkest, 2.4):
        sheet.airbrush(ellipse(x, y + height * 0.66, width * 0.6, height * 0.25), glow, 2)
        for angle in np.radians(np.arange(-10, 200, 20)):
            direction = np.array([np.cos(angle) * width, np.sin(angle) * height])
            sheet.ink(move(np.outer([0.45, 0.92], direction), x, y), faded(dark, 0.3), 1.8)
        sheet.line(ellipse(x, y - 1, width * 0.64, height * 0.64), faded(dark, 0.55), 1.6)
        sheet.fill(ellipse(x, y - 2, width * 0.35, height * 0.42), darkest)
        sheet.fill(ellipse(x, y - height * 0.8, width * 1.3, height * 0.6), faded(darkest, 0.5))
        sheet.fill(ellipse(x + width * 0.45, y - height * 0.35, 6, 4), faded("#b8d8ff", 0.5))
    sheet.fill(ellipse(x - width * 0.42, y - height * 0.36, width * 0.3, height * 0.22), "#ffffff")
    sheet.fill(ellipse(x + width * 0.48, y + height * 0.38, width * 0.13), "#ffffff")
    sheet.fill(ellipse(x - width * 0.5, y + height * 0.22, width * 0.07), faded("#ffffff", 0.8))
    return sheet


def _lashes(style: EyeStyle, side: int) -> Sheet:
    sheet = Sheet()
    upper, _ = _lid_curves(style)
    thickness = style.lash_thickness * (0.15 + 0.85 * ramp(ACROSS, -1.1, -0.1))
    outer_edge = move(upper, 0.75 * thickness * ramp(ACROSS, 0.2, 1), -thickness)
    wing = np.array([[style.half_width + style.lash_thickness * 1.3, -style.slant - 3]])
    lash = between(np.vstack([outer_edge, wing]), move(upper, 0, 1.5))
    crease = move(upper[10:62], 0, -style.lash_thickness - 7)
    sheet.ink(style.place(crease, side), faded("#b5695c", 0.6), 1.8)
    for shape in (lash, *map(trace, style.lash_flicks)):
        placed = style.place(shape, side)
        sheet.line(placed, faded("#b5574c", 0.45), 1.6)
        sheet.fill(placed, style.lash_colour)
    return sheet


def _lower_lid(style: EyeStyle, side: int) -> Sheet:
    sheet = Sheet()
    _, lower = _lid_curves(style)
    sheet.ink(style.place(lower[8:78], side), faded("#c47c6e", 0.6), 2.2)
    sheet.ink(style.place(lower[34:72], side), faded(style.lash_colour, 0.85), 2.8)
    corner = np.vstack([lower[72:], lower[-1:] + np.array([-1, -5])])
    sheet.ink(style.place(corner, side), style.lash_colour, 4)
    return sheet


def _lid_movements(style: EyeStyle, letter: str) -> tuple[Movement, Movement, Movement]:
    parameters = (f"Eye{letter}Open", f"Eye{letter}Smile", f"Brow{letter}Angle")

    def travel(points: Points, pose: Pose) -> tuple[Values, Values]:
        t = style.across(points)
        resting, posed = style.resting_lids(t), style.posed_lids(t, *(pose[name] for name in parameters))
        return posed[0] - resting[0], posed[1] - resting[1]

    def with_upper(points: Points, pose: Pose) -> Points:
        return move(points, 0, travel(points, pose)[0])

    def with_lower(points: Points, pose: Pose) -> Points:
        return move(points, 0, travel(points, pose)[1])

    def with_both(points: Points, pose: Pose) -> Points:
        upper, lower = style.resting_lids(style.across(points))
        depth = np.clip((points[:, 1] - style.y - upper) / np.maximum(lower - upper, 1), -0.5, 1.5)
        upper_travel, lower_travel = travel(points, pose)
        return move(points, 0, upper_travel + (lower_travel - upper_travel) * depth)

    def unless_shut(pose: Pose) -> float:
        return float(pose[parameters[0]] > 0)

    return (
        Movement(parameters, with_both, unless_shut),
        Movement(parameters, with_upper),
        Movement(parameters, with_lower, unless_shut),
    )


def _gaze(style: EyeStyle, side: int) -> Movement:
    def deform(points: Points, pose: Pose) -> Points:
        sized = scale(points, 1 + 0.25 * pose["EyeBallForm"], (side * style.x, style.y))
        return move(sized, 14 * pose["EyeBallX"], -9 * pose["EyeBallY"])

    return Movement(("EyeBallX", "EyeBallY", "EyeBallForm"), deform)


def _brow(style: EyeStyle, side: int) -> Layer:
    sheet = Sheet()
    sheet.ink(style.place(style.brow, side), style.brow_colour, style.brow_thickness)
    letter = side_letter(side)
    height, angle = f"Brow{letter}Y", f"Brow{letter}Angle"

    def deform(points: Points, pose: Pose) -> Points:
        t = (np.abs(points[:, 0]) - style.x) / style.half_width
        slope = pose[angle] * (14 * t - 2) + abs(pose[angle]) * 7 * (0.6 - t**2)
        return move(points, -side * 4 * abs(pose[angle]), slope - 15 * pose[height])

    return Layer(f"Brow{letter}", sheet, FACE, Movement((height, angle), deform), 8)
