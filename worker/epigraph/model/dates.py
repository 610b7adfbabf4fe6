"""Instants, and dates that keep their precision."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

TICK = timedelta(microseconds=1)
END_OF_TIME = datetime.max.replace(tzinfo=UTC)

_PARTIAL = re.compile(r"(\d{4})(?:-(\d{1,2})(?:-(\d{1,2}))?)?", re.ASCII)
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_EPOCH = re.compile(r"\d{9,19}(?:\.\d+)?", re.ASCII)
# As epoch time, twelve or fourteen such digits would lie before 1977 or after 2570.
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})", re.ASCII)
_MAIL_DATE = re.compile(
    r"(?P<day>(?:[A-Z]{3}, *)?\d{1,2} [A-Z]{3} \d{4}) (?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d)?)"
    r"(?: ?(?P<half>[AP])M)?(?P<zone> (?:[+-]\d{4}|UTC?|GMT|Z|[ECMP][SD]T))?(?: \([^()]*\))?",
    re.ASCII,
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_MONTH_NUMBERS = {name[:cut]: n for n, name in enumerate(_MONTHS, 1) for cut in (3, 4, None)}
_WORDED = re.compile(r"(?:(\d\d?) )?([a-z]+) (?:(\d\d?) )?(\d{4})", re.ASCII)
# Leaves room for time zones and date arithmetic at both ends of what Python can hold.
_YEARS = range(2, 9999)
_MAX_OFFSET = timedelta(hours=15)


@dataclass(frozen=True, slots=True, order=True)
class Period:
    """A year, month, day or instant: the range from `start` up to, but not including, `end`."""

    start: datetime
    end: datetime
    text: str

    def __str__(self) -> str:
        return self.text

    @property
    def is_day(self) -> bool:
        return self.end - self.start == timedelta(days=1)

    def contains(self, other: "Period") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end


@lru_cache(maxsize=65536)
def parse_period(text: str) -> Period:
    """Reads `2021`, `2021-03`, `2021-03-09` or a timestamp. Raises ValueError."""
    match = _PARTIAL.fullmatch(_in_digits(text))
    if match is None:
        instant = parse_instant(parse_instant(text).astimezone(UTC))
        return Period(instant, instant + TICK, format_instant(instant))
    year, month, day = int(match[1]), int(match[2] or 1), int(match[3] or 1)
    try:
        start = _within_years(datetime(year, month, day, tzinfo=UTC))
    except ValueError:
        raise ValueError(f"{text.strip()[:60]!r} is not a real date") from None
    if match[3]:
        return Period(start, start + timedelta(days=1), start.date().isoformat())
    if match[2]:
        end = start.replace(year=year + month // 12, month=month % 12 + 1)
        return Period(start, end, f"{year:04}-{month:02}")
    return Period(start, start.replace(year=year + 1), f"{year:04}")


def _in_digits(text: str) -> str:
    """`9 March 2021`, `2021/03/09` and `20210309` as `2021-03-09`. Other text stays as it is."""
    text = text.strip()
    if match := re.fullmatch(r"(\d{4})[/.](\d\d?)[/.](\d\d?)|(\d{4})(\d\d)(\d\d)", text):
        return "-".join(filter(None, match.groups()))
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|[,.]", " ", text.lower()).split()
    match = _WORDED.fullmatch(" ".join(words))
    if match is None or match[2] not in _MONTH_NUMBERS or (match[1] and match[3]):
        return text
    return "-".join(filter(None, (match[4], str(_MONTH_NUMBERS[match[2]]), match[1] or match[3])))


def parse_instant(value: object) -> datetime:
    """Reads ISO 8601, a mail date or epoch time. With no offset it is UTC. Raises ValueError."""
    try:
        instant = _read_instant(value)
        return _within_years(instant if instant.tzinfo else instant.replace(tzinfo=UTC))
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            f"{str(value)[:60]!r} is not a time: write it like 2024-03-04 or 2024-03-04T10:00:00Z"
        ) from None


def _read_instant(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day, tzinfo=UTC)
    text = str(value).strip()
    if _PLAIN_ISO.fullmatch(text):
        return datetime.fromisoformat(text)
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{compact[1]}T{compact[2]}")
    if _EPOCH.fullmatch(text):
        seconds = float(text)
        while seconds > 1e11:  # Milli-, micro- or nanoseconds.
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    if _PARTIAL.fullmatch(_in_digits(text)):
        return parse_period(text).start
    text = " ".join(text.upper().split())
    if mail := _MAIL_DATE.fullmatch(text):
        hour = int(mail["hour"])
        if mail["half"] and hour <= 12:
            hour = hour % 12 + (12 if mail["half"] == "P" else 0)
        return parsedate_to_datetime(f"{mail['day']} {hour}{mail['rest']}{mail['zone'] or ''}")
    # Python would take any character between day and time, and read 2024-03-04-05 as 05:00.
    if not re.match(r"\d{4}-?\d\d-?\d\d[T ]", text):
        raise ValueError("not ISO 8601")
    return datetime.fromisoformat(text.removesuffix(" UTC"))


def _within_years(instant: datetime) -> datetime:
    if instant.year not in _YEARS or abs(instant.utcoffset() or TICK) > _MAX_OFFSET:
        raise ValueError("out of range")
    return instant


def date_literal(written: str) -> str:
    """The target of a date relation, as a period where it is one ("15 May" is not).

    Raises ValueError for a date that cannot be.
    """
    day = written[:10] if re.match(r"\d{4}-\d\d-\d\d[T ]", written) else written
    return parse_period(day).text if _PARTIAL.fullmatch(_in_digits(day)) else written


def as_period(text: str | None) -> Period | None:
    """None for what is no date, or an impossible one."""
    try:
        return parse_period(text) if text else None
    except ValueError:
        return None


def last_instant(value: str | date) -> datetime:
    """The moment that a question about a time means: a day, month or year stands for its end."""
    return parse_period(value if isinstance(value, str) else value.isoformat()).end - TICK


def format_instant(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")


def format_day(instant: datetime) -> str:
    return instant.astimezone(UTC).date().isoformat()
