"""`bulkhead usage`."""

import csv
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from bulkhead.gateway.cli.session import TenantOption, choose_tenant, fail, opened
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.spend.queries import MICROS_IN_A_DOLLAR, Spend, this_month
from bulkhead.routing.roles import Tenant

_HEAD = ["month", "tenant", "compartment", "kind", "model", "input_tokens", "output_tokens", "usd"]
_MONTH = re.compile(r"(\d{4})[-/.‐‑‒–—−](0?[1-9]|1[0-2])", re.ASCII)
_NAMES_OF_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_READ_AS_A_VALUE = re.compile(rf"[\W\d]|(true|false)\Z|({_NAMES_OF_MONTHS})[a-z]*\W?\d", re.I)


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
