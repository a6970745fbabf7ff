"""Finds sound devices by name and opens them at a rate they take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Direction: TypeAlias = Literal["input", "output"]

BLOCK_S = 0.01
BUFFER_S = 0.03  # Less than this runs dry while the engines have every core.
# Windows lists each device once for each of its sound systems, and defaults to the one with most delay.
QUICKEST_HOST_API = "Windows WASAPI"


class NoDeviceError(Exception):
    pass


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    rate: int
    channels: int


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:  # The import loads PortAudio, which Linux may lack.
        raise NoDeviceError(str(error)) from error
    return sounddevice


def rescan() -> None:
    """PortAudio lists devices only as it starts. Every stream must be closed first."""
    portaudio = _portaudio()
    portaudio._terminate()
    portaudio._initialize()


def list_devices(direction: Direction) -> list[Device]:
    """The system's default comes first. Empty if there is no sound system."""
    try:
        portaudio = _portaudio()
    except NoDeviceError:
        return []
    apis = portaudio.query_hostapis()
    quickest = [place for place, api in enumerate(apis) if api["name"] == QUICKEST_HOST_API]
    api = quickest[0] if quickest else portaudio.default.hostapi
    devices = [
        Device(found["index"], found["name"], round(found["default_samplerate"]), channels)
        for found in portaudio.query_devices()
        if (channels := found[f"max_{direction}_channels"]) and (found["hostapi"] == api or not quickest)
    ]
    return sorted(devices, key=lambda device: device.index != apis[api][f"default_{direction}_device"])


def find_device(direction: Direction, name: str) -> Device:
    """The device whose name is, or else contains, `name`; failing that, the default."""
    devices, wanted = list_devices(direction), name.casefold()
    if not devices:
        raise NoDeviceError("none was found")
    return min(
        devices, key=lambda found: (found.name.casefold() != wanted, wanted not in found.name.casefold())
    )


def open_stream(direction: Direction, device: Device, rate: int, callback: Callable[..., None]) -> Any:
    """Not yet started. Mono at `rate` if the device takes that; see its `samplerate` and `channels`."""
    portaudio = _portaudio()
    kind = portaudio.InputStream if direction == "input" else portaudio.OutputStream
    fault = None
    for tried_rate, channels in dict.fromkeys([(rate, 1), (device.rate, 1), (device.rate, device.channels)]):
        try:
            return kind(
                tried_rate,
                round(tried_rate * BLOCK_S),
                device.index,
                channels,
                "float32",
                BUFFER_S,
                callback=callback,
            )
        except portaudio.PortAudioError as error:
            fault = error
    raise NoDeviceError(f"{device.name}: {fault}")


def start_stream(stream: Any) -> None:
    try:
        stream.start()
    except _portaudio().PortAudioError as error:
        stream.close()
        raise NoDeviceError(str(error)) from error
