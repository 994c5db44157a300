"""`doctor`'s trial of the platform calls that a turn depends on, in each enrolled space."""

import asyncio
from collections.abc import Collection

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.installed import SPECS
from bulkhead.adapters.protocol import Adapter, Check, IsInstalled, ServesWorkers
from bulkhead.adapters.trial import Trial, TriesCalls
from bulkhead.gateway.app.platforms import open_adapters
from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.routing.bindings import State
from bulkhead.routing.ids import ChannelId
from bulkhead.routing.places import Space

_SUBJECT = "Platform calls"


async def check_calls(settings: Settings, db: Database, reached: Collection[Space]) -> list[Check]:
    """`reached` are the spaces of the tokens in the settings. One that failed has been reported."""
    try:
        adapters = open_adapters(settings, db) if settings.has_platform else []
    except SettingsError:
        return []
    checks = []
    for adapter in adapters:
        spaces = {space for space in reached if space.platform is adapter.platform}
        if SPECS[adapter.platform].takes_installations(settings):
            spaces |= await _installations(adapter)
        if spaces:
            checks += await _check_platform(db, adapter, sorted(spaces, key=str))
    return checks


async def _installations(adapter: Adapter) -> set[Space]:
    try:
        return await adapter.installed_in() if isinstance(adapter, IsInstalled) else set()
    except PlatformError:
        return set()  # The check of the installations says why.


async def _check_platform(db: Database, adapter: Adapter, spaces: list[Space]) -> list[Check]:
    assert isinstance(adapter, ServesWorkers) and isinstance(adapter, TriesCalls)
    running = asyncio.create_task(adapter.run_without_events())
    try:
        return [check for space in spaces for check in await _check_space(db, adapter, space)]
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)


async def _check_space(db: Database, adapter: TriesCalls, space: Space) -> list[Check]:
    with db.transaction(read_only=True) as tx:
        tenant = tx.tenants.of_space(space)
        if tenant is None:
            return []
        bindings = tx.tenant(tenant.id).bindings
        active = [each.place for each in bindings.set_up(space) if each.state is State.ACTIVE]
        groups = bindings.name_roles(space)
    bound: set[ChannelId] = {place.channel for place in active if place.channel}
    try:
        trial = await adapter.try_calls(space, bound, groups=groups)
    except PlatformError as error:
        trial = Trial(failed=[str(error)])
    return _describe(space, trial)


def _describe(space: Space, trial: Trial) -> list[Check]:
    mend = "Messages that need it will wait. Check the app's permissions, and the network."
    checks = [Check(_SUBJECT, False, f"{space}: {failure}. {mend}") for failure in trial.failed]
    for limit in trial.limited:
        checks.append(Check(_SUBJECT, True, f"{space}: {limit}. Try again.", is_warning=True))
    if checks:
        return checks
    found = f"{space} answers: {', '.join(trial.answered)}"
    untried = "" if trial.had_channel else ". Add the bot to a channel to have the rest tried"
    return [Check(_SUBJECT, True, found + untried)]
