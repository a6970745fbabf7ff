"""Expressions, as offsets from the resting face. Lip-sync alone drives the mouth's opening."""


def _eyes(openness: float = 1, smile: float = 0) -> dict[str, float]:
    return {"EyeLOpen": openness, "EyeROpen": openness, "EyeLSmile": smile, "EyeRSmile": smile}


def _brows(height: float, angle: float) -> dict[str, float]:
    return {"BrowLY": height, "BrowRY": height, "BrowLAngle": angle, "BrowRAngle": angle}


EXPRESSIONS = {
    "happy": _eyes(1, 1) | _brows(0.5, 0.1) | {"MouthForm": 1, "Cheek": 0.25, "EarPerk": 0.6, "Sparkle": 1},
    "sad": _eyes(0.82)
    | _brows(0, 1)
    | {"MouthForm": -0.9, "EyeBallY": -0.4, "AngleY": -9, "EarPerk": -1, "Tears": 1},
    "angry": _eyes(0.9)
    | _brows(-0.8, -1)
    | {"MouthForm": -1, "EyeBallForm": -0.4, "AngleY": -5, "EarPerk": -0.4, "Anger": 1},
    "surprised": _eyes(1.3)
    | _brows(1, 0.1)
    | {"MouthRound": 1, "EyeBallForm": -0.9, "AngleY": 5, "EarPerk": 1, "Startle": 1},
    "shy": _eyes(0.85, 0.3)
    | _brows(0.1, 0.65)
    | {"MouthForm": -0.1, "Cheek": 1, "EyeBallX": 0.8, "EyeBallY": -0.3}
    | {"AngleX": -10, "AngleY": -9, "AngleZ": -5, "EarPerk": -0.6},
    "smug": _eyes(0.6, 0.5)
    | {"BrowLY": 0.7, "BrowRY": -0.4, "BrowRAngle": -0.45, "MouthForm": 0.5, "MouthSmirk": 1}
    | {"EyeBallX": -0.4, "AngleX": 8, "AngleY": 10, "AngleZ": -6},
    "thinking": _eyes(0.92)
    | {"BrowLY": 0.7, "BrowLAngle": 0.3, "BrowRY": -0.4, "BrowRAngle": -0.3, "MouthForm": -0.55}
    | {"EyeBallX": 0.85, "EyeBallY": 0.8, "AngleY": 6, "AngleZ": -12, "Ponder": 1},
}


def expression_document(name: str) -> dict[str, object]:
    # Multiplying the eyelids lets blinks through.
    parameters = [
        {
            "Id": f"Param{parameter}",
            "Value": value,
            "Blend": "Multiply" if parameter.endswith("Open") else "Add",
        }
        for parameter, value in EXPRESSIONS[name].items()
    ]
    return {"Type": "Live2D Expression", "FadeInTime": 0.25, "FadeOutTime": 0.35, "Parameters": parameters}
