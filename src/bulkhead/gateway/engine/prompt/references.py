"""Quotes the message that a line replies to, or whose thread it is in, as that now reads."""

from dataclasses import replace

from bulkhead.gateway.db.queries.transcript import Kind, Line, text_with_quotes
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.routing.ids import MessageId
from bulkhead.routing.scope import Scope

_QUOTED_CHARACTERS = 6_000
_ROLES = {"thread_under": "that this thread is about", "replies_to": "that it replies to"}
_UNSEEN = "The next message replies to one that you cannot see."


def referred_to(store: CompartmentStore, scope: Scope, line: Line, how: str) -> Line | None:
    """`None` unless this compartment has it, and it may be read here."""
    key = line.details.get(how)
    if not key:
        return None
    found = store.transcript.from_message(key)
    if found is None:
        places = (scope.conversation, scope.conversation.without_thread)
        found = store.transcript.answer_posted_as(MessageId(key.rpartition("/")[2]), places)
    return found if found and found.private_to in (None, *scope.inside) else None


def with_references(
    store: CompartmentStore, scope: Scope, line: Line, *, is_current: bool
) -> tuple[Line, list[Line]]:
    """Also returns the lines that it now quotes. An old reply is not worth quoting again."""
    details, quoted = dict(line.details), []
    for how in _ROLES if is_current else ["thread_under"]:
        if found := referred_to(store, scope, line, how):
            details["quotes"] = [_quote(found, _ROLES[how]), *details.get("quotes", ())]
            quoted.append(found)
        elif how == "replies_to" and how in details:
            details["missing"] = f"{details.get('missing', '')} {_UNSEEN}".strip()
    return replace(line, details=details), quoted


def _quote(found: Line, role: str) -> dict[str, str]:
    text = text_with_quotes(found.text, found.details)
    names = [f"(file: {each['name']})" for each in found.details.get("attachments", ())]
    if len(text) > _QUOTED_CHARACTERS:
        text = text[:_QUOTED_CHARACTERS] + "…"
    origin = f"the message {role}, by {found.speaker}"
    if found.kind is Kind.ANSWER:
        origin = f"your answer {role}"
    return {"origin": origin, "text": "\n".join(filter(None, [text, *names]))}
