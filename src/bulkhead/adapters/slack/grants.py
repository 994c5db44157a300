"""The tokens that workspaces grant by installing the app, and what keeps them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from bulkhead.adapters.slack.installation import Installation
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause


@dataclass(frozen=True, slots=True)
class Grant:
    installation: Installation
    token: str = field(repr=False)
    given_at: datetime


class Grants(Protocol):
    """Shared by every process. Each method raises `LookupFailed` if they are out of reach."""

    async def of(self, space: Space) -> Grant | None: ...

    async def spaces(self) -> set[Space]: ...

    async def keep(self, grant: Grant) -> None:
        """In place of the workspace's earlier one. It enrols nothing."""

    async def withdraw(self, grant: Grant, cause: Cause) -> None:
        """Delete it and suspend its space, unless the workspace has given another since."""
