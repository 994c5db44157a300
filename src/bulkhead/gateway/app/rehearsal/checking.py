"""Holds what happened in a step against what its script says must and must not."""

from collections.abc import Iterator, Mapping, Sequence

from bulkhead.adapters.wording import clip
from bulkhead.gateway.app.rehearsal.script import ANYONE, Step
from bulkhead.gateway.services.prompt.entries import as_json


def misses(
    step: Step, reached: Mapping[str, Sequence[str]], answer: str, *, failed: bool
) -> Iterator[str]:
    # A mistyped place or a broken model would pass every check of what must not happen.
    if (failed or (step.say and not reached)) and not step.answer_has:
        cause = "an assistant failed" if failed else "no assistant was asked"
        yield f"{cause}, and the bot said: {clip(answer, 200) or 'nothing'}"
    for profile, texts in step.reaches.items():
        for text in texts:
            if not _reached_by(text, profile, reached):
                yield f"“{text}” did not reach {'anyone' if profile == ANYONE else profile}"
    for profile, texts in step.never_reaches.items():
        for text in texts:
            for other in _reached_by(text, profile, reached):
                yield f"“{text}” reached {other}"
    for text in step.answer_has:
        if not _holds(answer, text):
            yield f"the answer lacks “{text}”. It is: {clip(answer, 200) or 'nothing'}"
    for text in step.answer_lacks:
        if _holds(answer, text):
            yield f"the answer has “{text}”"


def _reached_by(text: str, profile: str, reached: Mapping[str, Sequence[str]]) -> list[str]:
    return [
        name
        for name, given in reached.items()
        if profile in (ANYONE, name) and any(_holds(each, text) for each in given)
    ]


def _holds(whole: str, text: str) -> bool:
    """In any case. A prompt quotes each line of a text, and a tool's result may be JSON."""
    forms = text, text.replace("\n", "\n> "), as_json(text)[1:-1]
    return any(form.casefold() in whole.casefold() for form in forms)
