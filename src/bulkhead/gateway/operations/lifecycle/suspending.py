"""`suspend` and `resume`, which are the same for all four parties."""

from bulkhead.adapters.commands import Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.plan import Person
from bulkhead.gateway.operations.lifecycle.parties import Finder, Party, describe_state
from bulkhead.routing.suspensions import ADMIN_CAUSES, LEAVING, Cause, Suspension, Unit


async def suspend(find: Finder, call: UnscopedCall) -> Reply:
    def change(tx: Transaction) -> Reply:
        call.begin_edit(tx)
        party, suspensions = find(tx, call), tx.tenant(call.tenant.id).suspensions
        check_not_self(call, party)
        begun = [suspensions.begin(each, Cause.ADMIN, call.author) for each in party.subjects]
        # Or whoever suspended it first could lift what somebody above them wants to hold.
        others = [
            held
            for held in suspensions.of(*party.subjects)
            if held.cause is Cause.ADMIN and held.by != call.author and _may_lift(call, held)
        ]
        for held in others:
            suspensions.take_over(held, call.author)
        if not (any(begun) or others):
            state = describe_state(suspensions.of(*party.subjects), call.confined_to)
            return Reply(f"{party.title} is already {state}.")
        return Reply(
            f"Suspended {party}. Its messages are refused, its turns and schedules stop, "
            f"and nothing is deleted. `{party.noun} resume {party.name}` undoes this."
        )

    return await call.db.write(change)


async def resume(find: Finder, call: UnscopedCall) -> Reply:
    def change(tx: Transaction) -> Reply:
        call.begin_edit(tx)
        party, store = find(tx, call), tx.tenant(call.tenant.id)
        held = store.suspensions.of(*party.subjects)
        ours = [each for each in held if each.cause in ADMIN_CAUSES]
        check_may_lift(call, party, ours)
        for subject in party.subjects:
            store.suspensions.lift(subject, ADMIN_CAUSES, call.author)
        had_left = any(each.cause in LEAVING for each in ours)
        if had_left and isinstance(party.leaver, Person):
            store.closed_dms.reopen(store.links.accounts(party.leaver.id))
        return Reply(_resumed(party, held, had_left))

    return await call.db.write(change)


def check_not_self(call: UnscopedCall, party: Party) -> None:
    """A suspended person can run nothing, and so could not undo it."""
    if any(subject.id == call.author for subject in party.subjects):
        raise Refusal("That is you. Ask another tenant admin, or whoever runs me.")


def check_may_lift(call: UnscopedCall, party: Party, held: list[Suspension]) -> None:
    if not all(_may_lift(call, each) for each in held):
        who = "a tenant admin" if call.confined_to else "whoever runs me"
        state = describe_state(held, call.confined_to)
        raise Refusal(f"{party.title} was {state}, so only {who} can resume it.")


def _may_lift(call: UnscopedCall, held: Suspension) -> bool:
    if held.subject.unit is Unit.TENANT and held.by == OPERATOR:
        return call.author == OPERATOR
    if call.confined_to is None:
        return True
    if held.cause in LEAVING:
        return False
    return held.by.startswith(f"{call.confined_to}/") and held.by not in call.tenant.admins


def _resumed(party: Party, held: tuple[Suspension, ...], had_left: bool) -> str:
    theirs = [each for each in held if each.cause not in ADMIN_CAUSES]
    if not held:
        return f"{party.title} is not suspended."
    sentences = [f"Resumed {party}."] if len(theirs) < len(held) else []
    if had_left:
        sentences.append(
            "What offboarding did stands: bind its places again, "
            "and give it back its secrets, blocks and schedules."
        )
    if theirs:
        sentences.append(
            f"{party.title} stays {describe_state(theirs)}. "
            "That ends by itself when the platform says so."
        )
    return " ".join(sentences)
