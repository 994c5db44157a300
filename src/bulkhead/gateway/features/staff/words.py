"""What staff are shown."""

from bulkhead.adapters.commands import Button
from bulkhead.gateway.services.resolution.words import full_place_name, place_name
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place, Space


def where(conversation: Place, seen_from: Space) -> str:
    """Its channel, and a link to it if its platform has links."""
    channel, traits = conversation.without_thread, conversation.space.traits
    name = place_name(channel) if channel.space == seen_from else full_place_name(channel)
    pattern = traits.thread_link if conversation.thread else traits.channel_link
    link = pattern.format(
        space=channel.space.id, channel=channel.channel, thread=conversation.thread
    )
    return f"{name} ([open the conversation]({link}))" if link else name


def review_buttons(compartment: CompartmentId, trace: str) -> tuple[Button, ...]:
    which = f"{compartment} id={trace}"
    return (
        Button("Send", f"review send {which}", primary=True),
        Button("Edit", f"review edit {which}"),
        Button("Discard", f"review discard {which}"),
    )


def hand_back_button(compartment: CompartmentId, handoff: str) -> Button:
    return Button("Hand back", f"hand-back {compartment} id={handoff}", primary=True)
