"""`bulkhead import`. Each source adds its own command to this group."""

import typer

importing = typer.Typer(no_args_is_help=True, help="Bring in an archive, or another set-up.")
