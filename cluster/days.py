"""Days, as the site's time zone counts them. A day is a number: the days from 1970-01-01 to its date."""

from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

DEFAULT_TIME_ZONE = "Asia/Shanghai"

_EPOCH = date(1970, 1, 1)
_LAST_DAY = (date.max - _EPOCH).days


class Calendar:
    def __init__(self, time_zone: str = DEFAULT_TIME_ZONE) -> None:
        self._zone = ZoneInfo(time_zone)

    def day_of(self, at: float) -> int:
        return (datetime.fromtimestamp(at, self._zone).date() - _EPOCH).days

    def day_start(self, day: int) -> float:
        return datetime.combine(_EPOCH + timedelta(min(day, _LAST_DAY)), time(), self._zone).timestamp()

    def time_of(self, at: float) -> str:
        """As 2026-12-31 20:05:00+08:00."""
        return datetime.fromtimestamp(at, self._zone).isoformat(" ", "seconds")


def date_of(day: int) -> str:
    return str(_EPOCH + timedelta(day))


def is_time_zone(name: str) -> bool:
    return name == DEFAULT_TIME_ZONE or name in _time_zones()


@cache
def _time_zones() -> set[str]:
    return available_timezones() - {"localtime"}
