"""The list of steps that people see while a long turn runs."""

from bulkhead.gateway.engine.turns.activity import Activity
from bulkhead.gateway.engine.turns.progress import WORKING


def test_an_agents_step_lasts_until_its_next_and_a_long_list_keeps_its_end():
    activity = Activity()

    for page in range(1, 11):
        activity.tell(f"Reading page {page}")

    first, *past, current = activity.in_full().splitlines()
    assert first == "▫️ 2 earlier steps"
    assert past == [f"▫️ Reading page {page}" for page in range(3, 10)]
    assert current == f"{WORKING} Reading page 10"
