"""Real `serve` and `worker` processes on PostgreSQL, behind a connection that can be cut."""

import asyncio
from contextlib import AsyncExitStack, suppress

import aiohttp
from sqlalchemy import make_url

from tests.cli.shell import BULKHEAD, free_address, space_of
from tests.rig import Process, until
from tests.scraping import scrape

PATIENCE = 90


class Cable:
    """Carries TCP to the database, until it is pulled."""

    def __init__(self, url):
        self._url, self._ends, self.is_in = make_url(url), set(), True

    async def lay(self):
        self.server = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        port = self.server.sockets[0].getsockname()[1]
        return self._url.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)

    def pull(self):
        self.is_in = False
        for end in self._ends:
            end.transport.abort()

    async def _carry(self, reader, writer):
        if not self.is_in:
            writer.close()
            return
        far_reader, far_writer = await asyncio.open_connection(self._url.host, self._url.port)
        self._ends |= {writer, far_writer}
        await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))


async def _pump(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()


class Fleet:
    def __init__(self, shell, chat, model, database_url):
        self.shell, self.chat, self.model = shell, chat, model
        self.cable = Cable(database_url)
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        space = space_of(self.chat)
        self.shell.apply(f"""
            tenant = "northwind"
            spaces = ["{space}"]
            profiles.support.persona = "You answer support questions."
            bindings = [{{ place = "{space}/dms", profile = "support" }}]
        """)
        self.model.respond = lambda prompt: f"Answer {len(self.model.requests)}."
        self._env = self.shell.env | self.chat.env() | self.model.env()
        self._env |= {
            "BULKHEAD_DATABASE_URL": await self.cable.lay(),
            "BULKHEAD_MODEL": f"openai-chat:{self.model.name}",
            "BULKHEAD_FRONT_ONLY": "true",
            "BULKHEAD_TAKEOVER_SECONDS": "4",
            "BULKHEAD_DRAIN_SECONDS": str(PATIENCE),
        }
        self.person = self.chat.add_user("member")
        self.dm = self.chat.dm_channel(self.person)
        return self

    async def __aexit__(self, *failure):
        await self._stack.__aexit__(*failure)
        self.cable.pull()
        self.cable.server.close()

    async def start(self, *commands):
        """Starts them side by side, and waits until each is ready."""
        started = [await self.launch(command) for command in commands]
        for process in started:
            await until_status(process, 200)
        return started

    async def launch(self, command):
        address = free_address()
        env = self._env | {"BULKHEAD_HTTP": address, "BULKHEAD_WORKER_HTTP": address}
        process = Process([BULKHEAD, command], env, self.shell.folder)
        return await self._stack.enter_async_context(process)

    async def say(self, text="hello"):
        await self.chat.say(self.person, self.dm, text, mention=False)

    async def posted(self, count):
        await until(lambda: len(self.texts) >= count, PATIENCE, f"{count} posts")

    @property
    def texts(self):
        return [
            post.text for post in self.chat.posts if post.channel is self.dm and not post.only_for
        ]


async def scraped(process):
    return await scrape(f"http://{process.env['BULKHEAD_HTTP']}")


async def until_status(process, wanted):
    """Returns what `/readyz` said."""
    url = f"http://{process.env['BULKHEAD_HTTP']}/readyz"

    async def poll():
        while True:
            with suppress(aiohttp.ClientError):
                async with aiohttp.request("GET", url) as response:
                    if response.status == wanted:
                        return await response.json()
            await asyncio.sleep(0.1)

    return await process.alive_until(asyncio.wait_for(poll(), PATIENCE))
