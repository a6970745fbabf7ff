#!/usr/bin/env python3
"""The one command: sets up on first use, then hands over to `python -m vtuber`.

Standard library only, and in syntax that Python 3.7 reads, so that a wrong Python gets a clear message.
"""

from __future__ import annotations

import contextlib
import ctypes.util
import hashlib
import importlib.util
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
PINS = ROOT / "constraints.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
INTERRUPTED = VENV / "install-under-way"
PYTHONS = ("3.13", "3.12", "3.11")
OLDEST_MACOS = 14
NEEDED_BYTES = 3_000_000_000

LLAMA = "llama-cpp-python"
WHEEL_INDEX = os.environ.get("VTUBER_WHEEL_INDEX") or "https://abetlen.github.io/llama-cpp-python/whl"
INDEX_FOLDERS = {"cuda": "cu124", "vulkan": "vulkan", "metal": "metal", "cpu": "cpu"}
INDEX_LIMIT_S = 5

DEBIAN_SHOW = (
    "libportaudio2 libgl1 libegl1 libopengl0 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 libxcb-image0 libxcb-render-util0"
)
DEBIAN_TEST = (
    "xvfb xauth xdotool libgl1-mesa-dri libglx-mesa0 fonts-dejavu-core fonts-wqy-microhei "
    "pulseaudio pulseaudio-utils libasound2-plugins"
)


class SetupError(Exception):
    """One sentence naming the cause and the fix."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, **options: Any) -> bool:
    """Stdin and stdout belong to the show, so set-up keeps off both."""
    options = {"stdin": subprocess.DEVNULL, "stdout": sys.stderr, **options}
    return subprocess.call([str(word) for word in command], **options) == 0


def output_of(*command: str) -> str:
    try:
        return subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, errors="replace", timeout=30
        )
    except (OSError, subprocess.SubprocessError):
        return ""


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def cache_folder() -> Path:
    """The same as `vtuber.paths.cache`, which cannot be imported yet."""
    if os.environ.get("VTUBER_CACHE"):
        return Path(os.environ["VTUBER_CACHE"]).absolute()
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "vtuber", "Cache")
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or usual, "vtuber")


def show_environment() -> dict[str, str]:
    search_path = [str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(search_path), "PYTHONUTF8": "1"}


def hand_over(command: list[str], environment: dict[str, str]) -> int:
    if sys.platform != "win32":
        os.execve(command[0], command, environment)
    # Windows has no exec. Ctrl+C reaches the child too, which decides when to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, env=environment)


# Python and its environment


def python_is_supported() -> bool:
    return ".".join(platform.python_version_tuple()[:2]) in PYTHONS and sys.maxsize > 2**32


def find_supported_python() -> str:
    probe = "import sys; print(sys.executable if sys.maxsize > 2**32 else '')"
    for version in PYTHONS:
        for launcher in ([f"python{version}"], ["py", f"-{version}"]):
            found = output_of(*launcher, "-c", probe).strip()
            if found and found != sys.executable:
                return found
    raise SetupError(
        f"This is Python {platform.python_version()} ({platform.architecture()[0]}) and the show needs a "
        f"64-bit Python {PYTHONS[-1]} to {PYTHONS[0]}; install {PYTHONS[0]} from python.org and start again."
    )


def environment_is_sound() -> bool:
    try:
        settings = (VENV / "pyvenv.cfg").read_text(encoding="utf-8")
    except OSError:
        return False
    base = re.search(r"^home = (.*)$", settings, re.MULTILINE)
    return base is not None and Path(base[1]).is_dir() and PYTHON.exists() and not INTERRUPTED.exists()


@contextlib.contextmanager
def changing_environment() -> Iterator[None]:
    """An install that is cut off can leave half a package, so the next run starts the environment afresh."""
    INTERRUPTED.touch()
    yield
    INTERRUPTED.unlink()


def create_environment() -> None:
    if sys.platform == "darwin" and (
        platform.machine() != "arm64" or int(platform.mac_ver()[0].partition(".")[0]) < OLDEST_MACOS
    ):
        raise SetupError(
            f"On a Mac the show needs Apple silicon and macOS {OLDEST_MACOS} or later; update macOS, and use "
            "the Python from python.org."
        )
    if shutil.disk_usage(ROOT).free < NEEDED_BYTES:
        raise SetupError(
            f"The disk holding {ROOT} is too full; free {NEEDED_BYTES // 10**9} GB and start again."
        )
    say(f"Setting up in {VENV}. This happens once.")
    if VENV.exists():
        shutil.rmtree(VENV)
    VENV.mkdir()
    with changing_environment():
        if not succeeds(sys.executable, "-m", "venv", VENV):
            raise SetupError(
                f"Python could not make {VENV}; install its venv module (python3-venv) and try again."
            )


def pip(action: str, *arguments: str | Path) -> list[str]:
    return [str(word) for word in (PYTHON, "-m", "pip", action, "--disable-pip-version-check", *arguments)]


def install(*arguments: str | Path) -> bool:
    with changing_environment():
        return succeeds(
            *pip("install", "--no-compile", "--prefer-binary", "--no-warn-script-location", *arguments)
        )


def requirements(extra: str = "") -> list[str]:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return list(project["optional-dependencies"][extra] if extra else project["dependencies"])


def install_packages(testing: bool) -> None:
    # llama-cpp-python comes later, as a bare wheel; diskcache is the one library that only it needs.
    wanted = ["diskcache", *(line for line in requirements() if not line.startswith(LLAMA))]
    if not install("-c", PINS, *wanted, *(requirements("test") if testing else [])):
        raise SetupError(
            "The Python packages could not be installed (the reason is above); check your internet "
            "connection and free disk space, and start again."
        )
    if sys.platform == "darwin" and not install("-c", PINS, "--only-binary=:all:", *requirements("stage")):
        say("Live2D needs macOS 26 or later, so the show will run without its stage.")


# System packages


def missing_debian_packages(wanted: list[str]) -> list[str]:
    # A package may be there under a newer name that provides the old one, as libglib2.0-0t64 does.
    listing = output_of("dpkg-query", "-W", "-f", "${db:Status-Status} ${Package} ${Provides}\n")
    installed = " ".join(line for line in listing.splitlines() if line.startswith("installed "))
    return sorted(set(wanted) - set(installed.replace(",", " ").split()), key=wanted.index)


def at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def may_install(packages: list[str], yes: bool) -> bool:
    if yes or os.environ.get("CI", "").lower() not in ("", "0", "false"):
        return True
    if not at_a_terminal():
        return sys.platform != "win32" and os.geteuid() == 0
    say(f"These system packages are missing: {' '.join(packages)}\nInstall them now? [Y/n]")
    return sys.stdin.readline().lower().strip(" ") in ("\n", "y\n", "yes\n")


def install_system_packages(wanted: list[str], yes: bool) -> bool:
    """False if an install was tried and failed. The show still starts, and does without what is missing."""
    if sys.platform != "linux":
        return True
    if not shutil.which("apt-get"):
        say(f"If sound or windows fail, install your system's equivalents of: {' '.join(wanted)}")
        return True
    missing = missing_debian_packages(wanted)
    if not missing:
        return True
    advice = f"Going on without some system packages. To add them: sudo apt-get install {' '.join(missing)}"
    if not may_install(missing, yes):
        say(advice)
        return True
    sudo = [] if os.geteuid() == 0 else ["sudo"] if at_a_terminal() else ["sudo", "-n"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=120"]
    if shutil.which(apt[0]):
        succeeds(*apt, "update")
        if succeeds(*apt, "install", "-y", "--no-install-recommends", *missing):
            return True
    say(advice)
    return False


# llama.cpp


def llama_version() -> str:
    return str(re.findall(rf"^{LLAMA}==(\S+)", PINS.read_text(), re.MULTILINE)[0])


def suitable_backends() -> list[str]:
    """The prebuilt wheels to try, best first."""
    chosen = os.environ.get("VTUBER_LLAMA", "").lower()
    if chosen == "build":
        return []
    if chosen:
        if chosen not in INDEX_FOLDERS:
            raise SetupError(
                f"VTUBER_LLAMA is `{chosen}`; set it to build, {', '.join(INDEX_FOLDERS)} or nothing."
            )
        return list(dict.fromkeys([chosen, "cpu"]))
    if sys.platform == "darwin":
        return ["metal", "cpu"]
    gpus = ["vulkan"] if ctypes.util.find_library("vulkan-1" if sys.platform == "win32" else "vulkan") else []
    generation = re.match(r"\d+", output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"))
    if generation and int(generation[0]) >= 6:
        # The wheels hold no machine code for RTX 50 cards, whose driver would have to compile it at start.
        gpus = ["cuda", *gpus] if int(generation[0]) <= 9 else [*gpus, "cuda"]
    return [*gpus, "cpu"]


def wheel_page(backend: str) -> str:
    return f"{WHEEL_INDEX}/{INDEX_FOLDERS[backend]}/{LLAMA}/"


def index_answers() -> bool:
    # Asked through the new environment's pip, which brings the certificates that Python on macOS lacks.
    ask = f"from pip._vendor import requests; requests.head({wheel_page('cpu')!r}, timeout={INDEX_LIMIT_S})"
    return succeeds(PYTHON, "-c", f"{ask}.raise_for_status()", stderr=subprocess.DEVNULL)


def download_wheel(backend: str, requirement: str, folder: Path) -> Path | None:
    only_there = ("--no-deps", "--no-index", "--only-binary=:all:", "--find-links", wheel_page(backend))
    succeeds(*pip("download", *only_there, "--dest", folder / backend, requirement))
    return next((folder / backend).glob("*.whl"), None)


def install_working_wheel(wheel: Path, *, needs_gpu: bool) -> bool:
    """A GPU wheel installs happily on a machine where it cannot load, so it is tried out."""
    trial = f"from vtuber.engines.hardware import find_gpu; raise SystemExit(not find_gpu() and {needs_gpu})"
    return install("--force-reinstall", "--no-deps", wheel) and succeeds(
        PYTHON, "-P", "-c", trial, env=show_environment(), stderr=subprocess.DEVNULL
    )


def install_prebuilt(backend: str, scratch: Path) -> bool:
    say(f"Trying the prebuilt llama.cpp for {backend}.")
    # The makers' index can lag behind their source, and a slightly older wheel beats needing a compiler.
    accepted = next(line for line in requirements() if line.startswith(LLAMA))
    wheel = download_wheel(backend, f"{accepted},<={llama_version()}", scratch)
    if not wheel or (backend == "cuda" and not install("-c", PINS, *requirements("cuda"))):
        return False
    if not install_working_wheel(wheel, needs_gpu=backend != "cpu"):
        say(f"The {backend} build does not work on this machine.")
        return False
    if backend in ("cuda", "vulkan"):  # The show falls back on this copy if the GPU's driver goes missing.
        spare = download_wheel("cpu", f"{LLAMA}=={wheel.name.split('-')[1]}", scratch)
        if spare:
            shutil.unpack_archive(spare, VENV / "llama-cpu", "zip")
    return True


class Build:
    """Compiles llama.cpp for this processor in the background, once for all clones."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._process: subprocess.Popen[bytes] | None = None
        self._options = os.environ.get("CMAKE_ARGS", "")
        cpu = Path("/proc/cpuinfo")
        features = re.findall(r"^(?:flags|Features).*", cpu.read_text() if cpu.exists() else "", re.MULTILINE)
        key = digest(llama_version(), self._options, platform.processor(), features[:1])
        self.folder = cache_folder() / "wheels" / key
        self.log = self.folder / "build.log"

    def cached(self) -> Path | None:
        return next(self.folder.glob("*.whl"), None)

    def start(self) -> None:
        if self._process or self.cached():
            return
        say("Building llama.cpp from source, which takes a few minutes.")
        self.folder.mkdir(parents=True, exist_ok=True)
        # The binding forces on a library for llama.cpp's own tools, and never loads it.
        trim = self._scratch / "trim.cmake"
        trim.write_text("set(LLAMA_BUILD_COMMON OFF)\n")
        environment = {
            "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1),
            **os.environ,
            "CMAKE_ARGS": f"-DLLAVA_BUILD=OFF -DGGML_NATIVE=ON {self._options}",
            "SKBUILD_CMAKE_DEFINE": f"CMAKE_PROJECT_llama.cpp_INCLUDE={trim.as_posix()}",
        }
        # pip's own cache would return a wheel built with other options.
        options = ("--verbose", "--no-deps", "--no-cache-dir", "--wheel-dir", self._scratch / "built")
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                pip("wheel", *options, f"{LLAMA}=={llama_version()}"),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            )

    def wheel(self) -> Path | None:
        self.start()
        while self._process and self._process.poll() is None:
            try:
                self._process.wait(15)
            except subprocess.TimeoutExpired:
                steps = re.findall(r"\[(\d+/\d+| *\d+%)\]", self.log.read_text(errors="replace"))
                say(f"Still building llama.cpp: {steps[-1].strip() if steps else 'preparing'}")
        for built in self._scratch.glob("built/*.whl"):
            Path(shutil.move(built, self.folder / f"{os.getpid()}.part")).replace(self.folder / built.name)
        return self.cached()

    def close(self) -> None:
        if self._process and self._process.poll() is None:
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGTERM)
            self._process.wait()


def install_llama(backends: list[str], build: Build, scratch: Path) -> None:
    shutil.rmtree(VENV / "llama-cpu", ignore_errors=True)
    if any(install_prebuilt(backend, scratch) for backend in backends):
        return
    wheel = build.wheel()
    if wheel and install_working_wheel(wheel, needs_gpu=False):
        return
    if wheel:
        wheel.unlink()
    tools = {
        "win32": "the Microsoft Visual C++ Redistributable, or Visual Studio's C++ Build Tools",
        "darwin": "Apple's compiler with `xcode-select --install`",
    }.get(sys.platform, "a C++ compiler (build-essential)")
    raise SetupError(
        f"No prebuilt llama.cpp could be used and building one failed ({build.log} says why); check that "
        f"{WHEEL_INDEX} can be reached, or install {tools}, and start again."
    )


# Set-up as a whole


class Step:
    """A part of set-up, with a stamp that holds for as long as its inputs stay the same."""

    def __init__(self, name: str, *inputs: object) -> None:
        self._stamp = VENV / f"{name}-{digest(*inputs)}.done"
        self._name = name

    @property
    def due(self) -> bool:
        return not self._stamp.exists()

    def finish(self) -> None:
        for older in VENV.glob(f"{self._name}-*.done"):
            older.unlink()
        self._stamp.touch()


class Setup:
    def __init__(self, *, testing: bool, yes: bool) -> None:
        self._testing = testing
        self._yes = yes
        self._debian = f"{DEBIAN_SHOW} {DEBIAN_TEST if testing else ''}".split()
        lists = PINS.read_bytes(), (ROOT / "pyproject.toml").read_bytes()
        self._system = Step("testsystem" if testing else "system", self._debian)
        self._packages = Step("packages", lists)
        self._test_packages = Step("testpackages", lists)
        self._llama = Step("llama", llama_version(), *map(os.environ.get, ("VTUBER_LLAMA", "CMAKE_ARGS")))

    def _system_due(self) -> bool:
        """`--yes` overrules an earlier no."""
        ask_again = self._yes and shutil.which("apt-get") and missing_debian_packages(self._debian)
        return self._system.due or bool(ask_again)

    def _packages_due(self) -> bool:
        return self._packages.due or (self._testing and self._test_packages.due)

    def is_done(self) -> bool:
        return environment_is_sound() and not (self._system_due() or self._packages_due() or self._llama.due)

    def run(self) -> None:
        with only_one_setup(), tempfile.TemporaryDirectory(prefix="vtuber-") as scratch:
            if not environment_is_sound():
                if not importlib.util.find_spec("ensurepip"):
                    install_system_packages([f"python3.{sys.version_info[1]}-venv"], self._yes)
                create_environment()
            with contextlib.closing(Build(Path(scratch))) as build:
                self._install(build, Path(scratch))

    def _install(self, build: Build, scratch: Path) -> None:
        backends = suitable_backends() if self._llama.due else []
        if backends and not index_answers():
            say(f"The prebuilt llama.cpp at {WHEEL_INDEX} cannot be reached; to retry later, delete {VENV}.")
            backends = []
        if self._llama.due and not backends and not build.cached():
            if not shutil.which("c++"):
                install_system_packages(["build-essential"], self._yes)
            build.start()
        if self._system_due() and install_system_packages(self._debian, self._yes):
            self._system.finish()
        if self._packages_due():
            install_packages(self._testing)
            self._packages.finish()
            if self._testing:
                self._test_packages.finish()
        if self._llama.due:
            install_llama(backends, build, scratch)
            self._llama.finish()


@contextlib.contextmanager
def only_one_setup() -> Iterator[None]:
    """Locks this very file, which is there before the environment is. The lock ends with the process."""
    with Path(__file__).open("rb") as file:
        file.seek(1 << 30)  # Windows locks bytes against reading too, so take one far past the end.
        if not try_lock(file.fileno()):
            say("Waiting for another set-up in this folder to finish.")
            while not try_lock(file.fileno()):
                time.sleep(1)
        yield


def try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error is a network drive that has no locks.
        return not isinstance(error, (BlockingIOError, PermissionError))
    return True


def run_checks(pytest_arguments: list[str]) -> int:
    lint_imports = "from importlinter.cli import lint_imports_command as main; main()"
    checks = {
        "ruff check": ["-m", "ruff", "check"],
        "ruff format": ["-m", "ruff", "format", "--check"],
        "mypy": ["-m", "mypy"],
        "import-linter": ["-c", lint_imports],
        "pytest": ["-m", "pytest", *pytest_arguments],
    }
    failed = []
    for name, arguments in checks.items():
        say(f"== {name}")
        if not succeeds(PYTHON, *arguments, cwd=ROOT, env=show_environment(), stdout=None):
            failed.append(name)
    say(f"Failed: {', '.join(failed)}." if failed else "All checks passed.")
    return 1 if failed else 0


def main(given: list[str]) -> int:
    # Packages are installed uncompiled, so without their bytecode every start would take seconds more.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    arguments = [argument for argument in given if argument != "--yes"]
    testing = arguments[:1] == ["test"]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a build is stopped with us.
    try:
        setup = Setup(testing=testing, yes="--yes" in given)
        if not setup.is_done():
            if not python_is_supported():
                return hand_over([find_supported_python(), __file__, *given], dict(os.environ))
            setup.run()
        if testing:
            return run_checks(arguments[1:])
        return hand_over([str(PYTHON), "-P", "-m", "vtuber", *arguments], show_environment())
    except SetupError as error:
        say(str(error))
    except OSError as error:
        say(
            f"Set-up cannot use {error.filename or VENV} ({error.strerror}); check that the disk has "
            "room and that the folder is yours, and start again."
        )
    except KeyboardInterrupt:
        say("Stopped. The same command carries on from here.")
        return 130
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
