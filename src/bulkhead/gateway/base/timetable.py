"""Time zones, and when a cron expression falls due in one."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from bulkhead.gateway.base import limits

_TICKS_CHECKED = 300


class BadTime(ValueError):
    """Its text says what to write instead."""


def zone_named(name: str | None) -> ZoneInfo | None:
    known = _zones().get(name.strip().replace(" ", "_").casefold()) if name else None
    return ZoneInfo(known) if known else None


def local_time(moment: datetime, zone: str | None) -> str:
    local = moment.astimezone(zone_named(zone) or UTC)
    return f"{local:%a %Y-%m-%d %H:%M} {local.tzinfo}"


def ticks(cron: str, zone: str, after: datetime, count: int) -> list[datetime]:
    found = CronSim(cron, after.astimezone(ZoneInfo(zone)))
    # In the hour that comes twice when the clocks go back, it can give a moment that has passed.
    return list(islice((tick for tick in found if tick.timestamp() > after.timestamp()), count))


def check_cron(cron: str, zone: str, after: datetime) -> None:
    """Raises `BadTime`."""
    if len(cron.split()) != 5:
        raise BadTime("`cron` has five fields: minute, hour, day of month, month, day of week.")
    try:
        coming = [tick.astimezone(UTC) for tick in ticks(cron, zone, after, _TICKS_CHECKED)]
    except CronSimError as error:
        raise BadTime(f"`cron` is not valid: {error}.") from None
    if not coming:
        raise BadTime("That `cron` never falls due.")
    shortest = timedelta(minutes=limits.SCHEDULE_MINUTES_APART)
    if any(later - earlier < shortest for earlier, later in pairwise(coming)):
        raise BadTime(f"Runs must be {limits.SCHEDULE_MINUTES_APART} minutes apart or more.")


def in_words(cron: str, zone: str) -> str:
    return f"{CronSim(cron, datetime.now(UTC)).explain()}, {zone} time"


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
