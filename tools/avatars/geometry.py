"""Curves as dense polylines, in canvas pixels: x from the centre line, y down from the top."""

import re
from math import comb

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Points = NDArray[np.float64]
Point = tuple[float, float]
Shape = Points | str

CANVAS_WIDTH = 1024
CANVAS_HEIGHT = 1152
SIDES = (-1, 1)
SEGMENT_STEPS = np.linspace(0, 1, 33)[1:, None]


def trace(shape: Shape) -> Points:
    """Flatten one SVG subpath of absolute M, L, Q and C commands. Points pass through."""
    if not isinstance(shape, str):
        return shape
    points = np.empty((0, 2))
    for command, numbers in re.findall(r"([MLQC])([^MLQC]+)", shape):
        controls = np.array(numbers.split(), dtype=float).reshape(-1, 2)
        if command == "M":
            points = controls
            continue
        degree, t = len(controls), SEGMENT_STEPS
        terms = [
            comb(degree, k) * t**k * (1 - t) ** (degree - k) * control
            for k, control in enumerate([points[-1], *controls])
        ]
        points = np.vstack([points, np.sum(terms, axis=0)])
    return points


def resample(shape: Shape, count: int = 96) -> Points:
    points = trace(shape)
    travelled = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    stops = np.linspace(0, travelled[-1], count)
    return np.column_stack([np.interp(stops, travelled, axis) for axis in points.T])


def normals(points: Points) -> Points:
    """Unit normals, pointing to screen right on a curve that runs downward."""
    dx, dy = np.gradient(points, axis=0).T
    length = np.maximum(np.hypot(dx, dy), 1e-9)
    return np.column_stack([dy / length, -dx / length])


def between(first: Shape, second: Shape) -> Points:
    """The outline enclosed by two curves that run the same way."""
    return np.vstack([trace(first), trace(second)[::-1]])


def ribbon(spine: Points, widths: Values) -> Points:
    reach = normals(spine) * widths[:, None] / 2
    return between(spine - reach, spine + reach)


def flip(shape: Shape, side: int = -1) -> Points:
    x, y = trace(shape).T
    return np.column_stack([side * x, y])


def symmetric(half: Shape) -> Points:
    return between(half, flip(half))


def move(shape: Shape, dx: float | Values, dy: float | Values) -> Points:
    points = trace(shape)
    return np.column_stack([points[:, 0] + dx, points[:, 1] + dy])


def scale(shape: Shape, factor: float, about: Point = (0, 0)) -> Points:
    return move(move(shape, -about[0], -about[1]) * factor, *about)


def rotate(shape: Shape, degrees: float | Values, about: Point = (0, 0)) -> Points:
    """Turn clockwise on screen. One angle per point bends the shape."""
    x, y = move(shape, -about[0], -about[1]).T
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.column_stack([about[0] + x * cos - y * sin, about[1] + x * sin + y * cos])


def ellipse(x: float, y: float, radius_x: float, radius_y: float | None = None) -> Points:
    angles = np.linspace(0, 2 * np.pi, 72)
    return np.column_stack([x + radius_x * np.cos(angles), y + (radius_y or radius_x) * np.sin(angles)])


def star(x: float, y: float, outer: float, inner: float, tips: int) -> Points:
    corners = np.arange(2 * tips + 1)
    radii, angles = np.where(corners % 2, inner, outer), corners * np.pi / tips
    return np.column_stack([x + radii * np.sin(angles), y - radii * np.cos(angles)])


def ramp(values: Values, start: float, end: float) -> Values:
    """Ease from 0 at `start` to 1 at `end`."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)
