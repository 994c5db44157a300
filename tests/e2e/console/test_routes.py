import re

import pytest

from bulkhead.gateway.features.bindings import pages as routes

slack_only = pytest.mark.only("slack")


def tree(page):
    """Each row's depth, name and status, in order."""
    row = r'<tr class="depth-(\d).*?<bdi>(.*?)</bdi>.*?badge status (\w+)'
    return [(int(d), name, status) for d, name, status in re.findall(row, page.html, re.DOTALL)]


def statuses(page):
    return {name: status for _, name, status in tree(page)}


def place_of(world, channel):
    return f"{world.space}/{channel.id}"


@pytest.mark.only("discord")
async def test_the_tree_tells_the_statuses_apart_and_explains_each(world, console, monkeypatch):
    chat, admin = world.chat, console.tenant_admin()
    clients = chat.add_channel("Clients", "category")
    heir, paused = (chat.add_channel(name, category=clients) for name in ("heir", "resting"))
    closed, own = chat.add_channel("shut"), await world.channel(compartment="acme")
    thread = await chat.open_thread(own)
    await chat.slash(world.admin, heir, "bulkhead bind", {"profile": "legal", "place": "category"})
    await world.command(world.admin, paused, "pause")
    await world.command(world.admin, closed, "unbind")
    await world.ask(world.admin, heir)
    page = await admin.get("/routes/place", place=f"{place_of(world, own)}/{thread.id}")
    assert "Bound" in await admin.press(page, "Bind", profile="legal")

    rows = tree(await admin.get("/routes"))

    start = rows.index((0, world.space, "unbound"))
    assert rows[start + 1 :][:9] == [
        (1, "Direct messages", "own"),
        (1, "#elsewhere", "unbound"),
        (1, "#general", "unbound"),
        (1, f"#{own.name}", "own"),
        (2, f"Thread {thread.id}", "own"),
        (1, "#shut", "closed"),
        (1, "Clients", "own"),
        (2, "#heir", "inherited"),
        (2, "#resting", "paused"),
    ]
    assert (await world.ask(world.admin, thread)).saw("You read contracts.")
    found = tree(await admin.get("/routes", q="  ACME "))
    assert [name for _, name, _ in found] == [world.space, f"#{own.name}", f"Thread {thread.id}"]
    monkeypatch.setattr(routes, "_ROWS", 1)
    second = tree(await admin.get("/routes", q="legal", page=3))
    assert [name for _, name, _ in second] == [world.space, "Clients", "#heir"]
    assert tree(await admin.get("/routes", status="closed"))[-1] == (1, "#shut", "closed")
    explained = await admin.get("/routes/place", place=place_of(world, heir))
    assert "served by a wider binding" in explained and "Clients applies" in explained
    assert "Compartmentheir" in explained


@slack_only
async def test_a_private_channel_is_never_named_and_names_are_not_needed(world, console):
    public, private = await world.channel(), world.chat.add_channel("merger", "private")
    unknown = world.chat.add_channel("layoffs", "private")
    await world.command(world.admin, private, "bind", profile="support", compartment="deal")
    admin = console.tenant_admin()

    world.chat.fail("*.conversations", 200, error="fatal_error", times=50)
    world.chat.fail("conversations.list", 200, error="fatal_error", times=50)
    nameless = await admin.get("/routes")
    assert f"{world.space} could not be listed" in nameless
    assert statuses(nameless)[f"#{public.id}"] == "own"
    world.chat.faults.clear()

    page = await console.operator().get("/routes")
    assert statuses(page)[f"#{public.name}"] == statuses(page)[f"#{private.id}"] == "own"
    assert unknown.id not in page.html
    assert "merger" not in page.html + (await admin.get("/routes", q="merg")).html
    assert tree(await admin.get("/routes", q="merger")) == []


@slack_only
async def test_a_refused_channel_is_bound_from_its_row_and_then_changed(world, console, member):
    room, admin = await world.channel(None), console.tenant_admin()
    for _ in range(2):
        await world.send(member, room, "my secret question")
    page = await admin.get("/refusals")
    assert f"#{room.name} unbound · 2 messages from 1 person" in page and "secret" not in page

    assert "Name a profile" in await admin.press(page, "Bind")
    page = await admin.press(page, "Bind", profile="legal")

    assert "I made compartment" in page and not [f for f in page.forms if f.button == "Bind"]
    assert "I made compartment" not in await admin.get("/refusals")
    assert (await world.ask(member, room)).saw("You read contracts.")
    page = await admin.get("/routes/place", place=place_of(world, room))
    assert f"{world.space}/{world.admin.id}" in page
    page = await admin.press(page, "Pause")
    assert statuses(await admin.get("/routes", q="legal"))[f"#{room.name}"] == "paused"
    assert not (await world.send(member, room)).prompts
    page = await admin.press(await admin.press(page, "Resume"), "Close")
    assert "as it is closed" in page and not (await world.send(member, room)).prompts


@slack_only
async def test_binding_is_checked_with_the_platform_and_inherit_asks_first(world, console):
    room, admin = await world.channel(compartment="acme"), console.operator()
    shared = world.chat.add_channel("partners", "shared")
    absent = world.chat.add_channel("absent", joined=False)

    async def bind(place, **typed):
        page = await admin.get("/routes/place", place=place)
        return await admin.press(page, "Bind", profile="legal", **typed)

    refused = await bind(place_of(world, shared), compartment="acme", admit="external")
    assert refused.status == 400 and "shared with another organisation" in refused
    assert "admits external" in await admin.press(refused, "Try again", compartment="partners")
    assert "Nothing was bound" in await bind(place_of(world, absent))
    await bind(world.space, compartment="everyone")

    page = await admin.get("/routes/place", place=place_of(world, room))
    question = await admin.press(page, "Inherit")
    assert "would share what is known in everyone" in question
    assert statuses(await admin.get("/routes"))[f"#{room.name}"] == "own"
    assert "served by a wider binding" in await admin.press(question, "Inherit")
