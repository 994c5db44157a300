"""How a command is declared, invoked and answered, on any platform."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import UserId

ROOT = "bulkhead"
"""Every command starts `/bulkhead`."""

MAX_ACTION_LENGTH = 56
"""Discord keeps 100 characters with a button or form, and the address takes the rest."""


@dataclass(frozen=True, slots=True)
class Option:
    """Every option is text."""

    name: str
    help: str
    required: bool = False
    choices: tuple[str, ...] = ()
    completes: bool = False
    """Whether `Receiver.complete` has suggestions for it."""
    takes_rest: bool = False
    """When typed, it is the rest of the line, quotes and all."""


@dataclass(frozen=True, slots=True)
class CommandSpec:
    verb: str
    """One word, or a group and a word: `profile create`."""
    help: str
    options: tuple[Option, ...] = ()
    listed: bool = True
    """False for a verb that only buttons carry."""


class Via(StrEnum):
    SLASH = "slash"
    MESSAGE = "message"
    BUTTON = "button"
    FORM = "form"


@dataclass(frozen=True, slots=True, kw_only=True)
class Invocation:
    """A slash command, a pressed button or a submitted form: all are a command to the gateway."""

    address: Address
    user: UserId
    via: Via
    line: str
    """What follows `/bulkhead`, or the button's or form's action. Mentions as in `Message.text`."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Options that arrived already apart: Discord's options, or a form's fields."""
    message: Message | None = None
    """The one that it was written in, which may have files."""


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    action: str
    """The command line that pressing it invokes, with the presser's own rights."""
    primary: bool = False


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    label: str


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    label: str
    value: str = ""
    max_length: int = 3000
    """Slack's limit for a text input."""
    required: bool = True
    multiline: bool = True
    choices: tuple[Choice, ...] = ()
    """They make it a picker. If they are more than the platform shows, the value is typed."""


@dataclass(frozen=True, slots=True)
class Form:
    """Submitting invokes `action`, with the fields as values. Discord shows five at most."""

    title: str
    action: str
    fields: tuple[Field, ...]


@dataclass(frozen=True, slots=True)
class Reply:
    """A command's result, for the caller's eyes alone."""

    text: str
    """Markdown. Beside a form, it is shown only where the form cannot be opened."""
    buttons: tuple[Button, ...] = ()
    form: Form | None = None
    spends_buttons: bool = False
    """The pressed button has done its work, so its message should lose its buttons."""
