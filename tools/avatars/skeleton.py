"""The warps that both avatars share: the body, the head's roll, and its turn at several depths."""

import numpy as np

from .geometry import CANVAS_HEIGHT, Points, move, ramp, rotate
from .rig import Movement, Pose, Warp

NECK_PIVOT = (0, 600)
# The head sits this much lower than it is drawn, so that looking up does not bare a long neck.
NECK_OVERLAP = 14


def _pose_body(points: Points, pose: Pose) -> Points:
    x, y = points.T
    freedom = ramp(y, CANVAS_HEIGHT, 720)
    chest = np.exp(-((x / 190) ** 2)) * ramp(y, 640, 820)
    dx = pose["BodyAngleX"] * (1.4 * freedom + 2.2 * chest) + pose["Breath"] * x * 0.01 * ramp(y, 640, 820)
    dy = -(pose["BodyAngleY"] * 2.2 + pose["Breath"] * 6) * freedom
    lean = pose["BodyAngleZ"] * 0.45 * ramp(y, CANVAS_HEIGHT + 150, 760)
    return rotate(move(points, dx, dy), lean, (0, CANVAS_HEIGHT))


def _roll_head(points: Points, pose: Pose) -> Points:
    # Hair that reaches the shoulders hangs instead of rolling with the head.
    rolled = rotate(points, pose["AngleZ"] * 0.45 * ramp(points[:, 1], 800, 560), NECK_PIVOT)
    return move(rolled, 0, NECK_OVERLAP)


BODY = Warp("Body", None, Movement(("BodyAngleX", "BodyAngleY", "BodyAngleZ", "Breath"), _pose_body))
HEAD = Warp("Head", BODY, Movement(("AngleZ",), _roll_head))


def _turning(name: str, rim_shift: float, centre_shift: float) -> Warp:
    """Treat a layer as a dome whose centre travels further than its rim."""

    def deform(points: Points, pose: Pose) -> Points:
        x, y = points.T
        yaw, pitch = pose["AngleX"] / 30, pose["AngleY"] / 30
        dome = np.exp(-((x / 165) ** 2) - ((y - 460) / 270) ** 2)
        attached = ramp(y, 860, 600)
        shift = (rim_shift + (centre_shift - rim_shift) * dome) * attached
        return move(points, yaw * shift, -pitch * shift * 0.62 + yaw * pitch * x * 0.035 * attached)

    return Warp(name, HEAD, Movement(("AngleX", "AngleY"), deform))


BEHIND_HEAD = _turning("BehindHead", 4, -10)
EARS = _turning("Ears", 6, 20)
FACE = _turning("Face", 6, 50)
NOSE = _turning("Nose", 6, 60)
FRONT_HAIR = _turning("FrontHair", 8, 60)
