"""The Slack app, as the operator has described it."""

from dataclasses import dataclass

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
