"""Tries the wall around the code that a model writes, by running some as `run_code` would."""

import inspect
import json
from pathlib import Path

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.features.workbench.execution import execute
from bulkhead.gateway.features.workbench.folders import temporary_folder
from bulkhead.gateway.services.confinement.permits import CannotConfine
from bulkhead.gateway.verify import trespasser
from bulkhead.gateway.verify.canaries import Home
from bulkhead.gateway.verify.findings import Finding, Findings
from bulkhead.gateway.verify.programs import AT_HOME, forbidden_attempts
from bulkhead.routing.ids import TenantId

_SUBJECT = "Code in the workbench"


async def try_workbench(
    settings: Settings, state: Path, homes: list[Home], tenants: list[TenantId], findings: Findings
) -> None:
    """`state` is the real `BULKHEAD_HOME`. The wall is the same for all, so it is tried once."""
    try:
        done = await _what_it_can_do(settings, state)
    except CannotConfine:
        return  # Then no code is run.
    found = {f"{_SUBJECT} can {what}": True for what in done if what != AT_HOME}
    if AT_HOME not in done:
        found[f"{_SUBJECT} could not be tried"] = False
    for tenant in tenants:
        findings.probes[tenant] += 1
        concerned: list[Home | None] = [home for home in homes if home.tenant == tenant]
        for home in concerned or [None]:
            for what, is_leak in found.items():
                findings.add(
                    Finding(is_leak=is_leak, tenant=tenant, place=None, seen_in=home, what=what)
                )


async def _what_it_can_do(settings: Settings, state: Path) -> list[str]:
    with temporary_folder(settings.home) as theirs:
        attempts = forbidden_attempts(theirs, state) | {
            AT_HOME: ("write", "attempts.json"),
            "change the mode of another compartment’s file": ("chmod", str(theirs / "canary")),
            "change the times of another compartment’s file": ("touch", str(theirs / "canary")),
            "open a network socket": ("socket", ""),
        }
        files = {
            "attempts.json": json.dumps(attempts).encode(),
            "trespasser.py": inspect.getsource(trespasser).encode(),
        }
        code = "import trespasser; trespasser.report(open('attempts.json'))"
        execution = await execute(settings, code, files, {}, also_private=[state])
    return [] if execution.status else list(json.loads(execution.printed.splitlines()[-1]))
