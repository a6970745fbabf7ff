"""Hair and fur, painted lock by lock from back to front."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .geometry import Points, Shape, Values, between, ellipse, flip, move, normals, ramp, resample, ribbon
from .sheet import Paint, Sheet, faded, gradient

# Positions along a lock, from root to tip.
ALONG = np.linspace(0, 1, 96)
GLINT_ALPHAS = (0.1, 0.6, 0.8, 0.5, 0.25, 0.1)


@dataclass(frozen=True)
class HairStyle:
    colour: Paint
    shade: str
    line: str
    shine: str


@dataclass(frozen=True)
class Lock:
    spine: Shape
    width: float
    widest_at: float = 0.55

    def mirrored(self) -> "Lock":
        return replace(self, spine=flip(self.spine))

    def strand(self, offset: float | Values) -> Points:
        """A curve from root to tip: -1 is one edge of the lock and 1 the other."""
        spine = resample(self.spine, len(ALONG))
        swell = 0.12 + 0.88 * np.sin(np.minimum(ALONG / self.widest_at, 1) * np.pi / 2)
        taper = 1 - np.clip((ALONG - self.widest_at) / (1 - self.widest_at), 0, 1) ** 1.9
        return spine + normals(spine) * (offset * self.width / 2 * swell * taper)[:, None]

    def outline(self) -> Points:
        return between(self.strand(-1), self.strand(1))


def paint_locks(sheet: Sheet, style: HairStyle, locks: Iterable[Lock]) -> None:
    for lock in locks:
        outline = lock.outline()
        with sheet.glazing():
            halo = 1.42 * ramp(ALONG, 0.05, 0.55)
            sheet.fill(move(between(lock.strand(-halo), lock.strand(halo)), 1, 5), faded(style.shade, 0.42))
        sheet.fill(outline, style.colour)
        if lock.width > 24:
            _shade_lock(sheet, style, lock)
        weight = (2.7 if lock.width > 24 else 1.8) * ramp(ALONG, 0.08, 0.5) * (1 - 0.45 * ramp(ALONG, 0.8, 1))
        for edge in (-1, 1):
            sheet.fill(ribbon(lock.strand(edge), weight), style.line)


def paint_shine(sheet: Sheet, style: HairStyle, y: float) -> None:
    """The band of light around the crown, broken into strands that fan out from the parting."""
    x = np.linspace(-200, 200, 101)
    band = np.column_stack([x, y - 36 * (x / 200) ** 2])
    with sheet.glazing():
        sheet.airbrush(ellipse(0, 180, 170, 40), faded(style.shade, 0.3), 14)
        sheet.airbrush(between(move(band, 0, -20), move(band, 0, 20)), faded(style.shine, 0.4), 10)
        for start, end in ((3, 15), (18, 35), (39, 56), (60, 66), (69, 84), (87, 98)):
            middle = float(band[(start + end) // 2, 1])
            fading = gradient(
                middle - 34, middle + 44, *(faded(style.shine, alpha) for alpha in GLINT_ALPHAS)
            )
            sheet.fill(_glint(band[start : end + 1], start), fading)


def _glint(arc: Points, phase: float) -> Points:
    """A sliver of light along an arc, with fine teeth that run down the strands."""
    steps = np.arange(len(arc))
    body = np.abs(np.sin(np.linspace(0, np.pi, len(arc)))) ** 0.5
    down_strand = np.column_stack([arc[:, 0] / 300, np.ones(len(arc))])
    above = body * (6 + (steps % 4 == 2) * (15 + 8 * np.sin(phase + steps * 1.3)))
    below = body * (7 + (steps % 3 == 1) * (20 + 14 * np.sin(phase + steps * 2.6)))
    return between(arc - down_strand * above[:, None], arc + down_strand * below[:, None])


def paint_depth(sheet: Sheet, colour: str, top: float, bottom: float) -> None:
    """Darken the hair that hangs behind the neck."""
    with sheet.glazing():
        shadow = gradient(top, bottom, faded(colour, 0.95), faded(colour, 0.85), faded(colour, 0.3))
        sheet.airbrush(ellipse(0, (top + bottom) / 2, 170, (bottom - top) / 2), shadow, 18)


def _shade_lock(sheet: Sheet, style: HairStyle, lock: Lock) -> None:
    outward = 1 if lock.strand(0)[60, 0] > 0 else -1
    terminator = outward * (1 - 0.75 * ramp(ALONG, 0.25, 0.95))
    sheet.fill(between(lock.strand(terminator), lock.strand(outward)), faded(style.shade, 0.4))
    sheet.ink(lock.strand(-0.3 * outward)[44:90], faded(style.line, 0.42), 1.6)
    sheet.ink(lock.strand(0.3 * outward)[18:60], faded(style.shade, 0.6), 1.6)
    sheet.ink(lock.strand(-0.68 * outward)[40:86], faded(style.shine, 0.4), 3)
