"""Dates and times as people write them. What could mean two moments is an error."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

from unknot.core.errors import InputError

_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3}|\.\d+)?")
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(\.\d+)?")
# dateutil reads GMT+2 as POSIX does, as two hours behind.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)", re.I)
# Only abbreviations that have one meaning: CST, IST and BST have several.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "SGT": 8}
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column's dates, such as 13/02/2024, show. None if they show neither order, or both."""
    dates = filter(None, map(_DAY_AND_MONTH.search, column))
    orders = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def parse_time(
    text: str, where: object, *, day_first: bool | None = None, zone: tzinfo | None = UTC
) -> datetime:
    """The moment that `text` names. `where` names the value in an error.

    `day_first` settles a date such as 01/02/2024; see `day_comes_first`. A date alone is its
    first moment. A time with no offset is in `zone`, or with None, in this machine's zone.
    """
    try:
        time = _parse(text.strip(), day_first)
        return time if time.tzinfo else time.replace(tzinfo=zone).astimezone(zone)
    except (ValueError, OverflowError) as error:
        cause = f": {error}" if isinstance(error, _UnclearTimeError) else ""
        raise InputError(
            f"{where} is {text[:60]!r}{cause}; write it as in 2024-01-31T14:05:00"
        ) from error


class _UnclearTimeError(ValueError):
    """Its message is for the user, unlike those of dateutil."""


def _parse(text: str, day_first: bool | None) -> datetime:
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(f"{unix[1]}.{(unix[2] or '').lstrip('.')}"), UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    with suppress(ValueError):
        return datetime.fromisoformat(text)  # much faster than dateutil
    text, day_first = _NAMED_OFFSET.sub("", text), _is_day_first(text, day_first)
    readings: list[datetime] = [
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in _DEFAULTS
    ]
    if readings[0].date() != readings[1].date() or text.isdigit():
        raise _UnclearTimeError("it needs a year, a month and a day")
    return readings[0]


def _is_day_first(text: str, in_column: bool | None) -> bool:
    date = _DAY_AND_MONTH.search(text)
    if not date or int(date[1]) == int(date[3]):
        return False
    for known in (day_comes_first([text]), in_column):
        if known is not None:
            return known
    if date[2] == ".":  # no country writes the month first with dots
        return True
    raise _UnclearTimeError("nothing shows whether the day or the month comes first")


def _zone(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name and name not in _ZONE_HOURS:
        raise _UnclearTimeError(f"give an offset, such as +02:00, in place of {name}")
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name else None
