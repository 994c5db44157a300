"""Asks a profile's model one question, with its persona and some blocks and nothing else."""

from collections.abc import Sequence

from bulkhead.gateway.engine.agent.models import Models
from bulkhead.gateway.engine.agent.request import Payer, Request
from bulkhead.gateway.engine.prompt.instructions import instructions
from bulkhead.gateway.services.prompt.entries import Entry, data_entry
from bulkhead.gateway.services.prompt.quoting import labelled
from bulkhead.routing.bindings import Profile


async def answer_from_blocks(
    models: Models, account: Payer, profile: Profile, blocks: Sequence[str], question: str
) -> str:
    """Raises `NoAnswer`."""
    entries = [
        *data_entry(blocks),
        Entry("user", labelled("Message from an admin", question)),
    ]
    told = instructions(profile.persona, outsiders_read=False, has_blocks=True)
    return (await models.respond(profile, Request(told, entries, account=account))).text
