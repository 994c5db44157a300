"""The links that `connect` hands out. Each works once, for ten minutes, in this process."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cachetools import TTLCache

if TYPE_CHECKING:
    from bulkhead.gateway.tools.oauth import SignIn

MINUTES = 10
_MOST_OPEN = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Invitation:
    sign_in: "SignIn"
    server: str
    beneficiary: str
    """Who will be able to use the account, in plain words."""
    author: str
    still_holds: Callable[[], Awaitable[bool]]
    """Whether its author could ask for it now, for the same compartment."""


class Invitations:
    """Each is found by a token: first the link's, and then that of the browser that spent it."""

    def __init__(self) -> None:
        self._open: TTLCache[str, Invitation] = TTLCache(_MOST_OPEN, MINUTES * 60)

    def add(self, invitation: Invitation, kind: str = "link") -> str:
        token = secrets.token_urlsafe(32)
        self._open[f"{kind}/{token}"] = invitation
        return token

    def get(self, token: str) -> Invitation | None:
        return self._open.get(f"link/{token}")

    def take(self, token: str, kind: str = "link") -> Invitation | None:
        return self._open.pop(f"{kind}/{token}", None)
