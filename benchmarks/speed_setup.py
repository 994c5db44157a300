"""A gateway process between doubles of Slack and a model, for the benchmarks of speed."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from bulkhead.gateway.admin.apply import apply
from bulkhead.gateway.admin.tenant_file import parse_tenant_file
from bulkhead.gateway.store.database import Database

BULKHEAD = Path(sys.executable).with_name("bulkhead")
PATIENCE = 900
ANSWER = "Noted. The launch is planned for the first week of March."
_POLL_SECONDS = 0.002

Maker = Callable[[ModuleType, Any, Any], Any]
"""Takes the rig, its chat and its model, and gives a process that is not started."""


def bulkhead(bindings: int = 0) -> Maker:
    """With its default settings, and `bindings` channels that each have a compartment."""

    def make(rig: ModuleType, chat: Any, model: Any) -> Any:
        process = rig.Process([BULKHEAD, "serve"], chat.env() | model.env())
        process.env |= {
            "BULKHEAD_HOME": str(process.folder),
            "BULKHEAD_HTTP": "127.0.0.1:0",
            "BULKHEAD_MODEL": f"openai-chat:{model.name}",
        }
        space = f"slack:{chat.id}"
        places = ["dms", *(f"C9{number:08}" for number in range(bindings))]
        listed = ", ".join(f'{{ place = "{space}/{at}", profile = "support" }}' for at in places)
        written = f"""
            tenant = "speed"
            spaces = ["{space}"]
            profiles.support.persona = "You answer questions."
            bindings = [{listed}]
        """
        with closing(Database.open(process.folder)) as db:
            apply(db, parse_tenant_file(written))
        return process

    return make


@dataclass
class Running:
    chat: Any
    model: Any
    process: Any
    seconds_to_connect: float
    asked: int = 0
    _answered: int = 0
    _read: int = 0

    def people(self, count: int) -> list[Any]:
        return [self.chat.add_user(f"member{self.asked}-{number}") for number in range(count)]

    async def send(self, person: Any) -> None:
        self.asked += 1
        await self.chat.dm(person, f"What is the plan for launch number {self.asked}?")

    async def all_answered(self) -> None:
        async def wait() -> None:
            while self._count_answers() < self.asked:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)

        await self.process.alive_until(asyncio.wait_for(wait(), PATIENCE))

    async def converse(self, people: list[Any], turns: int) -> None:
        """One turn at a time, each person in turn."""
        for number in range(turns):
            await self.send(people[number % len(people)])
            await self.all_answered()

    async def cpu_per_turn(self, people: list[Any], turns: int) -> float:
        """In milliseconds, with whatever the gateway does just after an answer."""
        await asyncio.sleep(1)
        before = self.process.usage().cpu_seconds
        await self.converse(people, turns)
        await asyncio.sleep(1)
        return (self.process.usage().cpu_seconds - before) / turns * 1000

    def _count_answers(self) -> int:
        """A streamed answer counts once it is whole, so only the settled ones are passed over."""
        messages = self.chat.messages
        while self._read < len(messages):
            message = messages[self._read]
            if message.author is self.chat.bot and not message.deleted:
                if ANSWER not in message.text:
                    break
                self._answered += 1
            self._read += 1
        later = messages[self._read :]
        return self._answered + sum(ANSWER in each.text and not each.deleted for each in later)


@asynccontextmanager
async def running(rig: ModuleType, make: Maker) -> AsyncIterator[Running]:
    async with rig.Slack() as chat, rig.Model() as model:
        model.respond = lambda prompt: ANSWER
        process = await asyncio.to_thread(make, rig, chat, model)
        began = time.monotonic()
        async with process:
            await process.alive_until(chat.connected(PATIENCE))
            yield Running(chat, model, process, time.monotonic() - began)
