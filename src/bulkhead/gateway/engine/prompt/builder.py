"""The context builder: it alone decides what a model sees, and it reports what it left out.

The budget is spent in order of importance. The prompt is then laid out in order of stability,
so that a provider's cache holds for as much of it as can be.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bulkhead.gateway.contracts.context import Placement
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.engine.prompt.inputs import DIGESTED_EXCHANGES, ContextInputs, Exchange
from bulkhead.gateway.engine.prompt.instructions import instructions
from bulkhead.gateway.services.prompt.attachments import Attached, entry_with
from bulkhead.gateway.services.prompt.entries import (
    Entry,
    cost,
    data_entry,
    entry_of,
    start_of,
    tokens,
)
from bulkhead.gateway.services.prompt.labels import digested_text, recalled_text
from bulkhead.gateway.services.prompt.parts import Part, Speakers
from bulkhead.gateway.services.prompt.quoting import in_quotes, labelled
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.routing.scope import Scope

# The most of the budget that each may take, so that none starves the conversation itself.
_RECALL_SHARE = 0.10
_DIGEST_SHARE = 0.08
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
        added = [proposed.after_persona for _, proposed in inputs.proposals]
        self._instructions = instructions(
            "\n\n".join(filter(None, [scope.profile.persona, *added])),
            outsiders_read=scope.outsiders_read,
            sources=[proposed.instructions for _, proposed in inputs.proposals],
            brief=inputs.brief,
            place=inputs.place,
        )
        self._handed_over = data_entry(
            labelled(f"Text of block {in_quotes(label)}, from an earlier stage", text)
            for label, text in inputs.handed_over.items()
        )
        self._progress = _progress(inputs.progress, int(budget * _PROGRESS_SHARE))
        self._report = Report(budget=budget, profile_version=scope.profile.version)
        for source, proposed in inputs.proposals:
            if proposed.notes:
                self._report.start_notes(proposed.notes)
            elif source.notes:
                self._report.notes(source.notes)
        for line in inputs.quoted:
            self._report.note_used(line)
        goal = [*self._handed_over, entry_of(inputs.message), *self._progress]
        fixed = tokens(self._instructions + tools) + sum(map(cost, goal)) + _WRAPPING_TOKENS
        if fixed > budget:
            raise OverBudget(fixed, budget)
        self._room = budget - fixed

        self._held: set[str] = set()
        self._attached: dict[int, tuple[Sequence[Attached], int]] = {}
        """By line, its files and the tokens that they may add."""
        self._take_attached()
        self._failures = [note for note in outages if self._spend(note, self._room)]
        self._failures += self._take_failures()
        self._parts = self._take_parts(budget)
        self._kept_for_recall = min(self._room, int(budget * _RECALL_SHARE))
        self._room -= self._kept_for_recall
        self._recent = self._take_recent(int(budget * _DIGEST_SHARE))
        self._digest = self._take_digest(int(budget * _DIGEST_SHARE))

    @property
    def first_turn(self) -> int:
        """The earliest turn of this session that the prompt holds whole."""
        return self._recent[0].turn if self._recent else self._inputs.message.turn

    def build(self, hits: Sequence[Part | Line]) -> Context:
        self._room += self._kept_for_recall
        news = [hit for hit in hits if not self._holds(hit) and not _is_doubtful(hit)]
        recalled = self._take(news, self._kept_for_recall)
        recalled += self._take_the_rest(hits)
        self._report.tokens = self._report.budget - self._room
        speakers = Speakers()  # Numbered as they appear, so the stable part stays as it was.
        stable = self._parts[Placement.BEFORE_CONVERSATION]
        chosen = [*self._parts[Placement.BEFORE_QUESTION], *recalled]
        entries = [
            *data_entry(recalled_text(part, speakers) for part in stable),
            *data_entry(digested_text(line, speakers) for line in self._digest),
            *(self._entry(line, speakers) for line in self._recent),
            *data_entry([*(recalled_text(each, speakers) for each in chosen), *self._failures]),
            *self._handed_over,
            self._entry(self._inputs.message, speakers),
            *self._progress,
        ]
        return Context(self._instructions, tuple(entries), self._report)

    def _holds(self, found: Part | Line) -> bool:
        if not isinstance(found, Line):
            return found.key in self._held
        attached, _ = self._attached.get(self._inputs.message.id, ((), 0))
        return any(each.file == found.details.get("file") for each in attached)

    def _entry(self, line: Line, speakers: Speakers | None = None) -> Entry:
        if line.id in self._attached:
            attached, allowance = self._attached[line.id]
            return entry_with(line, attached, allowance, speakers)
        return entry_of(line, speakers)

    def _take_attached(self) -> None:
        inputs = self._inputs
        for source, proposed in inputs.proposals:
            for line_id, attached in proposed.attached.items():
                self._attached[line_id] = attached, int(self._room * source.share)
        for line in (inputs.message, *(ln for each in inputs.exchanges for ln in each)):
            if line.id in self._attached:
                self._room -= cost(self._entry(line)) - cost(entry_of(line))

    def _spend(self, text: str, allowance: int) -> int:
        """What the text cost, or 0 if it does not fit."""
        price = tokens(text)
        if price > min(allowance, self._room):
            return 0
        self._room -= price
        return price

    def _take(self, wanted: Iterable[Part | Line], allowance: int) -> list[Part | Line]:
        taken = []
        for found in wanted:
            if price := self._spend(recalled_text(found, Speakers()), allowance):
                allowance -= price
                taken.append(found)
                self._report.note_used(found)
                if not isinstance(found, Line):
                    self._held.add(found.key)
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

    def _take_parts(self, budget: int) -> dict[Placement, list[Part | Line]]:
        laid_out: dict[Placement, list[Part | Line]] = {placement: [] for placement in Placement}
        for source, proposed in self._inputs.proposals:
            trusted = [part for part in proposed.parts if not part.is_doubtful]
            taken = self._take(trusted, int(budget * source.share))
            laid_out[source.placement] += reversed(taken) if source.best_last else taken
        return laid_out

    def _take_the_rest(self, hits: Sequence[Part | Line]) -> list[Part | Line]:
        """Room that nothing else needed goes to parts beyond their share, then doubtful ones."""
        parts = [hit for hit in hits if not isinstance(hit, Line)]
        for source, proposed in self._inputs.proposals:
            parts += proposed.parts if source.fills_spare_room else ()
        rest = {part.key: part for part in parts if not self._holds(part)}.values()
        trusted = [part for part in rest if not part.is_doubtful]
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


def _is_doubtful(found: Part | Line) -> bool:
    return not isinstance(found, Line) and found.is_doubtful
