"""`usage`: this month's spend, as far as it is the caller's business."""

from bulkhead.adapters.commands import CommandSpec, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.services.spend import queries as spend
from bulkhead.gateway.services.spend.amounts import describe_amount as describe_amount
from bulkhead.gateway.services.spend.amounts import describe_cap
from bulkhead.gateway.services.spend.queries import Amount, Budgets, subject, this_month
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope


async def usage(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        if not scope.speaker_is_staff:
            raise Refusal("Only staff can see what is spent.")
        labels = {
            subject(spend.PERSON, scope.person): "You, everywhere",
            subject(spend.COMPARTMENT, scope.compartment.id): "This compartment",
        }
        if call.role is Role.TENANT_ADMIN:
            labels[spend.TENANT] = "The whole tenant"
        budgets = Budgets(stores.tenant)
        totals, caps = budgets.totals(this_month(), labels), budgets.caps(labels)
        lines = [
            f"- {label}: {describe_amount(totals.get(name, Amount()))}."
            + (f" The cap is {describe_cap(caps[name])}." if name in caps else "")
            for name, label in labels.items()
        ]
        return Reply(f"**Spend in {this_month()}**\n\n" + "\n".join(lines))

    return await call.in_scope(read)


COMMANDS = (Command(CommandSpec("usage", "Show this month’s tokens, cost and caps"), usage),)
