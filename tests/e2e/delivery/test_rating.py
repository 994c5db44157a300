import pytest

from tests.databases import on_postgres_too
from tests.e2e.console.thumbs import thumb
from tests.e2e.delivery.support import own_core, until

pytestmark = [own_core, pytest.mark.usefixtures("streaming")]


@on_postgres_too
async def test_an_answer_that_was_streamed_can_be_rated(world, member, core):
    @core
    async def answer(scope, turn):
        turn.show("One")
        await until(lambda: world.chat.saw("One"))
        return "One two"

    room = await world.channel()
    (post,) = (await world.send(member, room)).posts
    assert len(post.versions) > 1

    await thumb(world, member, post, good=False)

    assert "Answer: One two" in await world.command(world.admin, room, "feedback review")
