import errno
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from vtuber import paths
from vtuber.engines import catalogue, hardware
from vtuber.engines.catalogue import entries, shelf
from vtuber.errors import UserError

NAME = "smollm2-135m"
ENTRY = entries.named(NAME)
ROOT = Path(__file__).parents[3]


def python(code):
    return subprocess.Popen(
        [sys.executable, "-c", f"from vtuber.engines.catalogue import *\n{code}"], cwd=ROOT
    )


def start_and_kill_half_way(hub, content):
    hub.offer(ENTRY, content)
    hub.stall_after = 15 << 20
    with python(f"chat_model({NAME!r})") as process:
        deadline = time.monotonic() + 30
        while not any(file.stat().st_size for file in paths.cache().rglob("*.part")):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.kill()
    hub.stall_after = None
    assert not ENTRY.folder.exists()


def test_a_download_carries_on_after_its_process_is_killed(hub):
    content = random.Random(1).randbytes(24 << 20)
    start_and_kill_half_way(hub, content)
    assert catalogue.chat_model(NAME).path.read_bytes() == content
    assert [start > 0 for _, start in hub.transfers] == [False, True]
    assert not list(paths.cache().rglob("*.part*"))


def test_half_of_an_old_version_is_not_joined_to_a_new_one(hub):
    start_and_kill_half_way(hub, bytes(24 << 20))
    hub.offer(ENTRY, b"newer")
    assert catalogue.chat_model(NAME).path.read_bytes() == b"newer"
    assert not list(paths.cache().rglob("*.part*"))


def test_a_cached_model_needs_no_network_and_no_heavy_import(hub):
    hub.offer(entries.named("smollm2-1.7b"))
    catalogue.auto.keep(entries.named(catalogue.chat_model("smollm2-1.7b").name))
    hub.files.clear()
    heavy = "{'huggingface_hub', 'numpy', 'llama_cpp', 'psutil', 'filelock'}"
    assert python(f"import sys; chat_model('auto'); assert not {heavy} & set(sys.modules)").wait() == 0


def test_two_starts_at_once_download_once(hub):
    hub.offer(ENTRY)
    with ThreadPoolExecutor() as pool:
        assert {model.path.read_bytes() for model in pool.map(catalogue.chat_model, [NAME] * 2)} == {
            b"weights"
        }
    assert len(hub.transfers) == 1


def test_any_piper_voice_is_found_by_its_name(hub):
    folder = "rhasspy/piper-voices/zh/zh_CN/huayan/x_low"
    hub.files = {
        f"{folder}/zh_CN-huayan-x_low.onnx": b"voice",
        f"{folder}/zh_CN-huayan-x_low.onnx.json": b"{}",
    }
    voice = catalogue.voice_model("zh_cn-huayan-x_low")
    assert (voice.read_bytes(), Path(f"{voice}.json").read_bytes()) == (b"voice", b"{}")


@pytest.mark.parametrize("damaged", [b"wei", b"weighty", b""])
def test_a_damaged_model_is_named_and_deleting_it_is_the_cure(hub, damaged):
    hub.offer(ENTRY)
    file = catalogue.chat_model(NAME).path
    file.write_bytes(damaged)
    os.utime(file, (1, 1))
    with pytest.raises(UserError, match="delete it") as fault:
        catalogue.chat_model(NAME)
    assert str(file) in str(fault.value)
    file.unlink()
    assert catalogue.chat_model(NAME).path.read_bytes() == b"weights"


def test_a_copied_cache_is_kept_and_silent_damage_shows_on_a_thorough_check(hub):
    hub.offer(ENTRY)
    file = catalogue.chat_model(NAME).path
    os.utime(file, (1, 1))
    assert shelf.is_ready(ENTRY)
    file.write_bytes(b"weighty")
    os.utime(file, (1, 1))
    assert shelf.is_ready(ENTRY)
    with pytest.raises(UserError, match="damaged"):
        shelf.is_ready(ENTRY, thorough=True)


def test_a_file_garbled_on_its_way_is_not_kept(hub):
    hub.offer(ENTRY)
    hub.garble = True
    with pytest.raises(UserError, match="damaged on its way"):
        catalogue.chat_model(NAME)
    hub.garble = False
    assert catalogue.chat_model(NAME).path.read_bytes() == b"weights"


def test_too_little_space_is_reported_before_anything_is_downloaded(hub, monkeypatch):
    hub.offer(ENTRY)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5_000_000))
    with pytest.raises(UserError, match="has 5 MB free and this model needs 200 MB; free some space"):
        catalogue.chat_model(NAME)
    assert not hub.transfers


def test_a_disk_that_fills_during_the_download(hub, monkeypatch):
    def fill(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    hub.offer(ENTRY)
    monkeypatch.setattr("vtuber.engines.catalogue.hub.http_get", fill)
    with pytest.raises(UserError, match="is full; free some space"):
        catalogue.chat_model(NAME)


def test_no_network(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(UserError, match=r"Q8_0.gguf could not be downloaded.*internet connection"):
        catalogue.chat_model(NAME)


def test_auto_takes_the_best_that_is_offered_and_then_stays(hub, monkeypatch):
    hub.offer(entries.named("ministral-3-8b"))
    hub.offer(entries.named("smollm2-1.7b"))
    monkeypatch.setattr(hardware, "probe_gpu", lambda: hardware.Device("busy", 12 << 30, 1 << 30))
    assert catalogue.chat_model("auto").name == "ministral-3-8b"
    monkeypatch.setattr(hardware, "probe_gpu", lambda: None)
    assert catalogue.chat_model("auto").name == "ministral-3-8b"
    assert len(hub.transfers) == 1
