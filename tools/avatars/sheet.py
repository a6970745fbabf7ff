"""A transparent, canvas-sized sheet, and the brushes that paint on it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QLinearGradient, QPainter, QPainterPath, QPen, QPolygonF

from .geometry import CANVAS_HEIGHT, CANVAS_WIDTH, Shape, move, resample, ribbon, trace

Pixels = NDArray[np.uint8]
Paint = str | QColor | QLinearGradient

# Twice the density of a 720p stage, so that the first mipmap is sharp there.
TEXELS_PER_PIXEL = 1.25
# Art runs past the bottom of the canvas, so that leaning never lifts its cut edge into view.
SHEET_HEIGHT = CANVAS_HEIGHT + 48


def faded(colour: str, alpha: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


def gradient(top: float, bottom: float, *colours: str | QColor) -> QLinearGradient:
    result = QLinearGradient(0, top, 0, bottom)
    for index, colour in enumerate(colours):
        result.setColorAt(index / (len(colours) - 1), QColor(colour))
    return result


def _brush(paint: Paint) -> QBrush:
    return QBrush(QColor(paint)) if isinstance(paint, str) else QBrush(paint)


def _path(shape: Shape) -> QPainterPath:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    path.addPolygon(QPolygonF([QPointF(x, y) for x, y in trace(shape).tolist()]))
    return path


def _blank(width: float, height: float) -> QImage:
    image = QImage(int(width), int(height), QImage.Format.Format_RGBA8888_Premultiplied)
    image.fill(0)
    return image


def _view(image: QImage) -> Pixels:
    return np.frombuffer(image.bits(), np.uint8).reshape(image.height(), image.width(), 4)


class Sheet:
    def __init__(self) -> None:
        self._image = _blank(CANVAS_WIDTH * TEXELS_PER_PIXEL, SHEET_HEIGHT * TEXELS_PER_PIXEL)
        self._clips: list[QPainterPath] = []
        self._glazing = False

    def pixels(self) -> Pixels:
        """RGBA with straight alpha."""
        straight = self._image.convertToFormat(QImage.Format.Format_RGBA8888)
        return _view(straight).copy()

    @contextmanager
    def inside(self, shape: Shape) -> Iterator[None]:
        """Clip to a shape. Qt's clip is jagged, so ink the edge afterwards."""
        self._clips.append(_path(shape))
        yield
        self._clips.pop()

    @contextmanager
    def glazing(self) -> Iterator[None]:
        """Paint only over what is already painted."""
        before, self._glazing = self._glazing, True
        yield
        self._glazing = before

    def fill(self, shape: Shape, paint: Paint) -> None:
        with self._painter() as painter:
            painter.fillPath(_path(shape), _brush(paint))

    def line(self, shape: Shape, paint: Paint, width: float = 3, *, stitched: bool = False) -> None:
        pen = QPen(_brush(paint), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        if stitched:
            pen.setDashPattern([4, 4])
        with self._painter() as painter:
            painter.strokePath(_path(shape), pen)

    def ink(self, shape: Shape, paint: Paint, width: float = 3) -> None:
        """A pen stroke that tapers at both ends."""
        spine = resample(shape, 128)
        pressure = np.abs(np.sin(np.linspace(0, np.pi, len(spine)))) ** 0.65
        self.fill(ribbon(spine, width * pressure), paint)

    @contextmanager
    def cel(self, shape: Shape, paint: Paint, line: str, width: float = 3) -> Iterator[None]:
        """Fill a shape, let the block shade inside it, then outline it."""
        points = trace(shape)
        self.fill(points, paint)
        with self.inside(points):
            yield
        self.line(np.vstack([points, points[:1]]), line, width)

    def outlined(self, shape: Shape, paint: Paint, line: str, width: float = 3) -> None:
        with self.cel(shape, paint, line, width):
            pass

    def cast_shadow(self, shape: Shape, paint: Paint, dx: float = 3, dy: float = 10) -> None:
        with self.glazing():
            self.fill(move(shape, dx, dy), paint)

    def airbrush(self, shape: Shape, paint: Paint, blur: float) -> None:
        points = trace(shape)
        left, top = (points.min(axis=0) - 3 * blur).tolist()
        width, height = np.ceil(np.ptp(points, axis=0) + 6 * blur).tolist()
        patch = _blank(width, height)
        with QPainter(patch) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-left, -top)
            painter.fillPath(_path(points), _brush(paint))
        # Three box blurs approximate a Gaussian.
        values, reach = _view(patch).astype(float), max(1, round(blur))
        for _ in range(6):
            sums = np.pad(values, ((reach + 1, reach), (0, 0), (0, 0))).cumsum(axis=0)
            values = ((sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)).swapaxes(0, 1)
        _view(patch)[:] = values.round()
        with self._painter() as painter:
            painter.drawImage(QRectF(left, top, width, height), patch)

    @contextmanager
    def _painter(self) -> Iterator[QPainter]:
        with QPainter(self._image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(TEXELS_PER_PIXEL, TEXELS_PER_PIXEL)
            painter.translate(CANVAS_WIDTH / 2, 0)
            for clip in self._clips:
                painter.setClipPath(clip, Qt.ClipOperation.IntersectClip)
            if self._glazing:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceAtop)
            yield painter
