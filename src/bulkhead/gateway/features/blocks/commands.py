"""`block create`, `show`, `list`, `edit`, `history`, `revert`, `review` and `delete`."""

from dataclasses import replace

from bulkhead.adapters.commands import CommandSpec, Field, Form, Option, Reply
from bulkhead.adapters.markdown import code_block, escape
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Change, Command, editing, reading
from bulkhead.gateway.contracts.confirming import CONFIRM, confirming, insist_on_yes
from bulkhead.gateway.contracts.options import (
    NONE,
    CompletingOption,
    whole_number,
)
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.contracts.versions import overtaken, quoted
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holders, Version
from bulkhead.gateway.features.blocks.reminders import clean_ups
from bulkhead.gateway.features.blocks.sharing import (
    clean_label,
    find_block,
    named_holder,
    save_block,
)
from bulkhead.routing.roles import Role

CONFIRMS = "block confirm"
_VERSIONS_LISTED = 200


def new_block(store: TenantStore, typed: str) -> Block:
    label = clean_label(typed)
    if Blocks(store).labelled(label):
        raise Refusal(f"Block `{label}` exists already. `block edit {label}` changes it.")
    return Block(label=label)


def create(change: Change, call: Call) -> Reply:
    store = change.store
    block = _with_settings(call, new_block(store, call.values["label"]))
    save_block(store, block, call.values.get("text", ""), call.author)
    return Reply(f"Made block `{block.label}`. Nobody holds it until `block attach {block.label}`.")


def edit(change: Change, call: Call) -> Reply:
    store = change.store
    old = find_block(store, call.values["label"])
    if call.values.keys() == {"label"}:
        action = f"block edit {old.label} version={old.version}"
        form = Form("Block", action, (Field("text", "Text", Blocks(store).current(old).text),))
        return Reply(f"Write the new text after the label: `block edit {old.label} …`.", form=form)
    if "version" in call.values and whole_number(call, "version") != old.version:
        newest, yours = Blocks(store).current(old).text, call.values.get("text", "")
        raise overtaken(call, "block", old.label, old.version, newest, yours)
    new = save_block(store, _with_settings(call, old), call.values.get("text"), call.author)
    return _changed(store, old, new)


def revert(change: Change, call: Call) -> Reply:
    store = change.store
    block = find_block(store, call.values["label"])
    text = _version(call, store, block).text
    return _changed(store, block, save_block(store, block, text, call.author))


def delete(change: Change, call: Call) -> Reply:
    store = change.store
    block = find_block(store, call.values["label"])
    versions = counted(block.version, "version")
    insist_on_yes(
        call, f"Delete block `{block.label}` and its {versions}? {_holders(store, block)}"
    )
    Blocks(store).remove(block.id)
    return Reply(
        f"Deleted block `{block.label}`. If a tenant file names it, take it out there too."
    )


def show(store: TenantStore, call: Call) -> Reply:
    block = find_block(store, call.values["label"])
    version = (
        _version(call, store, block) if "version" in call.values else Blocks(store).current(block)
    )
    review = "wait for an admin" if block.review else "need no review"
    parts = [
        f"**Block `{block.label}`**, {_origin(version)}. {escape(block.description)}",
        quoted(call, "block", version.text),
        f"It has {len(version.text):,} of {block.limit:,} characters. {_holders(store, block)} "
        f"An assistant’s writes that other compartments read {review}.",
    ]
    if block.example:
        parts += ["Its format:", code_block(block.example)]
    return Reply("\n\n".join(parts))


def list_all(store: TenantStore, call: Call) -> Reply:
    lines = [
        f"- `{block.label}`, version {block.version}, "
        f"{counted(len(Holders(store).of_block(block.id)), 'holder')}: "
        + escape(clip(block.description or Blocks(store).current(block).text, 80))
        for block in Blocks(store).all()
    ]
    if not lines:
        return Reply("There is no block yet. Make one with `block create LABEL TEXT`.")
    return paged(call, "block list", f"**{counted(len(lines), 'block')}**", lines)


def history(store: TenantStore, call: Call) -> Reply:
    block = find_block(store, call.values["label"])
    versions = Blocks(store).history(block.id, through=block.version, limit=_VERSIONS_LISTED)
    lines = [f"- {_origin(version)}: {escape(clip(version.text, 120))}" for version in versions]
    heading = f"**Block `{block.label}`**. `block show {block.label} version=N` shows one whole"
    return paged(call, f"block history {block.label}", heading, lines)


def review(store: TenantStore, call: Call) -> Reply:
    lines = [line for _, line in clean_ups(store)]
    if not lines:
        return Reply("No block is nearly full, stale or off its format.")
    return paged(call, "block review", "**Blocks that need care**", lines)


def _with_settings(call: Call, block: Block) -> Block:
    values = call.values
    return replace(
        block,
        description=_note(values.get("description"), block.description),
        example=_note(values.get("example"), block.example),
        limit=whole_number(call, "limit") if "limit" in values else block.limit,
        review=values["review"] == "on" if "review" in values else block.review,
    )


def _note(typed: str | None, old: str) -> str:
    if typed is None:
        return old
    return "" if typed.casefold() == NONE else typed


def _version(call: Call, store: TenantStore, block: Block) -> Version:
    number = whole_number(call, "version")
    if not 1 <= number <= block.version:
        raise Refusal(f"Block `{block.label}` has the versions 1 to {block.version}.")
    found = Blocks(store).history(block.id, through=number, limit=1)
    if not found or found[0].number != number:
        raise Refusal(f"Version {number} of block `{block.label}` has been erased.")
    return found[0]


def _changed(store: TenantStore, old: Block, new: Block) -> Reply:
    if new == old:
        return Reply(f"Block `{old.label}` is like that already.")
    return Reply(f"Changed block `{new.label}`, at version {new.version}. {_holders(store, new)}")


def _labels(store: TenantStore, call: Call) -> list[str]:
    return [block.label for block in Blocks(store).all()]


def _origin(version: Version) -> str:
    by = f"`{version.author}`"
    if version.trace:
        by = f"profile `{version.profile}` for {by}, trace `{version.trace}`"
    return f"version {version.number} of {version.made_at:%Y-%m-%d %H:%M} UTC, by {by}"


def _holders(store: TenantStore, block: Block) -> str:
    named = [
        f"`{named_holder(store, holder)}`" + (" (writes it)" if holder.writes else "")
        for holder in Holders(store).of_block(block.id)
    ]
    return f"Held by {', '.join(named)}." if named else "Nobody holds it."


LABEL = CompletingOption("label", "The block", required=True, suggest=_labels)
_NEW_LABEL = Option("label", "What to call it", required=True)
_TEXT = Option("text", "What it says", takes_rest=True)
_SETTINGS = (
    Option("description", "What it is for, or `none`"),
    Option("limit", "The most characters that it may have. 2,000 at first"),
    Option("example", "An example of its format, or `none`"),
    Option("review", "Whether an assistant’s writes wait for an admin", choices=("on", "off")),
)
_SEEN = Option("version", "Save only if this is still its newest version")
_EARLIER = Option("version", "An earlier version")
_TARGET = Option("version", "The version whose text it gets again", required=True, takes_rest=True)

COMMANDS = tuple(
    Command(CommandSpec(f"block {verb}", purpose, options), run, Role.TENANT_ADMIN)
    for verb, purpose, options, run in [
        ("create", "Make a block", (_NEW_LABEL, *_SETTINGS, _TEXT), editing(create)),
        ("show", "Show a block and who holds it", (LABEL, _EARLIER), reading(show)),
        ("list", "List the blocks", (PAGE,), reading(list_all)),
        (
            "edit",
            "Change a block. With no text, in a form",
            (LABEL, *_SETTINGS, _SEEN, _TEXT),
            editing(edit),
        ),
        ("history", "List a block’s versions", (LABEL, PAGE), reading(history)),
        (
            "revert",
            "Give a block an earlier text, as a new version",
            (LABEL, _TARGET),
            editing(revert),
        ),
        ("review", "List the blocks that need a clean-up", (PAGE,), reading(review)),
        (
            "delete",
            "Delete a block and its history",
            (LABEL, CONFIRM),
            confirming(editing(delete), CONFIRMS),
        ),
    ]
)
