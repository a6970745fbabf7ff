"""The bundled avatars hold what the stage relies on. Cubism kills the process over a bad file."""

import json
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

MODELS = Path(__file__).resolve().parents[1] / "models" / "live2d"
EXPRESSIONS = {"happy", "sad", "angry", "surprised", "shy", "smug", "thinking"}
MOTION_GROUPS = {"Idle", "Nod", "Shake", "Tilt", "Bounce", "Wave"}
EYELIDS = ["ParamEyeLOpen", "ParamEyeROpen"]
STANDARD_RANGES = {
    (-30, 30): "AngleX AngleY AngleZ",
    (-10, 10): "BodyAngleX BodyAngleY BodyAngleZ",
    (0, 1): "Breath EyeLSmile EyeRSmile MouthOpenY Cheek",
    (-1, 1): "EyeBallX EyeBallY BrowLY BrowRY BrowLAngle BrowRAngle MouthForm HairFront HairSide HairBack",
}

PROBE = """
import json, sys
from pathlib import Path
import live2d

live2d.init()
model = live2d.Model()
model.LoadModelJson(sys.argv[1], False)

def play(group, seconds, watched):
    model.StartMotion(group, 0, 3)
    values = []
    for _ in range(round(seconds * 30)):
        model.Update(1 / 30)
        values.append(model.GetParamValueById(watched))
    return values

Path(sys.argv[2]).write_text(json.dumps({
    "ranges": {id: [model.GetParamMinById(id), model.GetParamMaxById(id)] for id in model.GetParamIds()},
    "canvas": model.GetCanvasSizePixel(),
    "hair_in_shake": play("Shake", 2, "ParamHairSide"),
    "arm_in_wave": play("Wave", 3, "ParamArmRaise"),
    "arm_in_interrupted_wave": play("Wave", 1, "ParamArmRaise") + play("Nod", 1, "ParamArmRaise"),
}))
"""


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def referenced(model_file: Path, kind: str) -> list[Any]:
    entries = read(model_file)["FileReferences"][kind]
    if kind == "Motions":
        entries = [entry for group in entries.values() for entry in group]
    return [read(model_file.parent / entry["File"]) for entry in entries]


@pytest.fixture(scope="module", params=["poppy", "jasper"])
def model_file(request: pytest.FixtureRequest) -> Path:
    return MODELS / str(request.param) / f"{request.param}.model3.json"


@pytest.fixture(scope="module")
def loaded(model_file: Path, tmp_path_factory: pytest.TempPathFactory) -> Any:
    report = tmp_path_factory.mktemp("avatar") / "report.json"
    subprocess.run([sys.executable, "-c", PROBE, str(model_file), str(report)], check=True, timeout=60)
    return read(report)


def test_folder_holds_exactly_the_referenced_files(model_file: Path) -> None:
    references = read(model_file)["FileReferences"]
    entries = references["Expressions"] + [each for group in references["Motions"].values() for each in group]
    expected = {model_file.name, references["Moc"], references["Physics"], *references["Textures"]}
    expected |= {entry["File"] for entry in entries}
    folder = model_file.parent
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*")} == expected


def test_one_texture_of_at_most_2048_pixels(model_file: Path) -> None:
    (texture,) = read(model_file)["FileReferences"]["Textures"]
    assert max(struct.unpack(">II", (model_file.parent / texture).read_bytes()[16:24])) <= 2048


def test_names_that_the_stage_asks_for(model_file: Path) -> None:
    model = read(model_file)
    assert {entry["Name"] for entry in model["FileReferences"]["Expressions"]} == EXPRESSIONS
    assert set(model["FileReferences"]["Motions"]) == MOTION_GROUPS
    groups = {group["Name"]: group["Ids"] for group in model["Groups"]}
    assert groups == {"EyeBlink": EYELIDS, "LipSync": ["ParamMouthOpenY"]}


def test_motion_counts_match_their_curves(model_file: Path) -> None:
    for motion in referenced(model_file, "Motions"):
        segments = points = 0
        for curve in motion["Curves"]:
            rest = curve["Segments"][2:]
            points += 1
            while rest:
                added = 3 if rest[0] == 1 else 1
                segments, points, rest = segments + 1, points + added, rest[1 + 2 * added :]
        meta = motion["Meta"]
        assert meta["CurveCount"] == len(motion["Curves"])
        assert (meta["TotalSegmentCount"], meta["TotalPointCount"]) == (segments, points)


def test_core_finds_the_standard_parameters(loaded: Any) -> None:
    for limits, names in STANDARD_RANGES.items():
        for name in names.split():
            assert tuple(loaded["ranges"][f"Param{name}"]) == limits
    for eyelid in EYELIDS:
        assert loaded["ranges"][eyelid] == pytest.approx([0, 1.3])
    assert loaded["canvas"] == [1024, 1152]


def test_motions_leave_speech_and_blinking_alone(model_file: Path, loaded: Any) -> None:
    driven = {curve["Id"] for motion in referenced(model_file, "Motions") for curve in motion["Curves"]}
    assert driven <= set(loaded["ranges"]) - {"ParamMouthOpenY", *EYELIDS}


def test_expressions_let_speech_and_blinking_through(model_file: Path, loaded: Any) -> None:
    for expression in referenced(model_file, "Expressions"):
        for parameter in expression["Parameters"]:
            assert parameter["Id"] in set(loaded["ranges"]) - {"ParamMouthOpenY"}
            assert parameter["Blend"] == ("Multiply" if parameter["Id"] in EYELIDS else "Add")


def test_hair_swings_both_ways_when_the_head_shakes(loaded: Any) -> None:
    assert min(loaded["hair_in_shake"]) < -0.3 and max(loaded["hair_in_shake"]) > 0.3


@pytest.mark.parametrize("recording", ["arm_in_wave", "arm_in_interrupted_wave"])
def test_arm_comes_down_after_a_wave(loaded: Any, recording: str) -> None:
    assert max(loaded[recording]) == pytest.approx(1, abs=0.02)
    assert loaded[recording][-1] == pytest.approx(0, abs=0.02)
