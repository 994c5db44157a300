"""`block preview`: how each holder would answer a question, before and after a change."""

import asyncio
from dataclasses import dataclass, replace

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.contracts.context import Proposed
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.commands import LABEL
from bulkhead.gateway.features.blocks.context import HOW_TO_READ, Held, blocks_held
from bulkhead.gateway.features.blocks.queries import Block, Holders
from bulkhead.gateway.features.blocks.sharing import BlockHolder, find_block
from bulkhead.gateway.services.routes.inbound import standings_in
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.roles import Role

_MOST_ASKED = 6
_ANSWER_SHOWN = 450


@dataclass(slots=True)
class _Assistant:
    """Holders with one profile and the same blocks would answer alike, so they are asked as one."""

    profile: Profile
    blocks: list[Held]
    compartments: list[Compartment]


async def preview(call: Call) -> Reply:
    def read(store: TenantStore) -> tuple[Block, list[_Assistant]]:
        block = find_block(store, call.values["label"])
        return block, _assistants(store, block)

    block, assistants = await call.read(read)
    if len(call.values["text"]) > block.limit:
        raise Refusal(f"That text is over the block’s limit of {block.limit:,} characters.")
    if not assistants:
        raise Refusal("No assistant that is bound to a place holds that block.")
    parts = await asyncio.gather(*(_compare(call, block, a) for a in assistants[:_MOST_ASKED]))
    if rest := len(assistants[_MOST_ASKED:]):
        parts.append(f"I did not ask {counted(rest, 'other assistant')}.")
    return Reply("\n\n".join([*parts, "Nothing was changed or kept."]))


def _assistants(store: TenantStore, block: Block) -> list[_Assistant]:
    alike: dict[tuple[str, ...], _Assistant] = {}
    holding = {holder.compartment for holder in Holders(store).of_block(block.id)}
    for compartment in store.compartments.by_id(holding).values():
        for profile, standing in standings_in(store, compartment):
            blocks = blocks_held(store, compartment.id, standing, outsiders_read=False)
            ids = [held.block.id for held in blocks]
            if block.id in ids:
                assistant = alike.setdefault((profile.id, *ids), _Assistant(profile, blocks, []))
                assistant.compartments.append(compartment)
    return list(alike.values())


async def _compare(call: Call, block: Block, assistant: _Assistant) -> str:
    def proposed(held: Held) -> Held:
        text = call.values["text"] if held.block.id == block.id else held.version.text
        return replace(held, version=replace(held.version, text=text))

    before, after = await asyncio.gather(
        _answer(call, assistant, assistant.blocks),
        _answer(call, assistant, [proposed(held) for held in assistant.blocks]),
    )
    first, *others = dict.fromkeys(assistant.compartments)
    more = f" and {counted(len(others), 'other')}" if others else ""
    return (
        f"**`{BlockHolder(first, assistant.profile)}`{more}**\n- Before: {before}\n- After: {after}"
    )


async def _answer(call: Call, assistant: _Assistant, blocks: list[Held]) -> str:
    material = Proposed(parts=blocks, instructions=HOW_TO_READ)
    answer = await call.services.try_question(
        assistant.compartments[0], assistant.profile, material, call.values["question"]
    )
    if answer is None:
        return "*no answer. Its model is not set up or failed, or its budget is spent*"
    return escape(clip(answer, _ANSWER_SHOWN))


_OPTIONS = (
    LABEL,
    Option("question", "What to ask each holder, in quotes", required=True),
    Option("text", "The text that you propose", required=True, takes_rest=True),
)
_SPEC = CommandSpec("block preview", "Compare answers before and after a change", _OPTIONS)

COMMANDS = (Command(_SPEC, preview, Role.TENANT_ADMIN, chat_only=True),)
