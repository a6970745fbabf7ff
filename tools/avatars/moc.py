"""Serialises meshes and warps as a version 1 moc3."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from moc3 import Moc3
from moc3._core import SECTION_LAYOUT, ElemType

from .atlas import Mesh
from .geometry import CANVAS_HEIGHT, CANVAS_WIDTH, Points, move
from .rig import PARAMETERS, STILL, Movement, Warp

DOUBLE_SIDED = 4
WARP_CELLS = 24
# Every warp spans this square around the canvas; its children's positions are fractions of it.
WARP_SIZE = 1320
WARP_LEFT, WARP_TOP = -WARP_SIZE / 2, -40


def write_moc(meshes: list[Mesh]) -> bytes:
    writer = _Writer()
    names = [mesh.layer.name for mesh in meshes]
    for order, mesh in enumerate(meshes):
        writer.add_mesh(mesh, order, [names.index(mask) for mask in mesh.layer.masks])
    return writer.finish(len(meshes))


def _warp_fractions(points: Points) -> Points:
    return move(points, -WARP_LEFT, -WARP_TOP) / WARP_SIZE


def _canvas_units(points: Points) -> Points:
    return move(points, 0, -CANVAS_HEIGHT / 2) / CANVAS_WIDTH


class _Writer:
    def __init__(self) -> None:
        self._sections: defaultdict[str, list[object]] = defaultdict(list)
        self._warp_indices: dict[str, int] = {}
        self._add_parameters()
        self._add_row(
            "part",
            ids="Avatar",
            keyform_binding_band_indices=self._add_band(STILL),
            keyform_begin_indices=0,
            keyform_counts=1,
            visibles=True,
            enables=True,
            parent_part_indices=-1,
        )
        self._add_row("part_keyform", draw_orders=500)

    def add_mesh(self, mesh: Mesh, order: int, masks: list[int]) -> None:
        movement = mesh.layer.movement
        keyforms = [
            self._add_row(
                "art_mesh_keyform",
                opacities=movement.opacity(pose),
                draw_orders=order,
                keyform_position_begin_indices=self._add_positions(
                    _warp_fractions(movement.deform(mesh.vertices, pose))
                ),
            )
            for pose in movement.key_poses()
        ]
        index = self._add_row(
            "art_mesh",
            ids=mesh.layer.name,
            keyform_binding_band_indices=self._add_band(movement),
            keyform_begin_indices=keyforms[0],
            keyform_counts=len(keyforms),
            visibles=True,
            enables=True,
            parent_part_indices=0,
            parent_deformer_indices=self._warp_index(mesh.layer.warp),
            texture_indices=0,
            drawable_flags=DOUBLE_SIDED,
            # py-moc3 has the names of these two counts swapped.
            position_index_counts=len(mesh.vertices),
            vertex_counts=len(mesh.indices),
            uv_begin_indices=self._extend("uv.xys", mesh.uvs.ravel().tolist()),
            position_index_begin_indices=self._extend("position_index.indices", mesh.indices),
            mask_begin_indices=self._extend("drawable_mask.art_mesh_indices", masks),
            mask_counts=len(masks),
        )
        self._add_row("draw_order_group_object", types=0, indices=index, group_indices=-1)

    def finish(self, mesh_count: int) -> bytes:
        self._add_row(
            "draw_order_group",
            object_begin_indices=0,
            object_counts=mesh_count,
            object_total_counts=mesh_count,
            # Swapped in py-moc3 too.
            min_draw_orders=mesh_count,
            max_draw_orders=0,
        )
        moc = Moc3()
        moc.canvas.pixels_per_unit = CANVAS_WIDTH
        moc.canvas.canvas_width, moc.canvas.canvas_height = CANVAS_WIDTH, CANVAS_HEIGHT
        moc.canvas.origin_x, moc.canvas.origin_y = CANVAS_WIDTH / 2, CANVAS_HEIGHT / 2
        for entry in SECTION_LAYOUT:
            moc[entry.name] = self._sections[entry.name]
            if entry.elem_type != ElemType.RUNTIME:
                moc.counts[entry.count_idx] = len(moc[entry.name])
        return bytes(moc.to_bytes())

    def _add_parameters(self) -> None:
        for name, parameter in PARAMETERS.items():
            binding = self._add_row(
                "keyform_binding",
                keys_begin_indices=self._extend("keys.values", parameter.keys),
                keys_counts=len(parameter.keys),
            )
            self._add_row(
                "parameter",
                ids=f"Param{name}",
                min_values=parameter.keys[0],
                max_values=parameter.keys[-1],
                default_values=parameter.default,
                repeats=False,
                decimal_places=3,
                keyform_binding_begin_indices=binding,
                keyform_binding_counts=1,
            )

    def _warp_index(self, warp: Warp) -> int:
        if warp.name not in self._warp_indices:
            self._warp_indices[warp.name] = self._add_warp(warp)
        return self._warp_indices[warp.name]

    def _add_warp(self, warp: Warp) -> int:
        parent = self._warp_index(warp.parent) if warp.parent else -1
        to_parent_space = _warp_fractions if warp.parent else _canvas_units
        steps = np.linspace(0, WARP_SIZE, WARP_CELLS + 1)
        grid = np.array([(WARP_LEFT + x, WARP_TOP + y) for y in steps for x in steps])
        keyforms = [
            self._add_row(
                "warp_deformer_keyform",
                opacities=1,
                keyform_position_begin_indices=self._add_positions(
                    to_parent_space(warp.movement.deform(grid, pose))
                ),
            )
            for pose in warp.movement.key_poses()
        ]
        band = self._add_band(warp.movement)
        specific_index = self._add_row(
            "warp_deformer",
            keyform_binding_band_indices=band,
            keyform_begin_indices=keyforms[0],
            keyform_counts=len(keyforms),
            vertex_counts=len(grid),
            rows=WARP_CELLS,
            cols=WARP_CELLS,
        )
        return self._add_row(
            "deformer",
            ids=f"Warp{warp.name}",
            keyform_binding_band_indices=band,
            visibles=True,
            enables=True,
            parent_part_indices=0,
            parent_deformer_indices=parent,
            types=0,
            specific_indices=specific_index,
        )

    def _add_band(self, movement: Movement) -> int:
        bindings = [list(PARAMETERS).index(name) for name in movement.parameters]
        begin = self._extend("keyform_binding_index.indices", bindings)
        return self._add_row("keyform_binding_band", begin_indices=begin, counts=len(bindings))

    def _add_positions(self, points: Points) -> int:
        # The Core reads positions in blocks of 16 floats.
        padded = np.pad(points.ravel().round(6), (0, -points.size % 16))
        return self._extend("keyform_position.xys", padded.tolist())

    def _add_row(self, table: str, **columns: object) -> int:
        rows = [self._extend(f"{table}.{column}", [value]) for column, value in columns.items()]
        return rows[0]

    def _extend(self, section: str, values: Sequence[object]) -> int:
        begin = len(self._sections[section])
        self._sections[section] += values
        return begin
