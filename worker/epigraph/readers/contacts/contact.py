"""A contact as entities and facts, for which no model is needed."""

import calendar as gregorian
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from epigraph.errors import InvalidInput
from epigraph.model.text import fold
from epigraph.readers.results import without_blanks
from epigraph.readers.times import Calendar

# Apple writes the year 1604 for none.
_MONTH_THEN_DAY = re.compile(r"(?:--|0000-?|1604-?)(\d\d)-?(\d\d)(?:[T ].*)?")
_TWO_NUMBERS = re.compile(r"(\d\d?)[./](\d\d?)\.?")
_DAY_AND_NAME = re.compile(r"(\d\d?)(?:st|nd|rd|th|\.)?[ -]([a-z]{3,9})\.?", re.IGNORECASE)
_NAME_AND_DAY = re.compile(r"([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?", re.IGNORECASE)
_LEAP_YEAR = 2000

Items = list[dict[str, str]]


@dataclass(frozen=True, slots=True)
class Contact:
    name: str
    emails: list[str]
    phones: list[str]
    nicknames: list[str]
    company: str
    city: str
    # As `birth_date` gives it.
    born: str
    handle: str = ""
    role: str = ""


def entities_and_facts(contact: Contact) -> tuple[Items, Items]:
    """Raises InvalidInput."""
    company, city, emails, phones = contact.company, contact.city, contact.emails, contact.phones
    name = " ".join(contact.name.split()) or next(filter(None, (*emails, company, *phones)), "")
    is_company = fold(name) == fold(company)
    if not name:
        raise InvalidInput("the contact has no name, company, email or phone", "name")
    subject = without_blanks(
        name=name,
        type="Company" if is_company else "Person",
        email=emails and emails[0],
        phone=phones and phones[0],
        handle=contact.handle,
    )
    others = [] if is_company or not company else [("WORKS_AT", company, "Company")]
    if city:
        others.append(("LOCATED_IN" if is_company else "LIVES_IN", city, "Location"))
    entities = [subject, *({"name": other, "type": kind} for _, other, kind in others)]
    if len({fold(entity["name"]) for entity in entities}) < len(entities):
        for index, entity in enumerate(entities):
            entity["key"] = f"{entity['type']} {index}"
    source, *targets = (entity.get("key", entity["name"]) for entity in entities)
    stated = [(relation, target) for (relation, *_), target in zip(others, targets, strict=True)]
    stated += [("BORN_ON", contact.born), ("HAS_ROLE", "" if is_company else contact.role)]
    facts = [
        {"source": source, "relation": relation, "target": target}
        for relation, target in stated
        if target
    ]
    # Only what is self-disclosed becomes an alias, and an address book is as good as that.
    aliases = {"HAS_EMAIL": emails[1:], "HAS_PHONE": phones[1:], "ALSO_KNOWN_AS": contact.nicknames}
    facts += [
        {"source": source, "relation": relation, "target": value, "source_type": "self_disclosed"}
        for relation, values in aliases.items()
        for value in values
    ]
    return entities, facts


def with_any_year(birthday: str) -> str | None:
    """A birthday that has no year, as a date that a Calendar can read. None for any other."""
    if match := _MONTH_THEN_DAY.fullmatch(birthday):
        return f"{_LEAP_YEAR}-{match[1]}-{match[2]}"
    if match := _TWO_NUMBERS.fullmatch(birthday):
        return f"{match[1]}/{match[2]}/{_LEAP_YEAR}"
    if match := _DAY_AND_NAME.fullmatch(birthday) or _NAME_AND_DAY.fullmatch(birthday):
        return f"{match[1]} {match[2]} {_LEAP_YEAR}"
    return None


def birth_date(written: str, calendar: Calendar) -> str:
    """`1990-04-17`, or `17 April` where no year is written. Raises InvalidInput."""
    if filled := with_any_year(written):
        moment = calendar.read(filled, "birthday")
        return f"{moment.day} {gregorian.month_name[moment.month]}"
    day = calendar.spell(written, "birthday")[:10]
    year = int(day[:4])
    is_two_digit_future = day[:4] not in written and year > datetime.now(UTC).year
    return f"{year - 100}{day[4:]}" if is_two_digit_future else day


def is_phone(text: str) -> bool:
    return sum(map(str.isdigit, text)) > 4
