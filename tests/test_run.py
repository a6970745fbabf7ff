"""Set-up with the real pip, in a small stand-in project whose wheels come from loopback."""

import ast
import io
import os
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import run
from vtuber import paths

SHOW = """
import os, sys, time, llama_cpp
print(sys.argv[1:], os.getcwd(), llama_cpp.BUILD, input(), sep="|", flush=True)
time.sleep(30 * ("wait" in sys.argv))
sys.exit(7)
"""
PYPROJECT = '[project]\ndependencies = ["llama-cpp-python>=1"]\noptional-dependencies.stage = ["diskcache"]'
HARDWARE = "def find_gpu():\n    import llama_cpp\n    return llama_cpp.BUILD != 'cpu'"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def make_wheel(folder, name, version, module, code):
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        about = f"{name}-{version}.dist-info"
        wheel.writestr(f"{module}/__init__.py", code)
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")


class Project:
    def __init__(self, folder, index_address):
        self.folder, self.index = folder / "Zoë 小猫", folder / "index"
        write(self.folder / "vtuber/__init__.py", "")
        write(self.folder / "vtuber/__main__.py", SHOW)
        write(self.folder / "vtuber/engines/hardware.py", HARDWARE)
        write(self.folder / "pyproject.toml", PYPROJECT)
        write(self.folder / "constraints.txt", "llama-cpp-python==3")
        shutil.copy(run.__file__, self.folder)
        make_wheel(folder / "local", "diskcache", "1", "diskcache", "")
        self.environment = os.environ | {
            "VTUBER_WHEEL_INDEX": index_address,
            "VTUBER_LLAMA": "vulkan",
            "VTUBER_CACHE": str(folder / "cache"),
            "PATH": str(folder),  # No apt, so the machine's own packages are left alone.
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": (folder / "local").as_uri(),
        }

    def publish(self, backend, version, code=None):
        page = self.index / backend / "llama-cpp-python"
        make_wheel(page, "llama_cpp_python", version, "llama_cpp", code or f"BUILD = {backend!r}")

    def start(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, self.folder / "run.py", *arguments]
        return subprocess.Popen(command, cwd=self.index, env=self.environment, encoding="utf-8", **pipes)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Set up once, on a machine where the GPU wheel does not load and the index lags a version behind."""
    folder = tmp_path_factory.mktemp("setup")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        project = Project(folder, f"http://127.0.0.1:{server.server_port}/index")
        project.publish("vulkan", "2", "raise RuntimeError('libvulkan.so.1 is missing')")
        project.publish("cpu", "2")
        project.publish("cpu", "4", "BUILD = 'newer than the pin'")
        write(project.folder / ".venv/install-under-way", "")
        write(project.folder / ".venv/half-a-package", "")
        project.first_output = project.start("--yes", "a b").communicate("typed\n")
        yield project
        server.shutdown()


def test_a_gpu_wheel_that_does_not_load_gives_way_to_the_cpu_one(project):
    output, chatter = project.first_output
    assert output == f"['a b']|{project.index}|cpu|typed\n", chatter
    assert "The vulkan build does not work on this machine." in chatter


def test_an_interrupted_install_is_started_afresh(project):
    assert not (project.folder / ".venv/half-a-package").exists()


def test_later_starts_say_nothing_and_pass_the_exit_code_on(project):
    process = project.start()
    assert process.communicate("again\n")[1] == ""
    assert process.returncode == 7


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")
def test_a_signal_reaches_the_show(project):
    with project.start("wait") as process:
        print(file=process.stdin, flush=True)
        assert process.stdout.readline().startswith("['wait']")
        process.terminate()
    assert process.returncode == -signal.SIGTERM


def test_a_working_gpu_wheel_is_kept_with_a_cpu_spare(project):
    project.publish("vulkan", "3")
    project.publish("cpu", "3")
    next(project.folder.glob(".venv/llama-*.done")).unlink()
    assert "|vulkan|" in project.start().communicate("\n")[0]
    assert (project.folder / ".venv/llama-cpu/llama_cpp/__init__.py").read_text() == "BUILD = 'cpu'"


def test_an_old_python_can_read_the_script_and_is_told_what_to_install(monkeypatch):
    ast.parse(Path(run.__file__).read_text(encoding="utf-8"), feature_version=(3, 7))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(run.SetupError, match=r"3\.11 to 3\.13; install 3\.13"):
        run.find_supported_python()


@pytest.mark.parametrize(
    ("compute_capability", "vulkan", "expected"),
    [
        ("8.6\n", True, ["cuda", "vulkan", "cpu"]),
        ("12.0\n", True, ["vulkan", "cuda", "cpu"]),
        ("5.2\n", True, ["vulkan", "cpu"]),
        ("", False, ["cpu"]),
    ],
)
def test_wheels_are_tried_best_first(monkeypatch, compute_capability, vulkan, expected):
    monkeypatch.delenv("VTUBER_LLAMA", raising=False)
    monkeypatch.setattr(run.sys, "platform", "win32")
    monkeypatch.setattr(run, "output_of", lambda *_: compute_capability)
    monkeypatch.setattr(run.ctypes.util, "find_library", lambda _: vulkan)
    assert run.suitable_backends() == expected


def test_debian_packages_count_under_their_newer_names(monkeypatch):
    listing = (
        "installed libglib2.0-0t64 libglib2.0-0 (= 2.80), other\nconfig-files xvfb \ninstalled libgl1 \n"
    )
    monkeypatch.setattr(run, "output_of", lambda *_: listing)
    assert run.missing_debian_packages(["xvfb", "libglib2.0-0", "libgl1", "xauth"]) == ["xvfb", "xauth"]


@pytest.mark.skipif(sys.platform == "win32", reason="only Linux is asked")
@pytest.mark.parametrize(
    ("yes", "ci", "user", "typed", "expected"),
    [
        (True, "", 1000, None, True),
        (False, "true", 1000, None, True),
        (False, "", 0, None, True),
        (False, "", 1000, None, False),
        (False, "", 1000, "\n", True),
        (False, "", 0, "no\n", False),
        (False, "", 1000, "", False),
    ],
)
def test_system_packages_need_consent(monkeypatch, yes, ci, user, typed, expected):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(run, "at_a_terminal", lambda: typed is not None)
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert run.may_install(["xvfb"], yes) is expected


def test_set_up_and_the_show_share_one_cache():
    assert run.cache_folder() == paths.cache()


def test_every_dependency_is_pinned_without_an_address():
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    pins = dict(line.split("==") for line in run.PINS.read_text().splitlines() if not line.startswith("#"))
    for extra in ("", "test", "stage", "cuda"):
        for wanted in map(Requirement, run.requirements(extra)):
            assert pins[canonicalize_name(wanted.name)] in wanted.specifier
    assert "/" not in str(pins)
