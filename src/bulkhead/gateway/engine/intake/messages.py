"""Takes one message: looks it up, and then runs it as a command, stores it, or turns it away."""

import re
from collections.abc import MutableMapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property, partial

import structlog
from cachetools import LRUCache

from bulkhead.adapters.commands import Invocation, Reply, Via
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Adapter, Observes, OpensThreads
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.inbox import Stage
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.commands.router import CommandRouter
from bulkhead.gateway.engine.intake import admission
from bulkhead.gateway.engine.intake.notices import tell, tell_privately
from bulkhead.gateway.engine.intake.question_threads import with_thread
from bulkhead.gateway.engine.intake.refusals import is_thread_due
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.content import read_content
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.gateway.engine.turns.late_files import TOO_LATE, take_second_event
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.groups import RolesUnknown
from bulkhead.gateway.services.resolution.lookups import Lookups, Presence
from bulkhead.gateway.services.resolution.words import REFUSALS, explain
from bulkhead.routing.decisions import Decision, Ignored, Reason, Refused
from bulkhead.routing.envelopes import Conversation, Envelope, Message
from bulkhead.routing.places import Space

log = structlog.get_logger()

_COMMAND = re.compile(r"\s*[!！](?=[A-Za-z])")
_REMEMBERED = 1_000
_STALE_COMMAND = "I was away when you wrote that command, so I have not run it."


class NotJudged(LookupFailed):
    """A look-up that the decision needs has failed."""

    def __init__(self, cause: LookupFailed, envelope: Envelope) -> None:
        super().__init__(str(cause), retry_after=cause.retry_after)
        self.envelope = envelope
        self.is_addressed = envelope.location is not None or is_addressed(envelope)
        """Once its place is known, chatter needs no further look-up."""


class _AlreadyTaken(Exception):
    """The platform has sent the message before."""


@dataclass(frozen=True)
class Messages:
    runtime: Runtime
    dispatcher: Dispatcher
    router: CommandRouter
    adapter: Adapter
    _accepted: MutableMapping[str, bool] = field(default_factory=lambda: LRUCache(_REMEMBERED))
    """Recent messages by key, and whether each came whole. Slack sends every mention twice."""

    @cached_property
    def _opener(self) -> OpensThreads | None:
        return self.adapter if isinstance(self.adapter, OpensThreads) else None

    async def take(self, message: Message) -> bool:
        """False for chatter, of which nothing is stored.

        Raises `NotJudged` and `StoreUnavailable`.
        """
        if message.key in self._accepted:
            if not self._accepted[message.key]:
                await self._take_again(message)
            return True
        try:
            return await self._judge(message)
        except NotJudged:
            if not await self.runtime.db.read(lambda tx: _was_taken(tx, message)):
                raise
        except _AlreadyTaken:
            pass
        await self._take_again(message)
        return True

    async def _judge(self, message: Message) -> bool:
        db, depth = self.runtime.db, self.runtime.settings.queue_depth
        lookups, envelope = Lookups(db, self.adapter, self.runtime.group_use), Envelope(message)

        def accept(tx: Transaction, *, can_open_thread: bool = False) -> admission.Outcome | None:
            _require_new(tx, message)
            return admission.admit(
                tx,
                envelope,
                content,
                depth,
                can_open_thread=can_open_thread,
                apply_template=self.runtime.apply_template,
            )

        try:
            here = await lookups.location(message.address, message.author)
            envelope = replace(envelope, location=here)
            if not is_addressed(envelope) and await self._is_chatter(envelope):
                return False
            speaker = await lookups.speaker(here, message.author)
            if is_addressed(envelope) and (command := _COMMAND.match(message.text)):
                await self._run_command(envelope, message.text[command.end() :])
                return True
            envelope = replace(envelope, speaker=speaker)
            content = await read_content(lookups, here, message, speaker)
            outcome = await db.write(partial(accept, can_open_thread=self._opener is not None))
            if outcome and outcome.needs_thread and self._opener:
                envelope = await with_thread(self._opener, envelope, content.message.text)
                outcome = await db.write(accept)
        except LookupFailed as failure:
            if isinstance(failure, RolesUnknown) and (space := _space_of(message)):
                self.runtime.group_use.pop(space, None)
            raise NotJudged(failure, envelope) from None
        if outcome:
            self._follow_up(envelope, outcome)
        return True

    async def _take_again(self, message: Message) -> None:
        item = await self.runtime.db.read(lambda tx: tx.inbox.of_message(message.key))
        if item and not await take_second_event(self.runtime, item, message):
            self.runtime.background.start(tell(self.adapter, item.address, TOO_LATE, message.id))
        # The database may have stored it and then failed to say so, with nothing woken.
        if item and item.stage is not Stage.DONE:
            self.dispatcher.wake(item.session)

    async def _is_chatter(self, envelope: Envelope) -> bool:
        """Most messages are, so this asks the platform nothing more and stores no text."""
        here = envelope.answer_location
        assert here is not None

        def look(tx: Transaction) -> Ignored | None:
            _require_new(tx, envelope.message)
            decision = peek(tx, Presence(here, None), admission.addressing_of(tx, envelope))
            if decision.reason is Reason.MUTED:
                return Ignored(decision.chain)
            return decision if isinstance(decision, Ignored) else None

        ignored = await self.runtime.db.read(look)
        if ignored:
            self._show(envelope.message, ignored)
        if ignored and ignored.stopped_by:
            await self._tell_thread(envelope, ignored.stopped_by)
        return ignored is not None

    async def _tell_thread(self, envelope: Envelope, reason: Reason) -> None:
        if await self.runtime.db.write(lambda tx: is_thread_due(tx, envelope, reason)):
            at, message = envelope.answer_address, envelope.message.id
            self.runtime.background.start(tell(self.adapter, at, REFUSALS[reason], message))

    async def _run_command(self, envelope: Envelope, line: str) -> None:
        runtime, message, at = self.runtime, envelope.message, envelope.answer_address

        def claim(tx: Transaction) -> bool:
            _require_new(tx, message)
            return tx.claims.claim(message, at, accepted=False)

        if not await runtime.db.write(claim):
            return
        if now() - message.sent_at > timedelta(minutes=runtime.settings.stale_minutes):
            reply = Reply(_STALE_COMMAND)
        else:
            reply = await self.router.command(
                Invocation(
                    address=message.address,
                    user=message.author,
                    via=Via.MESSAGE,
                    line=line,
                    message=message,
                )
            )
        runtime.background.start(
            tell_privately(self.adapter, message.address, message.author, reply)
        )

    def _follow_up(self, envelope: Envelope, outcome: admission.Outcome) -> None:
        message, reason = envelope.message, outcome.decision.reason
        log.info("message decided", message=message.key, reason=reason, trace=outcome.trace)
        self._show(message, outcome.decision)
        metrics = self.runtime.monitor.metrics
        if isinstance(outcome.decision, Refused):
            metrics.refusals.add(reason)
        if outcome.session:
            metrics.accepted.add(self.adapter.platform)
            self.dispatcher.wake(outcome.session, outcome.first_in_line)
            self._accepted[message.key] = not message.may_lack_files
        if outcome.tell:
            notice = tell(self.adapter, envelope.answer_address, REFUSALS[reason], message.id)
            self.runtime.background.start(notice)

    def _show(self, message: Message, decision: Decision) -> None:
        if isinstance(self.adapter, Observes):
            self.adapter.decided(message, decision, explain(decision))


def _was_taken(tx: Transaction, message: Message) -> bool:
    """A restored database cannot know, and answering twice is the worse mistake."""
    return tx.claims.exists(message.key) or tx.restores.came_after(message.sent_at)


def _require_new(tx: Transaction, message: Message) -> None:
    if _was_taken(tx, message):
        raise _AlreadyTaken


def _space_of(message: Message) -> Space | None:
    address = message.address
    return Space(address.platform, address.space) if address.space else None


def is_addressed(envelope: Envelope) -> bool:
    message, here = envelope.message, envelope.location
    is_dm = here.kind is Conversation.DM if here else message.address.space is None
    return is_dm or message.mentions_bot
