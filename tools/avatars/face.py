"""Skin: the face with its nose and blush, and the neck."""

from .geometry import SIDES, Points, ellipse, flip, move, symmetric
from .rig import Layer, Movement
from .sheet import Sheet, faded, gradient
from .skeleton import FACE, NOSE

SKIN = "#ffeadb"
SKIN_SHADE = "#f3bfae"
SKIN_LINE = "#a35d4e"
BLUSH = "#ff7d80"


def face_layers(half_outline: str, fringe: list[Points], nose: str, rosiness: float) -> list[Layer]:
    face = Sheet()
    outline = symmetric(half_outline)
    with face.cel(outline, SKIN, SKIN_LINE):
        face.airbrush(ellipse(0, 320, 190, 85), faded(SKIN_SHADE, 0.75), 14)
        for side in SIDES:
            face.airbrush(ellipse(side * 175, 470, 26, 130), faded(SKIN_SHADE, 0.7), 8)
            face.airbrush(ellipse(side * 84, 440, 44, 18), faded("#f7ab98", 0.4), 7)
            face.airbrush(ellipse(side * 98, 518, 35, 17), faded(BLUSH, rosiness), 9)
        for lock in fringe:
            face.fill(move(lock, 3, 13), SKIN_SHADE)

    nose_sheet = Sheet()
    nose_sheet.airbrush(ellipse(0, 518, 8, 8), faded("#f7a08f", 0.35), 3)
    nose_sheet.ink(nose, "#c47f6c", 2.8)
    nose_sheet.fill(ellipse(-3, 513, 2.2, 3.4), faded("#ffffff", 0.85))
    return [
        Layer("Face", face, FACE),
        Layer("Blush", _blush(), FACE, Movement(("Cheek",), opacity=lambda pose: pose["Cheek"])),
        Layer("Nose", nose_sheet, NOSE),
    ]


def paint_neck(sheet: Sheet, half_outline: str) -> None:
    with sheet.cel(symmetric(half_outline), SKIN, SKIN_LINE):
        chin_shadow = "M -90 520 L -90 632 Q -30 664 4 676 Q 40 660 90 624 L 90 520"
        sheet.fill(chin_shadow, gradient(600, 670, "#e3a198", SKIN_SHADE))


def _blush() -> Sheet:
    sheet = Sheet()
    sheet.airbrush(ellipse(0, 508, 80, 11), faded(BLUSH, 0.3), 7)
    for side in SIDES:
        sheet.airbrush(flip(ellipse(88, 515, 39, 18), side), faded(BLUSH, 0.68), 7)
        for step in (-21, -7, 7, 21):
            sheet.ink(move("M 4 506 L -4 524", side * 90 + step, 0), faded("#dc4a58", 0.75), 2.2)
    return sheet
