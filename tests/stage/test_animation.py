import pytest

from vtuber.stage.animation import Expression, Motion


@pytest.mark.parametrize(
    ("segments", "expected"),
    [
        ([0, 0, 0, 2, 10], 2.5),
        ([0, 0, 1, 2 / 3, 0, 4 / 3, 10, 2, 10], 1.5625),
        ([0, 0, 2, 2, 10], 0),
        ([0, 0, 3, 2, 10], 10),
    ],
    ids=["linear", "bezier", "stepped", "inverse stepped"],
)
def test_curves_play_whatever_the_meta_counts_say(segments, expected):
    curve = {"Target": "Parameter", "Id": "PARAM_ANGLE_X", "Segments": segments}
    motion = Motion.parse({"Meta": {"Duration": 2, "CurveCount": 0, "TotalPointCount": 1}, "Curves": [curve]})
    pose = {"paramanglex": 0.0}
    motion.apply(pose, 0.5, 1.0)
    assert pose == {"paramanglex": pytest.approx(expected)}


def test_expressions_blend_and_skip_parameters_the_rig_lacks():
    changes = [
        {"Id": "A", "Value": 2},
        {"Id": "B", "Value": 3, "Blend": "Multiply"},
        {"Id": "C", "Value": 0, "Blend": "Overwrite"},
        {"Id": "Missing", "Value": 1},
    ]
    pose = {"a": 4.0, "b": 4.0, "c": 4.0}
    Expression.parse({"Parameters": changes}).apply(pose, 0.5)
    assert pose == {"a": 5, "b": 8, "c": 2}
