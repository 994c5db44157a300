"""Lays a prompt out so that user and assistant take turns, as many chat templates demand."""

from collections.abc import Sequence

from bulkhead.gateway.services.prompt.entries import Entry

# A small model copies the assistant's last line. After "Noted." it answers "Noted.", or repeats our
# labels. After a question with its answer, it answers. Check a change with `make test-real-model`.
_QUESTION = Entry("data", "What are these notes for?")
_ANSWER = Entry("assistant", "These notes are for reference.")
_NO_ANSWER = Entry("assistant", "[No answer was given.]")
STILL_WORKING = "[No answer was given yet.]"
"""Stands between a tool's result and what the speaker added."""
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
        if entry.role in _USERS_SIDE and before in _USERS_SIDE:
            messages[-1].append(_QUESTION)
            messages.append([_ANSWER])
        elif entry.role in _USERS_SIDE and before == "tool":
            messages.append([_NO_ANSWER])
        elif entry.role not in _USERS_SIDE and before in (None, "assistant"):
            messages.append([_NO_MESSAGE])
        messages.append([entry])
    return messages
