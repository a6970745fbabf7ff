"""A character on stage: a skill if the request matches one, otherwise chat with recall."""

import contextlib
from collections.abc import AsyncGenerator, Sequence

from vtuber.agent.delivery import Delivery
from vtuber.agent.intent import IntentRouter
from vtuber.agent.notes import choose_notes
from vtuber.agent.persona import Persona
from vtuber.agent.prompt import PromptBuilder
from vtuber.agent.skills import Request
from vtuber.memory.memory import Memory, Recalled
from vtuber.world.clauses import Clause
from vtuber.world.conversation import Exchange
from vtuber.world.events import Event, Kind
from vtuber.world.protocols import LanguageModel, Prompt, Reply, Turn

CANDIDATES = 30
_CAN_REQUEST = (Kind.HOST, Kind.CHAT, Kind.PAID)


async def recall(memory: Memory, persona: Persona, event: Event) -> list[Recalled]:
    # Every passage is about this character, so its name in the question would match them all alike.
    topic = event.text.replace(persona.name, "").strip(" ,")
    return await memory.recall(persona.id, topic, event.author, CANDIDATES) if topic else []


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
        await self._model.read_ahead(await self.prompt(history, so_far))

    async def prompt(self, history: Sequence[Exchange], event: Event | None) -> Prompt:
        if event is None:
            return self._prompts.build(history)
        recalled = await recall(self._memory, self._persona, event)
        notes = choose_notes(recalled, history, event.author.name, self._model.reading_speed)
        return self._prompts.build(history, event, notes)

    async def _chat(self, turn: Turn) -> AsyncGenerator[Clause, None]:
        prompt = await self.prompt(turn.history, turn.event)
        turn.mark("recalled")
        past = [(exchange.event.author.name, exchange.speaker) for exchange in turn.history]
        others = {turn.event.author.name, *self._prompts.partners, *(name for pair in past for name in pair)}
        clauses = self._delivery.stream(self._model.write(prompt), sorted(others - {self.name}), turn)
        async with contextlib.aclosing(clauses):
            async for clause in clauses:
                yield clause
