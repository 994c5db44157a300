"""Decisions in words, as Markdown."""

from collections.abc import Callable

from bulkhead.routing.bindings import Compartment, State
from bulkhead.routing.decisions import Chain, Decision, Reason, Routed
from bulkhead.routing.places import Place, PlaceKind
from bulkhead.routing.scope import Scope

REFUSALS = {
    Reason.LOOKUP_FAILED: (
        "I could not check where we are, so I left your message unread. Please send it again."
    ),
    Reason.UNKNOWN_CONVERSATION: (
        "I cannot tell what kind of conversation this is. Invite me, or ask in a channel or a DM."
    ),
    Reason.NO_HOME: (
        "I do not know which server this DM belongs to. "
        "Run `/bulkhead home` in that server, then write to me again."
    ),
    Reason.NOT_ENROLLED: (
        "I am not set up for this workspace or server. "
        "Whoever runs me can enrol it with `bulkhead init` or `bulkhead space create`."
    ),
    Reason.UNBOUND: (
        "I am not set up here yet. An admin can run `/bulkhead bind` (for DMs, with `place=dms`)."
    ),
    Reason.CLOSED: "I have been switched off here. An admin can run `/bulkhead bind`.",
    Reason.DM_CLOSED: (
        "Your own compartment was closed or erased. To start again, write `!reopen` here."
    ),
    Reason.PAUSED: "I am paused here. An admin can run `/bulkhead resume`.",
    Reason.WIDENED: (
        "More people can read this channel than when I was set up, so I have paused. "
        "An admin can run `/bulkhead bind` in the channel."
    ),
    Reason.DOOR_EXPOSED: (
        "This channel is one person's private door, and someone else could read it, so I have "
        "paused. Once they are alone here, they can run `account accept` again."
    ),
    Reason.LINK_SUSPENDED: (
        "You use the compartment of a linked account, and that account is suspended. "
        "`account unlink` gives you your own back."
    ),
    Reason.SHARED_CHANNEL: (
        "This channel is shared with another organisation, so it needs a binding of its own. "
        "An admin can run `/bulkhead bind`."
    ),
    Reason.WRONG_AUDIENCE: (
        "I was set up here for other readers than this channel has. "
        "An admin can run `/bulkhead bind` with a new compartment."
    ),
    Reason.EARLIER_EPOCH: (
        "The set-up here changed after you wrote that, so I left it unread. Please send it again."
    ),
    Reason.MUTED: (
        "Staff have taken over this thread. To bring me back, they mention me with `!mute off`."
    ),
    Reason.SUSPENDED: (
        "Your account is not active in the workspace or server that I serve here. "
        "Please ask one of its admins."
    ),
    Reason.PERSON_SUSPENDED: "An admin has suspended your use of me. Please ask one of them.",
    Reason.COMPARTMENT_SUSPENDED: (
        "The compartment that I serve here is suspended. An admin can run `compartment resume`."
    ),
    Reason.SPACE_SUSPENDED: (
        "I am suspended in this workspace or server. "
        "In chat, an admin can run `space show` to see why, and `space resume`."
    ),
    Reason.TENANT_SUSPENDED: (
        "I am suspended for this organisation. "
        "In chat, a tenant admin can run `tenant show` to see why, and `tenant resume`."
    ),
    Reason.NOT_ADMITTED: (
        "I am not set up to answer you here. An admin can change that with "
        "the `admit` option of `/bulkhead bind`."
    ),
    Reason.TOO_LONG: "That message is too long for me. Please send a shorter one.",
    Reason.BUSY: (
        "Too many messages are waiting for me here, so I am leaving new ones unread. "
        "Please send yours again once I have caught up."
    ),
}

_STATES = {
    State.ACTIVE: "bound",
    State.PAUSED: "paused",
    State.CLOSED: "closed",
    State.INHERITS: "no binding",
}


def place_name(place: Place) -> str:
    """For someone in the place's own space."""
    match place.kind:
        case PlaceKind.SPACE:
            return "the whole space"
        case PlaceKind.DMS:
            return "DMs"
        case PlaceKind.CATEGORY:
            return f"category <#{place.category}>"
        case PlaceKind.CHANNEL:
            return f"<#{place.channel}>"
        case PlaceKind.THREAD if place.space.traits.threads_are_channels:
            return f"thread <#{place.thread}> in <#{place.channel}>"
        case PlaceKind.THREAD:
            return f"thread `{place.thread}` in <#{place.channel}>"


def full_place_name(place: Place) -> str:
    return f"`{place}`"


def compartment_name(compartment: Compartment) -> str:
    return "your personal compartment" if compartment.owner else f"compartment `{compartment.name}`"


def describe_scope(scope: Scope) -> str:
    return f"profile `{scope.profile.name}`, {compartment_name(scope.compartment)}"


def describe_chain(chain: Chain, name: Callable[[Place], str] | None = None) -> str:
    return " → ".join(
        f"{name(link.place) if name else link.place.kind} ({_STATES[link.state]})" for link in chain
    )


def explain(decision: Decision) -> str:
    if isinstance(decision, Routed):
        verdict = f"Served by {describe_scope(decision.scope)}."
    elif decision.reason is Reason.CHATTER:
        verdict = "Not addressed to the bot, so neither answered nor stored."
    else:
        verdict = f"Refused ({decision.reason}): {REFUSALS[decision.reason]}"
    return f"{verdict}\n\nRoute: {describe_chain(decision.chain)}" if decision.chain else verdict
