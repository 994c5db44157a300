"""`bulkhead usage` and `bulkhead audit`."""

import asyncio
import csv
import io
import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from bulkhead.adapters.parsing import checked
from bulkhead.gateway.cli.chat_commands import show_markdown
from bulkhead.gateway.cli.session import TenantOption, choose_tenant, fail, opened
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.audit import AuditFilter, Reader
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.call import UnscopedCall
from bulkhead.gateway.features.audit.commands import SPEC, describe_entry, read_filter
from bulkhead.gateway.features.audit.reading import Names, as_json_line
from bulkhead.gateway.services.spend.queries import MICROS_IN_A_DOLLAR, Spend, this_month
from bulkhead.routing.ids import TenantId
from bulkhead.routing.roles import Role, Tenant

_HEAD = ["month", "tenant", "compartment", "kind", "model", "input_tokens", "output_tokens", "usd"]
_MONTH = re.compile(r"(\d{4})[-/.‐‑‒–—−](0?[1-9]|1[0-2])", re.ASCII)
_NAMES_OF_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_READ_AS_A_VALUE = re.compile(rf"[\W\d]|(true|false)\Z|({_NAMES_OF_MONTHS})[a-z]*\W?\d", re.I)
_BATCH = 1_000
_KINDS = ", ".join(f"`{kind}`" for kind in SPEC.options[0].choices)


def usage(
    month: Annotated[str | None, typer.Option(help="As `2030-01`, in UTC. Else this one.")] = None,
    out: Annotated[Path | None, typer.Option(help="A file, in place of standard output.")] = None,
    tenant: TenantOption = None,
) -> None:
    """Write a month's tokens and cost as CSV, with a row for each compartment and model."""
    written = _MONTH.fullmatch((month or this_month()).strip())
    if written is None:
        fail("--month takes a year and a month, as in 2030-01.")
    table = io.StringIO()
    with opened() as (_, db):
        chosen = choose_tenant(db, tenant)
        with db.transaction(read_only=True) as tx:
            rows = _rows(tx, chosen, f"{written[1]}-{written[2]:0>2}")
            csv.writer(table).writerows([_HEAD, *rows])
    if out is None:
        typer.echo(table.getvalue(), nl=False)
        return
    try:
        # Without the byte-order mark, Excel misreads any name that is not ASCII.
        out.write_text(table.getvalue(), encoding="utf-8-sig", newline="")
    except OSError as error:
        fail(f"{out}: {error.strerror}")


def _rows(tx: Transaction, tenant: Tenant, month: str) -> Iterator[list[object]]:
    for compartment in tx.tenant(tenant.id).compartments.all():
        kind = "personal" if compartment.owner else "team"
        spend = Spend(tx.compartment(CompartmentKey(tenant.id, compartment.id)))
        for charge in spend.of_month(month):
            names = [tenant.name, compartment.name, kind, charge.model]
            cost = "" if charge.micros is None else Decimal(charge.micros) / MICROS_IN_A_DOLLAR
            yield [month, *map(_as_text, names), charge.input_tokens, charge.output_tokens, cost]


def _as_text(name: str) -> str:
    """A spreadsheet would run `=…`, and turn `007` or `mar-1` into a number or a date."""
    return f"'{name}" if _READ_AS_A_VALUE.match(name) else name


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
        call = UnscopedCall(
            db=db, tenant=chosen, role=Role.TENANT_ADMIN, values=checked(SPEC, given)
        )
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
