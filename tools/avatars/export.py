"""Writes one avatar's folder."""

import json
from pathlib import Path

from PySide6.QtGui import QImage

from .atlas import TEXTURE_SIZE, build_atlas
from .expressions import EXPRESSIONS, expression_document
from .moc import write_moc
from .motions import MOTIONS, motion_document
from .physics import physics_document
from .rig import Layer


def export_avatar(name: str, layers: list[Layer], folder: Path) -> None:
    def write_json(file: str, document: object) -> str:
        path = folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        # Cubism's parser fails on JSON without line breaks.
        path.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8", newline="\n")
        return file

    folder.mkdir(parents=True, exist_ok=True)
    texture, meshes = build_atlas(layers)
    texture_file, moc_file = folder / "texture.png", folder / f"{name}.moc3"
    if not QImage(texture.data, TEXTURE_SIZE, TEXTURE_SIZE, QImage.Format.Format_RGBA8888).save(
        str(texture_file)
    ):
        raise OSError(f"Could not write {texture_file}")
    moc_file.write_bytes(write_moc(meshes))
    references = {
        "Moc": moc_file.name,
        "Textures": [texture_file.name],
        "Physics": write_json(f"{name}.physics3.json", physics_document()),
        "Expressions": [
            {"Name": mood, "File": write_json(f"expressions/{mood}.exp3.json", expression_document(mood))}
            for mood in EXPRESSIONS
        ],
        "Motions": {
            group: [{"File": write_json(f"motions/{group.lower()}.motion3.json", motion_document(group))}]
            for group in MOTIONS
        },
    }
    groups = [
        {"Target": "Parameter", "Name": "EyeBlink", "Ids": ["ParamEyeLOpen", "ParamEyeROpen"]},
        {"Target": "Parameter", "Name": "LipSync", "Ids": ["ParamMouthOpenY"]},
    ]
    write_json(f"{name}.model3.json", {"Version": 3, "FileReferences": references, "Groups": groups})
