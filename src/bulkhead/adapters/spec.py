"""All that the gateway knows of a platform: each adapter's `spec` module exports one `SPEC`.

Every command loads the specs, so a spec imports its platform's library only inside its methods.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, SecretStr

from bulkhead.adapters.grants import Grants
from bulkhead.adapters.listing import ListedSpace
from bulkhead.adapters.protocol import Adapter, Check
from bulkhead.routing.ids import Platform, RoleId
from bulkhead.routing.places import Space

if TYPE_CHECKING:
    from aiohttp import web

    from bulkhead.adapters.markdown import Target


class PlatformSettings(BaseModel):
    """A platform's variables, which the gateway's `Settings` inherit."""

    model_config = ConfigDict(use_attribute_docstrings=True, frozen=True)

    if TYPE_CHECKING:
        public_url: str | None = None  # The gateway declares this one.


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value().strip() if secret else ""


@dataclass(frozen=True, slots=True)
class Found:
    """A space that the operator wants enrolled."""

    space: Space
    name: str
    staff_roles: tuple[RoleId, ...] = ()


class Terminal(Protocol):
    """How `bulkhead init` talks to the operator."""

    def say(self, text: str) -> None: ...

    def confirm(self, question: str, *, default: bool) -> bool: ...

    def ask(self, question: str) -> str: ...

    def ask_secret(self, question: str) -> str: ...

    def ask_for_some(self, question: str, names: Sequence[str]) -> list[int]:
        """The positions of those chosen."""

    def all_pass(self, checks: list[Check]) -> bool:
        """Shows each failure and warning."""

    def save(self, variable: str, value: str) -> None: ...


S = TypeVar("S", bound=PlatformSettings, contravariant=True)


class PlatformSpec(ABC, Generic[S]):
    """`S` is the platform's own settings. The defaults suit one that has nothing to set up."""

    platform: Platform
    token_variable: str | None = None
    """The one to suggest to an operator who has set none."""

    @property
    def markdown(self) -> "Target | None":
        """What its messages are written in. `None` if it shows Markdown as it is."""
        return None

    # Serving

    @abstractmethod
    def is_set(self, settings: S) -> bool:
        """Whether the operator has chosen it, even if some of its settings are missing."""

    @abstractmethod
    def open(self, settings: S, grants: Grants) -> Adapter:
        """Connects to nothing until the adapter runs."""

    def problem(self, settings: S) -> str | None:
        """What to mend before it can serve."""
        return None

    def takes_installations(self, settings: S) -> bool:
        """Whether spaces install it themselves, each granting a token of its own."""
        return False

    def add_routes(self, app: "web.Application", adapter: Adapter, settings: S) -> None:
        """`adapter` is one that `open` gave."""
        return

    # Setting up

    def connect(self, settings: S, terminal: Terminal, enrolled: Collection[Space]) -> list[Found]:
        """Its part of `bulkhead init`. Raises `Misconfigured` if it cannot go on."""
        return []

    async def diagnose(self, settings: S) -> list[Check]:
        """Its part of `bulkhead doctor`."""
        return []

    def has_token(self, settings: S) -> bool:
        """Whether `spaces` and `survey` have one to ask with."""
        return False

    async def spaces(self, settings: S) -> list[Space]:
        """Those that the token opens. Raises `PlatformError`."""
        return []

    async def survey(self, settings: S) -> list[ListedSpace]:
        """The same, with their channels. It takes no events from a gateway that is running."""
        return []
