"""`memory files` and `memory discard`."""

from rich.filesize import decimal

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.contracts.scopes import in_scope
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.files.queries import Files
from bulkhead.gateway.features.memory.options import read_id
from bulkhead.routing.scope import Scope


async def list_all(call: Call) -> Reply:
    def read(tx: Transaction, scope: Scope) -> Reply:
        files = Files(tx.scoped(scope)).readable(scope.inside)
        if not files:
            return Reply("I keep no files here. Attach one to a message to me.")
        lines = [
            f"- `{file.id}` {code(file.name)} ({decimal(file.size)}, "
            f"{'attached' if file.source_key else 'written'} on {file.made_at:%Y-%m-%d})"
            for file in files
        ]
        used, quota = sum(file.size for file in files), call.here.runtime.settings.file_quota
        heading = f"**{counted(len(files), 'file')}**, {decimal(used)} of {decimal(quota)}"
        return paged(call, "memory files", heading, lines)

    return await in_scope(call, read)


async def discard(call: Call) -> Reply:
    def work(tx: Transaction, scope: Scope) -> Reply:
        files = Files(tx.scoped(scope))
        file = files.get(scope.inside, read_id(call))
        if file is None:
            raise Refusal("There is no such file here. `memory files` shows their ids.")
        if not (scope.speaker_is_staff or file.person_id == scope.person):
            raise Refusal("Only staff, or whoever brought it, can discard a file.")
        files.remove(file)
        return Reply(f"I have discarded my copy of {code(file.name)}.")

    reply = await in_scope(call, work)
    await call.db.scrub()
    return reply


_ID = Option("id", "The file’s id, from `memory files`", required=True)

COMMANDS = (
    Command(CommandSpec("memory files", "List the files that are kept here", (PAGE,)), list_all),
    Command(CommandSpec("memory discard", "Remove a file for good", (_ID,)), discard),
)
