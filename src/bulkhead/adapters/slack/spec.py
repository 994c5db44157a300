"""Slack's `PlatformSpec`."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from bulkhead.adapters.grants import Grants
from bulkhead.adapters.listing import ListedSpace
from bulkhead.adapters.protocol import Adapter, Check
from bulkhead.adapters.slack.settings import SlackSettings
from bulkhead.adapters.spec import Found, PlatformSpec, Terminal
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space

if TYPE_CHECKING:
    from aiohttp import web

    from bulkhead.adapters.markdown import Target


class _Slack(PlatformSpec[SlackSettings]):
    platform = Platform.SLACK
    token_variable = "SLACK_BOT_TOKEN"

    @property
    def markdown(self) -> "Target":
        from bulkhead.adapters.slack.markdown import SLACK

        return SLACK

    def is_set(self, settings: SlackSettings) -> bool:
        return settings.slack.is_set

    def open(self, settings: SlackSettings, grants: Grants) -> Adapter:
        from bulkhead.adapters.slack.adapter import SlackAdapter

        return SlackAdapter(settings.slack, grants if self.takes_installations(settings) else None)

    def problem(self, settings: SlackSettings) -> str | None:
        return settings.slack.oauth_problem

    def takes_installations(self, settings: SlackSettings) -> bool:
        return settings.slack.uses_oauth

    def add_routes(self, app: "web.Application", adapter: Adapter, settings: SlackSettings) -> None:
        from bulkhead.adapters.slack.adapter import SlackAdapter
        from bulkhead.adapters.slack.web import install

        assert isinstance(adapter, SlackAdapter)
        install(app, adapter, settings.public_url)

    def connect(
        self, settings: SlackSettings, terminal: Terminal, enrolled: Collection[Space]
    ) -> list[Found]:
        from bulkhead.adapters.slack import questions

        return questions.connect(settings.slack, terminal)

    async def diagnose(self, settings: SlackSettings) -> list[Check]:
        from bulkhead.adapters.slack import setup

        return await setup.diagnose(settings.slack)

    def has_token(self, settings: SlackSettings) -> bool:
        return bool(settings.slack.bot_token)

    async def spaces(self, settings: SlackSettings) -> list[Space]:
        from bulkhead.adapters.slack import setup

        space, _ = await setup.workspace(settings.slack.bot_token, settings.slack_api_url)
        return [space]

    async def survey(self, settings: SlackSettings) -> list[ListedSpace]:
        from bulkhead.adapters.slack import listing

        return await listing.survey(settings.slack.bot_token, settings.slack_api_url)


SPEC = _Slack()
