"""Finds dates in text, and reads them as of when they were said."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
# The calendar module's names follow the locale.
_IN_FULL = "January February March April May June July August September October November December"
_WEEKDAYS = "mon tue wed thu fri sat sun"
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"

_MONTH = (
    r"(?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?:\.(?=\s\d))?)\b"
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SEASON = r"(?:spring|summer|autumn|fall|winter)"
_YEAR = r"(?:1[0-9]|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_COUNT = rf"(?:\d\d?|(?:a\s)?(?:few|couple(?:\sof)?)|several|an?|{_NUMBERS.replace(' ', '|')})"
_AMOUNT = rf"{_COUNT}\s(?:day|week|month|year|decade)s?"
# A month alone may be a person or a verb.
_AFTER_PREPOSITION = "|".join(
    rf"(?<=\b{word}\s)" for word in ("in", "since", "until", "till", "from", "of", "starting")
)
DATE = rf"""(?i:(?:
    {_YEAR}-\d\d-\d\d | \d\d?[/.]\d\d?[/.]{_YEAR}
    | {_DAY}\s(?:of\s)?{_MONTH}(?:,?\s{_YEAR})? | {_MONTH}\s(?:the\s)?{_DAY}\b(?:,?\s{_YEAR})?
    | (?:{_MONTH}|{_SEASON}|early|late),?\s(?:of\s)?(?:{_YEAR}|(?:last|this|next)\syear)
    | mid[ -]{_YEAR} | {_MONTH}\s'\d\d | (?<=\bin\s)'\d\d
    | the\sday\s(?:before\syesterday|after\stomorrow) | a\syear\sand\sa\shalf\sago
    | (?:last|next)\s(?:mon|tues?|wed|thur?s?|fri|sat|sun)
    | (?:last|next|this(?:\spast)?)\s
      (?:{_MONTH}|{_WEEKDAY}|{_SEASON}|weekend|week|month|year|night|morning|afternoon|evening)
    | (?<=\bof\s)the\s(?:week|month|year)
    | {_AMOUNT}(?![ -](?:old|pregnant)\b)(?:\s(?:ago|back))?
    | yesterday | today | tonight | tomorrow | {_WEEKDAY}
    | (?<=\bto\s)(?:january|february|july|september|october|november|december)
    | (?:{_AFTER_PREPOSITION}){_MONTH} | {_YEAR}(?![ .-]?\d{{3}}\b|[ .]\d{{4}})
    )\b)"""

_DAYS_FROM_NOW = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    **dict.fromkeys(("this morning", "this afternoon", "this evening", "tonight"), 0),
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
_STEPS = {"last": -1, "this": 0, "next": 1}


def _plain(written: str) -> str:
    """A pattern that ignores case also takes the Turkish i's and the long s."""
    return " ".join(re.sub("(?i)i", "i", written).casefold().split())


def is_duration(written: str) -> bool:
    return re.fullmatch(_AMOUNT, _plain(written)) is not None


def has_year(written: str) -> bool:
    return re.search(_YEAR, written) is not None


def read_date(written: str, said: date, is_future: bool) -> str | None:
    """`2021`, `2021-03` or `2021-03-09`. With no year, the nearest one on the side of the tense."""
    text = _plain(written).replace("this past", "last")
    text = re.sub("^the (?!day)", "this ", text)
    text = re.sub(r"['’‘`](\d\d)$", lambda short: _full_year(int(short[1]), said), text)
    try:
        if text in _DAYS_FROM_NOW:
            return (said + timedelta(_DAYS_FROM_NOW[text])).isoformat()
        if "half" in text:
            return _shifted(said, "month", -18)[:4]
        if re.match(_AMOUNT, text):
            return _counted(text, said, is_future and is_duration(text))
        if re.fullmatch(r"[\d/.-]{5,}", text):
            return _numeric(text)
        step = _STEPS.get(text.split()[0])
        if step:
            is_future = step > 0
        if weekday := re.search(rf"\b(?!month)(?:{_WEEKDAYS.replace(' ', '|')})", text):
            return _weekday(weekday[0], said, is_future, bool(step))
        if re.search(_MONTH, text) or has_year(text):
            return _calendar(text, said, is_future, bool(step))
        if step is None:
            return str(said.year + _STEPS[text.split()[-2]])
        unit = text.split()[-1].removesuffix("end")
        if unit in ("week", "month", "year"):
            return _shifted(said, unit, step)
        return _season(unit, said, step)
    except (ValueError, OverflowError):  # 31 February, or a year that cannot be.
        return None


def worded_date(written: str, said: date, is_future: bool) -> tuple[str, str] | None:
    """A preposition and a date that is clear on any day. None if the written one is already."""
    text = _plain(written).replace("this past", "last")
    if is_duration(text) or has_year(text):
        return None
    today, when = _spelled(said.isoformat()), read_date(written, said, is_future)
    first, *_, last = text.split() * 2
    if last in ("ago", "back") and (when is None or "week" in text or "few" in text):
        return "", f"{text.rpartition(' ')[0]} before {today}"
    if when and re.fullmatch(_SEASON, last):
        return "in", f"the {last} of {when}"
    if first in _STEPS and last in ("week", "weekend", "winter"):
        side = ("of", "after", "before")[_STEPS[first]]
        return "on" if last == "weekend" else "in", f"the {last} {side} {today}"
    return ("on" if len(when) > len("2021-03") else "in", _spelled(when)) if when else None


def _spelled(iso: str) -> str:
    year, *rest = iso.split("-")
    month = _IN_FULL.split()[int(rest[0]) - 1] if rest else ""
    return " ".join(filter(None, (rest[1].lstrip("0") if rest[1:] else "", month, year)))


def _full_year(short: int, said: date) -> str:
    """The latest year with these last digits that is at most ten years ahead."""
    latest = said.year + 10
    return str(latest - (latest - short) % 100)


def _counted(text: str, said: date, is_future: bool) -> str | None:
    count, *_, unit = re.sub(r"^a (?=few|couple)| (ago|back)$", "", text).split()
    unit = unit.removesuffix("s")
    if count in ("few", "several") and unit in ("year", "decade"):
        return None
    named = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 3}
    number = int(count) if count.isdigit() else named.get(count) or _position(_NUMBERS, count)
    if unit == "decade":
        unit, number = "year", number * 10
    day = _shifted(said, unit, number if is_future else -number)
    # A vague count gives a coarser date.
    return day.rpartition("-")[0] if count in ("few", "several") and unit != "week" else day


def _shifted(said: date, unit: str, count: int) -> str:
    if unit == "year":
        return str(said.year + count)
    if unit == "month":
        return (said + relativedelta(months=count)).isoformat()[:7]
    if unit == "week":
        return (said + timedelta(weeks=count)).isoformat()[:7]
    return (said + timedelta(count)).isoformat()


def _numeric(text: str) -> str:
    first, second, third = map(int, re.split(r"[/.-]", text))
    if first > 31:
        return date(first, second, third).isoformat()
    if first != second and max(first, second) <= 12:
        return str(third)  # Day and month could be either way round.
    return date(third, min(first, second), max(first, second)).isoformat()


def _weekday(name: str, said: date, is_future: bool, is_not_today: bool) -> str:
    sign = 1 if is_future else -1
    days = sign * (_position(_WEEKDAYS, name[:3]) - 1 - said.weekday()) % 7
    return (said + timedelta(sign * (days or 7 * is_not_today))).isoformat()


def _calendar(text: str, said: date, is_future: bool, is_not_this_month: bool) -> str:
    stated = re.search(_YEAR, text)
    month_name = re.search(_MONTH, text)
    if stated and not month_name:
        return stated[0]
    month = _position(_MONTHS, month_name[0][:3]) if month_name else 1
    day = re.search(r"\b\d\d?(?!\d)", text)
    if stated:
        year = int(stated[0])
    elif text.endswith("year"):
        year = said.year + _STEPS[text.split()[-2]]
    else:
        ahead = month - said.month or (int(day[0]) - said.day if day else 0)
        year = said.year
        if is_future and (ahead < 0 or (not ahead and is_not_this_month)):
            year += 1
        if not is_future and (ahead > 0 or (not ahead and is_not_this_month)):
            year -= 1
    return date(year, month, int(day[0])).isoformat() if day else f"{year}-{month:02}"


def _season(name: str, said: date, step: int) -> str | None:
    """Its year, north of the equator. Winter lies in two."""
    months = {"spring": (3, 5), "summer": (6, 8), "autumn": (9, 11), "fall": (9, 11)}.get(name)
    if months is None:
        return None
    is_in_another_year = said.month <= months[1] if step < 0 else said.month >= months[0]
    return str(said.year + step * is_in_another_year)


def _position(spaced: str, word: str) -> int:
    return spaced.split().index(word) + 1
