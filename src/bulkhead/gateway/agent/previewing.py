"""Asks a profile's model one question, with its persona and some blocks and nothing else."""

from collections.abc import Sequence

from bulkhead.gateway.agent.models import Models
from bulkhead.gateway.agent.request import Account, Request
from bulkhead.gateway.memory.blocks import Held
from bulkhead.gateway.memory.entries import Entry, data_entry
from bulkhead.gateway.memory.instructions import instructions
from bulkhead.gateway.memory.quoting import labelled
from bulkhead.routing.bindings import Profile


async def answer_from_blocks(
    models: Models, account: Account, profile: Profile, blocks: Sequence[Held], question: str
) -> str:
    """Raises `NoAnswer`."""
    entries = [
        *data_entry(held.as_text() for held in blocks),
        Entry("user", labelled("Message from an admin", question)),
    ]
    told = instructions(profile.persona, outsiders_read=False, has_blocks=True)
    return (await models.respond(profile, Request(told, entries, account=account))).text
