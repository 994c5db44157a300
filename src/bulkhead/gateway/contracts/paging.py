"""Shows a long list a page at a time."""

from collections.abc import Sequence

from bulkhead.adapters.commands import Button, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call

PAGE = Option("page", "Which page of a long list")

_CHARACTERS = 5_000
"""Three Discord messages. Slack lets a command have five replies."""


def paged(call: Call, verb: str, heading: str, lines: Sequence[str]) -> Reply:
    if call.chat is None:
        return Reply(f"{heading}\n\n" + "\n".join(lines))
    pages: list[list[str]] = []
    room = 0
    for line in lines:
        if len(line) > room:
            pages.append([])
            room = _CHARACTERS
        pages[-1].append(line)
        room -= len(line)
    typed = call.values.get("page", "1")
    if typed not in [str(number + 1) for number in range(len(pages))]:
        raise Refusal(f"`page` takes a number from 1 to {len(pages)}.")
    number = int(typed)
    position = f" (page {number} of {len(pages)})" if len(pages) > 1 else ""
    more = (Button("Next page", f"{verb} page={number + 1}"),) if number < len(pages) else ()
    return Reply(f"{heading}{position}\n\n" + "\n".join(pages[number - 1]), more)
