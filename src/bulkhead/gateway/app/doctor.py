"""The checks of `bulkhead doctor`. Each failure says how to mend it."""

from collections.abc import AsyncIterator
from contextlib import closing, suppress
from dataclasses import replace

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import Check
from bulkhead.adapters.wording import counted
from bulkhead.gateway.app.call_checks import check_calls
from bulkhead.gateway.app.installation_checks import check_installations
from bulkhead.gateway.app.model_checks import Assistant, assistants_of, check_models
from bulkhead.gateway.app.pause import check_pause
from bulkhead.gateway.app.platforms import check_sandbox_address
from bulkhead.gateway.app.search import open_search
from bulkhead.gateway.app.server_checks import check_servers
from bulkhead.gateway.base.settings import Settings, SettingsError, unknown_variables
from bulkhead.gateway.db.errors import StoreError
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.installed import FEATURES
from bulkhead.gateway.operations.tables import open_database
from bulkhead.gateway.operations.tenant_file.server_trials import Trials
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring
from bulkhead.gateway.services.secrets.vault import Vault, every_compartments_secrets
from bulkhead.routing.places import Space


async def examine(settings: Settings) -> AsyncIterator[Check]:
    for line in unknown_variables():
        yield Check("Settings", False, line)
    for check in await _check_platforms(settings):
        yield check
    assistants: list[Assistant] = []
    try:
        with closing(open_database(settings)) as db:
            for check in [*_check_database(settings, db), *_check_embeddings(settings, db)]:
                yield check
            for check in [*_check_secrets(settings, db), *_check_features(settings, db)]:
                yield check
            trials = Trials(db, Keyring(settings.home))
            for check in await check_servers(trials):
                yield check
            for check in await check_pause(db):
                yield check
            for check in check_installations(settings, db):
                yield check
            spaces = await _spaces_reached(settings)
            for space in spaces:
                yield _check_enrolled(db, space)
            for check in await check_calls(settings, db, spaces):
                yield check
            assistants = await assistants_of(trials)
    except StoreError as error:
        setting = "BULKHEAD_DATABASE_URL" if settings.database_url else "BULKHEAD_HOME"
        mend = "" if setting in str(error) else f". Check {setting}."
        yield Check("Database", False, f"{error}{mend}")
    async for check in check_models(settings, assistants):
        yield check


def _check_sandbox(settings: Settings) -> Check:
    try:
        check_sandbox_address(settings)
    except SettingsError as error:
        return Check("Platforms", False, str(error))
    detail = "No token is set, so `serve` runs the sandbox. `bulkhead init` connects one."
    return Check("Platforms", True, detail)


async def _check_platforms(settings: Settings) -> list[Check]:
    if not settings.has_platform:
        return [_check_sandbox(settings)]
    return [check for spec in settings.platforms for check in await spec.diagnose(settings)]


async def _spaces_reached(settings: Settings) -> list[Space]:
    """A platform that fails here has already been reported."""
    spaces = []
    for spec in settings.platforms:
        with suppress(PlatformError):
            spaces += await spec.spaces(settings) if spec.has_token(settings) else []
    return spaces


def _check_database(settings: Settings, db: Database) -> list[Check]:
    wall = [Check("Database wall", False, found) for found in db.backend.weaknesses()]
    if settings.database_url and not wall:
        wall = [Check("Database wall", True, "the runtime role cannot bypass row-level security")]
    return [Check("Database", True, f"{db.backend}, up to date"), *wall]


def _check_embeddings(settings: Settings, db: Database) -> list[Check]:
    if not settings.embeddings:
        return []
    try:
        open_search(settings, db)
    except SettingsError as error:
        return [Check("Embeddings", False, str(error))]
    return [Check("Embeddings", True, f"{settings.embeddings} loads")]


def _check_secrets(settings: Settings, db: Database) -> list[Check]:
    keyring, opened, problems = Keyring(settings.home), 0, []
    for label, stored in every_compartments_secrets(db):
        for secret in stored.all():
            try:
                Vault(keyring, stored).open(secret)
                opened += 1
            except KeyProblem as problem:
                mend = "Put the key file back, or set the secret again."
                problems.append(
                    Check("Secrets", False, f"{label}: {secret.name}: {problem}. {mend}")
                )
    if opened and not problems:
        return [Check("Secrets", True, f"{keyring.path} opens {counted(opened, 'secret')}")]
    return problems


def _check_features(settings: Settings, db: Database) -> list[Check]:
    examinations = [examine for feature in FEATURES for examine in feature.checks]
    with db.transaction(read_only=True) as tx:
        return [
            replace(check, detail=f"{tenant.name}: {check.detail}")
            for examine in examinations
            for tenant in tx.tenants.all()
            for check in examine(settings, tx.tenant(tenant.id))
        ]


def _check_enrolled(db: Database, space: Space) -> Check:
    with db.transaction(read_only=True) as tx:
        tenant = tx.tenants.of_space(space)
        if tenant is None:
            mend = "is in no tenant: run `bulkhead init`, or add it to a tenant file's `spaces`."
            return Check("Space", False, f"{space} {mend}")
        bindings = counted(len(tx.tenant(tenant.id).bindings.set_up(space)), "binding")
    return Check("Space", True, f"{space} is in tenant {tenant.name}, with {bindings}")
