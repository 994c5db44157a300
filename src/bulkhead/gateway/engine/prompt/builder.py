"""The context builder: it alone decides what a model sees, and it reports what it left out.

The budget is spent in order of importance. The prompt is then laid out in order of stability,
so that a provider's cache holds for as much of it as can be.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.engine.prompt.inputs import DIGESTED_EXCHANGES, ContextInputs, Exchange
from bulkhead.gateway.engine.prompt.instructions import instructions
from bulkhead.gateway.features.files.context import entry_with
from bulkhead.gateway.features.memory.queries import Confidence, Memory
from bulkhead.gateway.services.prompt.entries import (
    Entry,
    cost,
    data_entry,
    entry_of,
    start_of,
    tokens,
)
from bulkhead.gateway.services.prompt.labels import Speakers, digested_text, recalled_text
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.routing.scope import Scope

# The most of the budget that each may take, so that none starves the conversation itself.
_MEMORY_SHARE = 0.35
BLOCK_SHARE = 0.35
_RECALL_SHARE = 0.10
_DIGEST_SHARE = 0.08
_FILES_SHARE = 0.5
_PROGRESS_SHARE = 0.4

_WRAPPING_TOKENS = 60
"""For the framing of the data entries, and for people's numbers, which are given last."""
_ANCHOR_EVERY = 8


class OverBudget(Exception):
    """What must always go in does not fit."""

    def __init__(self, needed: int, budget: int) -> None:
        super().__init__(f"{needed} tokens are needed and the budget is {budget}")
        self.needed, self.budget = needed, budget


@dataclass(frozen=True, slots=True)
class Context:
    instructions: str
    entries: tuple[Entry, ...]
    report: Report


class ContextBuilder:
    """Make one, search for what is older than `first_turn`, and give the hits to `build`."""

    def __init__(
        self,
        scope: Scope,
        inputs: ContextInputs,
        budget: int,
        tools: str = "",
        outages: Sequence[str] = (),
    ) -> None:
        """`tools` is the text of the tools' definitions. Raises `OverBudget`."""
        self._inputs = inputs
        self._instructions = instructions(
            scope.profile.persona,
            outsiders_read=scope.outsiders_read,
            has_blocks=bool(inputs.blocks),
            brief=inputs.brief,
            place=inputs.place,
        )
        self._handed_over = data_entry(
            labelled(f"Text of block {in_quotes(label)}, from an earlier stage", text)
            for label, text in inputs.handed_over.items()
        )
        self._progress = _progress(inputs.progress, int(budget * _PROGRESS_SHARE))
        self._report = Report(
            budget=budget,
            profile_version=scope.profile.version,
            policy_version=inputs.policy.version,
            more_memories=inputs.more_memories,
        )
        for line in inputs.quoted:
            self._report.note_used(line)
        goal = [*self._handed_over, entry_of(inputs.message), *self._progress]
        fixed = tokens(self._instructions + tools) + sum(map(cost, goal)) + _WRAPPING_TOKENS
        if fixed > budget:
            raise OverBudget(fixed, budget)
        self._room = budget - fixed

        self._room_for_files = int(self._room * _FILES_SHARE)
        self._take_files()
        self._failures = [note for note in outages if self._spend(note, self._room)]
        self._failures += self._take_failures()
        self._memories = self._take_memories(int(budget * _MEMORY_SHARE))
        self._blocks = self._take_blocks(int(budget * BLOCK_SHARE))
        self._kept_for_recall = min(self._room, int(budget * _RECALL_SHARE))
        self._room -= self._kept_for_recall
        self._recent = self._take_recent(int(budget * _DIGEST_SHARE))
        self._digest = self._take_digest(int(budget * _DIGEST_SHARE))

    @property
    def first_turn(self) -> int:
        """The earliest turn of this session that the prompt holds whole."""
        return self._recent[0].turn if self._recent else self._inputs.message.turn

    def build(self, hits: Sequence[Memory | Line]) -> Context:
        self._room += self._kept_for_recall
        news = [hit for hit in hits if not self._holds(hit) and not _is_doubtful(hit)]
        recalled = self._take(news, self._kept_for_recall)
        recalled += self._take_the_rest(hits)
        self._report.tokens = self._report.budget - self._room
        speakers = Speakers()  # Numbered as they appear, so the stable part stays as it was.
        entries = [
            *data_entry([*(recalled_text(m, speakers) for m in self._memories), *self._blocks]),
            *data_entry(digested_text(line, speakers) for line in self._digest),
            *(self._entry(line, speakers) for line in self._recent),
            *data_entry([*(recalled_text(each, speakers) for each in recalled), *self._failures]),
            *self._handed_over,
            self._entry(self._inputs.message, speakers),
            *self._progress,
        ]
        return Context(self._instructions, tuple(entries), self._report)

    def _holds(self, found: Memory | Line) -> bool:
        if isinstance(found, Memory):
            return found.id in self._report.memories
        attached = self._inputs.attached.get(self._inputs.message.id, [])
        return any(each.file.id == found.details.get("file") for each in attached)

    def _entry(self, line: Line, speakers: Speakers | None = None) -> Entry:
        if attached := self._inputs.attached.get(line.id):
            return entry_with(line, attached, self._room_for_files, speakers)
        return entry_of(line, speakers)

    def _take_files(self) -> None:
        inputs = self._inputs
        for line in (inputs.message, *(ln for each in inputs.exchanges for ln in each)):
            if line.id in inputs.attached:
                self._room -= cost(self._entry(line)) - cost(entry_of(line))

    def _spend(self, text: str, allowance: int) -> int:
        """What the text cost, or 0 if it does not fit."""
        price = tokens(text)
        if price > min(allowance, self._room):
            return 0
        self._room -= price
        return price

    def _take(self, wanted: Iterable[Memory | Line], allowance: int) -> list[Memory | Line]:
        taken = []
        for found in wanted:
            if price := self._spend(recalled_text(found, Speakers()), allowance):
                allowance -= price
                taken.append(found)
                self._report.note_used(found)
            else:
                self._report.note_dropped(found, Dropped.NO_ROOM)
        return taken

    def _take_failures(self) -> list[str]:
        taken = []
        for run in self._inputs.failures:
            note = f"A recent message got no answer from you: run {run.trace} ended {run.status}."
            if self._spend(note, self._room):
                taken.append(note)
                self._report.failures.append(run.trace)
        return taken

    def _take_memories(self, allowance: int) -> list[Memory | Line]:
        trusted = []
        for memory in self._inputs.memories:
            if memory.expired:
                self._report.note_dropped(memory, Dropped.EXPIRED)
            elif not _is_doubtful(memory):
                trusted.append(memory)
        return self._take(trusted, allowance)[::-1]

    def _take_blocks(self, allowance: int) -> list[str]:
        """Each goes in whole or not at all."""
        taken = []
        for held in self._inputs.blocks:
            if price := self._spend(item := held.as_text(), allowance):
                allowance -= price
                taken.append(item)
                self._report.blocks[held.block.label] = held.version.number
            else:
                self._report.dropped_blocks.append(held.block.label)
        return taken

    def _take_the_rest(self, hits: Sequence[Memory | Line]) -> list[Memory | Line]:
        """Room that nothing else needed goes to memories beyond their share, then doubtful ones."""
        found = [hit for hit in hits if isinstance(hit, Memory)]
        waiting = {m.id: m for m in (*found, *self._inputs.memories) if not self._holds(m)}
        rest = [memory for memory in waiting.values() if not memory.expired]
        trusted = [memory for memory in rest if not _is_doubtful(memory)]
        taken = self._take(trusted, self._room)
        allowance = self._room if len(taken) == len(trusted) else 0
        return taken + self._take(filter(_is_doubtful, rest), allowance)

    def _take_recent(self, kept_for_digest: int) -> list[Line]:
        exchanges = self._inputs.exchanges
        prices = [sum(cost(entry_of(line)) for line in exchange) for exchange in exchanges]
        start = 0
        if sum(prices) > self._room:
            start = _window_start(exchanges, prices, self._room, kept_for_digest)
        # Its message was deleted, and some providers refuse a prompt that opens with an answer.
        while start < len(exchanges) and exchanges[start][0].kind in (Kind.TOOL, Kind.ANSWER):
            start += 1
        self._room -= sum(prices[start:])
        self._report.recent = len(exchanges) - start
        return [line for exchange in exchanges[start:] for line in exchange]

    def _take_digest(self, allowance: int) -> list[Line]:
        """The conversation's first message, and the start of each line before the recent ones."""
        exchanges = self._inputs.exchanges
        older = exchanges[: len(exchanges) - self._report.recent]
        if opening := self._inputs.opening:
            older = [[opening], *older]
        wanted = older[:1] + older[:0:-1][:DIGESTED_EXCHANGES]
        taken = []
        for exchange in wanted:
            item = [line for line in exchange if line.kind is not Kind.TOOL]
            text = "\n\n".join(digested_text(line, Speakers()) for line in item)
            if not (price := self._spend(text, allowance)):
                break
            allowance -= price
            taken.append(item)
        self._report.digested = len(taken)
        self._report.older_left_out = len(taken) < len(older) or opening is not None
        return [line for item in taken[:1] + taken[:0:-1] for line in item]


def _progress(calls: list[Line], allowance: int) -> list[Entry]:
    """A resumed turn must see every call that it made, if not every word of each result."""
    entries = [entry_of(line) for line in calls]
    if sum(map(cost, entries)) <= allowance:
        return entries
    starts = [start_of(entry.text, allowance // len(entries)) for entry in entries]
    return [
        entry if start == entry.text else replace(entry, text=f"{start}\n[Cut, for lack of room.]")
        for entry, start in zip(entries, starts, strict=True)
    ]


def _window_start(exchanges: list[Exchange], prices: list[int], room: int, spare: int) -> int:
    """Where the recent exchanges begin. The last one may use the room that is `spare`."""
    start = len(exchanges)
    while start and prices[start - 1] <= room - (spare if start < len(exchanges) else 0):
        start -= 1
        room -= prices[start]
    # A window that slid at every turn would spoil the cache at every turn. So it starts at an
    # anchor, if there is one near, and stays there until that no longer fits.
    for index in range(start, start + (len(exchanges) - start) // 3):
        if zlib.crc32(str(exchanges[index][0].id).encode()) % _ANCHOR_EVERY == 0:
            return index
    return start


def _is_doubtful(found: Memory | Line) -> bool:
    return isinstance(found, Memory) and found.confidence is Confidence.LOW
