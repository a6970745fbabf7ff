import contextlib
import http.server
import json
import threading

import pytest

from vtuber.engines.openai_chat import ServerModel
from vtuber.errors import EngineError, UserError
from vtuber.settings import ModelSettings
from vtuber.world.protocols import OUT_OF_TOKENS, Message, Prompt

PROMPT = Prompt("Ann", (Message("system", "Be Ann."), Message("user", "a"), Message("user", "b")), 20)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(json.dumps({"data": [{"id": "first"}, {"id": "second"}]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, self.headers["Authorization"], body))
        self.reply(
            ": ping\n\n"
            + "".join(f"data: {json.dumps(c)}\n\n" for c in self.server.chunks)
            + "data: [DONE]\n\n"
        )

    def reply(self, text):
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("VTUBER_MODEL_KEY", "sk-secret")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.status, running.chunks = [], 200, []
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


@contextlib.asynccontextmanager
async def connected(server):
    model = ServerModel(ModelSettings(server=f"http://127.0.0.1:{server.server_port}/v1"))
    try:
        await model.start()
        yield model
    finally:
        await model.stop()


async def test_it_streams_from_the_servers_first_model(server):
    deltas = [
        {"role": "assistant"},
        {"content": "Hel"},
        {"reasoning_content": "hm", "content": None},
        {"content": "lo"},
    ]
    server.chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    server.chunks += [{"choices": [{"delta": {}, "finish_reason": "length"}]}, {"choices": []}]
    async with connected(server) as model:
        assert [piece async for piece in model.write(PROMPT)] == ["Hel", "lo", OUT_OF_TOKENS]
    ((path, key, body),) = server.asked
    assert (path, key, body["model"], body["max_tokens"]) == (
        "/v1/chat/completions",
        "Bearer sk-secret",
        "first",
        20,
    )
    assert body["messages"] == [{"role": "system", "content": "Be Ann."}, {"role": "user", "content": "a\nb"}]


@pytest.mark.parametrize(("status", "fault"), [(200, "sent an error"), (429, "answered 429")])
async def test_a_servers_error_is_raised_without_its_words(server, status, fault):
    async with connected(server) as model:
        server.status, server.chunks = status, [{"error": {"message": "bad key sk-secret"}}]
        with pytest.raises(EngineError, match=fault) as caught:
            await anext(model.write(PROMPT))
    assert "sk-secret" not in str(caught.value)


async def test_a_refused_key_stops_the_start_with_the_fix(server):
    server.status = 401
    with pytest.raises(UserError, match=r"answered 401 Unauthorized; check that it runs, and model\.server"):
        async with connected(server):
            pass
