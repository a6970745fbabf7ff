"""Where each avatar stands in the picture, and how large."""

from dataclasses import dataclass

WIDEST_COLUMN = 0.8  # of the picture's height, so that a small cast stands together
NARROWEST_COLUMN = 0.58  # below this, a large cast stands shoulder to shoulder instead of shrinking
CROWDING = 1.5
TALLEST_BUST = 1.6  # height over width; a taller figure is cut at the waist
MARGIN = 0.1  # of the figure's size, for it to sway and bounce in
STANDING_HEIGHT = 0.85  # of the picture's
SUNK = 0.02  # of the frame's height, so that its lower edge stays out of sight


@dataclass(frozen=True)
class Box:
    """The origin is at the bottom left, as in OpenGL."""

    left: float
    bottom: float
    width: float
    height: float


def columns(count: int, width: int, height: int) -> list[range]:
    each = min(width // count, round(WIDEST_COLUMN * height))
    if each < NARROWEST_COLUMN * height:
        each = min(round(CROWDING * each), round(WIDEST_COLUMN * height), width)
    span = min(width, each * count)
    starts = ((width - span) // 2 + place * (span - each) // max(1, count - 1) for place in range(count))
    return [range(start, start + each) for start in starts]


def choose_frame(outline: Box, canvas_aspect: float) -> Box:
    """The part of an avatar to show. Both boxes are in a square from -1 to 1 that holds its canvas."""
    top = outline.bottom + outline.height
    if outline.bottom < -0.99 and top > 0.6 and 1 / TALLEST_BUST < canvas_aspect <= 1:
        # The artist framed a bust, and avatars drawn as a set keep their relative sizes.
        return Box(-canvas_aspect, -1, 2 * canvas_aspect, 2)
    height = outline.height
    if height > TALLEST_BUST * outline.width:
        height = max(height / 2, outline.width)
    return Box(
        outline.left - MARGIN * outline.width,
        top - height,
        (1 + 2 * MARGIN) * outline.width,
        (1 + MARGIN) * height,
    )


def place_frame(frame: Box, feet: float, width: int, height: int) -> Box:
    """Where the frame goes in a column of this size, in pixels. The figure goes on down to `feet`."""
    scale = min(width / frame.width, height / frame.height)
    placed_width, placed_height = frame.width * scale, frame.height * scale
    # In a narrow column, a figure with legs shows more of them instead of sitting low in the picture.
    lift = min(max(0, frame.bottom - feet) * scale, max(0, STANDING_HEIGHT * height - placed_height))
    return Box((width - placed_width) / 2, lift - SUNK * placed_height, placed_width, placed_height)
