"""The time that a query asks about: "in March 2024", "last week", "3 days ago"."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from epigraph.model.dates import as_period, date_literal

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(?:{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY})?),? \d{{4}}"
    r"|(?:19|20)\d\d(?:-\d\d){0,2})\b",
    re.IGNORECASE | re.ASCII,
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMERALS = "one two three four five six seven eight nine ten eleven twelve"
# Each is the least and the most that it may mean.
_AMOUNTS = {
    **{word: (n, n) for n, word in enumerate(_NUMERALS.split(), 1)},
    "a": (1, 1),
    "an": (1, 1),
    "couple": (2, 3),
    "few": (2, 5),
    "several": (3, 7),
}
_AMOUNT = rf"(?:a )?(?P<amount>\d{{1,3}}|{'|'.join(_AMOUNTS)})(?: of)?"
_UNIT = r"(?P<unit>minute|hour|day|week|month|year)"
_DAYS_BACK = {
    "day before yesterday": 2,
    **dict.fromkeys(("yesterday", "last night"), 1),
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0),
}


def _phrase(pattern: str) -> re.Pattern[str]:
    # "The last week of August" and "the last Friday before the move" do not count from today.
    return re.compile(rf"\b(?:{pattern})\b(?! (?:of|before)\b)(?:['’]s\b)?", re.I | re.ASCII)


_AGO = _phrase(rf"{_AMOUNT} {_UNIT}s? ago")
_LATEST = _phrase(
    rf"(?:past|(?:in|over|during|for) the last|last(?= \w+ \w+s\b)) (?:{_AMOUNT} )?{_UNIT}s?"
)
_CALENDAR = _phrase(r"(?P<which>last|previous|this) (?P<unit>week|month|year)")
_WEEKDAY = _phrase(rf"last (?P<day>weekend|{'|'.join(_WEEKDAYS)})")
_NAMED_DAY = _phrase(rf"(?P<day>{'|'.join(_DAYS_BACK)})")


class AskedTime(NamedTuple):
    start: datetime
    end: datetime
    # The words that count from today. They mean another time in a stored text, so are not sought.
    relative_words: str = ""


def asked_time(text: str, now: datetime) -> AskedTime | None:
    """The first date that the text names, or else a time that it counts back from `now`."""
    for written in _DATE.findall(text):
        try:
            period = as_period(date_literal(written))
        except ValueError:
            continue
        if period:
            return AskedTime(period.start, period.end)
    try:
        return _relative_time(text, now.astimezone(UTC))
    except (ValueError, OverflowError):  # It lies before the year 1.
        return None


def _relative_time(text: str, now: datetime) -> AskedTime | None:
    if found := _AGO.search(text):
        least, most = _amount(found["amount"])
        unit = found["unit"].lower()
        # "Two weeks ago" is some days either side, whatever day the week begins on.
        slack = {"minute": 10 / 1440, "hour": 1 / 24, "week": 4, "month": 16, "year": 183}
        if unit == "day":
            start, end = _whole(unit, now, most)[0], _whole(unit, now, least)[1]
        else:
            margin = timedelta(days=slack[unit])
            start, end = now - _units(unit, most) - margin, now - _units(unit, least) + margin
    elif found := _LATEST.search(text):
        unit, most = found["unit"].lower(), _amount(found["amount"] or "a")[1]
        start, end = now - _units(unit, most), _whole("day", now, 0)[1]
        if unit not in ("minute", "hour"):
            start = _whole("day", start, 0)[0]
    elif found := _CALENDAR.search(text):
        start, end = _whole(found["unit"].lower(), now, int(found["which"].lower() != "this"))
    elif found := _WEEKDAY.search(text):
        is_weekend = found["day"].lower() == "weekend"
        weekday = _WEEKDAYS.index("sunday" if is_weekend else found["day"].lower())
        start, end = _whole("day", now, (now.weekday() - weekday - 1) % 7 + 1)
        start -= timedelta(days=is_weekend)
    elif found := _NAMED_DAY.search(text):
        start, end = _whole("day", now, _DAYS_BACK[found["day"].lower()])
    else:
        return None
    return AskedTime(start, end, found[0])


def _amount(written: str) -> tuple[int, int]:
    return (int(written), int(written)) if written.isdigit() else _AMOUNTS[written.lower()]


def _units(unit: str, count: int) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})  # type: ignore[arg-type]


def _whole(unit: str, now: datetime, back: int) -> tuple[datetime, datetime]:
    """The day, week, month or year that lies `back` before this one. Weeks begin on Monday."""
    day = now.replace(hour=0, minute=0, second=0, microsecond=0)
    first = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return first - _units(unit, back), first - _units(unit, back - 1)
