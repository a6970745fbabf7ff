import asyncio
import contextlib
import time

import psutil
import pytest

from vtuber.engines.worker import Worker
from vtuber.errors import EngineError, UserError

ENTRY = "tests.engines.toy_engine:run"


@pytest.fixture
async def worker():
    toy = Worker("toy", ENTRY, None, lambda update: None)
    toy.restart_patience_s = 30
    await toy.child.start()
    yield toy
    await toy.child.stop()


async def test_closing_a_stream_stops_its_work(worker):
    async with contextlib.aclosing(worker.stream("count", 10)) as stream:
        await anext(stream)
    assert await worker.call("pid", 10) == worker.child.pid


async def test_a_held_worker_waits(worker):
    async with contextlib.aclosing(worker.stream("count", 10)) as stream:
        times = await anext(stream)
        with worker.held():
            await asyncio.sleep(0.8)
        released = time.perf_counter()
        while times[-1] < released:
            times += await anext(stream)
    assert not [at for at in times if released - 0.3 < at < released - 0.01]


@pytest.mark.parametrize(
    ("request_", "fault", "restarted"),
    [("die", "its process ended", True), ("hang", "no sign of life", True), ("raise", "no good", False)],
)
async def test_a_failed_call_is_an_error_and_the_next_one_works(worker, request_, fault, restarted):
    before = worker.child.pid
    with pytest.raises(EngineError, match=fault):
        await worker.call(request_, 1)
    assert (await worker.call("pid", 10) != before) is restarted


async def test_a_child_ends_with_its_parents_pipe(worker):
    child = psutil.Process(worker.child.pid)
    worker.child._process.stdin.close()
    async with asyncio.timeout(10):
        await worker.child._process.wait()
    assert not child.is_running()


@pytest.mark.parametrize(
    ("config", "error", "text"),
    [("refuse", UserError, "That will not do."), ("crash", EngineError, r"toy\.log")],
)
async def test_a_child_that_cannot_start_gives_a_sentence(config, error, text):
    with pytest.raises(error, match=text):
        await Worker("toy", ENTRY, config, lambda update: None).child.start()
