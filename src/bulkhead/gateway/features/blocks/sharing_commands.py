"""`block attach` and `detach`."""

import re
from dataclasses import replace

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code, code_block
from bulkhead.adapters.wording import clip, visible
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command, editing
from bulkhead.gateway.contracts.confirming import (
    CONFIRM,
    confirming,
    insist_on_yes,
    yes_button,
)
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.commands import CONFIRMS, LABEL
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import (
    BlockHolder,
    find_block,
    find_holder,
    named_holder,
)
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.routes.describe import compartment_of, route_along
from bulkhead.gateway.services.routes.inbound import outsiders_read
from bulkhead.routing.roles import Role


def attach(change: Change, call: Call) -> Reply:
    store = change.store
    block = find_block(store, call.values["label"])
    return attach_to(call, store, block, holders_named(call, store))


def detach(change: Change, call: Call) -> Reply:
    store = change.store
    block, targets = find_block(store, call.values["label"]), holders_named(call, store)
    named = {target.compartment.id for target in targets}
    holders = {
        named_holder(store, holder): holder
        for holder in Holders(store).of_block(block.id)
        if holder.compartment in named
    }
    for target in targets:
        if target not in holders:
            nearby = [each for each in holders if each.compartment == target.compartment]
            hint = f"It is attached to {_listed(nearby)}. " if nearby else ""
            raise Refusal(
                f"It is not attached to `{target}`. {hint}See `block show {block.label}`."
            )
        Holders(store).save(replace(holders[target], detached=True, writes=False))
    notes = [f"Detached block `{block.label}` from {_listed(targets)}."]
    if left := [target for target in holders if target not in targets]:
        notes.append(f"It is still held there by {_listed(left)}.")
    return Reply(" ".join([*notes, "Earlier answers that drew on it are not changed."]))


def holders_named(call: Call, store: TenantStore) -> list[BlockHolder]:
    typed = re.findall(r"[^\s,]+", re.sub(r"\s*/\s*", "/", call.values.get("holders", "here")))
    return list(dict.fromkeys(_target(call, store, each) for each in typed or ["here"]))


def _target(call: Call, store: TenantStore, typed: str) -> BlockHolder:
    if "=" in typed:
        raise Refusal(f"Write {code(clip(typed, 60))} before the holders, which come last.")
    where, slash, profile = typed.partition("/")
    if fold_name(where) != "here":
        return find_holder(store, typed)
    here = compartment_of(store, route_along(store, call.chat.location.chain if call.chat else ()))
    if here is None:
        raise Refusal("No one team compartment serves this place. Name one, as `routes` shows it.")
    return find_holder(store, f"{here.name}{slash}{profile}")


def attach_to(
    call: Call,
    store: TenantStore,
    block: Block,
    targets: list[BlockHolder],
    note: str = "",
    *,
    always_ask: bool = False,
) -> Reply:
    had = {named_holder(store, holder): holder for holder in Holders(store).of_block(block.id)}
    holders = had | {
        target: _holder(call, store, block, target, had.get(target)) for target in targets
    }
    if len(writers := [target for target, holder in holders.items() if holder.writes]) > 1:
        raise Refusal(
            f"A block has one writer, and that would make {_listed(writers)}. "
            "Attach the present one again with `role=reader` first."
        )
    before = {target.compartment for target in had}
    becomes_shared = len(before) == 1 and any(
        target.compartment not in before for target in targets
    )
    meets_outsiders = any(
        holders[s].outsiders and not (s in had and had[s].outsiders) for s in targets
    )
    if always_ask or becomes_shared or meets_outsiders:
        insist_on_yes(call, _question(store, block, holders, note))
    for target in targets:
        if holders[target] != had.get(target):
            Holders(store).save(holders[target])
    role = " as its writer" if call.values.get("role") == "writer" else ""
    notes = [f"Attached block `{block.label}` to {_listed(targets)}{role}, from the next turn on."]
    for target in targets:
        if target in had and had[target].writes and not role:
            notes.append(
                f"`{target}` {'still' if holders[target].writes else 'no longer'} writes it."
            )
    return Reply(" ".join(notes))


def _holder(
    call: Call, store: TenantStore, block: Block, target: BlockHolder, old: Holder | None
) -> Holder:
    compartment, profile = target.ids
    holder = old or Holder(block=block.id, compartment=compartment, profile=profile, made_by="")
    outsiders = "outsiders" in call.values or outsiders_read(store, call.tenant, target.compartment)
    return replace(
        holder,
        writes=call.values["role"] == "writer" if "role" in call.values else holder.writes,
        outsiders=holder.outsiders or outsiders,
        made_by=call.author,
        made_at=now(),
    )


def _question(
    store: TenantStore, block: Block, holders: dict[BlockHolder, Holder], note: str
) -> str:
    readers = [
        f"- Everyone who is answered in `{target}`"
        + (", **outsiders included**" if h.outsiders else "")
        for target, h in holders.items()
    ]
    parts = [
        f"**Share this text, and its later versions, as block `{block.label}`?**",
        code_block(visible(Blocks(store).current(block).text)),
        "\n".join(["Who will read it:", *readers]),
        note,
    ]
    return "\n\n".join(filter(None, parts))


def _listed(targets: list[BlockHolder]) -> str:
    return " and ".join(f"`{target}`" for target in targets)


HOW_TO_NAME = "Each is `COMPARTMENT` or `COMPARTMENT/PROFILE`"
_HOLDERS = Option("holders", f"{HOW_TO_NAME}. By default `here`", takes_rest=True)
_ROLE = Option("role", "What they may do. A block has one writer", choices=("reader", "writer"))
_OUTSIDERS = Option("outsiders", "Show it even where outsiders come to read", choices=("yes",))

COMMANDS = (
    Command(
        CommandSpec(
            "block attach",
            "Let assistants hold a block",
            (LABEL, _ROLE, _OUTSIDERS, CONFIRM, _HOLDERS),
        ),
        confirming(editing(attach), CONFIRMS),
        Role.TENANT_ADMIN,
    ),
    Command(
        CommandSpec("block detach", "Take a block away from them", (LABEL, _HOLDERS)),
        editing(detach),
        Role.TENANT_ADMIN,
    ),
    yes_button(CONFIRMS, Role.TENANT_ADMIN),
)
