"""Chooses the adapters. Each is imported only when chosen, as its library is slow to load."""

from ipaddress import ip_address

from bulkhead.adapters.protocol import Adapter
from bulkhead.adapters.sandbox.adapter import SandboxAdapter
from bulkhead.adapters.sandbox.demo import BARE_TENANT_FILE, SPACE, TENANT_FILE
from bulkhead.gateway.base.settings import Settings, SettingsError, reveal
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.model import parse_tenant_file
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.slack_grants import StoredGrants


def open_adapters(settings: Settings, db: Database) -> list[Adapter]:
    adapters: list[Adapter] = []
    if settings.slack.is_set:
        adapters.append(_open_slack(settings, db))
    if settings.discord_token:
        from bulkhead.adapters.discord.adapter import DiscordAdapter

        urls = settings.discord_api_url, settings.discord_gateway_url
        adapters.append(
            DiscordAdapter(reveal(settings.discord_token), *urls, settings.discord_shards)
        )
    return adapters or [_open_sandbox(settings, db)]


def check_sandbox_address(settings: Settings) -> None:
    """Raises `SettingsError`."""
    if not _is_loopback(settings.host):
        raise SettingsError(
            "With no platform token Bulkhead serves its sandbox, which has no sign-in. "
            "Set BULKHEAD_HTTP to a loopback address, or set a platform's tokens."
        )


def _open_slack(settings: Settings, db: Database) -> Adapter:
    from bulkhead.adapters.slack.adapter import SlackAdapter

    app = settings.slack
    if problem := app.oauth_problem:
        raise SettingsError(problem)
    return SlackAdapter(app, StoredGrants(db, Keyring(settings.home)) if app.uses_oauth else None)


def _open_sandbox(settings: Settings, db: Database) -> SandboxAdapter:
    check_sandbox_address(settings)
    with db.transaction(read_only=True) as tx:
        seeded = tx.tenants.of_space(SPACE) is not None
    apply(db, parse_tenant_file(BARE_TENANT_FILE if seeded else TENANT_FILE))
    return SandboxAdapter()


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
