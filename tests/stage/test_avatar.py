import json

import pytest

from vtuber.errors import UserError
from vtuber.stage.avatar import find_avatar, read_avatar


def test_found_by_name_folder_parent_or_file(own_avatar):
    model = own_avatar / "poppy.model3.json"
    assert {find_avatar(str(way)) for way in ("小猫", own_avatar, own_avatar.parent, model)} == {model}
    assert find_avatar("Jasper").name == "jasper.model3.json"


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(UserError, match=r"no avatar called popy.*jasper, or poppy"):
        find_avatar("popy")


def test_the_wrong_folder_or_file_is_named(own_avatar):
    with pytest.raises(UserError, match=r"motions holds no \.model3\.json"):
        find_avatar(str(own_avatar / "motions"))
    with pytest.raises(UserError, match=r"poppy\.moc3 is not a \.model3\.json"):
        find_avatar(str(own_avatar / "poppy.moc3"))


@pytest.mark.parametrize("pattern", ["*.moc3", "*.png", "*.model3.json", "*.physics3.json", "motions/*"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_file_is_named(own_avatar, pattern, share):
    file = min(own_avatar.glob(pattern))
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(UserError) as fault:
        find_avatar("小猫")
    assert str(fault.value) == f"The avatar's file {file} is damaged; copy or export the avatar again."


def test_a_missing_texture_is_named(own_avatar):
    next(own_avatar.glob("*.png")).unlink()
    with pytest.raises(UserError, match=r"\.png cannot be read .*copy its whole folder"):
        find_avatar("小猫")


@pytest.mark.parametrize("content", ["[]", "{}", '{"FileReferences": {"Moc": 3, "Textures": ["a"]}}'])
def test_a_model_file_of_the_wrong_shape_is_named(own_avatar, content):
    (own_avatar / "poppy.model3.json").write_text(content)
    with pytest.raises(UserError, match=r"poppy\.model3\.json is damaged"):
        find_avatar("小猫")


def test_unlisted_expressions_and_motions_are_found(own_avatar):
    file = own_avatar / "poppy.model3.json"
    model = json.loads(file.read_text())
    del model["FileReferences"]["Expressions"], model["FileReferences"]["Motions"], model["Groups"]
    file.write_text(json.dumps(model))
    (own_avatar / "broken.exp3.json").write_text("{")
    avatar = read_avatar(file)
    assert {"happy", "sad"} <= set(avatar.expressions)
    assert "broken" not in avatar.expressions
    assert {"idle", "wave"} <= set(avatar.motions)
    assert avatar.mouth == ("parammouthopeny",)
