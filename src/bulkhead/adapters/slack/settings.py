"""The Slack app, as the operator has described it."""

from dataclasses import dataclass

from pydantic import Field, SecretStr

from bulkhead.adapters.spec import PlatformSettings, reveal

EVENTS_PATH = "/slack/events"
INSTALL_PATH = "/slack/install"
CALLBACK_PATH = "/slack/installed"


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class SlackApp:
    bot_token: str = ""
    app_token: str = ""
    signing_secret: str = ""
    client_id: str = ""
    client_secret: str = ""
    authorizations_token: str = ""
    public_url: str | None = None
    api_url: str | None = None

    @property
    def is_set(self) -> bool:
        return bool(self.bot_token or self.app_token or self.signing_secret or self.uses_oauth)

    @property
    def uses_http(self) -> bool:
        """With Socket Mode on, Slack sends nothing over HTTP, so an app token decides."""
        return bool(self.signing_secret and not self.app_token)

    @property
    def uses_oauth(self) -> bool:
        return bool(self.client_id or self.client_secret)

    @property
    def oauth_problem(self) -> str | None:
        """What to mend, if it is half set up."""
        needed = {
            "SLACK_CLIENT_ID": self.client_id,
            "SLACK_CLIENT_SECRET": self.client_secret,
            "BULKHEAD_PUBLIC_URL": self.public_url,
            "SLACK_SIGNING_SECRET or SLACK_APP_TOKEN": self.signing_secret or self.app_token,
        }
        if self.uses_oauth and (unset := [name for name, value in needed.items() if not value]):
            return f"To let workspaces install the Slack app, set {', and '.join(unset)}."
        return None


class SlackSettings(PlatformSettings):
    slack_bot_token: SecretStr | None = Field(None, validation_alias="SLACK_BOT_TOKEN")
    """The bot's token, which starts `xoxb-`."""
    slack_app_token: SecretStr | None = Field(None, validation_alias="SLACK_APP_TOKEN")
    """The app-level token for Socket Mode, which starts `xapp-`."""
    slack_signing_secret: SecretStr | None = Field(None, validation_alias="SLACK_SIGNING_SECRET")
    """In place of `SLACK_APP_TOKEN`, to take Slack's events over HTTP."""
    slack_client_id: str | None = Field(None, validation_alias="SLACK_CLIENT_ID")
    """To let any workspace install the app. It needs the next, and `BULKHEAD_PUBLIC_URL`."""
    slack_client_secret: SecretStr | None = Field(None, validation_alias="SLACK_CLIENT_SECRET")
    """The app's client secret."""
    slack_authorizations_token: SecretStr | None = Field(
        None, validation_alias="SLACK_AUTHORIZATIONS_TOKEN"
    )
    """An app-level token with `authorizations:read`, for channels that such workspaces share."""
    slack_api_url: str | None = Field(None, validation_alias="SLACK_API_URL")
    """Another address for Slack's Web API."""

    @property
    def slack(self) -> SlackApp:
        return SlackApp(
            bot_token=reveal(self.slack_bot_token),
            app_token=reveal(self.slack_app_token),
            signing_secret=reveal(self.slack_signing_secret),
            client_id=self.slack_client_id or "",
            client_secret=reveal(self.slack_client_secret),
            authorizations_token=reveal(self.slack_authorizations_token),
            public_url=self.public_url,
            api_url=self.slack_api_url,
        )
