"""`bulkhead audit`."""

import asyncio
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from bulkhead.adapters.parsing import checked
from bulkhead.gateway.cli.chat_commands import show_markdown
from bulkhead.gateway.cli.session import TenantOption, choose_tenant, fail, opened
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.db.queries.audit import AuditFilter, Reader
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.features.audit.commands import SPEC, describe_entry, read_filter
from bulkhead.gateway.features.audit.reading import Names, as_json_line
from bulkhead.routing.ids import TenantId
from bulkhead.routing.roles import Role

_BATCH = 1_000
_KINDS = ", ".join(f"`{kind}`" for kind in SPEC.options[0].choices)


def audit(
    kind: Annotated[str | None, typer.Argument(help=f"One of {_KINDS}.")] = None,
    compartment: Annotated[
        str | None, typer.Option(help="Its name, or an erased one's id.")
    ] = None,
    person: Annotated[
        str | None, typer.Option(help="Who did it: `slack:T0001/U0001`, `operator` or `system`.")
    ] = None,
    place: Annotated[str | None, typer.Option(help="As in `slack:T0001/C0001`.")] = None,
    trace: Annotated[str | None, typer.Option(help="A trace id.")] = None,
    since: Annotated[str | None, typer.Option(help="`12h`, `7d` or `2030-01-31`, in UTC.")] = None,
    until: Annotated[str | None, typer.Option(help="Likewise. That moment is left out.")] = None,
    last: Annotated[int, typer.Option(min=1, max=10_000, help="How many entries to show.")] = 50,
    jsonl: Annotated[
        Path | None,
        typer.Option(allow_dash=True, help="Write every match as JSON Lines, to a file or `-`."),
    ] = None,
    tenant: TenantOption = None,
    erased_tenant: Annotated[
        str | None, typer.Option(help="The id of an erased tenant, whose whole record to write.")
    ] = None,
) -> None:
    """Show the audit record, or write it as JSON Lines."""
    filters = {"kind": kind, "compartment": compartment, "person": person, "place": place}
    filters |= {"trace": trace, "since": since, "until": until}
    given = {name: text for name, text in filters.items() if text}
    with opened() as (_, db):
        if erased_tenant:
            if given or tenant:
                fail("--erased-tenant takes no filter, and no --tenant.")
            _write(_lines(db, TenantId(erased_tenant), AuditFilter()), jsonl or Path("-"))
            return
        chosen = choose_tenant(db, tenant)
        call = Call(db=db, tenant=chosen, role=Role.TENANT_ADMIN, values=checked(SPEC, given))
        wanted = asyncio.run(read_filter(call))
        if jsonl:
            _write(_lines(db, chosen.id, wanted), jsonl)
            return
        with db.transaction(read_only=True) as tx:
            store = tx.tenant(chosen.id)
            entries = store.audit.latest(Reader(), wanted, last)
            names = Names(store, entries)
    lines = [describe_entry(call, names, entry) for entry in reversed(entries)]
    show_markdown("\n".join(lines) or "The audit record has nothing like that.")


def _lines(db: Database, tenant: TenantId, wanted: AuditFilter) -> Iterator[str]:
    """In short transactions, since a long one keeps SQLite from emptying its log."""
    after = 0
    while True:
        with db.transaction(read_only=True) as tx:
            entries = tx.tenant(tenant).audit.earliest(Reader(), wanted, _BATCH, after=after)
        if not entries:
            return
        yield from (f"{as_json_line(entry)}\n" for entry in entries)
        after = entries[-1].id


def _write(lines: Iterator[str], path: Path) -> None:
    if path == Path("-"):
        sys.stdout.writelines(lines)
        return
    try:
        with path.open("w", encoding="utf-8") as out:
            out.writelines(lines)
    except OSError as error:
        fail(f"{path}: {error.strerror}")
