"""Where each avatar stands in the picture, and how large."""

from dataclasses import dataclass

HEADROOM = 0.07  # of the picture's height
SWAY_ROOM = 0.08  # of a column's width, on each side
WIDEST_COLUMN = 0.8  # of the picture's height, so that a small cast stands together
TALLEST_BUST = 1.6  # height over width; a taller figure is cut at the waist


@dataclass(frozen=True)
class Box:
    """The origin is at the bottom left, as in OpenGL."""

    left: float
    bottom: float
    width: float
    height: float


def columns(count: int, width: int, height: int) -> list[range]:
    each = min(width // count, round(WIDEST_COLUMN * height))
    first = (width - each * count) // 2
    return [range(first + place * each, first + (place + 1) * each) for place in range(count)]


def place_figure(figure: Box, width: int, height: int) -> Box:
    """Where the figure's outline goes in a column of this size, in pixels."""
    shown_height = figure.height
    if figure.height > TALLEST_BUST * figure.width:
        shown_height = max(figure.height / 2, figure.width)
    # The lower edge stays out of sight when the figure breathes or bounces.
    sunk = 0.02 * height
    scale = min(((1 - HEADROOM) * height + sunk) / shown_height, (1 - 2 * SWAY_ROOM) * width / figure.width)
    top = min((1 - HEADROOM) * height, figure.height * scale - sunk)
    size = figure.width * scale, figure.height * scale
    return Box((width - size[0]) / 2, top - size[1], *size)
