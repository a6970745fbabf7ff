"""An avatar loaded into live2d-py. Everything here needs the OpenGL context to be current."""

import json
import tempfile
from pathlib import Path

# Must load before the OpenGL driver does: on Linux it otherwise binds to the wrong C++ library and crashes.
import live2d

from vtuber.stage.animation import Pose, parameter_key
from vtuber.stage.avatar import Avatar, DamagedAvatarError
from vtuber.stage.framing import Box

LONGEST_PHYSICS_STEP_S = 0.1


def start_renderer() -> None:
    live2d.setLogLevel(live2d.LogLevels.LV_WARN)
    live2d.init()
    live2d.glInit()


class Puppet:
    def __init__(self, avatar: Avatar) -> None:
        self._model = model = _load(avatar)
        ids = model.GetParamIds()
        self._indices = {parameter_key(name): index for index, name in enumerate(ids)}
        self.rest = {key: model.GetParamDefaultByIndex(index) for key, index in self._indices.items()}
        canvas_width, canvas_height = model.GetCanvasSize()
        self.canvas_aspect = canvas_width / canvas_height
        self._posed_at: float | None = None

    def show_canvas(self, width: int, height: int) -> None:
        """Shows all of the avatar's canvas in a viewport of this size."""
        self._model.Resize(width, height)
        self._model.SetScale(1)
        self._model.SetOffset(0, 0)

    def locate(self, seen: Box) -> Box:
        """Turns a box in the viewport, which runs from -1 to 1, into the avatar's own units."""
        scale_x, scale_y, shift_x, shift_y = self._projection()
        left, bottom = (seen.left - shift_x) / scale_x, (seen.bottom - shift_y) / scale_y
        return Box(left, bottom, seen.width / scale_x, seen.height / scale_y)

    def place(self, frame: Box, target: Box, width: int, height: int) -> None:
        """Puts `frame`, in the avatar's units, at `target`, in the pixels of a viewport of this size."""
        self.show_canvas(width, height)
        self._model.SetScale(2 * target.width / width / (frame.width * self._projection()[0]))
        scale_x, scale_y, shift_x, shift_y = self._projection()
        # An offset's effect depends on the shapes of canvas and viewport, so it is measured.
        self._model.SetOffset(1, 1)
        *_, moved_x, moved_y = self._projection()
        self._model.SetOffset(
            (2 * target.left / width - 1 - frame.left * scale_x - shift_x) / (moved_x - shift_x),
            (2 * target.bottom / height - 1 - frame.bottom * scale_y - shift_y) / (moved_y - shift_y),
        )

    def pose(self, at: float, body: Pose, lips: Pose) -> None:
        elapsed_s = (
            0.0 if self._posed_at is None else min(max(0, at - self._posed_at), LONGEST_PHYSICS_STEP_S)
        )
        self._posed_at = at
        self._set(body)
        self._model.UpdatePhysics(elapsed_s)
        self._model.UpdatePose(elapsed_s)
        self._set(lips)

    def draw(self) -> None:
        self._model.Draw()

    def _projection(self) -> tuple[float, float, float, float]:
        matrix = self._model.GetMvp()
        return matrix[0], matrix[5], matrix[12], matrix[13]

    def _set(self, pose: Pose) -> None:
        for key, value in pose.items():
            if (index := self._indices.get(key)) is not None:
                self._model.SetParamByIndex(index, value)


def _load(avatar: Avatar) -> live2d.Model:
    def for_cubism(content: object) -> str:
        return json.dumps(content, indent=1, ensure_ascii=False)  # It reads no other layout.

    files: dict[str, object] = {
        "Moc": avatar.moc.resolve().as_posix(),
        "Textures": [texture.resolve().as_posix() for texture in avatar.textures],
    }
    with tempfile.TemporaryDirectory() as folder:
        for kind, content in avatar.simulations.items():
            rewritten = Path(folder) / f"{kind}.json"
            rewritten.write_text(for_cubism(content), encoding="utf-8")
            files[kind] = rewritten.as_posix()
        model = live2d.Model()
        model.LoadFromJsonString(for_cubism({"Version": 3, "FileReferences": files}), True, "")
    if not model.GetParamCount():
        raise DamagedAvatarError(avatar.moc)
    return model
