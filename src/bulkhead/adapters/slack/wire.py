"""Slack's JSON, its timestamps, and the workspace that a payload was sent to."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

Json = dict[str, Any]


def time_of(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)


def order_of(ts: str) -> Decimal:
    """A timestamp is also an id, so it is compared without rounding."""
    return Decimal(ts)


def channel_of(body: Json) -> str | None:
    """Of an event. Some kinds have none, or a whole description in its place."""
    channel = (body.get("event") or {}).get("channel")
    return channel if isinstance(channel, str) else None


def workspace_of(body: Json) -> str | None:
    """In Slack Connect the outer team can be the other organisation's, so it comes last."""
    authorization = (body.get("authorizations") or [{}])[0]
    workspace: str | None = (
        authorization.get("team_id")
        or (body.get("view") or {}).get("app_installed_team_id")
        or (body.get("team") or {}).get("id")
        or body.get("team_id")
    )
    return workspace
