"""`offboard`: suspend and wind down, then export, then erase. Each step can be done again."""

import asyncio
import re
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from bulkhead.adapters.commands import Option, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.confirming import CONFIRM, insist_on_yes
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.operations.erasure.erasing import erase
from bulkhead.gateway.operations.erasure.plan import Plan, losses_outside, plan_for
from bulkhead.gateway.operations.erasure.revoking import revoke_sign_ins
from bulkhead.gateway.operations.erasure.winding_down import describe_plan, settle, wind_down
from bulkhead.gateway.operations.lifecycle.parties import Finder, Party
from bulkhead.gateway.operations.lifecycle.suspending import check_may_lift, check_not_self
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.suspensions import LEAVING

CONFIRMS = "tenant confirm"
OPTIONS = (
    Option(
        "data",
        "What becomes of its data. By default it is kept",
        choices=("keep", "export", "erase", "export-and-erase"),
    ),
    Option("out", "In the shell, the zip to write. By default it goes in `BULKHEAD_EXPORTS`"),
    CONFIRM,
)
_NAMED = 10
_ALSO_ERASED = {
    "person": ", and their messages in team compartments",
    "tenant": ", with every profile, block and setting, and the tenant itself",
}


@dataclass(frozen=True, slots=True)
class _Fate:
    """What becomes of the data."""

    export_to: Path | None
    """A file or, if `names_file` is false, a folder."""
    names_file: bool
    erases: bool


async def offboard(find: Finder, call: UnscopedCall) -> Reply:
    fate = _read_fate(call)
    party = await call.db.write(lambda tx: _begin(tx, call, find(tx, call), fate))
    report = await revoke_sign_ins(call, party.leaver)
    done = await call.db.write(lambda tx: wind_down(tx, call.tenant.id, party.leaver))
    try:
        await settle(call, done)
        if fate.export_to:
            report.append(await _export(call, party, done.compartments, fate))
        if fate.erases:
            report.append(await erase(call, party.leaver))
    except Refusal as trouble:
        again = f"{party.title} is wound down, but its offboarding is not finished. Run it again."
        raise Refusal(" ".join([*report, str(trouble), again])) from None
    await call.db.write(lambda tx: _finish(tx, call, party))
    if not fate.erases:
        report.append(f"The data is kept, and `{party.noun} resume {party.name}` brings it back.")
    return Reply(" ".join([f"Offboarded {party}.", *report]))


def _read_fate(call: UnscopedCall) -> _Fate:
    data, typed = call.values.get("data", "keep"), call.values.get("out")
    exports, erases = "export" in data, "erase" in data
    if typed and call.caller:
        raise Refusal("`out` is for the shell. From here an archive goes in `BULKHEAD_EXPORTS`.")
    if typed and not exports:
        raise Refusal("`out` goes with `data` set to `export` or `export-and-erase`.")
    if not exports:
        return _Fate(None, False, erases)
    settings = call.settings
    where = _read_path(typed) if typed else settings.exports
    if where is None:
        other_way = "run this in the shell with `--out`" if call.caller else "give `--out FILE.zip`"
        raise Refusal(
            "There is nowhere to put the archive. "
            f"Whoever runs me can set `BULKHEAD_EXPORTS`, or {other_way}."
        )
    if where.resolve().is_relative_to(settings.home.resolve()):
        raise Refusal("Put the archive outside `BULKHEAD_HOME`, where an erasure leaves no trace.")
    return _Fate(where, typed is not None and not where.is_dir(), erases)


def _read_path(typed: str) -> Path:
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        raise Refusal(f"{code(typed)} is in nobody's home. Write the whole path.") from None


def _begin(tx: Transaction, call: UnscopedCall, party: Party, fate: _Fate) -> Party:
    check_not_self(call, party)
    if party.leaver == call.tenant.admin_space:
        raise Refusal(
            f"The admins of {party} run this tenant. Offboard the whole tenant, "
            "or first have `admin_space` changed in its tenant file."
        )
    call.begin_edit(tx)
    # This offboarding would take the place of an earlier one, and could then be resumed.
    store = tx.tenant(call.tenant.id)
    held = store.suspensions.of(*party.subjects)
    check_may_lift(call, party, [each for each in held if each.cause in LEAVING])
    plan = plan_for(tx, call.tenant.id, party.leaver)
    insist_on_yes(call, _question(call, store, party, plan, fate))
    for subject in party.subjects:
        store.suspensions.begin_offboarding(
            subject, call.author, exports=fate.export_to is not None, erases=fate.erases
        )
    return party


def _question(call: UnscopedCall, store: TenantStore, party: Party, plan: Plan, fate: _Fate) -> str:
    # Runs come and go, and a yes holds only for the very same words.
    lasting = describe_plan(call, replace(plan, runs=[], approvals=0))
    steps = [
        f"suspend the {party.noun}",
        *lasting,
        "stop any runs, and void any approvals that they wait for",
    ]
    data = _describe_data(plan.compartments)
    if fate.export_to:
        steps.append(f"export {data} to a file on the server, for whoever runs me")
    if fate.erases:
        steps.append(f"erase for good {data}{_ALSO_ERASED.get(party.noun, '')}")
        if party.noun != "tenant":
            steps += losses_outside(store, plan.compartments)
    else:
        steps.append(f"keep {data}")
    return "\n".join([f"Offboarding {party} will:\n", *(f"- {step}" for step in steps)])


def _describe_data(compartments: list[Compartment]) -> str:
    teams = [f"`{each.name}`" for each in compartments if each.owner is None]
    parts = teams[:_NAMED]
    if more := len(teams) - len(parts):
        parts.append(counted(more, "more team compartment"))
    if personal := len(compartments) - len(teams):
        parts.append(counted(personal, "personal compartment"))
    return f"the data ({', '.join(parts) or 'no compartment'})"


async def _export(
    call: UnscopedCall, party: Party, compartments: list[Compartment], fate: _Fate
) -> str:
    """The reply gives only the file's name, so no admin reads a personal compartment by it."""
    from bulkhead.gateway.operations.archives.export import export_archive  # Slow to import.

    if not compartments:
        return "There was no compartment to export."
    assert fate.export_to is not None
    whose = re.sub("[:/]", "-", party.subjects[0].id)
    named_for_us = f"{party.noun}-{whose}-{now():%Y%m%d-%H%M%S}.zip"
    out = _not_taken(fate.export_to if fate.names_file else fate.export_to / named_for_us)
    ids = [compartment.id for compartment in compartments]
    await asyncio.to_thread(export_archive, call.db, call.tenant, ids, out)
    where = f"{code(out.name)} in `BULKHEAD_EXPORTS`" if call.caller else code(str(out))
    return f"Exported {counted(len(ids), 'compartment')} to {where}."


def _not_taken(wish: Path) -> Path:
    """After an interrupted erasure, the earlier archive may be the only whole one."""
    numbered = (wish.with_name(f"{wish.stem}-{number}{wish.suffix}") for number in count(2))
    return next(path for path in chain([wish], numbered) if not path.exists())


def _finish(tx: Transaction, call: UnscopedCall, party: Party) -> None:
    for subject in party.subjects:
        tx.tenant(call.tenant.id).suspensions.finish_offboarding(subject)
