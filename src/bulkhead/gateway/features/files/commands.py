"""`memory files` and `memory discard`."""

from rich.filesize import decimal

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.options import read_id
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.features.files.queries import Files
from bulkhead.routing.scope import Scope


async def list_all(call: Call) -> Reply:
    def read(stores: Stores, scope: Scope) -> Reply:
        files = Files(stores.compartment).readable(scope.inside)
        if not files:
            return Reply("I keep no files here. Attach one to a message to me.")
        lines = [
            f"- `{file.id}` {code(file.name)} ({decimal(file.size)}, "
            f"{'attached' if file.source_key else 'written'} on {file.made_at:%Y-%m-%d})"
            for file in files
        ]
        used, quota = sum(file.size for file in files), call.settings.file_quota
        heading = f"**{counted(len(files), 'file')}**, {decimal(used)} of {decimal(quota)}"
        return paged(call, "memory files", heading, lines)

    return await call.in_scope(read)


async def discard(call: Call) -> Reply:
    def work(stores: Stores, scope: Scope) -> Reply:
        files = Files(stores.compartment)
        file = files.get(scope.inside, read_id(call))
        if file is None:
            raise Refusal("There is no such file here. `memory files` shows their ids.")
        if not (scope.speaker_is_staff or file.person_id == scope.person):
            raise Refusal("Only staff, or whoever brought it, can discard a file.")
        files.remove(file)
        return Reply(f"I have discarded my copy of {code(file.name)}.")

    reply = await call.in_scope(work)
    await call.services.scrub()
    return reply


_ID = Option("id", "The file’s id, from `memory files`", required=True)

COMMANDS = (
    Command(CommandSpec("memory files", "List the files that are kept here", (PAGE,)), list_all),
    Command(CommandSpec("memory discard", "Remove a file for good", (_ID,)), discard),
)
