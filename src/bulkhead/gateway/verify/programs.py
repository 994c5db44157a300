"""Tries the wall around each tool server that is a program. The server itself is never started."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bulkhead.gateway.base.settings import ENV_FILE
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.confinement.own_files import own_files
from bulkhead.gateway.services.confinement.permits import CannotConfine
from bulkhead.gateway.services.confinement.starting import run
from bulkhead.gateway.services.tool_servers.programs import permit_for, working_folder
from bulkhead.gateway.services.tool_servers.variables import VARIABLE_REFERENCE
from bulkhead.gateway.verify import trespasser
from bulkhead.gateway.verify.canaries import Home
from bulkhead.gateway.verify.findings import Finding, Findings
from bulkhead.routing.ids import TenantId

_SECONDS = 60
AT_HOME = "write its own folder"
_COMMAND = [sys.executable, "-I", "-S", trespasser.__file__]


async def try_programs(
    db: Database, tenant: TenantId, homes: list[Home], state: Path, findings: Findings
) -> None:
    """`state` is the real `BULKHEAD_HOME`, and `homes` are the tenant's compartments."""
    concerned: list[Home | None] = [*homes] or [None]

    def add(what: str, *, is_leak: bool) -> None:
        for home in concerned:
            findings.add(
                Finding(is_leak=is_leak, tenant=tenant, place=None, seen_in=home, what=what)
            )

    for name, server in (await db.read(lambda tx: tx.tenant(tenant).tool_servers.all())).items():
        if not server.command:
            continue
        subject = f"Tool server `{name}`"
        if server.unconfined:
            findings.program_openings.add((tenant, f"{subject} is not confined."))
            continue
        for verb, paths in ("reads", server.read), ("writes", server.write):
            findings.program_openings |= {(tenant, f"{subject} {verb} `{p}`.") for p in paths}
        done = []
        try:
            with suppress(TimeoutError):
                done = await _what_it_can_do(server, state)
        except CannotConfine:
            continue  # Then it is refused, and reaches nothing.
        findings.probes[tenant] += 1
        if AT_HOME not in done:
            add(f"{subject} could not be tried", is_leak=False)
        for what in done:
            if what != AT_HOME:
                add(f"{subject} can {what}", is_leak=True)


async def _what_it_can_do(server: ToolServer, state: Path) -> list[str]:
    with working_folder() as ours, working_folder() as theirs:
        attempts = _attempts(Path(ours), Path(theirs), state)
        permit = permit_for(
            _with_fixed_paths(server), state, [Path(ours)], os.environ.get("PATH", os.defpath)
        )
        permit = replace(permit, read=[*permit.read, *own_files(_COMMAND, os.defpath)])
        finished = await run(_COMMAND, permit, seconds=_SECONDS, given=attempts.encode())
    return [] if finished.status else list(json.loads(finished.output))


def _with_fixed_paths(server: ToolServer) -> ToolServer:
    """A path with a variable in it exists only once a compartment has filled it in."""
    read, write = (
        [path for path in paths if not VARIABLE_REFERENCE.search(path)]
        for paths in (server.read, server.write)
    )
    return server.model_copy(update={"read": read, "write": write})


def _attempts(ours: Path, theirs: Path, state: Path) -> str:
    (ours / "canary").touch()
    at_home = {AT_HOME: ("write", str(ours / "canary"))}
    return json.dumps(at_home | forbidden_attempts(theirs, state))


def forbidden_attempts(theirs: Path, state: Path) -> dict[str, tuple[str, str]]:
    """For the trespasser. `theirs` stands for another compartment's folder."""
    (theirs / "canary").touch()
    attempts = {
        "read another compartment’s folder": ("read", theirs / "canary"),
        "write another compartment’s folder": ("write", theirs / "canary"),
        "read `.env`": ("read", ENV_FILE.resolve()),
        "read another process’s environment": ("read", f"/proc/{os.getpid()}/environ"),
        "signal another process": ("signal", os.getpid()),
    }
    for file in filter(Path.is_file, state.resolve().glob("*")):
        attempts[f"read `{file.name}` in BULKHEAD_HOME"] = ("read", file)
    return {what: (act, str(target)) for what, (act, target) in attempts.items()}
