"""The files that are attached to a command's message."""

from functools import partial

from bulkhead.adapters.errors import PlatformError, TooLarge
from bulkhead.adapters.protocol import Adapter, ListsAttachments, Transfers
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Upload
from bulkhead.gateway.services.documents.document import Unreadable, label
from bulkhead.routing.envelopes import Attachment, Message


async def attached_to(message: Message, adapter: Adapter) -> list[Upload]:
    if not isinstance(adapter, Transfers):
        return []
    attachments = list(message.attachments)
    if message.may_lack_files and isinstance(adapter, ListsAttachments):
        try:
            attachments = list(await adapter.attachments_of(message.address, message.id) or ())
        except PlatformError:
            raise Refusal("I could not see that message’s files. Please send it again.") from None
    return [Upload(label(each.name), partial(_download, adapter, each)) for each in attachments]


async def _download(adapter: Transfers, attachment: Attachment, most_bytes: int) -> bytes:
    try:
        return await adapter.download(attachment, most_bytes)
    except TooLarge:
        raise Unreadable(f"it is larger than {most_bytes / 1e6:g} MB") from None
    except PlatformError as error:
        raise Unreadable(f"it could not be downloaded ({error})") from None
