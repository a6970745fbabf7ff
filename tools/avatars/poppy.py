"""Poppy, the fox-woman who runs the night bakery."""

from .arm import arm_layer
from .emotes import emote_layers
from .eyes import EyeStyle, brow_layers, eye_layers
from .face import face_layers
from .geometry import SIDES, Points, ellipse, flip, move, rotate, symmetric
from .hair import HairStyle, Lock, paint_depth, paint_locks, paint_shine
from .mouth import MouthStyle, mouth_layers
from .poppy_outfit import paint_sleeve, torso_layers
from .rig import Layer, Movement, Pose, bend, side_letter, sway
from .sheet import Sheet, faded, gradient
from .skeleton import BEHIND_HEAD, BODY, EARS, FRONT_HAIR

HAIR = HairStyle(
    gradient(170, 860, "#ee7f41", "#fa9a52", "#f28646", "#f7964f", "#ffc688"), "#c24a2c", "#82301f", "#ffe3b3"
)
BACK_HAIR = HairStyle(gradient(300, 900, "#dc6a38", "#dd6c39", "#f79d5c"), "#a53d2a", "#762a1e", "#ffc890")
CREAM_FUR = HairStyle("#fff5e6", "#eec3a6", "#b9795a", "#ffffff")
EYES = EyeStyle(
    x=81,
    y=467,
    half_width=43,
    upper_height=33,
    lower_height=27,
    slant=4,
    iris_radii=(27, 33),
    iris_colours=("#12332a", "#1f7048", "#58b85c", "#e2f28a"),
    lash_colour="#43201e",
    lash_thickness=9.5,
    lash_flicks=("M 36 -23 Q 48 -22 57 -28 Q 52 -18 41 -16", "M 24 -33 Q 36 -32 45 -39 Q 41 -29 31 -26"),
    brow="M -36 -62 C -14 -74 18 -75 44 -61",
    brow_colour="#8d3a24",
    brow_thickness=6.5,
)
FACE_OUTLINE = (
    "M 0 240 C 100 240 158 290 159 390 C 160 440 153 480 141 514 C 126 558 72 596 24 614 Q 11 619 0 619"
)

FRINGE = (
    Lock("M 10 186 C -130 180 -222 290 -204 450", 58),
    Lock("M 30 186 C 140 186 222 290 206 450", 58),
    Lock("M 10 194 C -130 210 -206 390 -144 556", 52),
    Lock("M 34 194 C 140 214 206 390 146 556", 50),
    Lock("M 16 196 C -90 216 -148 320 -140 458", 70),
    Lock("M 32 196 C 110 226 146 330 142 446", 68),
    Lock("M 24 196 C 30 260 40 320 46 388", 40),
    Lock("M 26 196 C 58 250 84 330 80 416", 70),
    Lock("M 20 196 C -46 230 -92 320 -76 420", 76),
    Lock("M 22 200 C -20 260 -46 350 -34 428", 16),
    Lock("M 24 196 C -6 260 -18 370 16 452", 64),
    Lock("M 28 200 C 46 270 56 350 40 414", 13),
    Lock("M 12 200 C -76 236 -124 340 -108 432", 11),
)
SIDE_LOCKS = (
    Lock("M 170 300 C 215 400 190 520 214 590 Q 226 622 254 634", 46),
    Lock("M 150 290 C 200 400 178 520 176 600 C 174 680 214 740 164 836", 62, 0.6),
    Lock("M 150 320 C 176 420 160 520 146 590 C 136 650 154 690 128 742", 32),
    Lock("M 176 360 C 200 480 190 580 204 660 C 214 710 216 750 200 790", 9),
)
BACK_LOCKS = (
    Lock("M 150 300 C 230 420 210 540 250 640 Q 268 686 306 696", 70),
    Lock("M 140 340 C 210 460 200 590 244 690 C 266 740 280 780 256 830", 84),
    Lock("M 100 380 C 170 500 160 640 200 780", 90),
    Lock("M 60 420 C 110 540 100 660 120 790", 80),
)


def layers() -> list[Layer]:
    shadows = [lock.outline() for lock in FRINGE]
    return [
        _tail(),
        _back_hair(),
        *torso_layers(),
        *(_ear(side) for side in SIDES),
        *face_layers(FACE_OUTLINE, shadows, "M 3 515 Q 6 522 0 526", rosiness=0.3),
        *eye_layers(EYES),
        *mouth_layers(MouthStyle(y=559, resting_smile=8, fang=True)),
        *(_side_hair(side) for side in SIDES),
        _cowlick(),
        _fringe(),
        *brow_layers(EYES),
        *emote_layers(EYES.y + EYES.lower_height),
        arm_layer(paint_sleeve, hand_size=0.92),
    ]


def _tail() -> Layer:
    sheet = Sheet()
    outline = (
        "M 190 1200 C 220 1100 240 1040 262 970 C 282 900 340 860 372 826 Q 392 800 392 770 "
        "C 430 800 452 850 454 896 Q 464 884 466 866 C 484 920 480 980 466 1024 Q 476 1018 484 1006 "
        "C 476 1070 452 1116 424 1150 Q 436 1148 446 1142 Q 424 1180 390 1200"
    )
    with sheet.cel(outline, gradient(900, 1200, "#fa9d55", "#dd6a38"), HAIR.line):
        tip = (
            "M 270 900 L 296 962 Q 304 940 322 926 Q 320 964 336 996 Q 346 966 366 948 Q 376 984 372 1020 "
            "Q 400 996 412 964 Q 428 990 428 1022 Q 452 996 462 966 L 500 990 L 500 740 L 330 740"
        )
        sheet.fill(tip, gradient(780, 1020, "#fffaf0", "#ffe6c8"))
        shade = (
            "M 400 790 C 450 900 440 980 404 1060 L 408 1020 C 390 1100 340 1160 290 1200 "
            "L 500 1200 L 500 790"
        )
        sheet.fill(shade, faded(HAIR.shade, 0.22))
        for strand in (
            "M 384 850 Q 392 900 378 936",
            "M 346 1020 Q 338 1080 310 1130",
            "M 430 1050 Q 410 1110 374 1150",
        ):
            sheet.ink(strand, faded(HAIR.line, 0.4), 2.2)
    return Layer("Tail", sheet, BODY, bend("Swing", (270, 1190), 420, 5))


def _back_hair() -> Layer:
    sheet = Sheet()
    sheet.fill(symmetric("M 0 470 L 130 330 L 190 330 C 210 450 210 600 200 740 L 0 740"), "#a8462c")
    paint_locks(sheet, BACK_HAIR, [each for lock in BACK_LOCKS for each in (lock, lock.mirrored())])
    paint_depth(sheet, "#7d2f28", 440, 860)
    return Layer("BackHair", sheet, BEHIND_HEAD, sway("HairBack", 420, 820, 24))


def _side_hair(side: int) -> Layer:
    sheet = Sheet()
    paint_locks(sheet, HAIR, [lock if side > 0 else lock.mirrored() for lock in SIDE_LOCKS])
    return Layer(f"SideHair{side_letter(side)}", sheet, FRONT_HAIR, sway("HairSide", 400, 820, 30))


def _ear(side: int) -> Layer:
    sheet = Sheet()
    outer = "M 50 230 C 72 150 130 76 204 40 C 234 100 240 180 218 240 L 228 238 Q 214 284 180 320"
    with sheet.cel(flip(outer, side), gradient(60, 260, "#fa9a52", "#e4733b"), HAIR.line):
        tip = (
            "M 110 100 Q 122 112 120 136 Q 136 124 146 108 L 170 126 L 200 100 Q 214 124 218 160 "
            "Q 226 146 228 130 L 250 160 L 240 20 L 170 20"
        )
        sheet.fill(flip(tip, side), gradient(40, 140, "#6b3429", "#96472d"))
    hollow = "M 100 240 C 116 170 152 116 196 84 C 216 140 214 220 184 290"
    sheet.outlined(flip(hollow, side), gradient(90, 250, "#f7b3a0", "#c9665c"), "#9a452f", 2)
    tufts = (
        Lock("M 120 240 Q 136 180 170 144", 30, 0.4),
        Lock("M 124 250 Q 156 204 196 178", 34, 0.4),
        Lock("M 130 262 Q 170 232 208 222", 30, 0.4),
        Lock("M 140 270 Q 176 258 204 264", 25, 0.4),
    )
    paint_locks(sheet, CREAM_FUR, [lock if side > 0 else lock.mirrored() for lock in tufts])

    def deform(points: Points, pose: Pose) -> Points:
        droop = max(0, -pose["EarPerk"])
        degrees = 36 * droop - 9 * max(0, pose["EarPerk"])
        return move(rotate(points, side * degrees, (side * 120, 262)), -side * 8 * droop, 18 * droop)

    return Layer(f"Ear{side_letter(side)}", sheet, EARS, Movement(("EarPerk",), deform))


def _cowlick() -> Layer:
    sheet = Sheet()
    paint_locks(sheet, HAIR, [Lock("M 22 200 C 30 130 -14 92 -58 124", 19, 0.45)])
    return Layer("Cowlick", sheet, FRONT_HAIR, bend("HairFront", (22, 190), 110, -14), 12)


def _fringe() -> Layer:
    sheet = Sheet()
    crown = "M -196 340 C -200 230 -110 162 -6 168 Q 12 170 22 178 Q 34 169 52 172 C 140 182 202 250 198 340"
    sheet.fill(crown + " Q 0 270 -196 340", HAIR.colour)
    sheet.line(crown, HAIR.line)
    paint_locks(sheet, HAIR, FRINGE)
    paint_shine(sheet, HAIR, 296)
    _paint_poppy_clip(sheet, 158, 330)
    return Layer("Fringe", sheet, FRONT_HAIR, sway("HairFront", 300, 500, 13))


def _paint_poppy_clip(sheet: Sheet, x: float, y: float) -> None:
    sheet.cast_shadow(ellipse(x, y, 46), faded(HAIR.shade, 0.6), 0, 8)
    for degrees in (158, 196):
        leaf = move(rotate("M 0 -20 Q -20 -52 0 -76 Q 18 -50 0 -20", degrees), x, y)
        sheet.outlined(leaf, "#6aa85e", "#2c5538", 2.2)
    petal = "M 0 0 C -22 -8 -42 -30 -26 -42 Q -16 -50 -4 -46 Q 10 -52 24 -43 C 42 -30 22 -8 0 0"
    for degrees, colour in ((20, "#d42a36"), (200, "#d42a36"), (110, "#f2433f"), (290, "#f85548")):
        with sheet.cel(move(rotate(petal, degrees), x, y), colour, "#7d1724", 2.4):
            sheet.airbrush(ellipse(x, y, 19), "#a3152c", 5)
            sheet.ink(move(rotate("M -20 -37 Q 0 -45 19 -38", degrees), x, y), faded("#ffb59c", 0.8), 3)
    sheet.fill(ellipse(x, y, 11), "#33202b")
    sheet.fill(ellipse(x - 1, y - 1, 4.5), "#93ad62")
    for degrees in range(0, 360, 36):
        sheet.fill(rotate(ellipse(x, y - 15, 2), degrees, (x, y)), "#ffdf8a")
