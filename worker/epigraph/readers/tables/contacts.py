"""A row of an address book as a contact."""

import re
from dataclasses import replace
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.readers.contacts.contact import (
    Contact,
    birth_date,
    entities_and_facts,
    is_phone,
    with_any_year,
)
from epigraph.readers.keys import key_of
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import is_email
from epigraph.readers.results import Omission, Record, Results, without_blanks
from epigraph.readers.spellings import split_tags
from epigraph.readers.tables.rows import Row
from epigraph.readers.times import Calendar

_NAME_PARTS = ("first_name", "middle_name", "last_name", "suffix")
_READ_FIELDS = (*_NAME_PARTS, "name", "nickname", "handle", "company", "city", "tags", "channel")
# Taken for values, these would make one employer, or one phone, of everybody who has none.
_NOTHING = {
    *("-", "--", "—", "?", "n/a", "#n/a", "none", "null", "nan", "unknown", "\\n"),
    *("0/0/00", "0000-00-00"),
}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


def birthday_of(row: Row) -> str:
    return _value(row, "birthday")


def contact_results(
    row: Row, written_time: str, calendar: Calendar, options: ReadOptions
) -> Results:
    """Raises InvalidInput."""
    emails, phones = _values(row, "email"), _values(row, "phone")
    if rounded := next(filter(_ROUNDED_NUMBER.fullmatch, phones), None):
        raise InvalidInput(f"a spreadsheet rounded it to {rounded}; save it as text", "phone")
    birthday = birthday_of(row)
    has_year = bool(birthday) and not with_any_year(birthday)
    used = [*_READ_FIELDS, "id", "at", "time"] + ["birthday"] * has_year
    used += ["email"] * all(map(is_email, emails)) + ["phone"] * all(map(is_phone, phones))
    contact = Contact(
        name=row["name"] or " ".join(row[part] for part in _NAME_PARTS),
        emails=list(filter(is_email, emails)),
        phones=list(filter(is_phone, phones)),
        nicknames=_values(row, "nickname"),
        company=_value(row, "company"),
        city=_value(row, "city"),
        born=birth_date(birthday, calendar) if has_year else "",
        handle=_value(row, "handle"),
    )
    entities, facts = entities_and_facts(contact)
    body = without_blanks(
        occurred_at=written_time and calendar.spell(written_time, "at"),
        tags=split_tags(row["tags"]),
        entities=entities,
        facts=facts,
        metadata=row.other_than(used),
    )
    # With no id, nothing says that two rows are one contact, so neither may replace the other.
    key = key_of(row["id"], entities[0]["name"]) if row["id"] else key_of(body)
    channel = row["channel"] or options.channel or "contacts"
    episode: dict[str, Any] = {"id": f"contact:{key}", "channel": channel, **body}
    former = None
    # A birthday with no year is added last, as stored contacts' ids were made without its fact.
    if birthday and not has_year:
        try:
            _, facts = entities_and_facts(replace(contact, born=birth_date(birthday, calendar)))
            former, episode = episode, {**episode, "facts": facts}
        except InvalidInput:
            yield Omission("birthdays")
    yield Record(row.table.source.name, row.line, episode, former)


def _value(row: Row, field: str) -> str:
    return "" if row[field].lower() in _NOTHING else row[field]


def _values(row: Row, field: str) -> list[str]:
    """Google puts ` ::: ` between the values of one cell, and Excel a `'` before a number."""
    separators = r":::|[;\n]" if field == "phone" else r":::|[;,\n]"
    parts = (part.strip() for cell in row.all(field) for part in re.split(separators, cell))
    values = (part.removeprefix("'").removeprefix("mailto:") for part in parts)
    return list(dict.fromkeys(value for value in values if value and value.lower() not in _NOTHING))
