"""Cron expressions across the changes of daylight saving."""

from datetime import UTC, datetime

from bulkhead.gateway.base.timetable import ticks

NEW_YORK = "America/New_York"


def in_utc(cron, after, count):
    return [f"{tick.astimezone(UTC):%d %H:%M}" for tick in ticks(cron, NEW_YORK, after, count)]


def test_in_the_hour_that_comes_twice_the_next_tick_is_not_one_that_has_passed():
    second_ten_past_one = datetime(2030, 11, 3, 6, 10, tzinfo=UTC)

    assert in_utc("30 1 * * *", second_ten_past_one, 1) == ["04 06:30"]
