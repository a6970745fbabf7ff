import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from vtuber.audio import devices
from vtuber.cli.main import main


@pytest.fixture
def doctor(home, capsys, monkeypatch):
    monkeypatch.setenv("VTUBER_CACHE", str(home / "cache"))
    monkeypatch.setattr("vtuber.stage.stage.has_screen", lambda: False)
    monkeypatch.setattr(devices, "list_devices", lambda direction: [])

    def run(settings="", *arguments):
        (home / "settings.toml").write_text(settings, encoding="utf-8")
        code = main(["doctor", "--json", *arguments])
        records = map(json.loads, capsys.readouterr().out.splitlines())
        return code, {record["check"]: f"{record['status']}: {record['detail']}" for record in records}

    return run


def test_a_new_machine_gets_warnings_and_nothing_is_downloaded(doctor, home):
    code, report = doctor()
    assert code == 0
    assert report["personas"] == "ok: Poppy, Jasper"
    assert "wav file" in report["speakers"]
    assert "no screen" in report["stage"]
    assert report["recognition model"].endswith("run `models add whisper-base`.")
    assert not (home / "cache").exists()


def test_broken_settings_do_not_stop_the_other_checks(doctor):
    code, report = doctor("[model")
    assert code == 1
    assert report["settings"].startswith("fault") and "settings.toml" in report["settings"]
    assert report["personas"].startswith("ok")


def test_each_fault_is_reported_with_its_file(doctor, home):
    (home / "cut.gguf").write_bytes(b"GGUF\x03")
    code, report = doctor(f"[model]\nname = '{home / 'cut.gguf'}'", "--cast", "nobody")
    assert code == 1
    assert "cut.gguf is damaged" in report["chat model"]
    assert "no persona `nobody`" in report["personas"]


def test_a_server_that_refuses_the_key_is_reported_without_it(doctor, monkeypatch):
    class Refusal(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(401, explain=self.headers["Authorization"])

    monkeypatch.setenv("VTUBER_MODEL_KEY", "secret-key")
    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        code, report = doctor(f"[model]\nserver = 'http://me:secret-word@127.0.0.1:{server.server_port}/v1'")
    assert code == 1
    assert "401" in report["model server"]
    assert "secret" not in json.dumps(list(report.values()))
