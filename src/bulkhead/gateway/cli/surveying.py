"""Asks the platforms which spaces and channels the bot can see."""

import asyncio

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.listing import ListedSpace
from bulkhead.gateway.base.settings import Settings, reveal
from bulkhead.gateway.cli.session import fail
from bulkhead.gateway.db.queries.installations import SealedInstallation
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring
from bulkhead.routing.places import Space


def survey(
    settings: Settings, db: Database, wanted: list[Space], tenant: str | None
) -> list[ListedSpace]:
    """Thousands of workspaces may have installed the app, so `wanted` and `tenant` narrow those."""
    if not (settings.slack_bot_token or settings.slack_client_id or settings.discord_token):
        fail("Set SLACK_BOT_TOKEN or DISCORD_TOKEN first. `bulkhead init` asks for them.")
    with db.transaction(read_only=True) as tx:
        installed = tx.installations.all() if settings.slack_client_id else []
        owners = tx.installations.tenant_names()
    if wanted:
        installed = [each for each in installed if each.space in wanted]
    if tenant:
        installed = [each for each in installed if owners.get(each.space, tenant) == tenant]
    try:
        return asyncio.run(_ask(settings, db, installed))
    except PlatformError as error:
        fail(str(error))


async def _ask(
    settings: Settings, db: Database, installed: list[SealedInstallation]
) -> list[ListedSpace]:
    spaces = []
    if settings.slack_bot_token:
        from bulkhead.adapters.slack import listing as slack

        spaces += await slack.survey(reveal(settings.slack_bot_token), settings.slack_api_url)
    seen = {each.space for each in spaces}
    for each in installed:
        if each.is_workspace and each.space not in seen:
            spaces += await _ask_installed(settings, db, each)
    if settings.discord_token:
        from bulkhead.adapters.discord import listing as discord

        spaces += await discord.survey(reveal(settings.discord_token), settings.discord_api_url)
    return spaces


async def _ask_installed(
    settings: Settings, db: Database, stored: SealedInstallation
) -> list[ListedSpace]:
    from bulkhead.adapters.slack.adapter import SlackAdapter
    from bulkhead.gateway.services.secrets.slack_grants import StoredGrants, open_grant

    keyring = Keyring(settings.home)
    try:
        name = open_grant(keyring, stored).installation.name
        # The adapter renews the token if that is due.
        adapter = SlackAdapter(settings.slack, StoredGrants(db, keyring))
        return [ListedSpace(stored.space, name, await adapter.channels(stored.space))]
    except (KeyProblem, PlatformError) as problem:
        raise PlatformError(f"{stored.space}: {problem}. Choose others with --space.") from None
