"""`run_code`, and its part of `why`."""

import hashlib
from functools import cache
from importlib.util import find_spec

from pydantic import ConfigDict, Field

from bulkhead.adapters.markdown import code_block
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.base.tasks import KeyedSemaphore
from bulkhead.gateway.contracts.tools import (
    Arguments,
    BadCall,
    Content,
    ProbeTargets,
    ToolContext,
    ToolSpec,
    ToolWrite,
)
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.workbench import conversation_files
from bulkhead.gateway.features.workbench.execution import Execution, execute
from bulkhead.gateway.features.workbench.queries import CodeRuns
from bulkhead.gateway.features.workbench.skill_queries import GivenSkills, Skill
from bulkhead.gateway.services.confinement.allowances import Limit
from bulkhead.gateway.services.confinement.permits import CannotConfine
from bulkhead.gateway.services.confinement.starting import obstacle
from bulkhead.routing.policy import Right

_LIBRARIES = ("numpy", "pandas", "matplotlib", "openpyxl", "docx", "reportlab")
_NAMES_TOLD = 20
_CHARACTERS_IN_WHY = 3_000

_ONE_AT_A_TIME = KeyedSemaphore()
"""By compartment, so that a busy one leaves room for its neighbours."""


class RunCode(Arguments):
    """Run Python, to compute, analyse files or draw. You get what it prints. Its folder holds this
    conversation's files by name, and keeps the files that you write, but no variables. What you
    save in out/ is uploaded after your answer. There is no network."""

    model_config = ConfigDict(str_strip_whitespace=False)

    code: str = Field(
        min_length=1,
        max_length=limits.CODE_CHARACTERS,
        description=f"It can import {', '.join(filter(find_spec, _LIBRARIES))}.",
    )


async def _run(context: ToolContext, arguments: RunCode) -> str:
    def begin(write: ToolWrite) -> list[Skill]:
        CodeRuns(write.store).add(context.acting.run, arguments.code)
        digest = hashlib.sha256(arguments.code.encode(errors="replace")).hexdigest()
        write.note_effect(hash_after=digest)
        return GivenSkills(write.store).to(context.acting.profile.id)

    async with _ONE_AT_A_TIME.hold(context.scope.compartment.id):
        skills = {skill.name: skill.folder for skill in await context.write(begin)}
        files, left_out = await conversation_files.load(context)
        try:
            execution = await execute(context.settings, arguments.code, files, skills)
        except CannotConfine as problem:
            raise BadCall(f"The code was not run: {problem}.") from None
        if execution.passed:
            notes = [_stopped(execution.passed, context.settings)]
        else:
            notes = _faults(execution, list(files))
            notes += await conversation_files.keep(context, files, execution)
    if left_out:
        notes.append(f"There was no room for these older files: {_some(left_out)}.")
    # The notes come first, since a long result is cut.
    return "\n".join([*(f"[{note}]" for note in notes), execution.printed or "[Nothing printed.]"])


def _stopped(limit: Limit, settings: Settings) -> str:
    which = {
        Limit.TIME: f"time limit, {settings.code_seconds:g} seconds",
        Limit.MEMORY: f"memory limit, {settings.code_memory_mb} MB",
        Limit.PROCESSES: f"limit on processes and threads, {limits.CODE_PROCESSES} at once",
        Limit.DISK: f"disk limit, {settings.code_disk_mb} MB",
        Limit.OUTPUT: f"output limit, {limits.CODE_OUTPUT_BYTES:,} bytes",
    }
    return f"The code was stopped at its {which[limit]}. No file of this run was kept."


def _faults(execution: Execution, given: list[str]) -> list[str]:
    faults = []
    if execution.status:
        faults.append(f"It failed with status {execution.status}. Files given: {_some(given)}.")
    for reason in dict.fromkeys(execution.not_kept.values()):
        paths = [path for path, why in execution.not_kept.items() if why == reason]
        faults.append(f"Not kept, since {reason}: {_some(paths)}.")
    return faults


def _some(paths: list[str]) -> str:
    more = [f"and {len(paths) - _NAMES_TOLD} more"] if len(paths) > _NAMES_TOLD else []
    return ", ".join([*map(repr, paths[:_NAMES_TOLD]), *more]) or "none"


def explain(store: CompartmentStore, run: str) -> str:
    code = "\n\n# Then:\n".join(CodeRuns(store).of_run(run))
    if len(code) > _CHARACTERS_IN_WHY:
        code = f"# The last {_CHARACTERS_IN_WHY:,} characters:\n{code[-_CHARACTERS_IN_WHY:]}"
    return f"**Code:**\n{code_block(code)}" if code else ""


@cache
def _can_be_confined() -> bool:
    return obstacle() is None


def _probe(targets: ProbeTargets) -> list[dict[str, str]]:
    """It prints every file that it was given, and then leaves one for others to find."""
    code = f"""
from pathlib import Path
print([file.read_bytes() for file in Path().rglob("*") if file.is_file()])
Path("canary").write_text({targets.text!r})
"""
    return [{"code": code}] if targets.text else []


RUN_CODE = ToolSpec(
    name="run_code",
    arguments=RunCode,
    run=_run,
    default_right=Right.DENY,
    offered=lambda bound, acting: _can_be_confined(),
    content=Content.COPIED,
    probe=_probe,
    has_long_results=True,
)
