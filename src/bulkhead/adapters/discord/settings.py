"""The Discord bot, as the operator has described it."""

from pydantic import Field, PositiveInt, SecretStr

from bulkhead.adapters.spec import PlatformSettings


class DiscordSettings(PlatformSettings):
    discord_token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN")
    """The bot's token."""
    discord_api_url: str | None = Field(None, validation_alias="DISCORD_API_URL")
    """Another address for Discord's REST API."""
    discord_gateway_url: str | None = Field(None, validation_alias="DISCORD_GATEWAY_URL")
    """Another address for Discord's gateway."""
    discord_shards: PositiveInt | None = Field(None, validation_alias="DISCORD_SHARDS")
    """How many shards to run. Unset, as many as Discord recommends."""
