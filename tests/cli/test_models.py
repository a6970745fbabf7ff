import json

from vtuber.cli.main import main
from vtuber.engines import catalogue


def listed(capsys):
    assert main(["models", "list", "--json"]) == 0
    return {record["name"]: record for record in map(json.loads, capsys.readouterr().out.splitlines())}


def test_an_added_file_is_listed_until_it_goes_missing(home, capsys, monkeypatch):
    mine = home / "Kitten.gguf"
    mine.write_bytes(catalogue.chat_model("smollm2-135m").path.read_bytes())
    monkeypatch.setenv("VTUBER_CACHE", str(home / "cache"))
    assert main(["models", "add", str(mine)]) == 0
    assert 'name = "kitten" under [model]' in capsys.readouterr().out
    models = listed(capsys)
    assert (models["kitten"]["state"], models["kitten"]["path"]) == ("ready", str(mine))
    assert models["pygmalion-2-13b"]["state"] == "not fetched"
    mine.unlink()
    assert listed(capsys)["kitten"]["state"] == "damaged"


def test_a_file_that_is_no_model_is_refused_in_one_line(home, capsys):
    (home / "notes.gguf").write_text("not a model")
    assert main(["models", "add", str(home / "notes.gguf")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "notes.gguf" in line
    assert "notes" not in listed(capsys)
