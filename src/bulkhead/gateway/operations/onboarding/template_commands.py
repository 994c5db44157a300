"""`template set`, `list` and `remove`."""

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.contracts.options import NONE, CompletingOption, template_names
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.contracts.sections import Mentions
from bulkhead.gateway.db.queries.templates import Fields
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, editing, reading
from bulkhead.gateway.operations.onboarding.setting_up import TEMPLATES
from bulkhead.gateway.operations.onboarding.typed_fields import as_typed, read_typed
from bulkhead.gateway.operations.tenant_file.apply import new_applying
from bulkhead.gateway.operations.tenant_file.templates import check_unused
from bulkhead.gateway.services.resolution.names import clean_name, fold_name
from bulkhead.gateway.services.routes.finding import find_template
from bulkhead.routing.roles import Role

_LONGEST_HELP = 100
"""Discord's limit."""


def set_fields(tx: Transaction, call: UnscopedCall) -> Reply:
    moment, templates = tx.tenants.begin_edit(call.tenant.id), tx.tenant(call.tenant.id).templates
    name = clean_name(call.values["name"])
    old = templates.named(name)
    new = dict(old or {})
    for field in TEMPLATES.fields:
        if (typed := call.values.get(field)) is None:
            continue
        if typed.casefold() == NONE:
            new.pop(field, None)
        else:
            new[field] = read_typed(field, typed, call.chat.space if call.chat else None)
    TEMPLATES.check(new_applying(tx, call.tenant, moment, Mentions()), new)
    if new != old:
        templates.save(name, new)
    return Reply(
        f"Template `{name}`: {_described(new)}.\n\n"
        f"In a client’s channel, run `onboard NAME template={name}`. "
        "Those that it has set up already do not change."
    )


def list_all(tx: Transaction, call: UnscopedCall) -> Reply:
    templates = tx.tenant(call.tenant.id).templates.all()
    if not templates:
        return Reply("There is no template yet. `template set NAME profile=…` makes one.")
    lines = [f"- `{name}`: {_described(fields)}" for name, fields in templates.items()]
    return paged(call, "template list", "**Templates**", lines)


def remove(tx: Transaction, call: UnscopedCall) -> Reply:
    store, name = tx.tenant(call.tenant.id), fold_name(call.values["name"])
    find_template(store, name)
    check_unused(store, name)
    store.templates.remove(name)
    return Reply(f"Removed template `{name}`. What it has set up stays.")


def _described(fields: Fields) -> str:
    return "; ".join(f"`{name}` {escape(clip(as_typed(v), 200))}" for name, v in fields.items())


_NAME = CompletingOption("name", "The template’s name", required=True, suggest=template_names)
_FIELDS = [
    Option(name, clip((field.description or name).rstrip("."), _LONGEST_HELP))
    for name, field in TEMPLATES.fields.items()
]
_SET = CommandSpec(
    "template set", f"Make or change a template. `{NONE}` clears a field", (_NAME, *_FIELDS)
)
_LIST = CommandSpec("template list", "List the templates", (PAGE,))
_REMOVE = CommandSpec("template remove", "Remove a template", (_NAME,))

COMMANDS = (
    Command(_SET, editing(set_fields), Role.TENANT_ADMIN),
    Command(_LIST, reading(list_all), Role.TENANT_ADMIN),
    Command(_REMOVE, editing(remove), Role.TENANT_ADMIN),
)
