"""Sends messages while `bulkhead serve` is killed again and again, and counts what became of them.

python -m benchmarks.crashes [slack] [discord] [--postgres URL [--workers N]] [--seed N] [--aim]

docs/contributing/performance.md has the method and the result.
"""

import argparse
import asyncio
import random
import re
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from aiohttp import web

from benchmarks.crashes_count import Question, count
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.routing.ids import Platform
from tests.databases import fresh_database_url
from tests.rig import Channel, Chat, Discord, Model, Process, Slack, User, until

BULKHEAD = Path(sys.executable).with_name("bulkhead")
FAULTS = ("lost", "doubled", "out of order", "stray")
CHANNELS, DMS = 6, 4
SECONDS_APART = 0.15
MOST_SENT_WHILE_DOWN = 10
MOST_WAITING = 15
"""Or a slow machine would fall behind, and do most of its work after the last kill."""
PARAGRAPHS = {0: 85, 8: 10, 20: 5}
"""How often each length comes: a word, 1,500 characters that stream, 3,800 that also split."""
RESPONSE_LAG = 0.1
PATIENCE = 600
GREETING = "Hello."


class Lagging:
    """A platform that acts on a request at once and responds later, so a kill can fall between."""

    unconfirmed = 0

    def _routes(self, app: web.Application) -> None:
        @web.middleware
        async def lag(request, handler):
            response = await handler(request)
            if re.search(r"/chat\.|/messages", request.path) and request.method != "GET":
                self.unconfirmed += 1
                await asyncio.sleep(RESPONSE_LAG)
                self.unconfirmed -= 1
            return response

        app.middlewares.append(lag)
        super()._routes(app)


class LaggingSlack(Lagging, Slack):
    pass


class LaggingDiscord(Lagging, Discord):
    pass


PLATFORMS = {"slack": LaggingSlack, "discord": LaggingDiscord}


class Trial:
    def __init__(
        self, chat: Chat, model: Model, server: Process, workers: list[Process], seed: int
    ) -> None:
        self.chat, self.server, self.workers = chat, server, workers
        self.chance = random.Random(seed)
        self.questions: list[Question] = []
        self.people: dict[Channel, User] = {}
        self.asked: dict[Channel, list[Question]] = {}
        self.begun: set[int] = set()
        self.tally: Counter[str] = Counter()
        model.piece_size, model.piece_delay = 50, 0.05
        model.respond = self._answer

    async def start(self, process: Process) -> None:
        if process is self.server:
            await until(lambda: not self.chat.connections, PATIENCE, "the old socket to close")
        await process.start()
        await process.alive_until(process.logged('"connected"', PATIENCE))

    async def open_conversations(self, channels: list[Channel]) -> None:
        """Each addresses the bot once. On Discord, one that never has cannot be read back."""
        for number in range(CHANNELS + DMS):
            person = self.chat.add_user(f"member{number}")
            place = channels[number % CHANNELS]
            if number >= CHANNELS:
                await self._greet(person, place)  # On Discord this gives the DM its home space.
                place = self.chat.dm_channel(person)
            elif number % 2:
                place = await self.chat.open_thread(place, user=person)
            place = await self._greet(person, place)
            self.people[place], self.asked[place] = person, []

    async def send_through_kills(self, messages: int, kills: int, *, aim: bool) -> None:
        kill_before = sorted(self.chance.sample(range(1, messages), kills))
        for moment, following in zip(kill_before, [*kill_before[1:], messages], strict=True):
            await self._send_until(moment, paced=True)
            if aim:
                with suppress(TimeoutError):  # Everything may have been answered already.
                    await until(lambda: self.chat.unconfirmed, 30)
            self.tally["kills"] += 1
            self.tally["kills with a post or edit unconfirmed"] += self.chat.unconfirmed > 0
            victim = (
                self.chance.choice([self.server, *self.workers]) if self.workers else self.server
            )
            self.tally["kills of a worker"] += victim is not self.server
            await victim.kill()
            down = min(self.chance.randint(0, MOST_SENT_WHILE_DOWN), following - moment)
            self.tally["sent while down"] += down
            await self._send_until(moment + down)
            await self.start(victim)
            # Slack's retries come late, so newer messages overtake them.
            await self._send_until(min(moment + down + 5, following))
            if isinstance(self.chat, Slack):
                await self.chat.redeliver()
        await self._send_until(messages, paced=True)

    async def finish(self, db: Database) -> Counter[str]:
        def is_idle() -> bool:
            with db.transaction(read_only=True) as tx:
                return not tx.inbox.open_sessions(Platform(self.chat.platform))

        with suppress(TimeoutError):
            await until(lambda: not self._count()["lost"] and is_idle(), PATIENCE)
        await asyncio.sleep(5)  # Time for a double to appear.
        self.tally.update(self._count())
        self.tally["posts that were streamed"] = sum(len(p.versions) > 1 for p in self.chat.posts)
        return self.tally

    async def _greet(self, person: User, place: Channel) -> Channel:
        hello = await self.chat.say(person, place, "hello", mention=place.kind != "dm")
        return (await self.chat.reply_to(hello, PATIENCE, containing=GREETING)).place

    async def _send_until(self, total: int, *, paced: bool = False) -> None:
        while len(self.questions) < total:
            if paced:
                with suppress(TimeoutError):  # The count will say what became of them.
                    await until(lambda: len(self.questions) - len(self.begun) < MOST_WAITING, 30)
            place = self.chance.choice(list(self.people))
            (paragraphs,) = self.chance.choices(list(PARAGRAPHS), list(PARAGRAPHS.values()))
            question = Question(len(self.questions), paragraphs)
            self.questions.append(question)
            self.asked[place].append(question)
            text = f"question {question.number}"
            await self.chat.say(self.people[place], place, text, mention=place.kind != "dm")
            await asyncio.sleep(self.chance.expovariate(1 / SECONDS_APART))

    def _answer(self, prompt) -> str:
        number = re.search(r"question (\d+)", prompt.last_user)
        if not number:
            return GREETING
        self.begun.add(int(number[1]))
        return self.questions[int(number[1])].answer

    def _count(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for place, questions in self.asked.items():
            posts = [m.text for m in place.messages if m.author is self.chat.bot and not m.deleted]
            total.update(count(questions, [text for text in posts if text != GREETING]))
        return total


def tenant_file(chat: Chat, channels: list[Channel]) -> str:
    space = f"{chat.platform}:{chat.id}"
    places = ["dms", *(channel.id for channel in channels)]
    bindings = ", ".join(f'{{ place = "{space}/{at}", profile = "support" }}' for at in places)
    return f"""
        tenant = "crashes"
        spaces = ["{space}"]
        profiles.support.persona = "You answer questions."
        bindings = [{bindings}]
    """


async def run(platform: str, url: str | None, options: argparse.Namespace) -> Counter[str]:
    async with PLATFORMS[platform]() as chat, Model() as model:
        server = Process([BULKHEAD, "serve"], chat.env() | model.env())
        server.env |= {
            "BULKHEAD_HOME": str(server.folder),
            "BULKHEAD_DATABASE_URL": url or "",
            "BULKHEAD_CONTEXT_TOKENS": "4000",  # A long history only makes the run slower.
            "BULKHEAD_HTTP": "127.0.0.1:0",
            "BULKHEAD_MODEL": f"openai-chat:{model.name}",
        }
        server.env["BULKHEAD_FRONT_ONLY"] = str(options.workers > 0)
        workers = [Process([BULKHEAD, "worker"], server.env) for _ in range(options.workers)]
        trial = Trial(chat, model, server, workers, options.seed)
        channels = [chat.add_channel(f"room{number}") for number in range(CHANNELS)]
        try:
            with closing(Database.open(server.folder, url)) as db:
                apply(db, parse_tenant_file(tenant_file(chat, channels)))
            for process in (server, *workers):
                await trial.start(process)
            await trial.open_conversations(channels)
            await trial.send_through_kills(options.messages, options.kills, aim=options.aim)
            with closing(Database.open(server.folder, url)) as db:
                return await trial.finish(db)
        finally:
            for process in (server, *workers):
                await process.close()
                if options.log:
                    options.log.write(process.logs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("platforms", nargs="*", metavar="slack|discord", help="default: both")
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--aim", action="store_true", help="kill while a post is unconfirmed")
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make a database")
    parser.add_argument("--workers", type=int, default=0, help="with --postgres, also killed")
    parser.add_argument("--log", type=argparse.FileType("w"), help="keep the server's log here")
    options = parser.parse_args()
    if not set(options.platforms) <= PLATFORMS.keys() or not 0 < options.kills < options.messages:
        parser.error("name slack or discord, at least one kill, and more messages than kills")
    if options.workers and not options.postgres:
        parser.error("--workers needs --postgres")
    faults = 0
    for platform in options.platforms or PLATFORMS:
        with fresh_database_url(server=options.postgres) as url:
            tally = asyncio.run(run(platform, url, options))
        print(f"{platform} on {'PostgreSQL' if url else 'SQLite'}, seed {options.seed}")
        for name in dict.fromkeys(["answered", "notice", *FAULTS, *tally]):
            print(f"{tally[name]:6} {name}", flush=True)
        faults += sum(tally[name] for name in FAULTS)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
