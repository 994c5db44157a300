"""Looks over each tenant's blocks now and then, and tells its admins what needs a clean-up."""

from datetime import timedelta

from bulkhead.gateway.contracts.jobs import Pace, TenantJob, TenantRun
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.blocks.care import complaints
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holders

_PACE = Pace(every=3_600)
_REMINDERS_APART = timedelta(days=30)


def clean_ups(store: TenantStore) -> list[tuple[Block, str]]:
    """Each block that needs one, with a list item in Markdown."""
    found = [(b, complaints(b, Blocks(store).current(b))) for b in Blocks(store).all()]
    return [(block, f"- `{block.label}`: {' '.join(why)}") for block, why in found if why]


async def _remind(run: TenantRun) -> None:
    if not (found := await run.read(clean_ups)):
        return
    holders = await run.read(lambda store: Holders(store).all())
    await run.tell_admins(
        f"Some blocks of `{run.tenant.name}` need care. `/bulkhead block edit` changes one.",
        {f"block/{block.id}": line for block, line in found},
        at_most_every=_REMINDERS_APART,
        try_first=[holder.made_by for holder in holders if holder.made_by],
    )


REMINDERS = TenantJob(name="block reminders", pace=lambda settings: _PACE, run=_remind)
