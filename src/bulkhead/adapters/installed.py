"""The one list of platforms."""

from bulkhead.adapters.discord import spec as discord
from bulkhead.adapters.discord.settings import DiscordSettings
from bulkhead.adapters.sandbox import spec as sandbox
from bulkhead.adapters.slack import spec as slack
from bulkhead.adapters.slack.settings import SlackSettings
from bulkhead.adapters.spec import PlatformSpec


class InstalledSettings(DiscordSettings, SlackSettings):
    @property
    def platforms(self) -> list[PlatformSpec["InstalledSettings"]]:
        """Those that the operator has chosen."""
        return [spec for spec in PLATFORMS if spec.is_set(self)]

    @property
    def has_platform(self) -> bool:
        return bool(self.platforms)


PLATFORMS: tuple[PlatformSpec[InstalledSettings], ...] = (slack.SPEC, discord.SPEC)
DEMO: PlatformSpec[InstalledSettings] = sandbox.SPEC
"""It is served when no other is chosen."""
SPECS = {spec.platform: spec for spec in (*PLATFORMS, DEMO)}
