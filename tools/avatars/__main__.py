"""Rebuild the bundled avatars: python -m tools.avatars."""

import argparse
from pathlib import Path

from . import jasper, poppy
from .export import export_avatar

AVATARS = {"poppy": poppy.layers, "jasper": jasper.layers}
BUNDLED_FOLDER = Path(__file__).resolve().parents[2] / "models" / "live2d"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.avatars", description="Rebuild the bundled avatars."
    )
    parser.add_argument("--output", type=Path, default=BUNDLED_FOLDER, help="where the avatars' folders go")
    output = parser.parse_args().output
    for name, layers in AVATARS.items():
        export_avatar(name, layers(), output / name)
        print(f"Wrote {output / name}")


if __name__ == "__main__":
    main()
