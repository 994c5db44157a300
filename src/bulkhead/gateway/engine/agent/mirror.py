"""Stands in for a model in the sandbox, and shows what a model would have been given."""

import re

from bulkhead.adapters.markdown import code_block, escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.engine.agent.mirror_chart import CHART_CODE
from bulkhead.gateway.engine.agent.protocol import Turn
from bulkhead.gateway.services.resolution.words import describe_scope
from bulkhead.routing.scope import Scope

_SHOWN = 6
_SUGGEST = "note that "
_RECALLED_ANSWER = re.compile(r"^> \*\*I am a mirror.*(?:\n>.*)*", re.MULTILINE)
_BEST_PASSAGE = re.compile(r"^Passage \[1\] of .*((?:\n>.*)+)", re.MULTILINE)
_TICKET = re.compile(r"(look up|refund) (T-\d+)", re.IGNORECASE)


class Mirror:
    async def answer(self, scope: Scope, turn: Turn) -> str:
        entries = [f"{entry.role}: {_start_of(entry.role, entry.text)}" for entry in turn.entries]
        hidden = entries[:-_SHOWN]
        shown = [f"({counted(len(hidden), 'entry', 'entries')} before these)"] if hidden else []
        parts = [
            "**I am a mirror, not a language model.** Set `BULKHEAD_MODEL` for real answers.",
            f"I serve {describe_scope(scope)}, as “{escape(clip(scope.profile.persona, 160))}” "
            "This is all that I was given:",
            code_block("\n".join(shown + entries[-_SHOWN:])),
        ]
        if best := _BEST_PASSAGE.search("\n".join(entry.text for entry in turn.entries)):
            said = clip(" ".join(re.findall(r"^> ([^#\n].*)", best[1], re.MULTILINE)), 300)
            parts.append(f"The best passage says: “{escape(said)}” [1]")
        if turn.text.casefold().startswith(_SUGGEST):
            result = await turn.use_tool("memory_suggest", {"text": turn.text[len(_SUGGEST) :]})
            parts.append(f"You began with “{_SUGGEST.strip()}”, so I suggested a memory. {result}")
        if asked := _TICKET.match(turn.text):
            tool = f"tracker_{asked[1].casefold().replace(' ', '')}"
            result = await turn.use_tool(tool, {"ticket": asked[2].upper()})
            parts.append(f"You began with “{asked[1]}”, so I called `{tool}`: {escape(result)}")
        if "chart it" in turn.text.casefold():
            result = await turn.use_tool("run_code", {"code": CHART_CODE})
            parts.append(f"You said “chart it”, so I called `run_code`:\n{code_block(result)}")
        return "\n\n".join(parts)


def _start_of(role: str, text: str) -> str:
    # Its own earlier answers would otherwise nest inside each other.
    text = _RECALLED_ANSWER.sub("> I am a mirror…", text)
    return clip(text, 40 if role == "assistant" else 600)
