"""`whoami`, `why` and `home`."""

from bulkhead.adapters.commands import CommandSpec, Reply
from bulkhead.adapters.markdown import code, escape
from bulkhead.gateway.contracts.commands import Command
from bulkhead.gateway.db.queries.approvals import Approval
from bulkhead.gateway.db.queries.runs import Run, Status, Step
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall, conversation_meant, decide_for
from bulkhead.gateway.engine.prompt.describing import describe_report, summarise_report
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.services.permissions.gate import describe_ruling
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.resolution.words import (
    REFUSALS,
    compartment_name,
    describe_chain,
    explain,
)
from bulkhead.gateway.services.spend.amounts import describe_amount
from bulkhead.gateway.services.spend.queries import Amount, Spend
from bulkhead.routing.decisions import Decision, Reason, Routed
from bulkhead.routing.envelopes import Conversation, Standing
from bulkhead.routing.places import Place
from bulkhead.routing.roles import Role, is_staff
from bulkhead.routing.scope import Scope

_RUNS_READ = 5
_STANDINGS = {
    Standing.MEMBER: "a member here",
    Standing.GUEST: "a guest here",
    Standing.EXTERNAL: "from another organisation",
}
_ENDINGS = {
    Status.ANSWERED: "I answered the last question here.",
    Status.STOPPED: "My last answer here was stopped.",
    Status.WITHHELD: "My last answer here was held back.",
    Status.FAILED: "I could not answer the last question here.",
}
_ROLES = {Role.SPACE_ADMIN: "space admin", Role.TENANT_ADMIN: "tenant admin"}


async def whoami(call: UnscopedCall) -> Reply:
    chat = call.here
    decision = await call.db.write(lambda tx: decide_for(tx, call, call.presence))
    if call.role is Role.MEMBER:
        return Reply(_plain_whoami(call, decision))
    traits = [
        "outside member" if chat.speaker.standing is Standing.EXTERNAL else chat.speaker.standing,
        "staff" if is_staff(call.tenant, chat.space, chat.speaker) else "not staff",
        _ROLES.get(call.role, ""),
    ]
    parts = [
        f"{escape(chat.speaker.name)} (`{call.author}`): {', '.join(filter(None, traits))}.",
        explain(decision),
        *_about_the_place(decision),
    ]
    return Reply("\n\n".join(parts))


async def why(call: UnscopedCall) -> Reply:
    presence = await conversation_meant(call)

    def work(tx: Transaction) -> str:
        if failure := tx.waiting.failure_for(call.here.address, call.here.speaker.id):
            return f"Your last message here is waiting, because a look-up failed: {code(failure)}."
        decision = decide_for(tx, call, presence)
        if not isinstance(decision, Routed):
            return _verdict(call, decision)
        scope = decision.scope
        runs = _ended_runs(tx, scope)
        told = f"No answer yet. {_verdict(call, decision)}"
        if runs:
            told = _last_run(tx, call, scope, runs[0])
        return "\n\n".join([*_last_refusal(tx, call), told])

    return Reply(await call.db.write(work))


async def home(call: UnscopedCall) -> Reply:
    chat = call.here
    if chat.space.traits.dms_name_their_space:
        return Reply("Your DMs with me always belong to this workspace. `home` is for Discord.")
    if chat.location.kind is Conversation.DM:
        return Reply(f"Your DMs go to `{chat.space}`. To choose another server, run `home` in it.")
    await call.db.write(lambda tx: tx.home_spaces.choose_home(chat.space, chat.speaker.id))
    return Reply("From now on, your DMs with me belong to this server.")


def _plain_whoami(call: UnscopedCall, decision: Decision) -> str:
    speaker = call.here.speaker
    parts = [
        f"You are {escape(speaker.name)}, {_STANDINGS[speaker.standing]}.",
        _verdict(call, decision),
    ]
    if isinstance(decision, Routed):
        scope = decision.scope
        if scope.private_to:
            parts.append("What is said in this private place is used only here.")
        if scope.outsiders_read and scope.speaker_is_staff:
            parts.append("People who are not staff can read this place.")
    return f"{' '.join(parts)}\n\nIf an admin asks, your account is `{call.author}`."


def _verdict(call: UnscopedCall, decision: Decision) -> str:
    """Only an admin can act on reasons and routes."""
    if call.role is not Role.MEMBER:
        return explain(decision)
    if not isinstance(decision, Routed):
        return REFUSALS[decision.reason]
    return f"I answer you here as `{decision.scope.profile.name}`, with {_memory(decision.scope)}."


def _memory(scope: Scope) -> str:
    if scope.compartment.owner:
        return "a memory that is yours alone"
    return f"the memory kept for `{scope.compartment.name}`"


def _about_the_place(decision: Decision) -> list[str]:
    if not isinstance(decision, Routed):
        return []
    scope = decision.scope
    notes = [
        f"The binding is at `{scope.binding}`.",
        "What is said here stays here, even inside the compartment." if scope.private_to else "",
        "Outsiders can read this place." if scope.outsiders_read else "",
    ]
    return [" ".join(filter(None, notes))]


def _ended_runs(tx: Transaction, scope: Scope) -> list[Run]:
    store = tx.scoped(scope)
    session = store.sessions.find(scope.conversation, scope.epoch)
    if session is None:
        return []
    runs = store.runs.latest(session.id, after_turn=session.reset_after_turn, limit=_RUNS_READ)
    return [run for run in runs if run.status is not Status.RUNNING]


def _last_refusal(tx: Transaction, call: UnscopedCall) -> list[str]:
    chat = call.here
    channel = Place.of_channel(chat.space, chat.location.channel)
    last = tx.tenant(call.tenant.id).decisions.latest(channel, user=chat.speaker.id)
    if last is None or last.reason is Reason.BOUND:
        return []
    if call.role is Role.MEMBER:
        return [f"I left your last message here unanswered: “{REFUSALS[last.reason]}”"]
    cause = f"{last.reason}: {code(last.failure)}" if last.failure else last.reason
    return [f"Your last message here was refused ({cause}), and will not be answered."]


def _last_run(tx: Transaction, call: UnscopedCall, scope: Scope, run: Run) -> str:
    sources, store = call.runtime.context_sources, tx.scoped(scope)
    parts = _outcome(tx, call, scope, run)
    if run.status is Status.WITHHELD and not scope.speaker_is_staff:
        return "\n\n".join(parts)  # What went into it waits for review too.
    if run.report:
        parts.append(describe_report(sources, store, scope, Report.model_validate(run.report)))
    if scope.speaker_is_staff:
        parts += _doings(tx, call.runtime, scope, run)
        if charges := Spend(store).of_run(run.trace):
            spent = sum((charge.amount for charge in charges), Amount())
            parts.append(f"**Spend:** {describe_amount(spent)}.")
    elif tools := [step for step in store.runs.steps(run.trace) if step.kind == "tool"]:
        parts.append(f"**Steps:** {', '.join(map(_step, tools))}")
    if call.role is Role.MEMBER:
        parts.append(f"If something was wrong, give an admin this reference: `{run.trace}`.")
    return "\n\n".join(parts)


def _outcome(tx: Transaction, call: UnscopedCall, scope: Scope, run: Run) -> list[str]:
    tenant = tx.tenant(scope.tenant)
    profile = tenant.profiles.as_of(run.profile, run.profile_version)
    if call.role is Role.MEMBER:
        return [f"{_ENDINGS[run.status]} I worked as `{profile.name}`, with {_memory(scope)}."]
    parts = [
        f"**Last turn:** {run.status}, by profile `{profile.name}` in "
        f"{compartment_name(scope.compartment)}. Trace `{run.trace}`."
    ]
    if recorded := tenant.decisions.latest(scope.conversation.without_thread, trace=run.trace):
        parts.append(f"**Route:** {describe_chain(recorded.chain)}")
    return parts


def _doings(tx: Transaction, runtime: Runtime, scope: Scope, run: Run) -> list[str]:
    """Its steps and permissions, and then those of its children."""
    store, parts = tx.scoped(scope), []
    if steps := store.runs.steps(run.trace):
        parts.append(f"**Steps:** {', '.join(map(_step, steps))}")
    if rulings := store.rulings.of_run(run.trace):
        lines = [f"- `{tool}`: {describe_ruling(ruling, tool)}" for tool, ruling in rulings]
        lines += map(_approval, store.approvals.of_run(run.trace))
        parts.append("\n".join(["**Permissions:**", *dict.fromkeys(lines)]))
    parts += filter(
        None, (each.explain(store, run.trace) for each in runtime.hooks if each.explain)
    )
    profiles = tx.tenant(scope.tenant).profiles
    for child in store.runs.children_of(run.trace):
        asker, asked = (profiles.as_of(r.profile, r.profile_version).name for r in (run, child))
        told = f"**`{asker}` asked `{asked}`:** {child.status}, run `{child.trace}`."
        if child.report:
            summary = summarise_report(
                runtime.context_sources, store, scope, Report.model_validate(child.report)
            )
            told = f"{told} {summary}".strip()
        parts.append(told)
        parts += _doings(tx, runtime, scope, child)
    return parts


def _step(step: Step) -> str:
    outcome = step.outcome if step.kind == "tool" else "failed"
    return f"{step.kind} {code(step.name)}" + ("" if step.outcome == "ok" else f" ({outcome})")


def _approval(approval: Approval) -> str:
    by = f" by `{approval.decided_by}`" if approval.decided_by else ""
    return f"- The request for `{approval.tool}`: {approval.state}{by}"


COMMANDS = (
    Command(CommandSpec("whoami", "Show which assistant and memory you have here"), whoami),
    Command(CommandSpec("why", "Show what went into the last answer"), why),
    Command(CommandSpec("home", "On Discord, make this the server that your DMs belong to"), home),
)
