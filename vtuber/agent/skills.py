"""The skill interface, and the loader that shipped and user skills share."""

import importlib.util
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from vtuber import paths
from vtuber.errors import UserError
from vtuber.world.clauses import Clause
from vtuber.world.events import Event


@dataclass(frozen=True)
class Request:
    event: Event
    performer: str
    say: Callable[[str], Awaitable[list[Clause]]]  # fixed words in the performer's voice


@runtime_checkable
class Skill(Protocol):
    name: str
    examples: Sequence[str]  # requests that should start it
    counter_examples: Sequence[str]  # near misses that should not

    def perform(self, request: Request) -> AsyncGenerator[Clause, None]:
        """May be started and dropped before anything is heard, so it should change nothing."""


def load_skills(names: Sequence[str]) -> list[Skill]:
    folders = paths.data_folders("skills")
    for name in names:
        if name.casefold() not in folders:
            raise UserError(f"There is no skill `{name}`; choose from {', '.join(folders)} in persona.toml.")
    return [_load(folders[name.casefold()]) for name in names]


def _load(folder: Path) -> Skill:
    """A skill is a package whose `__init__.py` has an object named `skill`."""
    file, module_name = folder / "__init__.py", f"vtuber_skill_{folder.name}"
    spec = importlib.util.spec_from_file_location(module_name, file)
    assert spec and spec.loader
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise UserError(f"The skill {file} does not load ({error}); repair or remove it.") from error
    skill = getattr(module, "skill", None)
    if not isinstance(skill, Skill):
        raise UserError(f"{file} has no `skill` with name, examples, counter_examples and perform; add one.")
    return skill
