"""Makes a command's handler of a plain function that runs in one transaction."""

from collections.abc import Callable

from bulkhead.adapters.commands import Reply
from bulkhead.gateway.contracts.commands import Call, Handler
from bulkhead.gateway.db.unscoped.transaction import Transaction

Work = Callable[[Transaction, Call], Reply]


def reading(work: Work) -> Handler:
    return lambda call: call.db.read(lambda tx: work(tx, call))


def editing(work: Work) -> Handler:
    """It holds off the tenant's other edits."""

    def edit(tx: Transaction, call: Call) -> Reply:
        call.begin_edit(tx)
        return work(tx, call)

    return lambda call: call.db.write(lambda tx: edit(tx, call))
