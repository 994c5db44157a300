"""Writes runs as one message in a platform's markup, with nothing in it that notifies."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from bulkhead.adapters.markdown.runs import Block, Kind, Run, Style
from bulkhead.adapters.markdown.target import INVISIBLE, Target

_FENCE = re.compile("`(?=``)")
_NAME_IN_CODE = re.compile(r"@(?:everyone|here|channel)(?:[\w(]|\.\w)")
_BOUNDARY = re.compile(r"""[\s.,;:!?()"']""")


def write(runs: Iterable[Run], target: Target) -> str:
    parts: list[str] = []
    previous: Block | None = None
    for block, its_runs in groupby(runs, lambda run: run.block):
        if previous:
            parts.append(_gap(previous, block, target))
        write_block = _code_block if block.fenced else _prose
        parts.append(write_block(block, list(its_runs), target))
        previous = block
    return "".join(parts).strip("\n")


def _gap(above: Block, below: Block, target: Target) -> str:
    if above.heading or not below.spaced:
        return "\n"
    return f"\n{target.quote}\n" if above.quoted and below.quoted else "\n\n"


def _code_block(block: Block, runs: list[Run], target: Target) -> str:
    text = "".join(run.text for run in runs).removesuffix("\n")

    def disarm(at: re.Match[str]) -> str:
        # Code gets copied, and `@channel.route` or `@heredoc` must still run.
        return "@" if _NAME_IN_CODE.match(text, at.start()) else "@" + INVISIBLE

    return target.code_block(_break_fences(target.mention.sub(disarm, text)), block.language)


def _prose(block: Block, runs: list[Run], target: Target) -> str:
    heading = "#" * block.heading + " " if 0 < block.heading <= target.headings else ""
    if block.heading and not heading:
        runs = [replace(run, styles=run.styles | {Style.BOLD}) for run in runs]
    quote = target.quote if block.quoted else ""
    lines = []
    for line in _lines(runs):
        lead = target.indent * block.depth
        if line and line[0].kind is Kind.MARKER:
            lead = target.indent * (block.depth - 1) + line.pop(0).text
        text = _styled(line, list(Style), target)
        lines.append(f"{quote}{lead}{heading}{text}".rstrip())
    return _break_fences(target.mention.sub("@" + INVISIBLE, "\n".join(lines)))


def _lines(runs: list[Run]) -> list[list[Run]]:
    """Emphasis does not carry over a line's end, so each line is marked up alone."""
    lines: list[list[Run]] = [[]]
    for run in runs:
        for number, text in enumerate(run.text.split("\n")):
            if number:
                lines.append([])
            if text:
                lines[-1].append(replace(run, text=text))
    return lines


def _styled(runs: list[Run], styles: Sequence[Style], target: Target) -> str:
    """Wraps each stretch that has the first of `styles`, and leaves the rest to the inside."""
    if not any(run.styles for run in runs) or not styles:
        return "".join(_unstyled(run, target) for run in runs)
    style, *inner = styles
    stretches = [
        (marked, _styled(list(stretch), inner, target))
        for marked, stretch in groupby(runs, lambda run: style in run.styles)
    ]
    texts = [" ", *(text for _, text in stretches), " "]
    return "".join(
        _wrap(text, target.marks[style], before[-1], after[0], target) if marked else text
        for (marked, text), before, after in zip(stretches, texts, texts[2:], strict=False)
    )


def _wrap(text: str, mark: str, before: str, after: str, target: Target) -> str:
    def apart_from(neighbour: str) -> str:
        needs_boundary = target.marks_need_boundary and not _BOUNDARY.match(neighbour)
        return INVISIBLE if needs_boundary or neighbour in mark else ""

    words = text.strip()
    if not words:
        return text
    left, _, right = text.partition(words)
    return f"{left or apart_from(before)}{mark}{words}{mark}{right or apart_from(after)}"


def _unstyled(run: Run, target: Target) -> str:
    match run.kind:
        case Kind.CODE:
            return target.code(run.text)
        case Kind.LINK:
            # Disarming a mention afterwards would break the URL.
            url = target.mention.sub("%40", run.url)
            return target.link(url if run.text == run.url else run.text, url)
        case Kind.CHANNEL:
            return run.text
        case _:
            return target.text(run.text)


def _break_fences(text: str) -> str:
    return _FENCE.sub("`" + INVISIBLE, text)
