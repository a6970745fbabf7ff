"""A character on stage: a skill if the request matches one, otherwise chat with recall."""

import contextlib
import logging
from collections.abc import AsyncGenerator, Sequence

from vtuber.agent.delivery import Delivery
from vtuber.agent.intent import IntentRouter
from vtuber.agent.notes import choose_notes
from vtuber.agent.persona import Persona
from vtuber.agent.prompt import PromptBuilder
from vtuber.agent.skills import Request
from vtuber.errors import EngineError
from vtuber.memory.memory import Memory, Recalled
from vtuber.memory.store import Record
from vtuber.world.clauses import Clause
from vtuber.world.conversation import Exchange
from vtuber.world.events import Event, Kind
from vtuber.world.protocols import LanguageModel, Reply, Turn

CANDIDATES = 30
ATTEMPTS = 3  # A model may write only someone else's line, an action or an emoji.
_CAN_REQUEST = (Kind.HOST, Kind.CHAT, Kind.PAID)

log = logging.getLogger(__name__)


async def recall(memory: Memory, persona: Persona, event: Event) -> list[Recalled]:
    # Every passage is about this character, so its name in the question would match them all alike.
    topic = event.text.replace(persona.name, "").strip(" ,")
    return (
        await memory.recall(persona.id, topic, event.author, CANDIDATES)
        if topic and event.kind is not Kind.LINE
        else []
    )


class Agent:
    def __init__(
        self,
        persona: Persona,
        prompts: PromptBuilder,
        router: IntentRouter,
        memory: Memory,
        model: LanguageModel,
        delivery: Delivery,
    ) -> None:
        self.name = persona.name
        self._persona = persona
        self._prompts = prompts
        self._router = router
        self._memory = memory
        self._model = model
        self._delivery = delivery

    def respond(self, turn: Turn) -> Reply:
        event = turn.event
        if event.kind in _CAN_REQUEST and (skill := self._router.route(event.text)):
            return Reply(skill.name, skill.perform(Request(event, self.name, self._delivery.say)))
        return Reply("chat", self._chat(turn))

    async def learn_persona(self) -> None:
        await self._model.read_ahead(self._prompts.build(()), keep=True)

    async def read_ahead(self, history: Sequence[Exchange], so_far: Event | None = None) -> None:
        notes = await self._notes(history, so_far) if so_far else []
        await self._model.read_ahead(self._prompts.build(history, so_far, notes))

    async def _notes(self, history: Sequence[Exchange], event: Event) -> list[Record]:
        recalled = await recall(self._memory, self._persona, event)
        return choose_notes(recalled, history, self._model.reading_speed)

    async def _chat(self, turn: Turn) -> AsyncGenerator[Clause, None]:
        notes = await self._notes(turn.history, turn.event)
        prompt = self._prompts.build(turn.history, turn.event, notes)
        log.info("%s's %s prompt has notes %s", self.name, turn.event.kind, [note.id for note in notes])
        turn.mark("recalled")
        past = [(exchange.event.author.name, exchange.speaker) for exchange in turn.history]
        others = {turn.event.author.name, *self._prompts.partners, *(name for pair in past for name in pair)}
        for _ in range(ATTEMPTS):
            spoke = False
            clauses = self._delivery.stream(self._model.write(prompt), sorted(others - {self.name}), turn)
            async with contextlib.aclosing(clauses):
                async for clause in clauses:
                    spoke = spoke or bool(clause.caption)
                    yield clause
            if spoke:
                return
        raise EngineError("the language model wrote nothing that can be spoken.")
