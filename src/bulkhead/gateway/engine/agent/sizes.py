"""How large a request is, for a reservation or for a call whose usage was not reported."""

from bulkhead.gateway.engine.agent.alternating import STILL_WORKING, in_turns
from bulkhead.gateway.engine.agent.protocol import tools_as_text
from bulkhead.gateway.engine.agent.request import Request
from bulkhead.gateway.services.spend.prices import Size


def size_of(request: Request) -> Size:
    messages = in_turns(request.entries)
    texts = [tools_as_text(request.tools), request.instructions]
    for done in request.rounds:
        said = done.response
        texts += filter(None, [said.reasoning, said.text])
        texts += [*(call.written for call in said.calls), *done.results]
        if done.added:
            texts.append(STILL_WORKING)
            messages.append(list(done.added))
    entries = [entry for message in messages for entry in message]
    texts += ["\n\n".join(entry.text for entry in message) for message in messages]
    texts += [str(dict(entry.arguments)) for entry in entries if entry.role == "tool"]
    return Size.of(texts, images=sum(len(entry.images) for entry in entries))
