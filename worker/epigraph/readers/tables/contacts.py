"""A row of an address book as entities and facts, for which no model is needed."""

import re
from datetime import UTC, datetime
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.text import fold
from epigraph.readers.keys import key_of
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import is_email
from epigraph.readers.results import without_blanks
from epigraph.readers.spellings import split_tags
from epigraph.readers.tables.rows import Row
from epigraph.readers.times import Calendar

_NAME_PARTS = ("first_name", "middle_name", "last_name", "suffix")
_READ_FIELDS = (*_NAME_PARTS, "name", "nickname", "handle", "company", "city", "tags", "channel")
# Taken for values, these would make one employer, or one phone, of everybody who has none.
_NOTHING = {"-", "--", "—", "?", "n/a", "#n/a", "none", "null", "nan", "unknown", "\\n", "0/0/00"}
_NO_YEAR = re.compile(r"--\d\d-?\d\d|(?:0000|1604)-.*|\d\d?[./]\d\d?\.?")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


def stated_birthday(row: Row) -> str:
    written = _value(row, "birthday")
    return "" if _NO_YEAR.fullmatch(written) else written


def contact_episode(
    row: Row, written_time: str, calendar: Calendar, options: ReadOptions
) -> dict[str, Any]:
    """Raises InvalidInput."""
    emails, phones = _values(row, "email"), _values(row, "phone")
    if rounded := next(filter(_ROUNDED_NUMBER.fullmatch, phones), None):
        raise InvalidInput(f"a spreadsheet rounded it to {rounded}; save it as text", "phone")
    used = [*_READ_FIELDS, "id", "at", "time"]
    used += ["email"] * all(map(is_email, emails)) + ["phone"] * all(map(_is_phone, phones))
    used += ["birthday"] * bool(stated_birthday(row))
    entities, facts = _graph(
        row, list(filter(is_email, emails)), list(filter(_is_phone, phones)), calendar
    )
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
    return {"id": f"contact:{key}", "channel": channel, **body}


def _graph(
    row: Row, emails: list[str], phones: list[str], calendar: Calendar
) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    company, city = _value(row, "company"), _value(row, "city")
    own_name = row["name"] or " ".join(row[part] for part in _NAME_PARTS if row[part])
    name = " ".join(own_name.split()) or next(filter(None, (*emails, company, *phones)), "")
    is_company = fold(name) == fold(company)
    if not name:
        raise InvalidInput("the row has no name, company, email or phone", "name")
    contact = without_blanks(
        name=name,
        type="Company" if is_company else "Person",
        email=emails and emails[0],
        phone=phones and phones[0],
        handle=_value(row, "handle"),
    )
    others = [] if is_company or not company else [("WORKS_AT", company, "Company")]
    if city:
        others.append(("LOCATED_IN" if is_company else "LIVES_IN", city, "Location"))
    entities = [contact, *({"name": other, "type": kind} for _, other, kind in others)]
    if len({fold(entity["name"]) for entity in entities}) < len(entities):
        for index, entity in enumerate(entities):
            entity["key"] = f"{entity['type']} {index}"
    source, *targets = (entity.get("key", entity["name"]) for entity in entities)
    facts = [
        {"source": source, "relation": relation, "target": target}
        for (relation, _, _), target in zip(others, targets, strict=True)
    ]
    if birthday := stated_birthday(row):
        facts.append({"source": source, "relation": "BORN_ON", "target": _born(birthday, calendar)})
    # Only what is self-disclosed becomes an alias, and an address book is as good as that.
    aliases = {"HAS_EMAIL": emails[1:], "HAS_PHONE": phones[1:]}
    aliases["ALSO_KNOWN_AS"] = _values(row, "nickname")
    facts += [
        {"source": source, "relation": relation, "target": value, "source_type": "self_disclosed"}
        for relation, values in aliases.items()
        for value in values
    ]
    return entities, facts


def _born(written: str, calendar: Calendar) -> str:
    day = calendar.spell(written, "birthday")[:10]
    year = int(day[:4])
    is_two_digit_future = day[:4] not in written and year > datetime.now(UTC).year
    return f"{year - 100}{day[4:]}" if is_two_digit_future else day


def _value(row: Row, field: str) -> str:
    return "" if row[field].lower() in _NOTHING else row[field]


def _values(row: Row, field: str) -> list[str]:
    """Google puts ` ::: ` between the values of one cell, and Excel a `'` before a number."""
    separators = r":::|[;\n]" if field == "phone" else r":::|[;,\n]"
    parts = (part.strip() for cell in row.all(field) for part in re.split(separators, cell))
    values = (part.removeprefix("'").removeprefix("mailto:") for part in parts)
    return list(dict.fromkeys(value for value in values if value and value.lower() not in _NOTHING))


def _is_phone(text: str) -> bool:
    return sum(map(str.isdigit, text)) > 4
