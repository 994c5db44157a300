"""`bulkhead console`."""

from typing import Annotated

import typer

from bulkhead.adapters.wording import counted
from bulkhead.gateway.cli.session import TenantOption, choose_tenant, opened
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.console_tokens import Bearer
from bulkhead.gateway.operations.console_sign_in import LINK_TERMS, sign_in_link

SignOut = Annotated[
    bool, typer.Option("--sign-out-all", help="Instead, end the tenant's sessions and links.")
]


def console(tenant: TenantOption = None, sign_out_all: SignOut = False) -> None:
    """Print a link that signs the operator in to the web console."""
    with opened() as (settings, db):
        chosen = choose_tenant(db, tenant)
        if sign_out_all:
            with db.transaction() as tx:
                ended = tx.passes.revoke_all(chosen.id)
                tx.tenant(chosen.id).audit.record(AuditKind.ADMIN, "console.revoke", passes=ended)
            typer.echo(f"Ended {counted(ended, 'session or link', 'sessions and links')}.")
            return
        with db.transaction() as tx:
            link = sign_in_link(tx, settings, Bearer(chosen.id))
    typer.echo(link)
    typer.echo(f"{LINK_TERMS} It needs `bulkhead serve` to be running.", err=True)
