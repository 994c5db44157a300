"""Lets a scheduled run say nothing, when it has nothing to say."""

_WORD = "NOTHING_TO_SAY"

BRIEF = (
    "This is a scheduled run, and nobody is waiting. If the task asks you to speak only in some "
    "case, such as when something is new since your earlier runs, and that is not the case now, "
    f"answer with {_WORD} alone. Nothing is then posted. If you could not check, say so."
)


def says_nothing(answer: str) -> bool:
    """Models dress the word up. Anything more is posted, since it may be news."""
    return answer.replace("\\", "").strip(" \n*_`\"'.[]").upper() == _WORD
