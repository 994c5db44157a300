"""A gateway that only takes notes, and an adapter running against the Slack double."""

import asyncio
from contextlib import asynccontextmanager

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.slack.adapter import SlackAdapter
from bulkhead.adapters.slack.settings import SlackApp
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space
from tests.rig import until
from tests.rig.slack_socket import Envelope


class KeptGrants:
    """The adapter's `Grants`, in memory."""

    def __init__(self):
        self.kept, self.withdrawn = {}, []
        self.failure = None

    async def of(self, space):
        await asyncio.sleep(0)
        if self.failure:
            raise self.failure
        return self.kept.get(space)

    async def spaces(self, organisation=None):
        kept = [grant.installation for grant in self.kept.values()]
        workspaces = [each for each in kept if not each.is_organisations_own]
        return {each.space for each in workspaces if organisation in (None, each.organisation)}

    async def keep(self, grant):
        self.kept[grant.installation.space] = grant

    async def withdraw(self, grant, cause):
        self.kept.pop(grant.installation.space, None)
        self.withdrawn.append((grant.installation.space.id, cause))


class Recorder:
    commands = ()

    def __init__(self):
        self.heard = []
        self.messages, self.changes, self.invocations = [], [], []
        self.reply = Reply("done")
        self.failure = None
        self.gate = asyncio.Event()
        self.gate.set()

    def connected_afresh(self):
        self.heard.append("connected")

    async def message(self, message):
        await self._take(message, self.messages)

    async def change(self, change):
        await self._take(change, self.changes)

    async def command(self, invocation):
        await self._take(invocation, self.invocations)
        return self.reply

    async def _take(self, thing, into):
        self.heard.append(thing)
        into.append(thing)
        await self.gate.wait()
        if self.failure:
            raise self.failure


def app_of(slack, **changes):
    usual = {"bot_token": slack.bot_token, "app_token": slack.app_token, "api_url": api_url(slack)}
    return SlackApp(**usual | changes)


def adapter_for(slack, **changes):
    return SlackAdapter(app_of(slack, **changes))


def api_url(slack):
    return slack.env()["SLACK_API_URL"]


def space_of(slack):
    return Space(Platform.SLACK, slack.id)


def address_of(slack, place):
    thread = place.id if place.kind == "thread" else None
    return Address(Platform.SLACK, slack.id, place.home.id, thread)


@asynccontextmanager
async def running(adapter, receiver):
    task = asyncio.create_task(adapter.run(receiver))
    try:
        await until(lambda: receiver.heard or (task.done() and task.result()), what="a greeting")
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def handled(slack):
    await until(lambda: not slack.unacked, what="every envelope to be acknowledged")


async def deliver(slack, kind, payload):
    """Send a payload that the double cannot make by itself."""
    slack.socket.send(Envelope(kind, payload))
    await handled(slack)
