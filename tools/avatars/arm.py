"""A forearm that rises into view to wave. It is drawn upright, with the wrist at the origin."""

from collections.abc import Callable

import numpy as np

from .face import SKIN, SKIN_LINE, SKIN_SHADE
from .geometry import Points, Shape, ellipse, move, ramp, rotate, scale
from .rig import Layer, Movement, Pose
from .sheet import Sheet, faded
from .skeleton import BODY

WRIST = (-330, 830)
ELBOW = (-330, 1190)

HAND = (
    "M -27 40 L -28 -4 C -40 -26 -47 -54 -50 -82 C -58 -102 -70 -126 -75 -142 C -78 -155 -63 -160 -57 -148 "
    "C -49 -132 -40 -114 -31 -101 C -35 -126 -41 -156 -42 -180 C -42 -195 -24 -196 -21 -182 "
    "C -16 -158 -11 -132 -6 -112 C -5 -140 -5 -170 -2 -196 C 0 -210 18 -209 19 -195 "
    "C 20 -168 19 -138 19 -112 C 25 -134 32 -158 39 -177 C 44 -190 61 -185 58 -171 "
    "C 54 -146 47 -118 44 -94 C 43 -80 44 -68 48 -61 C 58 -70 68 -86 82 -94 C 94 -100 103 -89 95 -79 "
    "C 84 -66 78 -50 66 -36 C 55 -22 40 -12 29 -2 L 29 40"
)


def at_wrist(shape: Shape) -> Points:
    return move(shape, *WRIST)


def arm_layer(paint_sleeve: Callable[[Sheet], None], hand_size: float) -> Layer:
    def on_hand(shape: Shape) -> Points:
        return at_wrist(scale(shape, hand_size))

    sheet = Sheet()
    with sheet.cel(on_hand(HAND), SKIN, SKIN_LINE):
        sheet.airbrush(on_hand(ellipse(0, -52, 20, 24)), faded(SKIN_SHADE, 0.55), 7)
        sheet.fill(on_hand("M -40 -8 Q 0 14 50 -22 L 50 50 L -40 50"), SKIN_SHADE)
        for x, y in ((-67, -148), (-32, -184), (9, -198), (50, -176), (90, -88)):
            sheet.airbrush(on_hand(ellipse(x, y, 11, 14)), faded("#ffa79a", 0.5), 5)
        for crease in ("M 42 -60 C 20 -52 10 -34 10 -14", "M -38 -72 Q -8 -70 18 -88"):
            sheet.ink(on_hand(crease), faded(SKIN_LINE, 0.5), 2)
    paint_sleeve(sheet)
    movement = Movement(("ArmRaise", "HandWave"), _wave, lambda pose: float(pose["ArmRaise"] > 0))
    return Layer("WavingArm", sheet, BODY, movement)


def _wave(points: Points, pose: Pose) -> Points:
    lowered = 1 - pose["ArmRaise"]
    wrist_turn = (15 * pose["HandWave"] + 3) * ramp(points[:, 1], WRIST[1] + 20, WRIST[1] - 40)
    swung = rotate(rotate(points, wrist_turn, WRIST), 4 * pose["HandWave"] - 12 + 30 * lowered, ELBOW)
    # Foreshortening towards the elbow keeps the lowered arm near the canvas.
    x, y = swung.T
    return np.column_stack([x + 68, y + 10 + lowered * (0.45 * (ELBOW[1] - y) + 280)])
