"""Jasper's pea coat, scarf and star pin."""

from .arm import WRIST, at_wrist
from .face import paint_neck
from .geometry import SIDES, ellipse, flip, move, star, symmetric
from .rig import Layer, sway
from .sheet import Sheet, faded, gradient
from .skeleton import BODY

# Lighter than true navy, and lit at the rim, to stand out from a night sky.
COAT = gradient(700, 1200, "#3d5290", "#2b3a6e")
LAPEL = gradient(680, 1000, "#4d65a6", "#3a4e8a")
COAT_SHADE = faded("#161d45", 0.42)
COAT_LINE = "#131938"
RIM_LIGHT = faded("#9cd3f5", 0.7)
SCARF = gradient(620, 1050, "#86d4f0", "#6cc5e8", "#55abd6")
SCARF_SHADE = faded("#2c6fa8", 0.42)
SCARF_LINE = "#1f4f7a"
WOOL = "#f6f1e4"
BRASS = "#e9bd5c"
BRASS_LINE = "#6e4a1a"


def torso_layers() -> list[Layer]:
    sheet = Sheet()
    paint_neck(sheet, "M 0 540 L 54 540 C 52 600 52 650 58 700 L 0 720")
    for side in SIDES:
        _paint_arm(sheet, side)
    _paint_coat(sheet)
    for side in SIDES:
        _paint_lapel(sheet, side)
    _paint_star_pin(sheet, 118, 852)
    return [
        Layer("Torso", sheet, BODY),
        Layer("Scarf", _scarf(), BODY, sway("Swing", 770, 1060, 16)),
    ]


def paint_sleeve(sheet: Sheet) -> None:
    sheet.outlined(at_wrist("M -36 14 Q 0 24 38 14 L 42 60 L -40 60"), WOOL, "#7d7a80", 2.4)
    sleeve = (
        "M -48 44 Q 0 56 50 44 C 60 130 68 220 66 300 Q 62 368 0 368 Q -64 368 -66 300 "
        "C -66 220 -58 130 -48 44"
    )
    with sheet.cel(at_wrist(sleeve), COAT, COAT_LINE):
        sheet.fill(at_wrist("M 24 40 C 36 150 40 260 14 380 L 80 380 L 80 40"), COAT_SHADE)
        sheet.ink(at_wrist("M -44 50 C -54 130 -62 220 -61 310"), RIM_LIGHT, 5)
        sheet.line(at_wrist("M -60 102 Q 0 118 60 102"), COAT_LINE, 2.4)
    _paint_button(sheet, WRIST[0] - 22, WRIST[1] + 82, 8)


def _paint_arm(sheet: Sheet, side: int) -> None:
    arm = "M 200 736 C 250 748 272 782 282 840 C 292 930 312 1080 318 1200 L 190 1200"
    with sheet.cel(flip(arm, side), COAT, COAT_LINE):
        shade = "M 210 800 Q 244 900 242 1000 Q 244 1100 258 1200 L 180 1200"
        sheet.fill(flip(shade, side), COAT_SHADE)
        sheet.ink(flip("M 216 745 C 254 760 268 790 277 844 C 287 930 306 1080 312 1200", side), RIM_LIGHT, 6)
        sheet.ink(flip("M 218 920 Q 236 890 258 872", side), faded(COAT_LINE, 0.6), 2.6)
        sheet.ink(flip("M 226 1080 Q 260 1100 286 1140", side), faded(COAT_LINE, 0.7), 2.6)


def _paint_coat(sheet: Sheet) -> None:
    half = (
        "M 0 690 L 70 680 C 120 706 180 722 226 744 C 222 820 216 900 210 960 "
        "C 202 1040 198 1120 202 1200 L 0 1200"
    )
    with sheet.cel(symmetric(half), COAT, COAT_LINE):
        with sheet.cel("M -90 700 L 90 700 L 0 1010", WOOL, COAT_LINE):
            for x in range(-60, 61, 12):
                sheet.line(move("M 0 700 L 0 1010", x, 0), "#d3ccc2", 2)
            sheet.airbrush(ellipse(0, 780, 90, 50), faded("#6d6f94", 0.6), 8)
        for side in SIDES:
            sheet.fill(flip("M 226 860 Q 186 960 176 1200 L 230 1200", side), COAT_SHADE)
            sheet.ink(flip("M 120 708 Q 180 727 224 748", side), RIM_LIGHT, 5)
        sheet.fill("M 10 980 L -70 1050 L -70 1200 L -82 1200 L -82 1046", COAT_SHADE)
        sheet.line("M 10 980 L -70 1050 L -70 1200", COAT_LINE)
    for side in SIDES:
        for y in (1056, 1116):
            _paint_button(sheet, 26 + side * 48, y, 12)


def _paint_lapel(sheet: Sheet, side: int) -> None:
    collar = "M 70 660 Q 104 660 122 680 L 186 778 L 128 800 L 60 760"
    lapel = "M 62 750 L 128 800 L 184 812 C 150 890 70 970 -6 1004 C 26 930 52 840 62 750"
    for shape in (collar, lapel):
        sheet.cast_shadow(flip(shape, side), COAT_SHADE, side * 3, 11)
        sheet.outlined(flip(shape, side), LAPEL, COAT_LINE)
    sheet.line(
        flip("M 130 810 L 170 819 C 140 884 76 952 14 984", side), faded("#9cb6ea", 0.55), 1.6, stitched=True
    )
    sheet.ink(flip("M 104 668 L 119 683 L 180 775", side), RIM_LIGHT, 4)


def _paint_button(sheet: Sheet, x: float, y: float, radius: float) -> None:
    sheet.cast_shadow(ellipse(x, y, radius + 1), COAT_SHADE, 1, 4)
    sheet.outlined(
        ellipse(x, y, radius), gradient(y - radius, y + radius, "#ffe49a", "#c08a34"), BRASS_LINE, 2
    )
    sheet.line(ellipse(x, y, radius * 0.55), faded(BRASS_LINE, 0.5), 1.4)


def _paint_star_pin(sheet: Sheet, x: float, y: float) -> None:
    corners = star(x, y, 25, 11, 5)
    sheet.cast_shadow(corners, COAT_SHADE, 2, 5)
    with sheet.cel(corners, BRASS, BRASS_LINE, 2.2):
        for tip, notch in zip(corners[:-1:2], corners[1::2], strict=True):
            sheet.fill(f"M {x} {y} L {tip[0]} {tip[1]} L {notch[0]} {notch[1]}", "#fff0b8")


def _scarf() -> Sheet:
    sheet = Sheet()
    for step in range(8):
        tassel = move("M -140 1020 Q -146 1044 -143 1066 L -135 1066 L -130 1020", step * 11.6, step * 1.3)
        sheet.outlined(tassel, "#62b8de", SCARF_LINE, 1.8)
    end = "M -104 740 C -124 830 -140 930 -142 1024 Q -96 1038 -46 1036 C -44 940 -32 850 -20 760"
    with sheet.cel(end, SCARF, SCARF_LINE):
        for y, width in ((952, 17), (984, 8)):
            sheet.line(move("M -150 0 Q -96 14 -36 12", 0, y), WOOL, width)
        sheet.fill(
            "M -130 740 L -124 800 Q -84 826 -58 822 Q -70 930 -66 1040 L -10 1040 L -10 740", SCARF_SHADE
        )
        sheet.ink("M -90 810 Q -108 880 -110 944", faded(SCARF_LINE, 0.5), 2.4)
    lower = (
        "M -104 672 C -134 696 -130 742 -98 766 C -44 806 52 806 102 762 "
        "C 132 736 132 694 104 672 Q 0 720 -104 672"
    )
    with sheet.cel(lower, SCARF, SCARF_LINE):
        sheet.fill("M -130 690 C -70 770 40 770 130 690 L 0 660", SCARF_SHADE)
        sheet.fill("M -120 740 C -50 800 60 790 130 724 L 130 820 L -120 820", SCARF_SHADE)
        sheet.ink("M -70 756 C -20 776 50 766 100 732", faded(SCARF_LINE, 0.7), 2.6)
    upper = (
        "M -56 622 Q -90 620 -104 646 C -122 690 -70 730 -14 738 C 50 744 120 700 108 654 Q 96 622 56 622 "
        "C 62 652 30 676 -4 676 C -36 674 -60 650 -56 622"
    )
    with sheet.cel(upper, SCARF, SCARF_LINE):
        sheet.fill("M -110 660 C -70 716 20 720 112 660 C 60 730 -50 750 -120 690", SCARF_SHADE)
        sheet.ink("M -92 650 C -70 690 -20 704 30 700", faded(SCARF_LINE, 0.65), 2.6)
        sheet.ink("M 94 644 C 80 676 46 692 10 690", faded("#e6f9ff", 0.7), 4)
    return sheet
