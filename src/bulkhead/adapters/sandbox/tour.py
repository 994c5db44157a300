"""One click each: the first minute, in an order that shows a feature and then its wall."""

from dataclasses import dataclass

from bulkhead.adapters.sandbox.demo import (
    ACME,
    ADMIN,
    GLOBEX,
    GUEST,
    INITECH,
    MEMBER,
    RANDOM,
    STAFF,
)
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
    with_spreadsheet: bool = False
    reset: str = ""
    """A command that the admin gives there first, unseen, to undo what an earlier tour did."""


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
        "Ask Acme’s handbook",
        MEMBER.id,
        ACME.id,
        "@bulkhead How long is the warranty on pumps?",
        "The answer comes from Acme’s own handbook, and names the heading that it is under.",
    ),
    Step(
        "Ask Globex’s handbook",
        MEMBER.id,
        GLOBEX.id,
        "@bulkhead How long is the warranty on pumps?",
        "Globex has a handbook too, about travel. Acme’s is out of reach, so there is no source.",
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
        reset="inherit confirm=yes",
    ),
    Step(
        "Bind it as the admin",
        ADMIN.id,
        RANDOM.id,
        "/bulkhead bind support",
        "Mention @bulkhead here now. To close the channel, send /bulkhead unbind.",
    ),
    Step(
        "Get a suggestion",
        MEMBER.id,
        ACME.id,
        "@bulkhead Note that Acme pays its invoices in euros.",
        "The assistant can only suggest. It becomes a memory if you press Save, and what you "
        "have decided once is not offered again.",
    ),
    Step(
        "See what it recalls",
        MEMBER.id,
        ACME.id,
        "@bulkhead Which currency does Acme pay in?",
        "This is a new thread. Open Context to see what was used, and where each piece came from.",
    ),
    Step(
        "Search at Globex",
        MEMBER.id,
        GLOBEX.id,
        "/bulkhead memory search euros",
        "Memory belongs to a compartment, so no search from here can find Acme’s.",
    ),
    Step(
        "Approve a refund",
        MEMBER.id,
        STAFF.id,
        "@bulkhead Refund T-1, please.",
        "This profile may look tickets up, but must ask before a refund. Press Approve or Deny.",
    ),
    Step(
        "Chart a spreadsheet",
        MEMBER.id,
        STAFF.id,
        "@bulkhead Which region grew most? Chart it.",
        "The code had this thread’s files, and no network. /bulkhead why shows it.",
        with_spreadsheet=True,
    ),
    Step(
        "Change a shared block",
        ADMIN.id,
        STAFF.id,
        "/bulkhead block edit release Release window: Monday",
        "A block is one copy of a fact that several assistants hold. It said Friday until now.",
        reset="block edit release Release window: Friday",
    ),
    Step(
        "Ask Acme’s assistant",
        MEMBER.id,
        ACME.id,
        "@bulkhead When is the release?",
        "Acme’s assistant is given the new text. Context names the block and its version.",
    ),
    Step(
        "Ask Globex’s assistant",
        MEMBER.id,
        GLOBEX.id,
        "@bulkhead When is the release?",
        "So is Globex’s, and still nothing else crosses. As the admin, /bulkhead walls lists it.",
    ),
    Step(
        "Ask under review",
        GUEST.id,
        INITECH.id,
        "@bulkhead Can we have a discount?",
        "Nothing shows here yet. Initech has review on, so its answer went to the staff channel.",
    ),
    Step(
        "Review it as staff",
        MEMBER.id,
        STAFF.id,
        "/bulkhead waiting",
        "Press Send, Edit or Discard under the answer. Only what is sent is remembered as said.",
    ),
    Step(
        "Call for a person",
        GUEST.id,
        INITECH.id,
        "/bulkhead handoff",
        "The bot now keeps out of that thread. In #staff, a member can press Hand back.",
    ),
)
