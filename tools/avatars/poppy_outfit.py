"""Poppy's blouse, apron and neckerchief."""

import numpy as np

from .arm import at_wrist
from .face import paint_neck
from .geometry import SIDES, between, ellipse, flip, move, normals, resample, rotate, star, symmetric
from .rig import Layer, sway
from .sheet import Sheet, faded, gradient
from .skeleton import BODY

CREAM = "#fff6e6"
CREAM_SHADE = "#ebcfba"
CREAM_LINE = "#96684f"
APRON = gradient(760, 1200, "#8a523b", "#633627")
APRON_LINE = "#3d2019"
RED = gradient(700, 880, "#f0503f", "#cf3038")
RED_LINE = "#7d1a24"
GOLD = "#f7cf7c"


def torso_layers() -> list[Layer]:
    sheet = Sheet()
    paint_neck(sheet, "M 0 540 L 44 540 C 42 600 40 640 48 672 L 80 700 L 0 780")
    for side in SIDES:
        _paint_arm(sheet, side)
    _paint_blouse(sheet)
    _paint_apron(sheet)
    _paint_collar(sheet)
    return [
        Layer("Torso", sheet, BODY),
        Layer("Neckerchief", _neckerchief(), BODY, sway("Swing", 760, 880, 9)),
    ]


def paint_sleeve(sheet: Sheet) -> None:
    sleeve = "M -34 50 C -66 90 -70 200 -58 300 Q -56 368 0 368 Q 58 368 58 300 C 66 200 64 90 36 50"
    with sheet.cel(at_wrist(sleeve), CREAM, CREAM_LINE):
        sheet.fill(at_wrist("M 14 50 C 44 130 36 260 10 380 L 80 380 L 80 50"), CREAM_SHADE)
        for fold in ("M -20 60 Q -36 100 -36 150", "M 2 60 Q 0 90 4 122", "M 22 60 Q 38 96 40 140"):
            sheet.ink(at_wrist(fold), faded(CREAM_LINE, 0.6), 2.2)
    sheet.outlined(at_wrist("M -35 16 Q 0 26 36 16 L 39 58 Q 0 70 -38 58"), "#fffdf8", CREAM_LINE)
    sheet.outlined(at_wrist(ellipse(-18, 43, 5)), GOLD, CREAM_LINE, 1.8)


def _paint_arm(sheet: Sheet, side: int) -> None:
    arm = (
        "M 160 920 L 258 920 C 266 1000 272 1060 284 1110 Q 296 1160 296 1200 L 196 1200 "
        "C 192 1100 172 1020 160 920"
    )
    with sheet.cel(flip(arm, side), CREAM, CREAM_LINE):
        shade = "M 150 900 L 280 900 L 270 990 Q 232 990 208 1010 C 208 1080 222 1140 232 1200 L 150 1200"
        sheet.fill(flip(shade, side), CREAM_SHADE)
        sheet.ink(flip("M 240 990 Q 250 1070 262 1130", side), faded(CREAM_LINE, 0.5), 2.2)
    sheet.outlined(flip("M 164 940 L 262 920 L 266 958 Q 220 982 168 976", side), "#f08a68", RED_LINE, 2.4)
    puff = "M 150 728 C 200 716 240 750 256 806 C 272 856 286 904 262 930 Q 216 960 160 950"
    with sheet.cel(flip(puff, side), CREAM, CREAM_LINE):
        shade = (
            "M 150 760 Q 198 830 196 912 Q 206 906 210 886 Q 214 910 224 920 Q 256 912 280 860 "
            "L 290 970 L 150 970"
        )
        sheet.fill(flip(shade, side), CREAM_SHADE)
        for fold in (
            "M 206 948 Q 212 920 210 886",
            "M 242 940 Q 248 916 241 886",
            "M 186 740 Q 214 764 222 800",
        ):
            sheet.ink(flip(fold, side), faded(CREAM_LINE, 0.65), 2.2)


def _paint_blouse(sheet: Sheet) -> None:
    half = (
        "M 0 744 Q 40 716 54 680 C 84 704 130 712 168 730 C 166 790 172 840 180 890 "
        "C 188 950 164 1000 154 1060 C 148 1110 156 1160 166 1200 L 0 1200"
    )
    with sheet.cel(symmetric(half), CREAM, CREAM_LINE):
        for side in SIDES:
            sheet.fill(flip("M 190 900 Q 160 980 110 990 L 110 1200 L 200 1200", side), CREAM_SHADE)
            sheet.line(flip("M 13 760 L 13 900", side), faded(CREAM_LINE, 0.5), 1.8)
        sheet.airbrush(ellipse(0, 740, 150, 44), faded(CREAM_SHADE, 0.8), 12)
        sheet.outlined(ellipse(0, 846, 5.5), GOLD, CREAM_LINE, 1.8)


def _paint_apron(sheet: Sheet) -> None:
    for side in SIDES:
        edge = resample("M 142 716 C 140 780 134 840 126 900", 121)
        scallops = np.array([[20 - 7 * (step % 20 / 10 - 1) ** 2] for step in range(len(edge))])
        frill = edge + normals(edge) * scallops
        sheet.cast_shadow(flip(between(edge, frill), side), CREAM_SHADE, side * 5, 4)
        sheet.outlined(flip(between(edge, frill), side), "#fffdf8", CREAM_LINE, 2)
        strap = "M 110 708 L 144 718 C 142 780 136 840 128 900 L 94 900 C 102 840 108 780 110 708"
        sheet.outlined(flip(strap, side), APRON, APRON_LINE)
    bib = symmetric("M 0 884 Q 70 884 130 872 C 146 940 132 1020 120 1104 L 156 1150 L 168 1200 L 0 1200")
    with sheet.cel(bib, APRON, APRON_LINE):
        sheet.airbrush(ellipse(-20, 925, 100, 26), faded("#c4875f", 0.4), 12)
        sheet.fill(
            "M -150 985 Q -80 1030 0 1018 Q 80 1030 150 985 L 150 1200 L -150 1200", faded(APRON_LINE, 0.16)
        )
        seam = "M 0 897 Q 66 897 120 887 C 132 944 120 1020 108 1100"
        for side in SIDES:
            sheet.line(flip(seam, side), faded(GOLD, 0.75), 1.8, stitched=True)
    sash = symmetric("M 0 1102 Q 90 1102 152 1092 L 156 1134 Q 90 1146 0 1146")
    sheet.outlined(sash, gradient(1095, 1146, "#f79a72", "#e06f50"), RED_LINE, 2.6)
    for side in SIDES:
        sheet.outlined(ellipse(side * 108, 896, 10), GOLD, APRON_LINE, 2.2)
    _paint_croissant_moon(sheet, -4, 976)


def _paint_croissant_moon(sheet: Sheet, x: float, y: float) -> None:
    moon = "M 14 -38 C -50 -42 -54 40 6 40 Q 28 40 40 20 C 0 32 -18 -12 14 -38"
    with sheet.cel(move(moon, x, y), GOLD, "#b9793c", 2):
        for fold in (
            "M -24 -30 Q -10 -28 2 -18",
            "M -40 2 Q -22 -6 -2 -2",
            "M -24 36 Q -18 18 4 10",
            "M 10 42 Q 8 30 16 18",
        ):
            sheet.ink(move(fold, x, y), "#b9793c", 2.6)
    sheet.fill(rotate(star(x + 28, y - 8, 13, 4, 4), 10, (x + 28, y - 8)), CREAM)


def _paint_collar(sheet: Sheet) -> None:
    collar = "M 0 744 C 24 726 44 700 48 668 C 70 680 98 698 112 716 C 116 764 70 800 36 786 Q 12 772 0 744"
    for side in SIDES:
        sheet.cast_shadow(flip(collar, side), faded("#a8705a", 0.35), 1, 9)
    for side in SIDES:
        with sheet.cel(flip(collar, side), "#fffdf8", CREAM_LINE, 2.6):
            trim = "M 102 712 C 104 756 68 788 40 776 Q 20 766 10 742"
            sheet.line(flip(trim, side), "#f08a68", 2.6)


def _neckerchief() -> Sheet:
    sheet = Sheet()
    end = "M 2 756 C 30 768 58 812 56 868 C 22 848 0 808 2 756"
    for side, degrees in ((-1, 6), (1, -4)):
        with sheet.cel(rotate(flip(end, side), degrees, (0, 756)), RED, RED_LINE, 2.6):
            sheet.ink(flip("M 6 764 Q 26 790 34 826", side), faded(RED_LINE, 0.6), 4)
            for x, y in ((38, 800), (20, 816), (46, 838)):
                sheet.fill(ellipse(side * x, y, 3.2), CREAM)
    with sheet.cel(
        "M -15 740 Q 0 734 15 740 Q 20 758 11 772 Q 0 777 -11 772 Q -20 758 -15 740", RED, RED_LINE, 2.6
    ):
        sheet.ink("M -10 745 Q -2 741 8 744", "#ffa58c", 3.5)
    return sheet
