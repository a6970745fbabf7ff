from unittest.mock import AsyncMock, Mock

import numpy as np
import pytest

from vtuber.agent.agent import Agent
from vtuber.agent.delivery import Delivery
from vtuber.agent.persona import load_cast
from vtuber.agent.prompt import PromptBuilder
from vtuber.errors import EngineError
from vtuber.world.events import Author, Event, Kind
from vtuber.world.protocols import Turn


async def captions(*drafts):
    async def write(prompt):
        yield next(written)

    written, (poppy,) = iter(drafts), load_cast(["poppy"])
    voice = Mock(speak=AsyncMock(return_value=np.ones(4800, np.float32)))
    delivery = Delivery(poppy, voice, Mock(choose=lambda phrase: (None, None)), 6, print, lambda: 0)
    agent = Agent(
        poppy,
        PromptBuilder(poppy, ["Jasper"], "Host", 60),
        Mock(route=lambda text: None),
        Mock(recall=AsyncMock(return_value=[])),
        Mock(write=write, reading_speed=50),
        delivery,
    )
    turn = Turn(Event(Kind.HOST, Author.host("Host"), "Breakfast?", 0), (), lambda: 0, lambda stage: None)
    return [clause.caption async for clause in agent.respond(turn).clauses if clause.caption]


async def test_a_reply_with_nothing_to_speak_is_written_again():
    assert await captions("Jasper: Toast.", "*yawns*", "Buns!") == ["Buns!"]


async def test_a_model_that_never_says_anything_is_reported():
    with pytest.raises(EngineError, match="nothing that can be spoken"):
        await captions("", "🎉", "Host: hello")
