"""What a person's home page says: where they are served, and what is remembered about them."""

from collections.abc import Sequence

from bulkhead.adapters.commands import ROOT, Reply
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import FirstUse, Routed
from bulkhead.routing.envelopes import Location, Speaker

MEMORIES = "memory list"
"""The command whose reply, in their DM, is what is remembered about them."""

_MOST_LISTED = 50
_MOST_TRIED = 500


def where_served(
    tx: Transaction, speaker: Speaker, dm: Location, channels: Sequence[Location]
) -> str:
    """It only looks, so opening the page makes no compartment."""

    def is_served(here: Location) -> bool:
        return isinstance(peek(tx, Presence(here, speaker)), Routed | FirstUse)

    by_name = sorted(channels, key=lambda channel: channel.name)
    served = [f"- <#{here.channel}>" for here in by_name[:_MOST_TRIED] if is_served(here)]
    lines = ["- In a DM: open **Messages** above"] if is_served(dm) else []
    lines += served[:_MOST_LISTED]
    if len(served) > _MOST_LISTED:
        lines.append(f"- and {len(served) - _MOST_LISTED} more")
    if not lines:
        return "**Where you can ask me**\n\nNowhere yet. An admin can set me up in your channels."
    advice = f"In a channel, mention me with your question. `/{ROOT} help` says more."
    return "\n\n".join(["**Where you can ask me**", "\n".join(lines), advice])


def remembered(listed: Reply | None) -> str:
    """`None` for someone who has no compartment of their own."""
    parts = ["**What I remember about you**", listed.text if listed else "Nothing of your own."]
    if listed:
        parts.append(
            f"That is used only with you. In our DM, `/{ROOT} memory forget ID` removes one."
        )
    parts.append(f"A channel has a memory of its own, which `/{ROOT} {MEMORIES}` shows there.")
    return "\n\n".join(parts)
