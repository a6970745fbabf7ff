"""A child for the worker's tests."""

import os
import time

from vtuber.engines.worker import serve
from vtuber.errors import UserError


def run(link, config):
    if config == "refuse":
        raise UserError("That will not do.")
    if config == "crash":
        os.abort()
    print("Chatter on stdout must not reach the link.", flush=True)

    def handle(job):
        match job.request:
            case "count":
                while not job.should_stop():
                    yield time.perf_counter()
                    time.sleep(0.005)
            case "die":
                os._exit(1)
            case "hang":
                time.sleep(1000)
            case "raise":
                raise ValueError("no good")
        yield os.getpid()

    serve(link, handle)
