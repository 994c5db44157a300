"""The ways a platform call fails. No platform library's exception leaves its adapter."""

from bulkhead.routing.envelopes import Message


class PlatformError(Exception):
    """Its text is safe to log: no token and nothing that a person wrote."""


class Misconfigured(PlatformError):
    """A bad token or a missing intent. The text is one line that says how to mend it."""


class TokenRefused(Misconfigured):
    """The platform itself says that the token is no good."""


class LookupFailed(PlatformError):
    """The platform did not say. Asking again may work. The text names the call and its error."""

    def __init__(self, text: str, *, retry_after: float | None = None) -> None:
        super().__init__(text)
        self.retry_after = retry_after
        """Seconds that the platform said to wait."""


class PartlyRead(LookupFailed):
    """The platform gave some of a history, and then failed."""

    def __init__(self, cause: LookupFailed, messages: list[Message]) -> None:
        super().__init__(str(cause), retry_after=cause.retry_after)
        self.messages = messages
        """What the reading would have returned, had there been no more."""


class RateLimited(PlatformError):
    """Nothing happened. Try again after `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:g}s")
        self.seconds = seconds


class Rejected(PlatformError):
    """Nothing happened, and trying again will not help."""


class OutcomeUnknown(PlatformError):
    """The call may or may not have taken effect: a 5xx, a time-out or a cut connection."""


class TooLarge(PlatformError):
    """A download passed its limit, and was broken off."""


def describe(error: BaseException) -> str:
    """For a log. Any exception but ours may quote a message or a token."""
    return str(error) if isinstance(error, PlatformError) else type(error).__name__
