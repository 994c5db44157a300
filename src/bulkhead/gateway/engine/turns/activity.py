"""The steps that a turn has taken, in words for the people who wait."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bulkhead.adapters.markdown import code, escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.engine.turns.progress import WORKING

_STEPS_SHOWN = 8
_STEP_CHARACTERS = 100
_ARGUMENT_CHARACTERS = 60
_PAST = "▫️"


@dataclass(slots=True)
class _Step:
    markdown: str
    is_running: bool = True


class Activity:
    def __init__(self, on_step: Callable[[], None] = lambda: None) -> None:
        self.changes = 0
        self.has_written = False
        self._on_step = on_step
        self._steps: list[_Step] = []
        self._told: _Step | None = None

    @contextmanager
    def calling(self, tool: str, arguments: Mapping[str, Any]) -> Iterator[None]:
        texts = [value for value in arguments.values() if isinstance(value, str) and value.strip()]
        shown = [tool, *(_one_line(text, _ARGUMENT_CHARACTERS) for text in texts[:1])]
        step = self._begin(" ".join(map(code, shown)))
        try:
            yield
        finally:
            step.is_running = False
            self.changes += 1

    def tell(self, text: str) -> None:
        """A step in an agent's own words. It lasts until the next."""
        self._told = self._begin(escape(_one_line(text, _STEP_CHARACTERS)))

    def note(self, markdown: str) -> None:
        self._begin(markdown).is_running = False

    def in_full(self) -> str:
        lines = [
            f"{WORKING if step.is_running else _PAST} {step.markdown}"
            for step in self._steps[-_STEPS_SHOWN:]
        ]
        if earlier := len(self._steps) - len(lines):
            lines.insert(0, f"{_PAST} {counted(earlier, 'earlier step')}")
        if not any(step.is_running for step in self._steps):
            lines.append(f"{WORKING} Thinking…")
        return "\n".join(lines)

    def counted(self) -> str:
        """It names no tool and quotes nothing, so anybody may read it."""
        step = f", step {len(self._steps)}" if self._steps else ""
        return f"{WORKING} Working on it{step}…"

    def _begin(self, markdown: str) -> _Step:
        if self._told:
            self._told.is_running = False
        self._steps.append(step := _Step(markdown))
        self.changes += 1
        self._on_step()
        return step


def _one_line(text: str, most: int) -> str:
    return clip(" ".join(text[: 10 * most].split()), most)
