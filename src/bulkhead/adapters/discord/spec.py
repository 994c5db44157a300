"""Discord's `PlatformSpec`."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from bulkhead.adapters.discord.settings import DiscordSettings
from bulkhead.adapters.grants import Grants
from bulkhead.adapters.listing import ListedSpace
from bulkhead.adapters.protocol import Adapter, Check
from bulkhead.adapters.spec import Found, PlatformSpec, Terminal, reveal
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Space

if TYPE_CHECKING:
    from bulkhead.adapters.markdown import Target


class _Discord(PlatformSpec[DiscordSettings]):
    platform = Platform.DISCORD
    token_variable = "DISCORD_TOKEN"

    @property
    def markdown(self) -> "Target":
        from bulkhead.adapters.discord.markdown import DISCORD

        return DISCORD

    def is_set(self, settings: DiscordSettings) -> bool:
        return self.has_token(settings)

    def open(self, settings: DiscordSettings, grants: Grants) -> Adapter:
        from bulkhead.adapters.discord.adapter import DiscordAdapter

        urls = settings.discord_api_url, settings.discord_gateway_url
        return DiscordAdapter(reveal(settings.discord_token), *urls, settings.discord_shards)

    def connect(
        self, settings: DiscordSettings, terminal: Terminal, enrolled: Collection[Space]
    ) -> list[Found]:
        from bulkhead.adapters.discord import questions

        return questions.connect(settings, terminal, enrolled)

    async def diagnose(self, settings: DiscordSettings) -> list[Check]:
        from bulkhead.adapters.discord import setup

        return await setup.diagnose(reveal(settings.discord_token), settings.discord_api_url)

    def has_token(self, settings: DiscordSettings) -> bool:
        return bool(settings.discord_token)

    async def spaces(self, settings: DiscordSettings) -> list[Space]:
        from bulkhead.adapters.discord import setup

        application = await setup.inspect(reveal(settings.discord_token), settings.discord_api_url)
        return [server.space for server in application.servers]

    async def survey(self, settings: DiscordSettings) -> list[ListedSpace]:
        from bulkhead.adapters.discord import listing

        return await listing.survey(reveal(settings.discord_token), settings.discord_api_url)


SPEC = _Discord()
