"""Downloads from Hugging Face, or the mirror in HF_ENDPOINT.

`hf_hub_download` throws away a partial file when its process ends, so this keeps the file itself and
uses the library's transfer loop underneath.
"""

import contextlib
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import httpx2
from huggingface_hub import HfApi, constants, get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.file_download import http_get
from huggingface_hub.utils._headers import build_hf_headers

from vtuber.engines.catalogue.shelf import readable_size, require_space, say, sha256
from vtuber.errors import UserError

ANSWER_LIMIT_S = 60


class NotOfferedError(UserError):
    """The hub answered, and will not give this file."""


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int
    etag: str
    target: Path

    @property
    def partial(self) -> Path:
        # Named after the version, so that the start of an old one is never joined to the end of a new one.
        return self.target.with_name(f"{self.target.name}.{zlib.crc32(self.etag.encode()):08x}.part")

    @property
    def missing_bytes(self) -> int:
        have = next((file for file in (self.target, self.partial) if file.exists()), None)
        return max(0, self.size - (have.stat().st_size if have else 0))


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except HFValidationError:
        raise NotOfferedError(f"`{what}` is not a repository's name; write it as owner/name.") from None
    except (httpx2.HTTPError, OfflineModeIsEnabled, json.JSONDecodeError) as error:
        status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
        if status in (401, 403, 404, 410, 451):
            raise NotOfferedError(
                f"{constants.ENDPOINT} does not offer {what} (HTTP {status}); check the name, choose another "
                "model from `models list`, or set HF_TOKEN if it needs an account."
            ) from None
        raise UserError(
            f"{what} could not be downloaded from {constants.ENDPOINT}; check your internet connection and "
            "start again, and the download will carry on where it stopped."
        ) from None


def list_files(repo: str) -> list[str]:
    with _explained(repo):
        return [file.rfilename for file in HfApi().model_info(repo, timeout=ANSWER_LIMIT_S).siblings or []]


def locate(repo: str, files: Mapping[str, str], folder: Path) -> list[RemoteFile]:
    """`files` maps each name in `folder` to its path in `repo`."""
    located = []
    for ours, theirs in files.items():
        with _explained(f"{repo}/{theirs}"):
            url = hf_hub_url(repo, theirs)
            about = get_hf_file_metadata(url, timeout=ANSWER_LIMIT_S)
            if about.size is None or not about.etag:  # Such as a hotel's sign-in page.
                raise httpx2.HTTPError("not the hub's answer")
        located.append(RemoteFile(url, about.size, about.etag, folder / ours))
    return located


def download(files: list[RemoteFile], title: str, extra_bytes: int = 0) -> None:
    """`extra_bytes` is the room that the caller will need afterwards."""
    folder = files[0].target.parent
    folder.mkdir(exist_ok=True)
    missing_bytes = sum(file.missing_bytes for file in files)
    require_space(folder, missing_bytes + extra_bytes)
    if missing_bytes >= 1e6:
        say(f"Downloading {title} ({readable_size(missing_bytes)}).")
    for file in files:
        if not (file.target.exists() and file.target.stat().st_size == file.size):
            _transfer(file, title)


def _transfer(file: RemoteFile, title: str) -> None:
    name = file.url.rpartition("/")[2]
    with _explained(f"{title} ({name})"), file.partial.open("ab") as stream:
        if stream.tell() > file.size:
            stream.truncate(stream.seek(0))
        try:
            http_get(
                file.url,
                stream,
                resume_size=stream.tell(),
                headers=build_hf_headers(),
                expected_size=file.size,
                displayed_filename=name,
            )
        except OSError as error:
            if type(error) is OSError and error.errno is None:  # The library's word for a short transfer.
                raise httpx2.HTTPError("cut short") from error
            raise
    # The hub tags each large file with its SHA-256.
    if re.fullmatch("[0-9a-f]{64}", file.etag) and sha256(file.partial) != file.etag:
        file.partial.unlink()
        raise UserError(f"{name} was damaged on its way here; start again to download it afresh.")
    file.partial.replace(file.target)
    for older in file.target.parent.glob(f"{file.target.name}.{'?' * 8}.part"):
        older.unlink()
