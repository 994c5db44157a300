"""Attachments and written files belong to their compartment, and to their private place."""

import hashlib
import re

import pytest

from bulkhead.gateway.db.handle import Handle
from bulkhead.gateway.db.tables.compartment import ledger
from tests import samples
from tests.databases import on_postgres_too
from tests.e2e.tools.steps import key_of, results, said, slack_only
from tests.rig import Failure, tool_call

REPORT = {"../q3.txt": b"Revenue was eleventy crowns."}
FETCHING = (
    tool_call("file_list"),
    tool_call("file_read", name="../q3.txt"),
    tool_call("memory_search", query="revenue"),
)


async def test_a_file_is_read_here_and_nowhere_else(world, member):
    ours, theirs = await world.channel(), await world.channel()

    first = await world.ask(member, ours, "summarise", files=REPORT)
    later = await world.ask(member, ours, "", *FETCHING)
    outside = await world.ask(member, theirs, "revenue in q3.txt?", *FETCHING)

    listed, read, found = results(later)
    assert "eleventy" in first.prompts[0].last_user
    assert "../q3.txt" in listed and "eleventy" in read
    assert "eleventy" in found and 'Passage of "../q3.txt"' in found
    assert not outside.saw("eleventy") and "no such file" in results(outside)[1]
    assert not list(world.home.parent.rglob("q3.txt"))


@slack_only
async def test_a_private_channels_file_stays_there_until_it_is_discarded(world, member):
    private = await world.channel(kind="private", compartment="acme")
    public = await world.channel(compartment="acme")
    await world.ask(member, private, files=REPORT)
    file = re.search(r"`(\w{16})`", await world.command(member, private, "memory files"))[1]

    assert not (await world.ask(member, public, "revenue?", *FETCHING)).saw("eleventy")
    assert "no files" in await world.command(member, public, "memory files")
    assert "no such file" in await world.command(member, public, "memory discard", id=file)

    assert world.stored("eleventy")
    await world.command(member, private, "memory discard", id=file)
    assert not world.stored("eleventy")


async def test_a_file_goes_with_its_message(world, member):
    turn = await world.ask(member, await world.channel(), files=REPORT)
    assert world.stored("eleventy")

    await world.chat.delete(turn.message)
    await world.settled()

    assert not world.stored("eleventy")


@slack_only
@pytest.mark.settings(context_tokens=4000)
async def test_a_long_file_is_cut_to_fit_and_the_rest_can_be_found_and_read(world, member):
    text = "".join(f"{n},an ordinary row\n" for n in range(6000)) + "6000,the quokka row\n"
    steps = (
        tool_call("memory_search", query="quokka"),
        tool_call("file_read", name="t.csv", offset=len(text) - 20),
    )

    turn = await world.ask(
        member, await world.channel(), "", *steps, files={"t.csv": text.encode()}
    )

    assert f"of {len(text)}" in turn.prompts[0].last_user and "quokka" not in turn.prompts[0]
    assert "quokka row" in results(turn)[0] and results(turn)[1] == text[-20:]


@pytest.mark.settings(file_quota_mb=0.002)
async def test_each_file_that_cannot_be_read_is_named_with_its_cause(world, member, monkeypatch):
    monkeypatch.setattr("bulkhead.gateway.base.limits.FILE_BYTES", 100_000)
    files = {
        "fine.pdf": samples.pdf("Signed on Tuesday"),
        "huge.txt": b"x" * 100_001,
        "memo.docx": b"PK\x03\x04" + bytes(60),
        "extra.txt": b"word " * 400,
    }

    turn = await world.ask(member, await world.channel(), files=files)

    assert turn.saw("Signed on Tuesday") and "fine.pdf" not in said(turn)
    assert "`huge.txt`: it is larger than 0.1 MB" in said(turn)
    assert "`memo.docx`: it is damaged" in said(turn)
    assert "`extra.txt`: this compartment’s space for files is full" in said(turn)


async def test_nothing_is_fetched_from_a_host_that_is_not_the_platforms(world, member, monkeypatch):
    room, wire = await world.channel(), world.chat.wire
    describe, field = (
        ("file", "url_private_download") if hasattr(wire, "file") else ("attachment", "url")
    )
    honest = getattr(wire, describe)
    assert (await world.ask(member, room, files=REPORT)).saw("eleventy")

    # The same double under another name, so that a request would be seen.
    def elsewhere(file):
        return honest(file) | {field: honest(file)[field].replace("127.0.0.1", "localhost")}

    monkeypatch.setattr(wire, describe, elsewhere)
    turn = await world.ask(member, room, files={"b.txt": b"bait"})

    assert "not on the platform’s own file hosts" in said(turn)
    assert len(world.chat.called("download")) == 1


@slack_only
async def test_an_image_goes_to_a_model_that_takes_it(world, member):
    room, picture = await world.channel(), {"chart.png": samples.png()}
    seen = await world.ask(member, room, files=picture)
    follow_up = await world.ask(member, seen.place, "and its colour?")
    assert seen.saw("data:image/png;base64,") and follow_up.saw("data:image/png;base64,")

    world.model.respond = lambda prompt: Failure(400) if "data:image" in prompt else "Blind."
    blind = await world.send(member, room, files=picture)

    assert "Blind." in said(blind) and "would not take images" in said(blind)


@on_postgres_too
async def test_a_written_file_is_uploaded_and_its_hashes_are_in_the_ledger(world, member):
    room, texts = await world.channel(compartment="acme"), ["a,b\n", "a,b\n1,2\n"]

    for text in texts:
        turn = await world.ask(
            member, room, "", tool_call("file_write", name="../o.csv", text=text)
        )

    answer, upload = turn.posts
    assert upload.place is answer.place
    assert [(file.name, file.data) for file in upload.files] == [(".._o.csv", b"a,b\n1,2\n")]
    owner, (one, two) = key_of(world, "acme"), (hashlib.sha256(t.encode()) for t in texts)
    with world.db.transaction() as tx:
        handle = Handle(tx._connection, owner.tenant, owner.id)
        hashes = handle.select(ledger, ledger.c.hash_before, ledger.c.hash_after)
        recorded = handle.run(hashes.order_by(ledger.c.id)).all()
    assert recorded == [(None, one.hexdigest()), (one.hexdigest(), two.hexdigest())]
    listed = await world.command(member, room, "memory files")
    assert "1 file" in listed and world.stored("a,b")
    await world.command(member, room, "memory discard", id=re.search(r"`(\w{16})`", listed)[1])
    assert not world.stored("a,b")


@slack_only
async def test_an_upload_in_doubt_is_reported_and_not_repeated(world, member, monkeypatch):
    monkeypatch.setattr("bulkhead.gateway.engine.delivery.delivery.backoff", lambda failures: 0)
    world.chat.fail("files.completeUploadExternal", applied=True)

    turn = await world.ask(
        member, await world.channel(), "", tool_call("file_write", name="o.txt", text="x")
    )

    assert sum(len(post.files) for post in turn.posts) == 1
    assert "I do not know whether `o.txt` arrived" in said(turn)
