"""What the commands for profiles and for blocks have in common: both keep versions of a text."""

from bulkhead.adapters.markdown import code_block
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call

_SHOWN_IN_CHAT = 6_000


def quoted(call: Call, noun: str, text: str) -> str:
    if call.chat and len(text) > _SHOWN_IN_CHAT:
        return code_block(text[:_SHOWN_IN_CHAT]) + f"\n\nThe shell’s `{noun} show` has the rest."
    return code_block(text)


def overtaken(call: Call, noun: str, name: str, version: int, newest: str, yours: str) -> Refusal:
    """For a form that was opened at an earlier version. It gives back what was typed."""
    parts = [
        f"I have not saved that, as the {noun} is now at version {version}:",
        quoted(call, noun, newest),
        "You wrote:",
        code_block(yours),
        f"To go on from the newer version, run `{noun} edit {name}` again.",
    ]
    return Refusal("\n\n".join(parts))
