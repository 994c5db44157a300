"""What the operator is told after an import."""

from collections.abc import Iterator, Mapping

from bulkhead.adapters.wording import counted
from bulkhead.gateway.operations.archives.importing import Imported


def next_steps(done: Imported) -> Iterator[str]:
    tenant = done.tenant.name
    for packed, compartment in done.compartments:
        name = "a personal compartment" if compartment.owner else compartment.name
        yield f"Imported {name} into {tenant}, with {holdings(packed.counts)}."
        if schedules := packed.counts.get("schedules"):
            yield f"  Stopped, until their owners ask again: {counted(schedules, 'schedule')}."
        if variables := packed.counts.get("variables"):
            yield f"  Check its {counted(variables, 'variable')} with `var list` first."
        if days := packed.retention_days:
            yield f"  From tomorrow it again erases what is older than {counted(days, 'day')}."
    if done.new_profiles:
        yield f"Made these profiles, with no persona yet: {', '.join(done.new_profiles)}."
    if done.blocks_passed_over:
        yield f"Left out blocks whose labels are taken: {', '.join(done.blocks_passed_over)}."
    if not done.has_spaces:
        yield f"{tenant} has no space yet. List them in a tenant file, and run `bulkhead apply`."
    yield "No place is bound to what was imported, and it has no secrets."
    if teams := [each.name for _, each in done.compartments if not each.owner]:
        name = teams[0] if len(teams) == 1 else "NAME"
        yield f"To bind a channel, give this there: /bulkhead bind PROFILE compartment={name}"
    if len(teams) < len(done.compartments):
        yield "A personal one serves its owner's DM. After an erasure they first write !reopen."


def holdings(counts: Mapping[str, int]) -> str:
    return (
        f"{counted(counts.get('messages', 0), 'message')}, "
        f"{counted(counts.get('memories', 0), 'memory', 'memories')} and "
        f"{counted(counts.get('files', 0), 'file')}"
    )
