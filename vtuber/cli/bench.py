"""`vtuber bench`: this machine's reply time, stage by stage."""

import argparse
import asyncio
import statistics
from collections.abc import Sequence

from vtuber.cli.options import add_show_options, settings_from
from vtuber.cli.output import Commands, add_json_flag, print_json
from vtuber.cli.terminal import Terminal, tell
from vtuber.errors import UserError
from vtuber.home import own_home
from vtuber.world.messages import ListeningMode, Loading, Notice, SetListening, Timed, Update

QUESTIONS = (
    "How has your evening been so far?",
    "What are you most afraid of?",
    "Do you have a favourite season?",
    "I finally fixed my old bicycle today.",
    "Where do you live?",
    "What should I cook for dinner tonight?",
    "How did the two of you meet?",
    "Would you rather fly or be invisible?",
)
STAGES = ("recognised", "recalled", "first token", "first words", "voice", "turn ended", "first sound")


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="time this machine's replies, stage by stage")
    parser.add_argument("--turns", type=int, default=len(QUESTIONS), choices=range(1, 1001), metavar="N")
    add_json_flag(parser)
    add_show_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from vtuber.app import Show
    from vtuber.audio.stand_in import StandIn

    def observe(update: Update) -> None:
        if isinstance(update, Timed) and "recognised" in update.stages_ms:
            turns.append(update.stages_ms)
            tell(f"Turn {len(turns)} of {args.turns}: {update.stages_ms['first sound']:.0f} ms")
        elif isinstance(update, Loading | Notice):
            terminal.observe(update)

    async def programme() -> None:
        show.send(SetListening(ListeningMode.ALWAYS, muted=False))
        host = StandIn(show.playhead, show.listener)
        async with asyncio.TaskGroup() as group:
            devices = group.create_task(host.run())
            for turn in range(args.turns):
                await host.say(await show.voices[-1].speak(QUESTIONS[turn % len(QUESTIONS)]))
                await show.sandbox.changes.until(lambda: not show.listener.busy)
                await show.sandbox.settled()
            devices.cancel()

    turns: list[dict[str, float]] = []
    terminal = Terminal()
    with own_home():
        show = Show(settings_from(args), rehearsal=True)
        show.observers.append(observe)
        asyncio.run(show.run(programme))
    if not turns:
        raise UserError("No question was answered; run `doctor` to find out why.")
    _report(turns, show.model.reading_speed, args.json)
    return 0


def _report(turns: Sequence[dict[str, float]], reading_speed: float, as_json: bool) -> None:
    times = {stage: found for stage in STAGES if (found := [turn[stage] for turn in turns if stage in turn])}
    medians = {stage: round(statistics.median(found)) for stage, found in times.items()}
    slowest = {stage: round(max(found)) for stage, found in times.items()}
    if as_json:
        print_json(
            {
                "turns": len(turns),
                "median_ms": medians,
                "slowest_ms": slowest,
                "reading_speed": round(reading_speed),
            }
        )
        return
    print(f"Milliseconds after the question's last word, over {len(turns)} turns, without sound devices:")
    print(f"{'':<12}{'median':>8}{'step':>8}{'slowest':>9}")
    for (stage, median), before in zip(medians.items(), [0, *medians.values()], strict=False):
        print(f"{stage:<12}{median:>8}{median - before:>8}{slowest[stage]:>9}")
    print(f"The model reads {reading_speed:.0f} tokens a second.")
