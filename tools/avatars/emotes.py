"""Comic marks around the head, which make an expression readable at stage size."""

from .geometry import SIDES, Point, ellipse, flip, move, rotate, scale, star
from .rig import Layer, Movement
from .sheet import Sheet, faded, gradient
from .skeleton import FACE, HEAD


def emote_layers(lower_lid_y: float) -> list[Layer]:
    tears = Movement(("Tears",), opacity=lambda pose: pose["Tears"])
    return [
        Layer("Tears", _tears(lower_lid_y), FACE, tears),
        _popping("Sparkle", _sparkles(), (290, 350)),
        _popping("Anger", _anger(), (-150, 290)),
        _popping("Startle", _startle(), (250, 330)),
        _popping("Ponder", _thought(), (260, 370)),
    ]


def _popping(name: str, sheet: Sheet, origin: Point) -> Layer:
    movement = Movement(
        (name,), lambda points, pose: scale(points, 0.5 + 0.5 * pose[name], origin), lambda pose: pose[name]
    )
    return Layer(name, sheet, HEAD, movement)


def _tears(y: float) -> Sheet:
    sheet = Sheet()
    drop = "M 116 -8 C 120 4 128 12 127 21 C 125 33 108 33 107 21 C 107 12 114 4 116 -8"
    for side in SIDES:
        sheet.ink(flip(move("M 56 -3 Q 92 6 122 -10", 0, y), side), faded("#cdeeff", 0.85), 5)
        sheet.outlined(
            flip(move(drop, 0, y), side), gradient(y, y + 30, "#effaff", "#9ad7fa"), "#62a9dc", 1.8
        )
        sheet.fill(ellipse(side * 117 - 3, y + 19, 2.5, 4), "#ffffff")
    return sheet


def _sparkles() -> Sheet:
    sheet = Sheet()
    for x, y, size in ((300, 330, 36), (342, 392, 21), (296, 426, 13)):
        sheet.airbrush(ellipse(x, y, size * 0.5), faded("#ffd76a", 0.6), 6)
        sheet.outlined(star(x, y, size, size * 0.28, 4), "#fff6c9", "#ffd15c", 2.5)
    return sheet


def _anger() -> Sheet:
    sheet = Sheet()
    for colour, width in (("#fff3ee", 15), ("#e5303f", 8)):
        for quarter in range(4):
            sheet.line(move(rotate("M 10 -31 Q 9 -9 31 -10", 15 + 90 * quarter), -150, 290), colour, width)
    return sheet


def _startle() -> Sheet:
    sheet = Sheet()
    for degrees in (42, 70, 98):
        ray = move(rotate("M -2 -52 L -10 -116 L 10 -116 L 2 -52", degrees), 228, 352)
        sheet.outlined(ray, "#ffe27a", "#fff6d6", 2.5)
    return sheet


def _thought() -> Sheet:
    sheet = Sheet()
    for bubble in (ellipse(272, 384, 7), ellipse(292, 358, 12), ellipse(342, 300, 58, 39)):
        sheet.outlined(bubble, "#f7f9ff", "#a9b8dc", 2.5)
    for x in (317, 342, 367):
        sheet.fill(ellipse(x, 301, 6.5), "#4b5a86")
    return sheet
