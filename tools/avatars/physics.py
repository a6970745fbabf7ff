"""Pendulums that make hair, ears, tail and scarf trail behind the head and body."""

from dataclasses import dataclass

# Each input is a parameter, whether it shifts or tilts the pendulum's anchor, and its weight in percent.
Inputs = tuple[tuple[str, str, int], ...]
HEAD_AND_BODY: Inputs = (
    ("AngleX", "X", 60),
    ("AngleZ", "Angle", 60),
    ("BodyAngleX", "X", 40),
    ("BodyAngleZ", "Angle", 40),
)


@dataclass(frozen=True)
class Pendulum:
    output: str
    inputs: Inputs
    length: float
    mobility: float
    gain: float


PENDULUMS = (
    Pendulum("HairFront", HEAD_AND_BODY, 5, 0.9, 1.4),
    Pendulum("HairSide", HEAD_AND_BODY, 10, 0.93, 1.8),
    Pendulum("HairBack", HEAD_AND_BODY, 15, 0.93, 2),
    Pendulum(
        "Swing",
        (("BodyAngleX", "X", 80), ("BodyAngleZ", "Angle", 90), ("AngleX", "X", 30), ("Breath", "Angle", 10)),
        14,
        0.95,
        3,
    ),
)


def physics_document() -> dict[str, object]:
    return {
        "Version": 3,
        "Meta": {
            "PhysicsSettingCount": len(PENDULUMS),
            "TotalInputCount": sum(len(pendulum.inputs) for pendulum in PENDULUMS),
            "TotalOutputCount": len(PENDULUMS),
            "VertexCount": 2 * len(PENDULUMS),
            "Fps": 60,
            "EffectiveForces": {"Gravity": {"X": 0, "Y": -1}, "Wind": {"X": 0, "Y": 0}},
            "PhysicsDictionary": [{"Id": pendulum.output, "Name": pendulum.output} for pendulum in PENDULUMS],
        },
        "PhysicsSettings": [_setting(pendulum) for pendulum in PENDULUMS],
    }


def _setting(pendulum: Pendulum) -> dict[str, object]:
    limits = {"Minimum": -10, "Default": 0, "Maximum": 10}
    return {
        "Id": pendulum.output,
        "Input": [
            {
                "Source": {"Target": "Parameter", "Id": f"Param{name}"},
                "Weight": weight,
                "Type": kind,
                "Reflect": False,
            }
            for name, kind, weight in pendulum.inputs
        ],
        "Output": [
            {
                "Destination": {"Target": "Parameter", "Id": f"Param{pendulum.output}"},
                "VertexIndex": 1,
                "Scale": pendulum.gain,
                "Weight": 100,
                "Type": "Angle",
                "Reflect": False,
            }
        ],
        "Vertices": [
            {
                "Position": {"X": 0, "Y": length},
                "Mobility": pendulum.mobility,
                "Delay": 0.85,
                "Acceleration": 1.3,
                "Radius": length,
            }
            for length in (0, pendulum.length)
        ],
        "Normalization": {"Position": limits, "Angle": limits},
    }
