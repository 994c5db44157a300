"""Trouble to put a gateway through, and ways to see what people saw."""

import asyncio
from contextlib import contextmanager

import pytest
from sqlalchemy.exc import OperationalError

from tests import rig

own_core = pytest.mark.settings(agent="tests.e2e.delivery.support:CORE")
slack_only = pytest.mark.only("slack")
discord_only = pytest.mark.only("discord")


class _Core:
    behaviour = None

    async def answer(self, scope, turn):
        return await self.behaviour(scope, turn)


CORE = _Core()


async def until(check):
    return await rig.until(check, 60)


async def forever():
    await asyncio.Event().wait()


def adapter_of(world):
    (adapter,) = world.gateway.runtime.adapters.values()
    return adapter


def texts(exchange):
    return [post.text for post in exchange.posts]


async def outcome(exchange):
    """The bot's posts since this message, once there is one and nothing more is to come."""
    await until(lambda: exchange.posts)
    await exchange.world.settled()
    return texts(exchange)


def paragraphs(world, pieces):
    """An answer that is split into that many posts, and the word that each begins with."""
    words = [f"piece{number}" for number in range(1, pieces + 1)]
    length = {"slack": 500, "discord": 300}[world.chat.platform]
    world.model.piece_size = 1000
    return "\n\n".join(word + " word" * length for word in words), words


def first_words(exchange):
    return [text.split()[0] for text in texts(exchange)]


def at_send(world, monkeypatch, number, trouble):
    """Await `trouble(send)` in place of this gateway's post with that number, counting from 1."""
    adapter = adapter_of(world)
    real, posts, reached = adapter.send, [], []

    async def send(to, post):
        posts.append(post)
        if len(posts) != number:
            return await real(to, post)
        reached.append(post)
        return await trouble(lambda: real(to, post))

    for process in world.processes:
        monkeypatch.setattr(process.runtime.adapters[adapter.platform], "send", send)
    return reached


@contextmanager
def database_down(world):
    """Gives the transactions that were turned away."""
    turned_away = []

    def begin(connection, *, read_only):
        turned_away.append(connection)
        raise OperationalError("BEGIN", None, OSError("connection refused"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(world.db.backend, "begin", begin)
        yield turned_away
