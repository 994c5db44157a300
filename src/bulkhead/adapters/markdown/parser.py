"""CommonMark with tables and strikethrough, adjusted so that it drops nothing a person wrote."""

from collections.abc import Callable

import regex
from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

_InlineRule = Callable[[StateInline, bool], bool]

_MAX_DEPTH = 16
_MOST_TOKENS = 10_000
_TOKENS_IN_A_CELL = 3
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3001-\u303f\uff01-\uff65]")
# A URL ends at a numeric entity, which is how `escape` writes the line break after it.
_URL_CHAR = r"(?:(?!&#\d+;)[^\s<>()\[\]\\`*\"\u3000-\u303f\uff00-\uff65])"
_AFTER_SCHEME = regex.compile(rf"://(?:{_URL_CHAR}|\({_URL_CHAR}*\))+(?<![.,;:!?'_~])")
BARE_URL = regex.compile(rf"https?{_AFTER_SCHEME.pattern}")


def new_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"])
    # A definition would vanish from the text, and one in a user's words could redirect our links.
    parser.disable("reference")
    parser.block.ruler.before("table", "too_deep", _too_deep)
    parser.block.ruler.at("table", _table_with_every_cell, {"alt": ["paragraph"]})
    parser.inline.ruler.after("text", "bare_url", _bare_url)
    parser.inline.ruler.at("emphasis", _also_beside_cjk(rules_inline.emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", _also_beside_cjk(rules_inline.strikethrough.tokenize))
    return parser


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Past its own nesting limit the parser discards text, so stop nesting just before it."""
    return state.level >= _MAX_DEPTH and rules_block.paragraph(state, start, end, silent)


def _table_with_every_cell(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A row with more cells than the header keeps the rest in its last one."""
    first = len(state.tokens)
    if not rules_block.table(state, start, end, True):
        return False
    if silent or _kept_as_written(state, start, end):
        return True
    rules_block.table(state, start, end, False)
    cells = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close":
            last = cells[-1]
            assert last.map is not None
            written = escapedSplit(getLine(state, last.map[0]).strip().removeprefix("|"))
            last.content = "|".join(written[len(cells) - 1 :]).removesuffix("|").strip()
            cells = []
    return True


def _kept_as_written(state: StateBlock, start: int, end: int) -> bool:
    """Cells are dear to parse, and short rows are filled, so a vast table becomes a code block."""
    past = start + 1
    while past < end and not state.isEmpty(past) and state.sCount[past] >= state.blkIndent:
        past += 1
    cells = (past - start) * len(escapedSplit(getLine(state, start)))
    if len(state.tokens) + _TOKENS_IN_A_CELL * cells <= _MOST_TOKENS:
        return False
    token = state.push("fence", "code", 0)
    token.content = state.getLines(start, past, state.blkIndent, True)
    state.line = past
    return True


def _bare_url(state: StateInline, silent: bool) -> bool:
    """The underscores in `https://example.com/__init__.py` are not emphasis."""
    if silent or not state.src.endswith(("http", "https"), 0, state.pos):
        return False
    rest = _AFTER_SCHEME.match(state.src, state.pos, state.posMax)
    if rest is None:
        return False
    state.pending += rest[0]
    state.pos = rest.end()
    return True


def _also_beside_cjk(rule: _InlineRule) -> _InlineRule:
    """CommonMark wants a space after `**注意。**`, in scripts that are written without any."""

    def tokenize(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        before = state.src[start - 1] if start else " "
        after = state.src[state.pos] if state.pos < state.posMax else " "
        if state.src[start] != "_" and _CJK.search(before + after):
            for delimiter in state.delimiters[known:]:
                delimiter.open = not after.isspace()
                delimiter.close = not before.isspace()
        return True

    return tokenize
