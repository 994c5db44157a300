"""The answers of the crash benchmark, and the count of what became of them."""

import re
from collections import Counter
from dataclasses import dataclass

_MARK = re.compile(r"m(\d+)p(\d+)\.")
_FILLER = "And so on, sentence after sentence. " * 5


@dataclass(frozen=True)
class Question:
    number: int
    paragraphs: int

    @property
    def answer(self) -> str:
        """Each paragraph begins with a mark, and one more ends the answer."""
        marks = [f"m{self.number}p{part}." for part in range(self.paragraphs + 1)]
        return "\n\n".join([*(f"{mark} {_FILLER}" for mark in marks[:-1]), marks[-1]])


def count(questions: list[Question], posts: list[str]) -> Counter[str]:
    """For one conversation: its questions as they were sent, and the bot's posts as they stand.

    A post without a mark is a notice. It counts for an unanswered question only if it stands
    where that answer would have, and is otherwise a stray.
    """
    marks = [[(int(number), int(part)) for number, part in _MARK.findall(p)] for p in posts]
    asked = {question.number for question in questions}
    tally = Counter(stray=sum(any(n not in asked for n, _ in post) for post in marks))
    seen: dict[int, list[int]] = {number: [] for number in asked}
    disordered: set[int] = set()
    notices: list[int] = []  # For each, the latest question that was answered above it.
    latest = (-1, 0)
    for post in marks:
        if not post:
            notices.append(latest[0])
        for mark in (mark for mark in post if mark[0] in asked):
            seen[mark[0]].append(mark[1])
            if mark < latest:
                disordered.add(mark[0])
            latest = max(latest, mark)
    above = -1
    for question in questions:
        parts = seen[question.number]
        above = question.number if parts else above
        if len(parts) > len(set(parts)):
            tally["doubled"] += 1
        elif len(parts) == question.paragraphs + 1:
            tally["out of order" if question.number in disordered else "answered"] += 1
        elif above in notices:
            notices.remove(above)
            tally["notice"] += 1
        else:
            tally["lost"] += 1
    tally["stray"] += len(notices)
    return tally
