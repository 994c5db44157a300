"""What a person is told before they confirm an erasure. It shows names and counts, no content."""

from dataclasses import replace

from bulkhead.adapters.wording import counted
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.plan import Leaver, Person, losses_outside, plan_for
from bulkhead.gateway.operations.erasure.winding_down import describe_plan
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.roles import Tenant

_CONTENTS = "conversations, memories, files, schedules and secrets"
_LASTING = "This cannot be undone. Messages on the platform, backups and exports stay as they are."


def warning(tx: Transaction, call: UnscopedCall, *leavers: Leaver) -> str:
    parts = []
    for leaver in leavers:
        plan = plan_for(tx, call.tenant.id, leaver)
        parts.append(_what_goes(tx.tenant(call.tenant.id), leaver, len(plan.compartments)))
        # Runs come and go, and a yes must be to the very words that were shown.
        if steps := describe_plan(call, replace(plan, runs=[], approvals=0)):
            parts.append(f"First I will {', '.join(steps)}.")
    return "\n\n".join([*parts, _LASTING])


def _what_goes(store: TenantStore, leaver: Leaver, compartments: int) -> str:
    match leaver:
        case Compartment(owner=None):
            losses = [f" I will also {loss}." for loss in losses_outside(store, [leaver])]
            return f"**Erase compartment `{leaver.name}`?** Its {_CONTENTS} go.{''.join(losses)}"
        case Compartment():
            return (
                f"**Erase your own compartment?** Its {_CONTENTS} go. "
                "What you wrote in team channels stays."
            )
        case Person(person):
            accounts = " and ".join(f"`{each}`" for each in store.links.accounts(person))
            return (
                f"**Erase {accounts}?** Their own compartment goes. So do their messages, "
                "memories, files, schedules and block texts in all others, and every stored "
                "answer that may have drawn on them."
            )
        case Tenant():
            return (
                f"**Erase the whole of tenant `{leaver.name}`?** Its "
                f"{counted(compartments, 'compartment')}, people, profiles and blocks go, "
                "and its spaces are no longer enrolled."
            )
        case _:
            return f"**Erase the {counted(compartments, 'compartment')} of `{leaver}`?**"
