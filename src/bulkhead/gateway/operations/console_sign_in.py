"""`console`: a link that signs an admin in to the web console."""

from bulkhead.adapters.commands import CommandSpec, Reply
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.db.queries.console_tokens import LINK_MINUTES, Bearer, PassKind
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.routing.roles import Role

LINK_TERMS = f"The link works once, for {LINK_MINUTES} minutes. Do not pass it on."

_EVERY_ADDRESS = ("0.0.0.0", "::")


def sign_in_link(tx: Transaction, settings: Settings, bearer: Bearer) -> str:
    listening = f"localhost:{settings.port}" if settings.host in _EVERY_ADDRESS else settings.http
    site = settings.public_url or f"http://{listening}"
    return f"{site}/console/sign-in/{tx.console_tokens.issue(PassKind.LINK, bearer)}"


async def console(call: UnscopedCall) -> Reply:
    chat = call.here
    settings = call.runtime.settings
    bearer = Bearer(call.tenant.id, chat.space, chat.speaker.id)
    link = await call.db.write(lambda tx: sign_in_link(tx, settings, bearer))
    text = f"[Open the console]({link}). {LINK_TERMS}"
    if settings.has_platform and settings.public_url is None:
        text += (
            " If it does not open on your machine, whoever runs me can set `BULKHEAD_PUBLIC_URL`."
        )
    return Reply(text)


COMMANDS = (
    Command(
        CommandSpec("console", "Get a link to the web console"),
        console,
        Role.SPACE_ADMIN,
        chat_only=True,
    ),
)
