import pytest

from bulkhead.adapters.discord.markdown import DISCORD
from bulkhead.adapters.markdown import has_live_link, render
from bulkhead.adapters.slack.markdown import SLACK
from tests.adapters.markdown.support import FAMILY, SHY, ZWSP, both_targets

# Markdown, then what Slack and Discord are sent.
CASES = {
    "emphasis": ("**a** *b* ~~c~~", "*a* _b_ ~c~", "**a** *b* ~~c~~"),
    "nested emphasis": ("**a *b* c**", "*a _b_ c*", "**a *b* c**"),
    "emphasis over two lines": ("**a\nb**", "*a*\n*b*", "**a**\n**b**"),
    "emphasis in a word": ("un**real**ly", f"un{ZWSP}*real*{ZWSP}ly", "un**real**ly"),
    "heading": ("## Plan\n\nText", "*Plan*\nText", "## Plan\nText"),
    "deep heading": ("#### Plan", "*Plan*", "**Plan**"),
    "quote": ("> a\n>\n> b", "> a\n> \n> b", "> a\n> \n> b"),
    "bullets": ("* a\n  * b\n* c", "• a\n    • b\n• c", "- a\n  - b\n- c"),
    "numbers that count up": ("1. a\n1. b", "1. a\n2. b", "1. a\n2. b"),
    "the writer's numbers": ("3) a\n7) b", "3. a\n7. b", "3. a\n7. b"),
    "text after a list": ("- a\n\nb", "• a\n\nb", "- a\n\nb"),
    "code in a list": ("- a\n  ```\n  b\n  ```", "• a\n```\nb\n```", "- a\n```\nb\n```"),
    "link": (
        "[docs](https://example.com/?a=1&b=2)",
        "<https://example.com/?a=1&amp;b=2|docs>",
        "[docs](<https://example.com/?a=1&b=2>)",
    ),
    "link with a title": (
        '[docs](https://example.com "Read me")',
        "<https://example.com|docs> (Read me)",
        "[docs](<https://example.com>) (Read me)",
    ),
    "bare link": (
        "See https://example.com/__init__.py.",
        "See <https://example.com/__init__.py>.",
        "See <https://example.com/__init__.py>.",
    ),
    "link with brackets": (
        "(https://example.com/A_(b))",
        "(<https://example.com/A_(b)>)",
        "(<https://example.com/A_(b)>)",
    ),
    "image": (
        "![chart](https://example.com/c.png)",
        "<https://example.com/c.png|chart>",
        "[chart](<https://example.com/c.png>)",
    ),
    "relative link": ("[setup](docs/setup)", "setup (docs/setup)", "setup (docs/setup)"),
    "definition": ("[1]: note", "[1]: note", "[1]: note"),
    "channel": ("In <#C1>", "In <#C1>", "In <#C1>"),
    "code span": ("`a<b && *c*`", "`a&lt;b &amp;&amp; *c*`", "`a<b && *c*`"),
    "code block": ("```py\nif a < b:\n  c\n```", "```\nif a &lt; b:\n  c\n```", None),
    "unfinished code block": ("```py\nx", "```\nx\n```", "```py\nx\n```"),
    "html": ("<b>a</b>", "&lt;b&gt;a&lt;/b&gt;", None),
    "names and sums": ("a_b_c is 2 * 3", "a_b_c is 2 * 3", "a_b_c is 2 \\* 3"),
    "escaped marks": ("\\*a\\*", f"{SHY}*a*", "\\*a\\*"),
    "escaped heading": ("\\# a", "# a", "\\# a"),
    "CJK emphasis": ("**注意：**请看", f"*注意：*{ZWSP}请看", None),
    "CJK after a link": (
        "见https://example.com。好",
        "见<https://example.com>。好",
        "见<https://example.com>。好",
    ),
    "emoji": (f"{FAMILY} 🇯🇵 :white_check_mark:", None, None),
    "only a mark": ("#", None, None),
}


@pytest.mark.parametrize(("markdown", "slack", "discord"), CASES.values(), ids=CASES)
def test_each_platform_gets_its_own_markup(markdown, slack, discord):
    """`None` stands for the Markdown, unchanged."""
    assert render(markdown, SLACK) == [slack or markdown]
    assert render(markdown, DISCORD) == [discord or markdown]


@both_targets
def test_a_table_lines_up_in_any_script(target):
    table = "| Item | Qty |\n|---|--:|\n| **预算** | 5 |\n| 😀 | 1200 |"

    assert render(table, target) == ["```\nItem   Qty\n----  ----\n预算     5\n😀    1200\n```"]


@both_targets
def test_a_table_keeps_its_links_and_its_spare_cells(target):
    (piece,) = render("a | b\n--|--\n[x](https://example.com) | y | spare\nshort |", target)

    assert "x (https://example.com)  y | spare\nshort" in piece


@both_targets
@pytest.mark.parametrize("rows", [20, 260])
def test_a_wide_table_is_not_padded_and_loses_no_cell(target, rows):
    table = f"{('|' + 'h' * 48) * 100}\n{'|-' * 100}\n" + f"{'|7' * 100}\n" * rows

    text = "".join(render(table, target))

    assert len(text) < 2 * len(table) and text.count("7") == rows * 100


def test_tables_stay_as_written_once_they_have_too_many_cells():
    sparse = f"{'|a' * 70}\n{'|-' * 70}\n" + "b\n" * 40

    text = "".join(render(f"{sparse}\n{sparse}", DISCORD))

    assert text.startswith("```\na  a  a")
    assert text.count("|a") == 70
    assert text.count("b") == 80


@both_targets
@pytest.mark.parametrize("opening", ["> ", "- ", "1. ", "[", "*_"])
def test_text_survives_any_depth_of_nesting(target, opening):
    assert "bottom" in "".join(render(opening * 200 + "bottom", target))


@both_targets
def test_blank_text_gives_no_piece(target):
    assert render(" \n\t", target) == []


@both_targets
def test_half_a_surrogate_pair_is_replaced(target):
    assert render("a\ud83db", target) == ["a?b"]


def test_discord_shows_where_a_link_that_looks_like_another_leads():
    (piece,) = render("[https://bank.example](https://other.example)", DISCORD)

    assert piece == "https://bank.example (<https://other.example>)"


@both_targets
@pytest.mark.parametrize(
    "markdown",
    ["https://example.com/?q=1", "[a](https://example.com/?q=1)", "`https://example.com/?q=1`"],
)
def test_a_draft_has_no_link_that_could_be_fetched(target, markdown):
    (final,) = render(markdown, target)
    (draft,) = render(markdown, target, live_links=False)

    assert has_live_link(final, target)
    assert not has_live_link(draft, target)
    assert "https://example.com/?q=1" in draft.replace("\N{WORD JOINER}", "")


def test_a_backtick_does_not_end_the_code_that_holds_it_on_discord():
    assert render("Run `` echo `date` ``", DISCORD) == ["Run `` echo `date` ``"]
