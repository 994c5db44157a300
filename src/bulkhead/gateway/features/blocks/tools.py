"""`block_update`. The runtime, and not the model, says which version a write was made from."""

import hashlib

from pydantic import Field

from bulkhead.adapters.markdown import code_block
from bulkhead.adapters.wording import counted, visible
from bulkhead.gateway.contracts.tools import Arguments, BadCall, BuiltIn, Review
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.context import TurnContext
from bulkhead.gateway.features.blocks.context import Held, blocks_held
from bulkhead.gateway.features.blocks.queries import Blocks, BlocksShown, Holder, Holders, Version
from bulkhead.gateway.services.prompt.entries import as_json
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.routing.roles import account
from bulkhead.routing.scope import Scope

_NO_SUCH_BLOCK = "There is no such block that you may write."


class BlockUpdate(Arguments):
    """Replace the whole text of a block that you may write. Others will rely on it."""

    label: str
    text: str = Field(min_length=1)
    after_version: int | None = Field(None, description="Only when a refusal tells you to.")


def _writable(tx: Transaction, scope: Scope, context: TurnContext, write: BlockUpdate) -> Held:
    standing, label = context.guard.acting.standing, fold_name(write.label)
    store, outsiders = tx.tenant(scope.tenant), scope.outsiders_read
    for held in blocks_held(store, scope.compartment.id, standing, outsiders_read=outsiders):
        if held.writable and held.block.label == label:
            if len(write.text) > held.block.limit:
                raise BadCall(
                    f"That has {len(write.text)} characters, and the block's limit is "
                    f"{held.block.limit}. It is unchanged."
                )
            return held
    raise BadCall(_NO_SUCH_BLOCK)


def _staleness(tx: Transaction, scope: Scope, run: str, held: Held, write: BlockUpdate) -> str:
    """Empty if the run has seen the newest version. Else it is told of it, and may try again."""
    shown, block, newest = BlocksShown(tx.scoped(scope)), held.block.id, held.version.number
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


async def _review(context: TurnContext, write: BlockUpdate) -> Review | None:
    def judge(tx: Transaction, scope: Scope) -> Review | str | None:
        held = _writable(tx, scope, context, write)
        if refusal := _staleness(tx, scope, context.guard.acting.run, held, write):
            return refusal
        holders = Holders(tx.tenant(scope.tenant)).of_block(held.block.id)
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

    judged = await context.guard.write_in_scope(judge)
    if isinstance(judged, str):
        raise BadCall(judged)
    return judged


async def _update(context: TurnContext, write: BlockUpdate) -> str:
    item, acting = context.guard.item, context.guard.acting

    def commit(tx: Transaction, scope: Scope) -> str:
        tx.tenants.begin_edit(scope.tenant)
        held, store = _writable(tx, scope, context, write), tx.scoped(scope)
        if refusal := _staleness(tx, scope, acting.run, held, write):
            return refusal
        version = Version(
            number=held.version.number + 1,
            text=write.text,
            author=account(item.space, item.user),
            person=scope.person,
            profile=acting.profile.name,
            trace=item.trace,
        )
        Blocks(tx.tenant(scope.tenant)).write(held.block.id, version)
        BlocksShown(store).note_own_write(acting.run, held.block.id, version.number)
        store.ledger.note_done(item.trace, "block_update")
        return ""

    if refusal := await context.guard.write_in_scope(commit):
        raise BadCall(refusal)
    return "Written."


BLOCK_TOOLS = {"block_update": BuiltIn(BlockUpdate, _update, _review)}
