"""A real gateway in this process, between doubles of a platform and a model."""

import asyncio
import itertools
from dataclasses import dataclass

from bulkhead.adapters.slash_names import slash_name
from bulkhead.gateway.app.gateway import Gateway
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.db.queries.audit import AuditFilter, Reader
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from tests.databases import POSTGRES, WORKERS, dump
from tests.rig import Message, Slack, until

SUPPORT = "You answer support questions."
LEGAL = "You read contracts."
TENANT = "example"


@dataclass
class Exchange:
    """A message, with what the model was asked and the bot posted because of it."""

    world: "World"
    mark: str
    message: Message

    @property
    def prompts(self):
        return [p for p in self.world.model.requests if self.mark in p.last_user]

    @property
    def answer(self):
        """What the model says once it has taken its scripted steps."""
        return f"answer to {self.mark.strip('[]')}."

    @property
    def answers(self):
        return [post for post in self.world.chat.posts if self.answer in post.text]

    @property
    def posts(self):
        """Everything that the bot has posted in this channel since."""
        since, channel = self.message.at, self.message.channel
        return [p for p in self.world.chat.posts if p.at > since and p.channel is channel]

    @property
    def place(self):
        """Where the conversation goes on."""
        return self.posts[0].place

    def saw(self, text):
        assert self.prompts, "the model was never asked"
        return any(text in prompt for prompt in self.prompts)


class World:
    def __init__(self, chat, model, db, home, events, /, **settings):
        self.chat, self.model, self.db, self.home = chat, model, db, home
        self.space = f"{chat.platform}:{chat.id}"
        self.admin = chat.owner
        self.gateway = None
        self._events = events
        self._settings = {"home": home, "model": f"openai-chat:{model.name}", **settings}
        self._numbers = itertools.count(1)
        self._scripts = {}
        self._elsewhere = chat.add_channel("elsewhere")
        chat.settle = 0.02
        chat.runs_a_command = lambda: events.commands
        model.respond = self._follow_script

    # The operator

    def apply(self, sections="", *, head="", **flags):
        text = f'tenant = "{TENANT}"\nspaces = ["{self.space}"]\n{head}\n{sections}'
        return apply(self.db, parse_tenant_file(text), **flags)

    async def start(self, **settings):
        """With the test's own settings, and for this run alone those given here."""
        chosen = Settings(front_only=bool(WORKERS), **self._settings | settings)
        self.gateway, self._stop = Gateway(chosen, self.db), asyncio.Event()
        workers = [Gateway(chosen, self.db, is_worker=True) for _ in range(WORKERS)]
        self.processes = [self.gateway, *workers]
        self._running = asyncio.gather(*(each.run(self._stop) for each in self.processes))
        async with asyncio.timeout(30):
            for each in self.processes:
                while set((await each.state()).values()) != {"ok"}:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        if not isinstance(self.chat, Slack):
            await until(lambda: self.chat.commands, 10, "the commands to be registered")

    async def stop(self):
        if self.gateway:
            self._stop.set()
            async with asyncio.timeout(90):
                await self._running
            self.gateway = None

    async def restart(self, **settings):
        await self.stop()
        await self.start(**settings)

    def stored(self, text):
        """Whether any table holds this text, or on SQLite any file."""
        files = [path for path in self.home.rglob("*") if path.is_file()]
        return any(text.encode() in path.read_bytes() for path in files) or text in dump(self.db)

    def audit(self, **wanted):
        with self.db.transaction(read_only=True) as tx:
            record = tx.tenant(tx.tenants.named(TENANT).id).audit
            return record.earliest(Reader(), AuditFilter(**wanted), 1_000)

    # People

    def person(self, name="member", **traits):
        return self.chat.add_user(f"{name}{next(self._numbers)}", **traits)

    async def channel(self, profile="support", kind="public", **options):
        """A new channel, which the admin binds unless `profile` is None."""
        channel = self.chat.add_channel(f"room{next(self._numbers)}", kind)
        if profile:
            reply = await self.command(self.admin, channel, "bind", profile=profile, **options)
            assert "Bound" in reply, reply
        return channel

    async def dm(self, user):
        """On Discord a DM needs a home space, so the person first chooses one."""
        if not isinstance(self.chat, Slack):
            await self.command(user, self.chat.general, "home")
        return self.chat.dm_channel(user)

    async def command(self, user, place, verb, /, **options):
        if isinstance(self.chat, Slack) and place.kind == "thread":
            typed = " ".join([f"!{verb}", *self.chat.spell(options)])
            return await self.chat.reply_to(await self.chat.say(user, place, typed))
        name = f"bulkhead {verb}" if isinstance(self.chat, Slack) else slash_name(verb)
        return await self.chat.slash(user, place, name, options)

    async def say(self, user, place, text="hello", *steps, mention=True, **how):
        """Write, and do not wait. The model takes one of `steps` a request, and then answers."""
        mark = f"[m{next(self._numbers)}]"
        self._scripts[mark] = steps
        mention = mention and place.kind != "dm"
        message = await self.chat.say(user, place, f"{text} {mark}", mention=mention, **how)
        return Exchange(self, mark, message)

    async def send(self, *args, **how):
        """Write, and wait until the gateway has done all that it will."""
        exchange = await self.say(*args, **how)
        await self.settled()
        return exchange

    async def ask(self, *args, **how):
        """As `send`, for a message that must be answered once."""
        exchange = await self.send(*args, **how)
        assert len(exchange.answers) == 1, [post.text for post in exchange.posts]
        return exchange

    async def heard(self):
        """Wait until every event so far is taken in. Events come in order, so send one more."""
        hears_all = isinstance(self.chat, Slack) or self.chat.privileged_intents
        last = await self.chat.say(self.admin, self._elsewhere, "chatter", mention=not hears_all)
        await until(lambda: self._events.all_taken_through(last.id), 30, "events to be taken in")

    async def settled(self):
        """Wait until nothing is under way, so that a test can say that nothing more happened."""
        await self.heard()
        async with asyncio.timeout(60):
            while not await self._is_idle():  # noqa: ASYNC110
                await asyncio.sleep(0.05 if POSTGRES else 0.005)  # There, each look is a query.

    async def _is_idle(self):
        if self._events.under_way or not await self.gateway.is_idle():
            return False
        busy = [each for each in self.processes if not each.runtime.background.is_idle]
        return not (busy or self._events.under_way)

    def _follow_script(self, prompt):
        said = prompt.last_user
        mark = next((mark for mark in self._scripts if mark in said), None)
        if mark is None:
            return "Nothing to add."
        steps = self._scripts[mark][len(prompt.tool_results) :]
        return steps[0] if steps else f"answer to {mark.strip('[]')}."
