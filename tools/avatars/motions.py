"""Motions, as evenly spaced keys. They leave the eyelids and the mouth's opening alone."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Motion:
    duration_s: float
    curves: dict[str, tuple[float, ...]]
    loop: bool = False


# Parameters keep their last value, so every motion undoes what an interrupted Wave or Bounce left.
AT_REST: dict[str, tuple[float, ...]] = {"ArmRaise": (0, 0), "BodyAngleY": (0, 0)}

MOTIONS = {
    "Idle": Motion(
        10,
        {
            "AngleX": (0, 5, -4, 0),
            "AngleY": (0, 2, -2, 3, -1, 0),
            "AngleZ": (0, -4, 1, 4, 0),
            "BodyAngleX": (0, 2, -2, 0),
            "BodyAngleZ": (0, -1.2, 1.2, 0),
            "Breath": (0, 1, 0, 1, 0, 1, 0),
        },
        loop=True,
    ),
    "Nod": Motion(1.3, {"AngleY": (0, 5, -26, 3, -19, 0, 0), "BodyAngleY": (0, 0, -3, 0, -2, 0, 0)}),
    "Shake": Motion(1.5, {"AngleX": (0, -23, 23, -20, 14, 0, 0), "BodyAngleX": (0, -2, 2, -2, 1, 0, 0)}),
    "Tilt": Motion(
        2, {"AngleZ": (0, 24, 26, 24, 0), "AngleX": (0, 6, 7, 6, 0), "BodyAngleZ": (0, 3, 4, 3, 0)}
    ),
    "Bounce": Motion(
        1.3,
        {
            "BodyAngleY": (0, -7, 10, -7, 10, -3, 0),
            "AngleY": (0, -6, 10, -6, 10, -2, 0),
            "AngleZ": (0, 6, -6, 0),
        },
    ),
    "Wave": Motion(
        2.6,
        {
            "ArmRaise": (0, 1, 1, 1, 1, 1, 0),
            "HandWave": (0, 0, -1, 1, -1, 1, -1, 1, -1, 0, 0),
            "AngleZ": (0, 10, 12, 10, 0),
            "BodyAngleZ": (0, 2, 2, 2, 0),
        },
    ),
}


def motion_document(name: str) -> dict[str, object]:
    motion = MOTIONS[name]
    curves = AT_REST | motion.curves
    segment_count = sum(len(keys) - 1 for keys in curves.values())
    return {
        "Version": 3,
        "Meta": {
            "Duration": motion.duration_s,
            "Fps": 30,
            "Loop": motion.loop,
            "AreBeziersRestricted": True,
            "FadeInTime": 0.6 if motion.loop else 0.3,
            # A fade-out would freeze each curve just short of rest.
            "FadeOutTime": 0,
            "CurveCount": len(curves),
            "TotalSegmentCount": segment_count,
            "TotalPointCount": len(curves) + 3 * segment_count,
            "UserDataCount": 0,
            "TotalUserDataSize": 0,
        },
        "Curves": [
            {"Target": "Parameter", "Id": f"Param{parameter}", "Segments": _eased(keys, motion.duration_s)}
            for parameter, keys in curves.items()
        ],
    }


def _eased(keys: tuple[float, ...], duration_s: float) -> list[float]:
    bezier = 1
    third_s = duration_s / (len(keys) - 1) / 3
    segments = [0, keys[0]]
    for index, (start, end) in enumerate(pairwise(keys)):
        first, second, third = (round((3 * index + step) * third_s, 3) for step in (1, 2, 3))
        segments += [bezier, first, start, second, end, third, end]
    return segments
