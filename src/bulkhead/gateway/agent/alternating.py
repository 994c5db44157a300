"""Lays a prompt out so that user and assistant take turns, as many chat templates demand."""

from collections.abc import Sequence

from bulkhead.gateway.memory.entries import Entry

_NO_REPLY = Entry("assistant", "Noted.")
_NO_MESSAGE = Entry("data", "[A message that is no longer shown.]")
_USERS_SIDE = ("user", "data")


def in_turns(entries: Sequence[Entry]) -> list[list[Entry]]:
    """The entries of each message. The current one is never joined to what came before it."""
    current = max((n for n, entry in enumerate(entries) if entry.role == "user"), default=None)
    messages: list[list[Entry]] = []
    for number, entry in enumerate(entries):
        before = messages[-1][0].role if messages else None
        if entry.role == before and entry.role != "tool" and number != current:
            messages[-1].append(entry)
            continue
        is_users_turn = before in (None, "assistant")
        if entry.role in _USERS_SIDE and not is_users_turn:
            messages.append([_NO_REPLY])
        elif entry.role not in _USERS_SIDE and is_users_turn:
            messages.append([_NO_MESSAGE])
        messages.append([entry])
    return messages
