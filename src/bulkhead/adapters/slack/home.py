"""The app's Home tab, which one person alone sees."""

import structlog

from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.markdown import render
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack.markdown import SLACK
from bulkhead.adapters.slack.read_back import joined_conversations
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Conversation
from bulkhead.routing.ids import UserId

log = structlog.get_logger()

_UNAVAILABLE = "I cannot show this just now. Please open it again in a minute."


async def publish_home(workspace: Workspace, event: Json, receiver: Receiver) -> None:
    """Written anew each time that it is opened, so it never outlasts a change by long."""
    user = UserId(event["user"])
    try:
        dm = (await workspace.installation()).address(event["channel"])
        ours = await joined_conversations(workspace)
        theirs = await joined_conversations(workspace, user)
        shared = [
            location
            for address, location in ours.items()
            if address in theirs and location.kind is Conversation.CHANNEL
        ]
        parts = await receiver.home(dm, user, shared)
    except PlatformError as error:
        log.warning("slack_home_not_read", error=str(error))
        parts = [_UNAVAILABLE]
    blocks = [block for part in parts for block in [{"type": "divider"}, *_sections(part)]]
    try:
        view = {"type": "home", "blocks": blocks[1:]}
        await workspace.api.call("views.publish", user_id=user, view=view)
    except PlatformError as error:
        log.warning("slack_home_not_published", error=str(error))


def _sections(markdown: str) -> list[Json]:
    return [
        {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
        for text in render(markdown, SLACK, live_links=False)
    ]
