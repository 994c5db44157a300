"""Markdown in, and out the messages that carry it."""

from dataclasses import replace

from bulkhead.adapters.markdown.blocks import read_runs
from bulkhead.adapters.markdown.cuts import Tape
from bulkhead.adapters.markdown.inlines import spelled_out
from bulkhead.adapters.markdown.links import deaden_links
from bulkhead.adapters.markdown.runs import Kind, Run
from bulkhead.adapters.markdown.target import Target
from bulkhead.adapters.markdown.writer import write


def render(markdown: str, target: Target, *, live_links: bool = True) -> list[str]:
    """Pieces in the target's markup that each fit one message and notify nobody."""
    # Half a surrogate pair cannot be sent anywhere.
    runs = read_runs(markdown.encode(errors="replace").decode(), target.bullet)
    tape = Tape([run if live_links and _fits(run, target) else _unlinked(run) for run in runs])
    pieces = []
    start = 0
    while start < len(tape):
        piece, start = _next_piece(tape, start, target, live_links)
        if piece.strip():
            pieces.append(piece)
    return pieces


def _next_piece(tape: Tape, start: int, target: Target, live_links: bool) -> tuple[str, int]:
    """Markup adds an unknown amount, so write a piece, measure it, and take less until it fits."""
    room = target.limit
    while True:
        end = tape.best_cut(start, start + room)
        piece = write(tape.between(start, end), target)
        if not live_links:
            piece = deaden_links(piece, target)
        if target.size(piece) <= target.limit:
            return piece, end
        taken = end - start
        room = max(min(taken * target.limit // target.size(piece), taken * 19 // 20), 1)


def _fits(run: Run, target: Target) -> bool:
    """A link's target cannot be cut, so it must fit in a piece with a little of its label."""
    if run.kind is not Kind.LINK:
        return True
    return target.size(write([replace(run, text="…")], target)) <= target.limit * 9 // 10


def _unlinked(run: Run) -> Run:
    if run.kind is not Kind.LINK:
        return run
    return replace(run, text=spelled_out(run), kind=Kind.TEXT, url="")
