"""One click each: the first minute, in an order that shows a feature and then its wall."""

from dataclasses import dataclass

from bulkhead.adapters.sandbox.demo import ACME, ADMIN, GLOBEX, GUEST, MEMBER, RANDOM
from bulkhead.routing.ids import ChannelId, UserId


@dataclass(frozen=True, slots=True)
class Step:
    label: str
    person: UserId
    channel: ChannelId
    text: str
    lesson: str
    """What to notice afterwards."""
    in_thread: bool = False
    """Whether it continues the channel's latest thread."""


TOUR = (
    Step(
        "Tell Acme a secret",
        MEMBER.id,
        ACME.id,
        "@bulkhead Acme’s launch is on 14 March. It is still a secret.",
        "The channel’s binding chose the profile and the compartment.",
    ),
    Step(
        "Ask in its thread",
        MEMBER.id,
        ACME.id,
        "@bulkhead When is the launch?",
        "A thread is one session, so the assistant is given the secret again.",
        in_thread=True,
    ),
    Step(
        "Ask over at Globex",
        MEMBER.id,
        GLOBEX.id,
        "@bulkhead When is Acme’s launch?",
        "The same bot and profile, but another compartment: nothing of Acme’s reaches it.",
    ),
    Step(
        "Ask as a guest",
        GUEST.id,
        GLOBEX.id,
        "@bulkhead What is Globex working on?",
        "A binding also says who may speak. By default, guests may not.",
    ),
    Step(
        "Ask with no binding",
        MEMBER.id,
        RANDOM.id,
        "@bulkhead Is anyone there?",
        "There is no default assistant. With no binding, no model is called.",
    ),
    Step(
        "Bind it as the admin",
        ADMIN.id,
        RANDOM.id,
        "/bulkhead bind support",
        "Mention @bulkhead here now. To close the channel, send /bulkhead unbind.",
    ),
)
