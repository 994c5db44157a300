"""Which of many installations a payload is for."""

import structlog

from bulkhead.adapters.slack.api import Api, Declined
from bulkhead.adapters.slack.organisations import Organisations, organisation_of
from bulkhead.adapters.slack.wire import Json, channel_of, workspace_of

log = structlog.get_logger()


async def addressees(app_level: Api, organisations: Organisations, body: Json) -> list[str]:
    """Workspaces' ids. Raises `RateLimited`, `OutcomeUnknown` or `LookupFailed`.

    When several in one shared channel have the app, Slack sends one event and names any one.
    """
    found: set[str | None] = set()
    if organisation := organisation_of(body):
        found.update(await organisations.addressees(organisation, body))
    else:
        found.add(workspace_of(body))
    if _may_concern_others(body):
        found |= await _all_that_see(app_level, body["event_context"])
    return sorted(filter(None, found))


def _may_concern_others(body: Json) -> bool:
    if not (body.get("is_ext_shared_channel") and body.get("event_context") and channel_of(body)):
        return False
    event = body["event"]
    return not (event.get("message") or event).get("bot_id")


async def _all_that_see(app_level: Api, event_context: str) -> set[str]:
    found: set[str] = set()
    cursor = None
    while app_level.client.token:
        try:
            page = await app_level.call(
                "apps.event.authorizations.list", event_context=event_context, cursor=cursor
            )
        except Declined as error:
            log.warning("slack_authorizations_not_listed", error=str(error))
            break
        listed = page.get("authorizations", ())
        found |= {each["team_id"] for each in listed if each.get("is_bot") and each.get("team_id")}
        if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            break
    return found
