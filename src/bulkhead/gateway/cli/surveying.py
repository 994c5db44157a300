"""Asks the platforms which spaces and channels the bot can see."""

import asyncio

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.installed import PLATFORMS, SPECS
from bulkhead.adapters.listing import ListedSpace, ListsChannels
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.cli.session import fail
from bulkhead.gateway.db.queries.installations import SealedInstallation
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.grants import StoredGrants, open_grant
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring
from bulkhead.routing.places import Space


def survey(
    settings: Settings, db: Database, wanted: list[Space], tenant: str | None
) -> list[ListedSpace]:
    """Thousands of workspaces may have installed the app, so `wanted` and `tenant` narrow those."""
    installing = {s.platform for s in settings.platforms if s.takes_installations(settings)}
    if not (installing or any(spec.has_token(settings) for spec in PLATFORMS)):
        variables = " or ".join(spec.token_variable for spec in PLATFORMS if spec.token_variable)
        fail(f"Set {variables} first. `bulkhead init` asks for them.")
    with db.transaction(read_only=True) as tx:
        installed = [each for each in tx.installations.all() if each.space.platform in installing]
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
    spaces: list[ListedSpace] = []
    for spec in settings.platforms:
        if spec.has_token(settings):
            spaces += await spec.survey(settings)
        seen = {each.space for each in spaces}
        for each in installed:
            if (
                each.space.platform is spec.platform
                and each.is_workspace
                and each.space not in seen
            ):
                spaces += await _ask_installed(settings, db, each)
    return spaces


async def _ask_installed(
    settings: Settings, db: Database, stored: SealedInstallation
) -> list[ListedSpace]:
    keyring = Keyring(settings.home)
    try:
        name = open_grant(keyring, stored).installation.name
        # The adapter renews the token if that is due.
        adapter = SPECS[stored.space.platform].open(settings, StoredGrants(db, keyring))
        assert isinstance(adapter, ListsChannels)
        return [ListedSpace(stored.space, name, await adapter.channels(stored.space))]
    except (KeyProblem, PlatformError) as problem:
        raise PlatformError(f"{stored.space}: {problem}. Choose others with --space.") from None
