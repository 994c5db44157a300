"""The web client that Bolt's OAuth flow and the token rotator are given."""

from typing import Any

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bulkhead.adapters.slack.api import Api


class LentClient(AsyncWebClient):
    """It raises our errors, which pass through them. They would swallow Slack's, and its reason."""

    def __init__(self, api: Api) -> None:
        super().__init__(base_url=api.client.base_url, logger=api.client.logger)
        self._api = api.with_token("")

    async def api_call(self, api_method: str, **how: Any) -> AsyncSlackResponse:
        return await self._api.request(api_method, **how)
