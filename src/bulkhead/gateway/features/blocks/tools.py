"""`block_update`. The runtime, and not the model, says which version a write was made from."""

import hashlib

from pydantic import Field

from bulkhead.adapters.markdown import code_block
from bulkhead.adapters.wording import counted, visible
from bulkhead.gateway.contracts.tools import (
    Acting,
    Arguments,
    BadCall,
    Bound,
    Content,
    ProbeTargets,
    Review,
    ToolContext,
    ToolSpec,
    ToolWrite,
)
from bulkhead.gateway.features.blocks.context import Held, blocks_held
from bulkhead.gateway.features.blocks.queries import Blocks, BlocksShown, Holder, Holders, Version
from bulkhead.gateway.services.permissions.block_access import BlockAccess
from bulkhead.gateway.services.prompt.entries import as_json
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.policy import Right

_NO_SUCH_BLOCK = "There is no such block that you may write."


class BlockUpdate(Arguments):
    """Replace the whole text of a block that you may write. Others will rely on it."""

    label: str
    text: str = Field(min_length=1)
    after_version: int | None = Field(None, description="Only when a refusal tells you to.")


def _all_writable(bound: Bound | ToolWrite, acting: Acting) -> list[Held]:
    scope, access = bound.scope, BlockAccess([acting.profile.id, *filter(None, [acting.team])])
    blocks = blocks_held(
        bound.tenant, scope.compartment.id, access, outsiders_read=scope.outsiders_read
    )
    return [held for held in blocks if held.writable]


def _writable(bound: ToolWrite, acting: Acting, write: BlockUpdate) -> Held:
    for held in _all_writable(bound, acting):
        if held.block.label == fold_name(write.label):
            if len(write.text) > held.block.limit:
                raise BadCall(
                    f"That has {len(write.text)} characters, and the block's limit is "
                    f"{held.block.limit}. It is unchanged."
                )
            return held
    raise BadCall(_NO_SUCH_BLOCK)


def _staleness(bound: ToolWrite, run: str, held: Held, write: BlockUpdate) -> str:
    """Empty if the run has seen the newest version. Else it is told of it, and may try again."""
    shown, block, newest = BlocksShown(bound.store), held.block.id, held.version.number
    if shown.versions(run).get(block) == newest:
        return ""
    if write.after_version == shown.told_of(run, block) == newest:
        return ""
    shown.note_told(run, block, newest)
    return (
        f"Refused: you have not seen its newest version, which reads {as_json(held.version.text)}. "
        f"If that still needs your change, write again with after_version={newest}."
    )


def _mark(holders: list[Holder]) -> str:
    """Ties an approval to exactly these readers, without naming one client to another."""
    readers = sorted(f"{each.compartment}/{each.profile}/{each.outsiders}" for each in holders)
    return hashlib.sha256(" ".join(readers).encode()).hexdigest()[:12]


async def _review(context: ToolContext, write: BlockUpdate) -> Review | None:
    def judge(bound: ToolWrite) -> Review | str | None:
        scope, held = bound.scope, _writable(bound, context.acting, write)
        if refusal := _staleness(bound, context.acting.run, held, write):
            return refusal
        holders = Holders(bound.tenant).of_block(held.block.id)
        others = {holder.compartment for holder in holders} - {scope.compartment.id}
        needs_admin = bool(others) and held.block.review
        # Whatever `review` says, a person must pass on words from a private place or an outsider.
        if not (needs_admin or scope.private_to or not scope.speaker_is_staff):
            return None
        readers = "every place of this compartment"
        readers += f", and {counted(len(others), 'other compartment')}" if others else ""
        readers += ", **outsiders included**" if any(each.outsiders for each in holders) else ""
        parts = [
            f"**May I change block `{held.block.label}` to this?**",
            code_block(visible(write.text)),
            f"Who will read it: {readers} (reader list `{_mark(holders)}`).",
        ]
        return Review("\n\n".join(parts), needs_admin, word_for_word=True)

    judged = await context.write(judge)
    if isinstance(judged, str):
        raise BadCall(judged)
    return judged


async def _update(context: ToolContext, write: BlockUpdate) -> str:
    acting = context.acting

    def commit(bound: ToolWrite) -> str:
        bound.lock_tenant()
        scope, held = bound.scope, _writable(bound, acting, write)
        if refusal := _staleness(bound, acting.run, held, write):
            return refusal
        version = Version(
            number=held.version.number + 1,
            text=write.text,
            author=context.account,
            person=scope.person,
            profile=acting.profile.name,
            trace=context.trace,
        )
        Blocks(bound.tenant).write(held.block.id, version)
        BlocksShown(bound.store).note_own_write(acting.run, held.block.id, version.number)
        bound.note_effect()
        return ""

    if refusal := await context.write(commit):
        raise BadCall(refusal)
    return "Written."


def _probe(targets: ProbeTargets) -> list[dict[str, str]]:
    if not targets.text:
        return []
    return [{"label": label, "text": targets.text} for label in targets.names("blocks")]


TOOLS = (
    ToolSpec(
        name="block_update",
        arguments=BlockUpdate,
        run=_update,
        review=_review,
        default_right=Right.ALLOW,
        offered=lambda bound, acting: bool(_all_writable(bound, acting)),
        content=Content.COPIED,
        probe=_probe,
        has_long_results=True,
    ),
)
