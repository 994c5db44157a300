"""Keeps the messages that could not be judged, and judges them in order once the platform is back.

The text stays in memory. After a restart it is read from the platform again.
"""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import timedelta

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.markdown import code
from bulkhead.adapters.read_back import ReadsBack
from bulkhead.gateway.base.tasks import KeyedSemaphore, backoff
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.outages import Unjudged
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.intake.messages import Messages, NotJudged, is_addressed
from bulkhead.gateway.engine.intake.notices import try_telling
from bulkhead.gateway.services.resolution.patience import pause_after
from bulkhead.gateway.services.resolution.words import REFUSALS
from bulkhead.routing.decisions import Reason, Refused
from bulkhead.routing.envelopes import Address, Envelope, Message
from bulkhead.routing.ids import MessageId
from bulkhead.routing.places import Place, Space

log = structlog.get_logger()

_TOLD_AFTER = timedelta(minutes=1)
_FORGOTTEN_AFTER = timedelta(days=1)
"""For a message that may be chatter, or whose notice the platform will not take either."""
_TRIES_BEFORE_TELLING = 3
_DELAYED = (
    "I cannot check who and where you are just now. "
    "Your message is waiting, and I will answer it as soon as I can."
)


@dataclass(slots=True)
class _Queue:
    """One conversation's messages by their keys, oldest first."""

    conversation: Address
    failure: str
    messages: dict[str, Unjudged] = field(default_factory=dict)
    textless: set[str] = field(default_factory=set)
    told: bool = False


class Waiting:
    """Call `take`, `edit` and `drop` while holding the channel's gate."""

    def __init__(self, messages: Messages, semaphores: KeyedSemaphore) -> None:
        self._messages = messages
        self._runtime = messages.runtime
        self._adapter = messages.adapter
        self._semaphores = semaphores
        self._queues: dict[Address, _Queue] = {}
        self._resumed = False

    async def resume(self) -> None:
        """Take over what an earlier process left waiting. Only the first call does anything."""
        if self._resumed:
            return
        left = await self._runtime.db.read(lambda tx: tx.waiting.on(self._adapter.platform))
        if not self._resumed:
            self._resumed = True
            for each in left:
                self._enqueue(each, pause=0).textless.add(each.message.key)

    async def take(self, message: Message) -> bool:
        """As `Messages.take`, but a message that cannot be judged is kept."""
        await self.resume()
        if queue := self._queue_ahead_of(message):
            earlier = queue.messages.get(message.key)
            if earlier and message.may_lack_files:
                return True  # Slack's second event for a mention says no more than its first.
            addressed = earlier.is_addressed if earlier else is_addressed(Envelope(message))
            waiting = Unjudged(message, queue.conversation, addressed, queue.failure)
            pause = 0.0
        else:
            try:
                return await self._messages.take(message)
            except NotJudged as failure:
                conversation = failure.envelope.answer_address
                waiting = Unjudged(message, conversation, failure.is_addressed, str(failure))
                pause = pause_after(failure, 1)
        await self._runtime.db.write(lambda tx: tx.waiting.save(waiting))
        log.warning("message waits for the platform", message=message.key, reason=waiting.failure)
        self._enqueue(waiting, pause).textless.discard(message.key)
        return True

    def edit(self, message: Message) -> None:
        for queue in self._queues.values():
            if waiting := queue.messages.get(message.key):
                edited = replace(message, sent_at=waiting.message.sent_at)
                queue.messages[message.key] = replace(waiting, message=edited)

    async def drop(self, key: str) -> None:
        for queue in [each for each in self._queues.values() if key in each.messages]:
            await self._runtime.db.write(lambda tx: tx.waiting.remove(key))
            del queue.messages[key]

    def _queue_ahead_of(self, message: Message) -> _Queue | None:
        """That of its own conversation, or the one in which it or its thread's opening waits."""
        address = message.address
        keys = {message.key, address.key_of(MessageId(address.thread or message.id))}
        holding = (queue for queue in self._queues.values() if queue.messages.keys() & keys)
        return next(holding, None) or self._queues.get(address)

    def _enqueue(self, waiting: Unjudged, pause: float) -> _Queue:
        queue = self._queues.get(waiting.conversation)
        if queue is None:
            queue = _Queue(waiting.conversation, waiting.failure)
            self._queues[waiting.conversation] = queue
            self._runtime.background.start(self._work_through(queue, pause))
        queue.messages[waiting.message.key] = waiting
        return queue

    async def _work_through(self, queue: _Queue, pause: float) -> None:
        failures = 0
        while True:
            await asyncio.sleep(pause)
            async with self._semaphores.hold(queue.conversation.channel):
                if not queue.messages:
                    del self._queues[queue.conversation]
                    return
                try:
                    failure = await self._judge_first(queue)
                    failures = failures + 1 if failure else 0
                    pause = pause_after(failure, failures) if failure else 0
                    if failures >= _TRIES_BEFORE_TELLING:
                        await self._tell_or_give_up(queue)
                except StoreUnavailable:
                    failures += 1
                    pause = backoff(failures)

    async def _judge_first(self, queue: _Queue) -> LookupFailed | None:
        key, waiting = next(iter(queue.messages.items()))
        try:
            if message := await self._with_text(queue, waiting):
                await self._messages.take(message)
        except LookupFailed as failure:
            log.warning("message still waits", message=key, reason=str(failure))
            addressed = isinstance(failure, NotJudged) and failure.is_addressed
            queue.failure = str(failure)
            latest = queue.messages[key] = replace(
                queue.messages[key],
                failure=queue.failure,
                is_addressed=waiting.is_addressed or addressed,
            )
            if latest != waiting:
                await self._runtime.db.write(lambda tx: tx.waiting.save(latest))
            return failure
        except StoreUnavailable:
            raise
        except Exception as error:  # It would fail at each try, and block all after it.
            log.error("message not taken", message=key, exc_info=error)
        await self.drop(key)
        return None

    async def _with_text(self, queue: _Queue, waiting: Unjudged) -> Message | None:
        message = waiting.message
        if message.key not in queue.textless:
            return message
        if not isinstance(self._adapter, ReadsBack):
            return None
        found = await self._adapter.read_one(message.address, message.id)
        if found is None:
            return None
        self.edit(found)
        queue.textless.discard(message.key)
        return queue.messages[message.key].message

    async def _tell_or_give_up(self, queue: _Queue) -> None:
        def older_than(age: timedelta) -> list[Unjudged]:
            return [w for w in queue.messages.values() if now() - w.message.sent_at > age]

        async def told(about: list[Unjudged], text: str) -> bool:
            asked = next((each.message for each in about if each.is_addressed), None)
            notice = f"{text} ({code(queue.failure)})"
            return asked is not None and await try_telling(
                self._adapter, queue.conversation, notice, asked.id, tries=1
            )

        stale = older_than(timedelta(minutes=self._runtime.settings.stale_minutes))
        if await told(stale, REFUSALS[Reason.LOOKUP_FAILED]):
            await self._give_up(queue, stale)
        elif not queue.told:
            queue.told = await told(older_than(_TOLD_AFTER), _DELAYED)
        await self._give_up(queue, older_than(_FORGOTTEN_AFTER))

    async def _give_up(self, queue: _Queue, lost: list[Unjudged]) -> None:
        def refuse(tx: Transaction) -> None:
            for each in lost:
                tx.waiting.remove(each.message.key)
                if each.is_addressed:
                    _record_refusal(tx, each, queue.failure)

        if lost:
            await self._runtime.db.write(refuse)
        for each in lost:
            log.error("message not judged", message=each.message.key, reason=queue.failure)
            del queue.messages[each.message.key]
            if each.is_addressed:
                self._runtime.monitor.metrics.refusals.add(Reason.LOOKUP_FAILED)


def _record_refusal(tx: Transaction, lost: Unjudged, failure: str) -> None:
    """The claim is what keeps it from being answered later."""
    message, at = lost.message, lost.message.address
    if not tx.claims.claim(message, lost.conversation, accepted=False) or at.space is None:
        return
    channel = Place.of_channel(Space(at.platform, at.space), at.channel)
    if tenant := tx.tenants.of_space(channel.space):
        refusal = Refused(Reason.LOOKUP_FAILED)
        tx.tenant(tenant.id).decisions.record(channel, message.author, refusal, None, failure)
