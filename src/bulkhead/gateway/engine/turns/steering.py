"""Lets the messages that a person sends during their turn steer it.

Nothing is stored until the answer is. They wait in the inbox as ever, so if the turn fails or
crashes, each still gets an answer or a notice.
"""

from collections.abc import Collection

from bulkhead.gateway.db.queries.inbox import InboxItem, Stage
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns.guard import Fenced
from bulkhead.gateway.engine.turns.start import Start
from bulkhead.gateway.services.prompt.entries import tokens

_BUDGET_SHARE = 0.1
_NEEDS_ITS_OWN_TURN = ("attachments", "files", "quotes", "replies_to")


class Steering:
    def __init__(self, start: Start) -> None:
        self._start = start
        self._item = start.guard.item
        self._taken: list[Line] = []

    @property
    def turns(self) -> Collection[int]:
        return [line.turn for line in self._taken]

    def begin_again(self) -> None:
        """For a new prompt, which holds none of them."""
        self._taken = []

    async def take(self, budget: int) -> list[Line]:
        """Those that have come since it was last asked."""
        # A reviewer is shown one question with each answer.
        if self._item.schedule or self._start.is_reviewed:
            return []
        room = int(budget * _BUDGET_SHARE) - sum(tokens(line.text) for line in self._taken)
        new = await self._start.guard.runtime.db.read(lambda tx: self._waiting(tx, room))
        new = [line for line in new if line.turn not in self.turns]  # A core may ask twice at once.
        self._taken += new
        return new

    def answered(self, tx: Transaction) -> None:
        """For the transaction that stores the answer. Raises `Fenced`."""
        transcript = tx.compartment(self._item.compartment).transcript
        for line in self._taken:
            if not transcript.by_id([line.id]):
                raise Fenced  # It was deleted, so the turn runs again without it.
            transcript.move(line.id, self._item.turn)
            tx.inbox.advance(line.turn, Stage.DONE)

    def _waiting(self, tx: Transaction, room: int) -> list[Line]:
        """None overtakes another message: the first that cannot steer holds back the rest."""
        transcript, lines = tx.compartment(self._item.compartment).transcript, []
        after = max(self.turns, default=self._item.turn)
        for item in tx.inbox.open_in(self._item.session):
            if item.turn <= after or item.halt:
                continue
            line = transcript.said_in(item.session, item.turn)
            if line is None or not self._may_steer(item, line) or tokens(line.text) > room:
                break
            room -= tokens(line.text)
            lines.append(line)
        return lines

    def _may_steer(self, item: InboxItem, line: Line) -> bool:
        own = self._item
        return (
            (item.user, item.space, item.address) == (own.user, own.space, own.address)
            and not item.schedule
            and line.private_to == self._start.scope.private_to
            and bool(line.text.strip())
            and not any(map(line.details.get, _NEEDS_ITS_OWN_TURN))
        )
