"""Reads dates and times as people write them, and never guesses between day and month."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache

from dateutil import parser

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_instant
from epigraph.readers.options import DATE_ORDERS, ReadOptions
from epigraph.readers.results import Problem

NUMERIC_DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?"
# As they stand after dots and spaces are taken out.
_BEFORE_NOON = "am vorm fm ap de dop öö sa πμ ص 上午 早上 凌晨 清晨 午前 오전 पूर्वाह्न pg"
_AFTER_NOON = "pm nachm em ip du odp ös ch μμ م 下午 晚上 傍晚 午後 오후 अपराह्न ptg"
_MORNING = (
    "morgens vormittags inthemorning damanhã damadrugada delamañana delamadrugada dumatin "
    "dimattina утра सुबह pagi sáng"
)
_EVENING = (
    "mittags nachmittags abends intheafternoon intheevening datarde delatarde dusoir "
    "del'après-midi delpomeriggio disera дня вечера शाम sore chiều tối"
)
_NIGHT = "nachts night midnight danoite meia-noite delanoche dinotte ночи रात malam đêm"
_MIDDAY = "noon meio-dia delmediodía midi दोपहर siang trưa 中午"
# By the word for a part of the day, the first of the twelve hours that it can mean.
_FIRST_HOURS = {
    word: hour
    for words, hour in (
        (f"{_BEFORE_NOON} {_MORNING}", 0),
        (_MIDDAY, 7),
        (f"{_AFTER_NOON} {_EVENING}", 12),
        (_NIGHT, 18),
    )
    for word in words.split()
}
_ZONES = {"UTC": 0, "GMT": 0, "UT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

_STARTS_WITH_DATE = re.compile(rf"(?:[^\W\d]{{2,9}}\.?,? )?({NUMERIC_DATE})(?![\d:])[ ,T]*(.*)")
_CLOCK = re.compile(r"(\D*?)(\d{1,2})(?:[:.]| ?h ?)(\d\d)(?:(?:[:.]| min )(\d\d)(?: s)?)?(\D*)")
_NOT_PART_OF_DAY = re.compile(r"[. ,]|\b(?:at|um|à|às|kl|klo|uhr|h|hs|น|ч)\b")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_YEAR_LAST = re.compile(r"\d{4}\.?$")
_COARSE = re.compile(r"\d{4}(?:-\d\d?)?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[./-](\d{4})|(\d{4})[./](\d\d?)")
_DIGITS_ONLY = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_EPOCH = re.compile(r"\d{9,19}(?:[.,]\d+)?")
_SPREADSHEET_DAYS = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?")
_CJK_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# "GMT+2" means two hours ahead, which dateutil would read the other way round.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \([^()]*\)$")
_MAX_LENGTH = 80


class AmbiguousDate(InvalidInput):
    """Only --date-order can settle it."""


class Calendar:
    """Reads one file's dates. `all_dates` is called only if one of them needs the others' help."""

    def __init__(
        self,
        options: ReadOptions,
        all_dates: Callable[[], Iterable[str]] = tuple,
        *,
        in_sequence: bool = False,
    ) -> None:
        self._options = options
        self._all_dates = all_dates
        self._in_sequence = in_sequence

    def read(self, written: str, field: str | None = None) -> date | datetime:
        """A day, or a time with its offset. Raises InvalidInput."""
        moment = self._read(written, field)
        if isinstance(moment, str):
            raise InvalidInput(f"{written!r} names no day", field)
        return moment

    def spell(self, written: str, field: str | None = None) -> str:
        """The ISO 8601 form of a year, month, day or time. Raises InvalidInput."""
        moment = self._read(written, field)
        return moment if isinstance(moment, str) else iso(moment)

    def ambiguity(self, source: str, dates: Iterable[tuple[int, str]]) -> Problem | None:
        """The first of these lines and dates that needs --date-order. One report serves a file."""
        for line, written in dates:
            match = _STARTS_WITH_DATE.fullmatch(_tidy(written[:_MAX_LENGTH]))
            try:
                if match:
                    self._day(match[1], None)
            except AmbiguousDate as error:
                return Problem.of(error, source, line)
            except ValueError:
                continue  # It is reported when its own line is read.
        return None

    def _read(self, written: str, field: str | None) -> str | date | datetime:
        try:
            moment = self._parse(_tidy(written), field)
            if isinstance(moment, datetime) and moment.tzinfo is None:
                moment = moment.replace(tzinfo=self._options.zone)
            if isinstance(moment, datetime):
                moment.utcoffset()  # Raises if it is a day or more.
            parse_instant(moment)
        except (ValueError, ArithmeticError):
            order = self._options.date_order
            hint = f" with --date-order {order}" if order else ""
            raise InvalidInput(
                f"{written[:60]!r} is not a time{hint}: "
                "write it like 2024-03-04 or 2024-03-04T10:00:00Z",
                field,
            ) from None
        return moment

    def _parse(self, text: str, field: str | None) -> str | date | datetime:
        if len(text) > _MAX_LENGTH:
            raise ValueError("too long")
        if _COARSE.fullmatch(text):
            return text
        if match := _MONTH_AND_YEAR.fullmatch(text):
            return f"{match[2] or match[3]}-{int(match[1] or match[4]):02}"
        if match := _DIGITS_ONLY.fullmatch(text):
            return datetime.fromisoformat(f"{match[1]}T{match[2]}")
        if _EPOCH.fullmatch(text):
            return parse_instant(text.replace(",", "."))
        if _SPREADSHEET_DAYS.fullmatch(text):
            return _from_spreadsheet(float(text.replace(",", ".")))
        with suppress(ValueError):
            return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        if match := _STARTS_WITH_DATE.fullmatch(text):
            day = self._day(match[1], field)
            return datetime.combine(day, _time_of_day(match[2])) if match[2] else day
        return _in_words(text)

    def _day(self, text: str, field: str | None) -> date:
        readings = _readings(text)
        if _YEAR_FIRST.match(text):
            order = "ymd"
        else:
            order = self._options.date_order or ""
            if not order or (order == "ymd" and _YEAR_LAST.search(text)):
                return self._day_by_the_others(text, readings, field)
        if order not in readings:
            raise ValueError("no such day")
        return readings[order]

    def _day_by_the_others(self, text: str, readings: dict[str, date], field: str | None) -> date:
        orders = self._possible_orders
        days = {readings[order] for order in orders if order in readings}
        if not days:
            raise ValueError("no such day")
        if len(days) > 1:
            choices = " or ".join(f"{o} ({readings[o]})" for o in orders if o in readings)
            raise AmbiguousDate(
                f"the order of day and month in {text!r} is ambiguous: pass --date-order {choices}",
                field,
            )
        return days.pop()

    @cached_property
    def _possible_orders(self) -> list[str]:
        trials = {order: _Trial() for order in DATE_ORDERS}
        for written in self._all_dates():
            match = _STARTS_WITH_DATE.fullmatch(_tidy(written[:_MAX_LENGTH]))
            if match and not _YEAR_FIRST.match(match[1]) and (readings := _readings(match[1])):
                for order, trial in trials.items():
                    trial.add(readings.get(order))
        orders = [order for order in ("dmy", "mdy") if trials[order].fits]
        # Nearly every 13/03/24 could also be a day in 2013. That is a real rival only when it
        # brings the file's dates closer together.
        if trials["ymd"].fits and all(trials["ymd"].span < trials[o].span for o in orders):
            orders.append("ymd")
        if self._in_sequence:
            orders = [order for order in orders if trials[order].runs_forward] or orders
        return orders or ["dmy", "mdy"]


class _Trial:
    """How a file's dates look in one order."""

    def __init__(self) -> None:
        self.fits = self.runs_forward = True
        self._first, self._last, self._previous = date.max, date.min, date.min

    @property
    def span(self) -> timedelta:
        return self._last - self._first

    def add(self, day: date | None) -> None:
        if day is None:
            self.fits = False
            return
        # A phone that crosses time zones can step back by a day.
        self.runs_forward &= (self._previous - day).days <= 1
        self._first, self._last, self._previous = min(self._first, day), max(self._last, day), day


def iso(moment: date | datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def _tidy(written: str) -> str:
    if not written.isascii():
        written = "".join(
            str(unicodedata.decimal(character, character))
            for character in unicodedata.normalize("NFKC", written).replace("،", ",")
            if unicodedata.category(character) != "Cf"
        )
        written = _CJK_DATE.sub(r"\1-\2-\3 ", written)
    return " ".join(written.split())


@lru_cache(maxsize=4096)
def _readings(text: str) -> dict[str, date]:
    """The day that three numbers name in each order that gives a real one."""
    readings = {}
    for order in DATE_ORDERS:
        parts = dict(zip(order, re.findall(r"\d+", text), strict=True))
        year = int(parts["y"])
        if len(parts["y"]) == 2:
            year += 2000 if year < 69 else 1900
        elif 2500 < year < 2650:  # Thailand counts from 543 BC.
            year -= 543
        if len(parts["y"]) in (2, 4) and len(parts["d"]) <= 2:
            with suppress(ValueError):
                readings[order] = date(year, int(parts["m"]), int(parts["d"]))
    return readings


def _time_of_day(text: str) -> time:
    if match := _CLOCK.fullmatch(text):
        word = _NOT_PART_OF_DAY.sub("", f"{match[1]} {match[5]}".lower().replace("’", "'"))
        hour = int(match[2])
        if word in _FIRST_HOURS and hour <= 12:
            hour = (_FIRST_HOURS[word] + (hour - _FIRST_HOURS[word]) % 12) % 24
        if not word or word in _FIRST_HOURS:
            return time(hour, int(match[3]), int(match[4] or 0))
    moment = _in_words(f"4 March 2024 {text}")
    if not isinstance(moment, datetime):
        raise ValueError("no time of day")
    return moment.timetz()


def _in_words(text: str) -> str | date | datetime:
    """dateutil fills in what is missing, so two different fillings show what was written."""
    if not re.search(r"[A-Za-z]{3}", text):
        raise ValueError("no month")
    text = _NAMED_OFFSET.sub("", text)
    one, other = (
        parser.parse(text, default=datetime.fromisoformat(filling), tzinfos=_zone_offset)
        for filling in ("2000-01-01T00:00", "2004-03-02T01:00")
    )
    if one.year != other.year or one.month != other.month:
        raise ValueError("no year or no month")
    if one.day != other.day:
        return f"{one.year:04}-{one.month:02}"
    return one if one.hour == other.hour else one.date()


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONES:
        raise ValueError("IST, CST and BST each name several zones")
    return _ZONES[name] * 3600


def _from_spreadsheet(days: float) -> date | datetime:
    moment = datetime.fromisoformat("1899-12-30") + timedelta(seconds=round(days * 86400))
    return moment.date() if days.is_integer() else moment
