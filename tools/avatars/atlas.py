"""Cuts layers out of their sheets, covers them with triangles and packs them into one texture."""

from dataclasses import dataclass

import numpy as np

from .geometry import CANVAS_WIDTH, Points, move
from .rig import Layer
from .sheet import TEXELS_PER_PIXEL, Pixels

TEXTURE_SIZE = 2048
MARGIN = 4
PACKING_STEP = 8


@dataclass(frozen=True)
class Mesh:
    layer: Layer
    vertices: Points
    uvs: Points
    indices: list[int]


def build_atlas(layers: list[Layer]) -> tuple[Pixels, list[Mesh]]:
    cutouts = [_cut_out(layer.sheet.pixels()) for layer in layers]
    texture = np.zeros((TEXTURE_SIZE, TEXTURE_SIZE, 4), np.uint8)
    skyline = [0] * (TEXTURE_SIZE // PACKING_STEP)
    meshes = {}
    for index in sorted(range(len(layers)), key=lambda index: -len(cutouts[index][0])):
        layer, (art, left, top) = layers[index], cutouts[index]
        height, width = art.shape[:2]
        u, v = _reserve(skyline, width, height)
        texture[v : v + height, u : u + width] = art
        corners, indices = _triangulate(art, round(layer.cell_size * TEXELS_PER_PIXEL))
        vertices = move(move(corners, left, top) / TEXELS_PER_PIXEL, -CANVAS_WIDTH / 2, 0)
        meshes[index] = Mesh(layer, vertices, move(corners, u, v) / TEXTURE_SIZE, indices)
    _bleed(texture)
    return texture, [meshes[index] for index in range(len(layers))]


def _cut_out(pixels: Pixels) -> tuple[Pixels, int, int]:
    rows, columns = np.nonzero(pixels[..., 3])
    art = pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    padded = np.pad(art, ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)))
    return padded, int(columns.min()) - MARGIN, int(rows.min()) - MARGIN


def _reserve(skyline: list[int], width: int, height: int) -> tuple[int, int]:
    span = width // PACKING_STEP + 1
    top, start = min((max(skyline[start : start + span]), start) for start in range(len(skyline) - span + 1))
    if top + height > TEXTURE_SIZE:
        raise ValueError(f"The layers do not fit a texture of {TEXTURE_SIZE} pixels")
    skyline[start : start + span] = [top + (height // PACKING_STEP + 1) * PACKING_STEP] * span
    return start * PACKING_STEP, top


def _triangulate(art: Pixels, cell: int) -> tuple[Points, list[int]]:
    """Keep only the grid cells that hold paint: software rendering pays for every covered pixel."""
    height, width = art.shape[:2]
    numbers: dict[tuple[int, int], int] = {}
    indices = []
    for top in range(0, height, cell):
        for left in range(0, width, cell):
            right, bottom = min(left + cell, width), min(top + cell, height)
            if art[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2, 3].any():
                quad = [(left, top), (right, top), (right, bottom), (left, bottom)]
                indices += [numbers.setdefault(quad[corner], len(numbers)) for corner in (0, 1, 2, 0, 2, 3)]
    return np.array(list(numbers), dtype=float), indices


def _bleed(texture: Pixels) -> None:
    """Spread colour into transparent texels, which filtering would otherwise blend in as black."""
    coloured = texture[..., 3] > 0
    for _ in range(MARGIN):
        for step, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
            reached = np.roll(coloured, step, axis) & ~coloured
            texture[reached, :3] = np.roll(texture, step, axis)[reached, :3]
            coloured |= reached
