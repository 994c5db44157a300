"""Downloads attachments, and uploads files."""

from bulkhead.adapters.errors import LookupFailed, Rejected, TooLarge
from bulkhead.adapters.slack.messages import read_message
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.adapters.transfers import FileHosts
from bulkhead.routing.envelopes import Address, Attachment
from bulkhead.routing.ids import MessageId

_ORIGINS = (
    "https://files.slack.com",
    "https://files-origin.slack.com",
    "https://slack-files.com",
    "https://files.slack-gov.com",
)


class Files:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._client = workspace.api.client
        self._hosts = FileHosts((*_ORIGINS, self._client.base_url), self._client.proxy)

    async def download(self, file_id: str, limit: int) -> bytes:
        """An event from a Slack Connect channel has no more than the id, so ask for the rest."""
        file = (await self._workspace.api.look_up("files.info", file=file_id))["file"]
        if (file.get("size") or 0) > limit:
            raise TooLarge
        authorised = {"Authorization": f"Bearer {self._client.token}"}
        url = file.get("url_private_download") or file.get("url_private") or ""
        content, kind = await self._hosts.get(url, limit, authorised)
        if kind == "text/html" and len(content) != file.get("size"):
            raise LookupFailed("Slack sent its sign-in page; the app may lack `files:read`")
        return content

    async def attached_to(self, at: Address, message: MessageId) -> tuple[Attachment, ...]:
        installation = await self._workspace.installation()
        page = await self._workspace.api.look_up(
            "conversations.replies",
            channel=at.channel,
            ts=at.thread or message,
            oldest=message,
            latest=message,
            inclusive=True,
        )
        for raw in page.get("messages", ()):
            if raw["ts"] == message and (found := read_message(raw, at.channel, installation)):
                return found.attachments
        raise LookupFailed("conversations.replies: the message is not listed")

    async def upload(self, to: Address, name: str, content: bytes) -> None:
        if not (await self._workspace.installation()).holds(to):
            raise Rejected(f"upload: no token for workspace {to.space}")
        api = self._workspace.api
        slot = await api.submit("files.getUploadURLExternal", filename=name, length=len(content))
        await self._hosts.post(slot["upload_url"], content)
        await api.call(
            "files.completeUploadExternal",
            files=[{"id": slot["file_id"], "title": name}],
            channel_id=to.channel,
            thread_ts=to.thread,
        )
