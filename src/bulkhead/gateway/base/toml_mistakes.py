"""Says where a TOML syntax error is, and what the writer most likely did."""

import re
from tomllib import TOMLDecodeError

_AT_THE_END = "(at end of document)"
_BY_LINE = {
    r"\x00": "it is not UTF-8 text, so save it as UTF-8",
    r"^\s*```": "remove the ``` lines around the file",
    r"=[\s\[]*[“”‘’]|[“”‘’][\s\],]*$": "that line has curled quotes, and TOML needs straight ones",
    r"[\u00a0\u200b\u3000\ufeff]": "that line has a non-breaking or invisible space",
}
_BY_ERROR = {
    "Cannot overwrite": "that field is given twice. Is a [[bindings]] line missing above it?",
    "Cannot declare": "that section is in the file twice",
    "Illegal character '\\n'": 'close the quotes, or put text of several lines between """',
    "Invalid hex value": "write a backslash twice",
    "Unescaped": "write a backslash twice",
}
_BARE_VALUE = re.compile(r"""^[^=]*=[\s\[]*[^\s\["'{]""")


def explain_mistake(text: str, error: TOMLDecodeError) -> str:
    said, lines = str(error), text.rstrip().split("\n")
    if _AT_THE_END in said:
        said = said.replace(_AT_THE_END, f"(at line {_unfinished_line(lines)})")
    where = re.search(r"at line (\d+)", said)
    line = lines[min(int(where[1]), len(lines)) - 1] if where else ""
    causes = [cause for pattern, cause in _BY_LINE.items() if re.search(pattern, line)]
    causes += [cause for start, cause in _BY_ERROR.items() if said.startswith(start)]
    if _BARE_VALUE.search(line):
        causes.append("text and ids must be in quotes")
    return f"{said}: {causes[0]}" if causes else said


def _unfinished_line(lines: list[str]) -> int:
    """The line whose triple quotes are never closed, or else the last."""
    for quotes in ('"""', "'''"):
        holders = [n for n, line in enumerate(lines, start=1) for _ in range(line.count(quotes))]
        if len(holders) % 2:
            return holders[-1]
    return len(lines)
