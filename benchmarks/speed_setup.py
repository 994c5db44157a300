"""A gateway process between doubles of Slack and a model, for the benchmarks of speed."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file

BULKHEAD = Path(sys.executable).with_name("bulkhead")
PATIENCE = 900
AT_A_TIME = 10
ANSWER = "Noted. The launch is planned for the first week of March."
_LONG_ANSWER = "There is more to say about it, so here is one more sentence. " * 16 + ANSWER
_TOKEN_CHARACTERS = 4
_POLL_SECONDS = 0.002

Maker = Callable[[ModuleType, Any, Any], Any]
"""Takes the rig, its chat and its model, and gives a process that is not started."""


def bulkhead(bindings: int = 0, fleet_url: str | None = None) -> Maker:
    """With its default settings, and `bindings` channels that each have a compartment.

    With the URL of a PostgreSQL database, it leaves the turns to workers.
    """

    def make(rig: ModuleType, chat: Any, model: Any) -> Any:
        process = rig.Process([BULKHEAD, "serve"], chat.env() | model.env())
        process.env |= {
            "BULKHEAD_HOME": str(process.folder),
            "BULKHEAD_HTTP": "127.0.0.1:0",
            "BULKHEAD_MODEL": f"openai-chat:{model.name}",
        }
        if fleet_url:
            process.env |= {"BULKHEAD_DATABASE_URL": fleet_url, "BULKHEAD_FRONT_ONLY": "true"}
        space = f"slack:{chat.id}"
        places = ["dms", *(f"C9{number:08}" for number in range(bindings))]
        listed = ", ".join(f'{{ place = "{space}/{at}", profile = "support" }}' for at in places)
        written = f"""
            tenant = "speed"
            spaces = ["{space}"]
            profiles.support.persona = "You answer questions."
            bindings = [{listed}]
        """
        with closing(Database.open(process.folder, fleet_url)) as db:
            apply(db, parse_tenant_file(written))
        return process

    return make


def cpu_seconds(stat: Path) -> float:
    """From a `stat` file in /proc. It includes the children that have ended."""
    after_name = stat.read_text().rpartition(")")[2].split()
    return sum(map(int, after_name[11:15])) / os.sysconf("SC_CLK_TCK")


@dataclass
class Running:
    chat: Any
    model: Any
    process: Any
    started_at: float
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

    async def keep_busy(self, people: list[Any], *, until_asked: int) -> None:
        """Several turns at a time, each person in turn."""
        while self.asked < until_asked:
            for _ in range(AT_A_TIME):
                await self.send(people[self.asked % len(people)])
            await self.all_answered()
            self.model.requests.clear()  # Or the double would keep every prompt.

    async def cpu_per_turn(self, people: list[Any], turns: int) -> tuple[float, float]:
        """In milliseconds, with what follows an answer: in all, and on the main thread."""
        pid = self.process.pid
        main_thread = Path(f"/proc/{pid}/task/{pid}/stat")
        await asyncio.sleep(1)
        whole, main = self.process.usage().cpu_seconds, cpu_seconds(main_thread)
        await self.converse(people, turns)
        await asyncio.sleep(1)
        whole, main = self.process.usage().cpu_seconds - whole, cpu_seconds(main_thread) - main
        return whole / turns * 1000, main / turns * 1000

    @contextmanager
    def slow_answers(self, seconds: float) -> Iterator[None]:
        """Meanwhile the model writes about 250 tokens, one at a time."""
        model = self.model
        before = model.respond, model.piece_size, model.piece_delay
        model.respond, model.piece_size = lambda prompt: _LONG_ANSWER, _TOKEN_CHARACTERS
        model.piece_delay = seconds * _TOKEN_CHARACTERS / len(_LONG_ANSWER)
        yield
        model.respond, model.piece_size, model.piece_delay = before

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
            yield Running(chat, model, process, began, time.monotonic() - began)
