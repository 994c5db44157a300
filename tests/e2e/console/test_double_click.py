import asyncio

from tests.databases import on_postgres_too

pytestmark = on_postgres_too


async def test_a_double_click_on_confirm_acts_once_and_says_so_twice(world, console):
    world.apply('blocks.release.text = "On Friday"')
    admin = console.tenant_admin()
    question = await admin.press(await admin.get("/blocks/release"), "Delete")

    together = await asyncio.gather(*(admin.press(question, "Confirm") for _ in range(2)))
    late = await admin.press(question, "Confirm")

    assert not any("did not go through" in page for page in together)
    assert "Deleted block release" in late
    assert len([entry for entry in world.audit() if entry.action == "block.delete"]) == 1
