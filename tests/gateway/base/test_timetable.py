"""Cron expressions: which are refused, and the changes of daylight saving."""

from datetime import UTC, datetime

import pytest

from bulkhead.gateway.base.timetable import BadTime, check_cron, ticks

NEW_YORK = "America/New_York"


def in_utc(cron, after, count):
    return [f"{tick.astimezone(UTC):%d %H:%M}" for tick in ticks(cron, NEW_YORK, after, count)]


def test_in_the_hour_that_comes_twice_the_next_tick_is_not_one_that_has_passed():
    second_ten_past_one = datetime(2030, 11, 3, 6, 10, tzinfo=UTC)

    assert in_utc("30 1 * * *", second_ten_past_one, 1) == ["04 06:30"]


@pytest.mark.parametrize(
    ("cron", "cause"),
    [
        ("0 0 9 * * 1", "has five fields"),
        ("@daily", "has five fields"),
        ("0 9 */31 * 1#5", "never falls due"),
    ],
)
def test_an_expression_that_cannot_be_followed_is_refused_with_its_cause(cron, cause):
    with pytest.raises(BadTime, match=cause):
        check_cron(cron, NEW_YORK, datetime(2030, 1, 1, tzinfo=UTC))
