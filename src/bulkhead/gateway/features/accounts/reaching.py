"""Names, and writes to, the account on the other side of a link."""

from collections.abc import Awaitable
from contextlib import suppress

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.errors import LookupFailed, PlatformError
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.protocol import WritesDirectly
from bulkhead.adapters.wording import clip, visible
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Chat
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.routing.envelopes import Address, Standing


async def introduce(chat: Chat, account: Account) -> str:
    """Who it is, by its platform's word just now. Anyone can take a name, so the id is given."""
    adapter = chat.runtime.adapters.get(account.space.platform)
    if adapter is None:
        raise LookupFailed(f"{account.space.platform} is not connected")
    lookups = Lookups(chat.runtime.db, adapter)
    person = await lookups.identify(account.space, account.user, fresh=True)
    if person.standing is Standing.SUSPENDED:
        raise Refusal("The other account is no longer active, so it cannot be linked.")
    return f"**{escape(visible(clip(person.name, 80)))}** (`{account}`)"


def tell(chat: Chat, account: Account, markdown: str) -> None:
    adapter = chat.runtime.adapters.get(account.space.platform)
    if isinstance(adapter, WritesDirectly):
        _send_later(chat, adapter.write_to(account.space, account.user, markdown))


def ask(chat: Chat, account: Account, at: Address, question: Reply) -> None:
    if adapter := chat.runtime.adapters.get(account.space.platform):
        _send_later(chat, adapter.send_private(at, account.user, question))


def _send_later(chat: Chat, sending: Awaitable[None]) -> None:
    async def send() -> None:
        with suppress(PlatformError):  # `account show` tells them the same.
            await sending

    chat.runtime.background.start(send())
