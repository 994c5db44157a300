import pytest

from bulkhead.adapters.errors import Rejected, TooLarge
from bulkhead.adapters.sandbox.sample_spreadsheet import SPREADSHEET
from tests.adapters.sandbox.rig import at


async def fetch(sandbox, entry, person):
    return await sandbox.client.get(f"/sandbox/files/{entry}", params={"person": person})


async def test_an_attached_file_is_given_within_the_limit_and_while_its_message_lasts(sandbox):
    await sandbox.post("send", channel="staff", text="@bulkhead Chart it.", with_spreadsheet=True)
    (message,) = sandbox.gateway.messages
    (attachment,), size = message.attachments, len(SPREADSHEET.content)

    assert await sandbox.adapter.download(attachment, size) == SPREADSHEET.content
    with pytest.raises(TooLarge):
        await sandbox.adapter.download(attachment, size - 1)

    sandbox.adapter.workspace.remove(message.id)
    with pytest.raises(Rejected):
        await sandbox.adapter.download(attachment, size)


async def test_a_posted_file_is_for_its_channels_members_and_never_opens_as_a_page(sandbox):
    await sandbox.adapter.upload(at("staff"), "k", "report.html", b"<p>Sales</p>")
    (entry,) = sandbox.adapter.workspace

    given = await fetch(sandbox, entry.id, "member")
    forbidden, missing = await fetch(sandbox, entry.id, "guest"), await fetch(sandbox, 0, "guest")

    assert (await given.read(), given.content_type) == (b"<p>Sales</p>", "application/octet-stream")
    assert given.headers["Content-Disposition"] == "attachment"
    assert (forbidden.status, await forbidden.json()) == (404, await missing.json())
