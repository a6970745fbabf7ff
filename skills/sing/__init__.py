"""Plays a prepared song from the library, with its lyrics as captions."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator

from vtuber.agent.skills import Request
from vtuber.world.clauses import Clause

from .examples import COUNTER_EXAMPLES, EXAMPLES
from .library import choose_song, excuse, song_folders
from .performance import perform_song


class Sing:
    name = "sing"
    examples = EXAMPLES
    counter_examples = COUNTER_EXAMPLES

    async def perform(self, request: Request) -> AsyncGenerator[Clause, None]:
        folders = await asyncio.to_thread(song_folders)
        if folder := choose_song(request.event.text, folders, request.performer):
            async with contextlib.aclosing(perform_song(folder)) as clauses:
                async for clause in clauses:
                    yield clause
        else:
            for clause in await request.say(excuse(request.event.text, folders)):
                yield clause


skill = Sing()
