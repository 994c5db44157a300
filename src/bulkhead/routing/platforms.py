"""How the platforms differ. Shared code asks for a trait, and never which platform it is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bulkhead.routing.ids import MalformedId, Platform


@dataclass(frozen=True, slots=True)
class IdShape:
    pattern: str
    description: str

    def check(self, ids: Iterable[str | None]) -> None:
        """Raises `MalformedId`."""
        for value in ids:
            if value is not None and not re.fullmatch(self.pattern, value):
                raise MalformedId(f"{value!r} is not {self.description}")


@dataclass(frozen=True, slots=True, kw_only=True)
class IdShapes:
    """What an operator may write. A name in place of an id would never match."""

    space: IdShape
    channel: IdShape
    """A category's too."""
    thread: IdShape
    person: IdShape
    role: IdShape
    dm_prefix: str | None = None
    """How the id of a DM starts, if that tells it from a channel's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    """Where a trait decides who is trusted or who is shown something, its default trusts nobody."""

    name: str
    ids: IdShapes | None = None
    """`None` if any id will do."""
    members_are_staff: bool = False
    """Whether only the organisation's own people can be full members of a space."""
    has_everyone_role: bool = False
    """Whether a role with the space's own id holds all of its members."""
    private_replies_stay_in_place: bool = False
    """Otherwise they go by DM, and would reach someone who cannot read the place."""
    has_categories: bool = False
    threads_are_channels: bool = False
    """Whether a thread has an id like a channel's, by which it is addressed, linked and listed."""
    has_private_threads: bool = False
    splits_slash_commands: bool = False
    """Whether some first words are slash commands of their own."""
    dms_name_their_space: bool = True
    """Otherwise a person has one DM for all spaces, and chooses which it belongs to."""
    upload_bytes: int | None = None
    """The largest file that the bot may send, if that is less than the gateway's own limit."""
    how_to_be_alone: str = ""
    """How to make a channel that one person and the bot alone can read, in Markdown."""
    who_reads_anyway: str = ""
    """A warning about those who can read even such a channel, in Markdown."""
    names_each_post: bool = False
    """Whether a post can go under another name and picture than the bot's."""
    channel_link: str = ""
    thread_link: str = ""
    """Web addresses, with `{space}`, `{channel}` and `{thread}`."""
    is_demo: bool = False
    """It has no sign-in, so it serves the demo tenant alone, and needs no model."""


_SLACK = Traits(
    name="Slack",
    ids=IdShapes(
        space=IdShape(r"T[A-Z0-9]+", "a Slack id of a workspace, as in T0001"),
        channel=IdShape(r"[CG][A-Z0-9]+", "a Slack id of a channel, as in C0001"),
        thread=IdShape(r"\d{10}\.\d{6}", "a Slack thread, as in 1700000000.000100"),
        person=IdShape(r"[UW][A-Z0-9]+", "a Slack id of a person, as in U0001"),
        role=IdShape(r"S[A-Z0-9]+", "a Slack id of a user group, as in S0001"),
        dm_prefix="D",
    ),
    members_are_staff=True,
    private_replies_stay_in_place=True,
    names_each_post=True,
    channel_link="https://app.slack.com/client/{space}/{channel}",
    thread_link="https://app.slack.com/client/{space}/{channel}/thread/{channel}-{thread}",
    how_to_be_alone="Other apps count as readers, and so does an organisation it is shared with.",
)

_SNOWFLAKE = IdShape(r"[1-9][0-9]*", "a Discord id, which is all digits")
_DISCORD = Traits(
    name="Discord",
    ids=IdShapes(
        space=_SNOWFLAKE, channel=_SNOWFLAKE, thread=_SNOWFLAKE, person=_SNOWFLAKE, role=_SNOWFLAKE
    ),
    has_everyone_role=True,
    has_categories=True,
    threads_are_channels=True,
    has_private_threads=True,
    splits_slash_commands=True,
    dms_name_their_space=False,
    upload_bytes=10_000_000,
    channel_link="https://discord.com/channels/{space}/{channel}",
    thread_link="https://discord.com/channels/{space}/{thread}",
    how_to_be_alone=(
        "In its permissions, deny **View Channel** to `@everyone`, and allow it to no other "
        "member, bot or role."
    ),
    who_reads_anyway=(
        "**This server's owner and administrators can always read this channel,** and so "
        "whatever I say here from your compartment."
    ),
)

_SANDBOX = Traits(
    name="The sandbox",
    members_are_staff=True,
    private_replies_stay_in_place=True,
    names_each_post=True,
    is_demo=True,
)

TRAITS = {Platform.SLACK: _SLACK, Platform.DISCORD: _DISCORD, Platform.SANDBOX: _SANDBOX}
"""There is no fallback: a platform that is left out can serve nobody."""
