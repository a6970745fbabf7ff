import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_url


class Hub(ThreadingHTTPServer):
    """Enough of Hugging Face, on loopback. `files` maps owner/name/path to its bytes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.transfers = []  # (file, first byte)
        self.stall_after = None
        self.closing = threading.Event()
        self.garble = False

    def offer(self, entry, content=b"weights"):
        self.files |= {f"{entry.repo}/{path}": content for path in entry.files.values()}


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, start = self.server, int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        name = self.path.lstrip("/").partition("?")[0].replace("/resolve/main/", "/")
        content = hub.files.get(name)
        if name.startswith("api/models/"):
            repo = name.removeprefix("api/models/")
            listed = [{"rfilename": f[len(repo) + 1 :]} for f in hub.files if f.startswith(f"{repo}/")]
            content = json.dumps({"id": repo, "siblings": listed}).encode() if listed else None
        if content is None:
            return self.send_error(403)
        self.send_response(206 if start else 200)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        if self.command == "GET":
            hub.transfers.append((name, start))
            self.wfile.write((content[::-1] if hub.garble else content)[start : hub.stall_after])
            if hub.stall_after:
                hub.closing.wait(30)
        return None

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(home, monkeypatch):
    """Also gives the test an empty cache."""
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("VTUBER_CACHE", str(home / "cache"))
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        # The library read HF_ENDPOINT as it was imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        assert hf_hub_url("a/b", "c").startswith(server.address)
        yield server
        server.closing.set()
        server.shutdown()
