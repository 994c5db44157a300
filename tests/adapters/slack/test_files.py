import pytest

from bulkhead.adapters.errors import LookupFailed, Rejected
from bulkhead.routing.envelopes import Address, Attachment
from bulkhead.routing.ids import Platform
from tests.adapters.slack.harness import address_of

PAGE = b"<!DOCTYPE html><p>Our price list</p>"


async def test_a_sign_in_page_is_not_taken_for_the_file(slack, adapter, monkeypatch):
    file = slack.add_file("prices.html", PAGE)
    attachment = Attachment(file.name, f"{slack.id}/{file.id}", file.id)
    assert await adapter.download(attachment, 100) == PAGE

    describe = slack.wire.file

    def then_lose_the_right(described):
        slack.bot_token = "xoxb-another"
        return describe(described)

    monkeypatch.setattr(slack.wire, "file", then_lose_the_right)
    with pytest.raises(LookupFailed, match="files:read"):
        await adapter.download(attachment, 100)


async def test_a_file_for_another_workspace_is_not_sent_to_this_one(slack, adapter):
    await adapter.upload(address_of(slack, slack.general), "a", "ours.txt", b"ours")

    with pytest.raises(Rejected):
        await adapter.upload(
            Address(Platform.SLACK, "T0OTHER", slack.general.id), "b", "theirs.txt", b"theirs"
        )

    assert [file.name for file in slack.files.values()] == ["ours.txt"]
