"""Asks a profile's model one question, with its persona and one source's parts and nothing else."""

from bulkhead.gateway.contracts.context import Proposed
from bulkhead.gateway.engine.agent.models import Models
from bulkhead.gateway.engine.agent.request import Payer, Request
from bulkhead.gateway.engine.prompt.instructions import instructions
from bulkhead.gateway.services.prompt.entries import Entry, data_entry
from bulkhead.gateway.services.prompt.quoting import labelled
from bulkhead.routing.bindings import Profile


async def answer_from(
    models: Models, payer: Payer, profile: Profile, proposed: Proposed, question: str
) -> str:
    """Raises `NoAnswer`."""
    entries = [
        *data_entry(part.as_text() for part in proposed.parts),
        Entry("user", labelled("Message from an admin", question)),
    ]
    told = instructions(profile.persona, outsiders_read=False, sources=[proposed.instructions])
    return (await models.respond(profile, Request(told, entries, payer=payer))).text
