"""What the app asks Slack for. docs/start/slack.md says why."""

from collections.abc import Iterable

from bulkhead.adapters.errors import Misconfigured
from bulkhead.adapters.grants import Installation

REQUIRED = (
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "mpim:history",
    "mpim:read",
    "users:read",
)

OPTIONAL = {
    "app_mentions:read": "a mention that invites the bot to a channel may go unanswered",
    "chat:write.customize": "a compartment's own name and picture are not shown",
    "files:read": "attachments cannot be read",
    "files:write": "a file that the assistant writes cannot be uploaded",
    "reactions:read": "a thumb on an answer does not rate it",
    "reactions:write": "in a DM, the bot shows no sign that it is working",
    "usergroups:read": "a user group named in admit admits nobody",
}
"""Each with what is lost without it."""

ALL = sorted([*REQUIRED, *OPTIONAL])


def missing(installation: Installation, wanted: Iterable[str]) -> list[str]:
    granted = installation.scopes
    return [] if granted is None else [scope for scope in wanted if scope not in granted]


def require(installation: Installation) -> None:
    if lacking := missing(installation, REQUIRED):
        raise Misconfigured(how_to_add(lacking))


def how_to_add(scopes: Iterable[str]) -> str:
    return (
        f"The Slack app lacks {', '.join(scopes)}: add to Bot Token Scopes under "
        "OAuth & Permissions at https://api.slack.com/apps, then reinstall the app."
    )
