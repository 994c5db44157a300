import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulkhead.gateway.services.documents.document import CSV, MARKDOWN, PLAIN
from bulkhead.gateway.services.documents.passages import cut


def test_a_passage_knows_its_headings_and_its_page():
    text = (
        "[Page 1]\n# Pumps\n\n## Care\nOil them.\n```sh\n# no heading\n```\n\n"
        "[Page 2]\nWeekly.\n\n## Warranty\nTwo years.\n\n# Valves\nOpen slowly."
    )

    assert [(each.page, each.headings, each.text.splitlines()[-1]) for each in cut(text)] == [
        (1, ("Pumps", "Care"), "```"),
        (2, ("Pumps", "Care"), "Weekly."),
        (2, ("Pumps", "Warranty"), "Two years."),
        (2, ("Valves",), "Open slowly."),
    ]


def test_a_long_table_repeats_its_header_and_keeps_its_rows_whole():
    header, rows = "| Part | Price |\n| --- | --- |\n", [f"| P{n} | {n} |" for n in range(300)]

    passages = list(cut("[Sheet Prices]\n" + header + "\n".join(rows)))

    assert len(passages) > 3 and {each.sheet for each in passages} == {"Prices"}
    assert [row for each in passages for row in each.text.split(header)[1].split("\n")] == rows


@pytest.mark.parametrize("above", ["", "Prices;\n;\n"])
def test_a_long_csv_file_repeats_its_header(above):
    *_, last = cut(above + "part;price\n" + "# bolt;3\n" * 300, CSV)

    assert last.text.startswith("part;price\n# bolt;3\n") and last.headings == ()


PIECES = ["# A\n", "[Page 2]\n", "| a |\n| - |\n", "| b |\n", "```\n", "\n", " ", "字" * 30, "b. "]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([MARKDOWN, CSV, PLAIN]))
def test_nothing_is_lost_or_given_twice(text, kind):
    passages = list(cut(text, kind, size=20))
    spans = [text[each.offset : each.end] for each in passages]

    assert "".join("".join(spans).split()) == "".join(text.split())
    for passage, span in zip(passages, spans, strict=True):
        assert passage.text.endswith(span) and 0 < len(span) <= 20
