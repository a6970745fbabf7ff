"""Jasper, the lighthouse keeper and amateur astronomer."""

from .arm import arm_layer
from .emotes import emote_layers
from .eyes import EyeStyle, brow_layers, eye_layers
from .face import SKIN, SKIN_LINE, SKIN_SHADE, face_layers
from .geometry import SIDES, flip, symmetric
from .hair import HairStyle, Lock, paint_depth, paint_locks, paint_shine
from .jasper_outfit import paint_sleeve, torso_layers
from .mouth import MouthStyle, mouth_layers
from .rig import Layer, bend, sway
from .sheet import Sheet, faded, gradient
from .skeleton import BEHIND_HEAD, FACE, FRONT_HAIR

HAIR = HairStyle(
    gradient(150, 540, "#7d94c0", "#9db3d8", "#c3d4ec", "#a9bddd"), "#4d5f98", "#303c68", "#f2f8ff"
)
BACK_HAIR = HairStyle(gradient(200, 640, "#7489b8", "#6d83b3", "#586b9e"), "#3b497e", "#2a345c", "#c4d6f2")
EYES = EyeStyle(
    x=79,
    y=462,
    half_width=44,
    upper_height=22,
    lower_height=20,
    slant=4,
    iris_radii=(22.5, 27),
    iris_colours=("#0d2a3c", "#11667c", "#27b3b8", "#b4f7e6"),
    lash_colour="#23263f",
    lash_thickness=7.5,
    lash_flicks=(),
    brow="M -44 -46 C -16 -56 20 -61 50 -50",
    brow_colour="#39446f",
    brow_thickness=8,
)
FACE_OUTLINE = (
    "M 0 240 C 100 240 154 290 155 390 C 156 440 150 485 138 524 C 128 556 72 602 28 622 Q 14 628 0 628"
)

FRINGE = (
    Lock("M -30 186 C -110 160 -170 220 -200 262 Q -216 282 -240 284", 50),
    Lock("M -20 184 C 70 150 150 190 190 250 Q 208 276 236 282", 54),
    Lock("M -36 190 C -140 196 -180 300 -204 350 Q -216 376 -240 388", 60),
    Lock("M -10 188 C 120 186 176 280 200 350 Q 212 382 236 396", 64),
    Lock("M -40 196 C -150 230 -184 380 -144 520", 48),
    Lock("M 0 196 C 140 220 190 380 144 520", 48),
    Lock("M -40 194 C -120 230 -150 340 -176 446", 58),
    Lock("M -26 192 C 90 206 150 320 176 444", 70),
    Lock("M -40 194 C -92 240 -122 330 -112 432", 60),
    Lock("M -32 192 C 56 220 112 320 108 432", 74),
    Lock("M -40 196 C -66 250 -76 320 -58 392", 40),
    Lock("M -36 192 C 16 240 40 330 66 404", 58),
    Lock("M -38 194 C -20 270 -30 370 12 462", 56),
    Lock("M -40 200 C -44 280 -50 360 -28 432", 11),
    Lock("M -30 200 C 30 250 48 360 34 432", 11),
)
BACK_LOCKS = (
    Lock("M 130 280 C 190 340 186 420 228 470", 62),
    Lock("M 130 340 C 180 410 170 490 208 544", 62),
    Lock("M 110 400 C 156 470 140 540 172 596", 60),
    Lock("M 90 440 C 130 510 126 570 116 632", 56),
    Lock("M 50 480 C 84 540 84 590 70 650", 54),
)
CROWN_TUFTS = (
    Lock("M -30 200 C -10 150 40 128 96 140", 34, 0.4),
    Lock("M -26 200 C -50 160 -90 150 -128 166", 30, 0.4),
    Lock("M -34 200 C -48 150 -30 116 8 102", 18, 0.4),
)


def layers() -> list[Layer]:
    shadows = [lock.outline() for lock in FRINGE]
    return [
        _back_hair(),
        *torso_layers(),
        _ears(),
        *face_layers(FACE_OUTLINE, shadows, "M 4 500 Q 5 514 8 523 Q 5 528 -1 530", rosiness=0.1),
        *eye_layers(EYES),
        *mouth_layers(MouthStyle(y=566, resting_smile=3.5, fang=False)),
        _crown_tufts(),
        _fringe(),
        *brow_layers(EYES),
        *emote_layers(EYES.y + EYES.lower_height),
        arm_layer(paint_sleeve, hand_size=1.05),
    ]


def _back_hair() -> Layer:
    sheet = Sheet()
    sheet.fill(symmetric("M 0 500 L 120 290 L 186 300 C 190 420 160 520 100 600 L 0 620"), "#4c5d90")
    paint_locks(sheet, BACK_HAIR, [each for lock in BACK_LOCKS[::-1] for each in (lock, lock.mirrored())])
    paint_depth(sheet, "#36416f", 440, 700)
    return Layer("BackHair", sheet, BEHIND_HEAD, sway("HairBack", 340, 620, 10))


def _ears() -> Layer:
    sheet = Sheet()
    for side in SIDES:
        with sheet.cel(
            flip("M 140 450 C 160 420 186 432 180 468 C 176 498 158 524 132 526", side), SKIN, SKIN_LINE
        ):
            sheet.fill(flip("M 140 470 C 156 440 174 446 170 470 Q 164 498 140 510", side), SKIN_SHADE)
            sheet.ink(flip("M 154 458 C 168 440 176 464 160 494", side), faded(SKIN_LINE, 0.7), 2)
    return Layer("Ears", sheet, FACE)


def _crown_tufts() -> Layer:
    sheet = Sheet()
    paint_locks(sheet, HAIR, CROWN_TUFTS)
    return Layer("CrownTufts", sheet, FRONT_HAIR, bend("HairSide", (-30, 190), 110, -8), 12)


def _fringe() -> Layer:
    sheet = Sheet()
    crown = (
        "M -186 330 C -190 230 -130 168 -60 168 Q -44 169 -34 176 Q -10 160 30 164 C 130 174 192 240 188 330"
    )
    sheet.fill(crown + " Q 0 270 -186 330", HAIR.colour)
    sheet.line(crown, HAIR.line)
    paint_locks(sheet, HAIR, FRINGE)
    paint_shine(sheet, HAIR, 290)
    return Layer("Fringe", sheet, FRONT_HAIR, sway("HairFront", 280, 490, 14))
