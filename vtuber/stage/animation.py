"""Cubism's expression and motion files, evaluated here because its own reader crashes on many real ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pose: TypeAlias = dict[str, float]  # values by `parameter_key`

LINEAR, BEZIER, STEPPED, INVERSE_STEPPED = range(4)
_T = np.linspace(0, 1, 9)[1:]
_BEZIER_WEIGHTS = np.stack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3], axis=1)


def parameter_key(parameter_id: str) -> str:
    """The same for `ParamAngleX` and the older `PARAM_ANGLE_X`."""
    return parameter_id.replace("_", "").casefold()


@dataclass(frozen=True)
class Expression:
    changes: tuple[tuple[str, str, float], ...]  # parameter, blend, value

    @classmethod
    def parse(cls, file: Mapping[str, Any]) -> "Expression":
        return cls(
            tuple(
                (parameter_key(change["Id"]), change.get("Blend", "Add"), float(change["Value"]))
                for change in file.get("Parameters") or []
            )
        )

    def apply(self, pose: Pose, weight: float) -> None:
        for key, blend, value in self.changes:
            if key in pose:
                target = {"Multiply": pose[key] * value, "Overwrite": value}.get(blend, pose[key] + value)
                pose[key] += (target - pose[key]) * weight


@dataclass(frozen=True, eq=False)
class Motion:
    duration_s: float
    curves: Mapping[str, NDArray[np.float64]]  # a row of times and a row of values

    @classmethod
    def parse(cls, file: Mapping[str, Any]) -> "Motion":
        curves = {
            parameter_key(curve["Id"]): _flatten(curve["Segments"])
            for curve in file["Curves"]
            if curve["Target"] != "Model"
        }
        duration_s = float(file["Meta"]["Duration"])
        if not duration_s > 0:
            raise ValueError("a motion must last some time")
        return cls(duration_s, curves)

    def apply(self, pose: Pose, elapsed_s: float, weight: float) -> None:
        for key, (times, values) in self.curves.items():
            if key in pose:
                pose[key] += (float(np.interp(elapsed_s, times, values)) - pose[key]) * weight


def _flatten(segments: list[float]) -> NDArray[np.float64]:
    """Turns a curve into points that straight lines can join."""
    points = [segments[:2]]
    at = 2
    while at < len(segments):
        kind = segments[at]
        size = 6 if kind == BEZIER else 2
        last, given = points[-1], segments[at + 1 : at + 1 + size]
        if kind == BEZIER:
            points += (_BEZIER_WEIGHTS @ np.reshape([*last, *given], (4, 2))).tolist()
        elif kind == STEPPED:
            points += [[given[0], last[1]], given]
        elif kind == INVERSE_STEPPED:
            points += [[last[0], given[1]], given]
        else:
            points.append(given)
        at += 1 + size
    return np.array(points, dtype=np.float64).reshape(-1, 2).T.copy()
