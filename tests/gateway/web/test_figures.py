"""What the console's pictures are made from."""

import random
from collections import Counter
from itertools import pairwise

import pytest

from bulkhead.gateway.base.charts import chart, in_dollars, shortened
from bulkhead.gateway.base.differences import differences
from bulkhead.gateway.contracts.openings import Holding
from bulkhead.gateway.db.queries.catalogue import Heading
from bulkhead.gateway.web.console.figures.grouping import MOST_BLOCKS, MOST_ROWS, Sharing, grouped
from bulkhead.gateway.web.console.figures.walls import lay_out


@pytest.mark.parametrize(("compartments", "blocks"), [(3, 1), (13, 2), (60, 9), (2_000, 300)])
def test_any_tenant_folds_into_a_small_picture_that_hides_no_opening(compartments, blocks):
    dice = random.Random(compartments)
    chosen = [Heading(str(n), f"team-{n}", dice.random() < 0.3) for n in range(compartments)]
    holdings = [
        Holding(member.id, str(block), writes=position == 0)
        for block in range(blocks)
        for position, member in enumerate(dice.sample(chosen, dice.randint(2, 3 + blocks // 2)))
    ]
    sharing = Sharing(chosen, holdings, {str(block): str(block) for block in range(blocks)})

    groups = grouped(chosen, sharing, bound_widely=(), leaked={"2"})
    picture = lay_out(groups, sharing)

    assert len(groups) <= MOST_ROWS and len(picture.blocks) <= MOST_BLOCKS
    assert sorted(m.name for group in groups for m in group.members) == sorted(
        member.name for member in chosen
    )
    assert groups[0].title == "team-2" and groups[0].leaked
    drawn = {block.label for block in picture.blocks}
    for row in picture.rows:
        ids = {member.id for member in row.group.members}
        held = Counter((each.block, each.writes) for each in holdings if each.compartment in ids)
        ties = {(tie.block.label, tie.writes): tie.is_certain for tie in row.group.ties}
        assert ties == {tie: holders == len(ids) for tie, holders in held.items()}
        lines = {(line.tie.block.label, line.tie.writes) for line in row.lines}
        rest = f"{blocks - MOST_BLOCKS + 1} other blocks"
        assert lines == {(block if block in drawn else rest, writes) for block, writes in held}
    middles = sorted(picture.blocks.values())
    assert all(lower - upper > 48 for upper, lower in pairwise(middles))
    assert middles[0] >= 24 and middles[-1] <= picture.height - 24


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "one"),
        ("a a a", "a a"),
        ("one\r\ntwo\r\n", "one\ntwo"),
        ("a b " * 5_000, "b a " * 5_000),
        ("a\nb\n" * 5_000, "b\na\n" * 5_000),
    ],
    ids=["first", "repeats", "line ends", "longest line", "most lines"],
)
def test_differences_hold_both_texts_whole(old, new):
    pieces = differences(old, new)

    assert "".join(piece.text for piece in pieces if piece.kind != "added") == old
    assert "".join(piece.text for piece in pieces if piece.kind != "removed") == new


def test_differences_mark_words_and_skip_what_is_far_from_them():
    lines = "".join(f"line {number}\n" for number in range(1_000))

    pieces = differences(f"{lines}Ship on Friday at ten", f"{lines}Ship on Monday at ten")

    assert [(piece.kind, piece.text) for piece in pieces if piece.kind != "kept"] == [
        ("skipped", "996 unchanged lines\n"),
        ("removed", "Friday"),
        ("added", "Monday"),
    ]


@pytest.mark.parametrize(
    ("highest", "in_tokens", "grid", "share"),
    [
        (0, True, ["0", "1"], 0),
        (1_500, False, ["$0", "$0.0005", "$0.001", "$0.0015"], 1),
        (1_200_000, False, ["$0", "$0.50", "$1", "$1.50"], 0.8),
        (1_800_000, True, ["0", "500k", "1M", "1.5M", "2M"], 0.9),
    ],
)
def test_a_chart_has_round_levels_that_reach_its_highest_bar(highest, in_tokens, grid, share):
    drawn = chart({"then": 0, "now": highest}, shortened if in_tokens else in_dollars)

    assert list(drawn.grid) == grid
    assert [bar.share for bar in drawn.bars] == [0, share]
