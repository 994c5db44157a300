"""What people see of a turn while it runs: its answer so far, under a team's progress."""

from collections.abc import Callable

WAITING, WORKING, DONE, FAILED = "▫️", "⏳", "✅", "⚠️"


class Progress:
    def __init__(self, show: Callable[[str], None], *, of_team: bool) -> None:
        self._show = show
        self._of_team = of_team
        self._parts: dict[object, str] = {}
        self._text = ""

    def mark(self, part: object, profile: str, state: str) -> None:
        if self._of_team:
            self._parts[part] = f"{state} `{profile}`"
            self.write(self._text)

    def write(self, text: str) -> None:
        self._text = text
        self._show("\n\n".join(filter(None, [" · ".join(self._parts.values()), text])))
