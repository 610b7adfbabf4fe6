"""vCard 2.1, 3 and 4: an episode for each card."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.readers.contacts.contact import Contact, birth_date, entities_and_facts, is_phone
from epigraph.readers.contacts.vcard_lines import Card, Property, cards, properties
from epigraph.readers.keys import key_of
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import is_email
from epigraph.readers.results import Omission, Problem, Record, Results, without_blanks
from epigraph.readers.source import Source
from epigraph.readers.times import Calendar

_MEDIA = {"PHOTO", "LOGO", "SOUND", "KEY"}
# The properties that the episode's text does not repeat: names, and programs' own bookkeeping.
_NOT_TOLD = {
    *("VERSION", "PRODID", "UID", "REV", "FN", "N", "KIND", "CATEGORIES", "CLASS", "SORT-STRING"),
    *("CLIENTPIDMAP", "X-ABUID", "X-ABSHOWAS", "X-ABADR", "X-IMAGEHASH", "X-IMAGETYPE"),
    *("X-MS-OL-DESIGN", "X-MS-OL-DEFAULT-POSTAL-ADDRESS", "X-SHARED-PHOTO-DISPLAY-PREF"),
    *("X-ADDRESSING-GRAMMAR", "X-APPLE-SUBADMINISTRATIVEAREA", "VND-63-SENSITIVE-CONTENT-CONFIG"),
}
_HEADINGS = {
    "TEL": "Phone",
    "ADR": "Address",
    "LABEL": "Address",
    "ORG": "Organisation",
    "BDAY": "Birthday",
    "URL": "Link",
    "X-ABDATE": "Date",
    "X-ABRELATEDNAMES": "Related",
    "X-ANDROID-CUSTOM": "Other",
}
_PLAIN_KINDS = {"pref", "internet", "voice"}
_ANDROID_ITEM = "vnd.android.cursor.item/"

_ByName = defaultdict[str, list[Property]]


def is_vcard(source: Source, options: ReadOptions) -> bool:
    return source.head[:11].upper() == "BEGIN:VCARD" or source.suffix in (".vcf", ".vcard")


def read_vcards(source: Source, options: ReadOptions) -> Results:
    card = None
    for card in cards(source):
        try:
            yield from _results(source, card, options)
        except InvalidInput as error:
            yield Problem.of(error, source.name, card.line)
    if card is None:
        raise InvalidInput("has no line BEGIN:VCARD")


def _results(source: Source, card: Card, options: ReadOptions) -> Results:
    found = properties(card)
    readable = [each for each in found if not each.is_binary and each.name not in _MEDIA]
    yield Omission("attachments", len(found) - len(readable))
    by_name: _ByName = defaultdict(list)
    for each in sorted(readable, key=lambda each: "pref" not in each.kinds):
        by_name[each.name].append(each)
    if _first(by_name, "KIND", "X-ADDRESSBOOKSERVER-KIND").lower() == "group":
        yield Omission("contact_groups")
        return
    calendar = Calendar(options)
    born = ""
    if birthday := _first(by_name, "BDAY"):
        try:
            born = birth_date(birthday, calendar)
        except InvalidInput:
            yield Omission("birthdays")
    entities, facts = entities_and_facts(_contact(by_name, born))
    tags = [tag for each in by_name["CATEGORIES"] for tag in each.values() if tag]
    body = without_blanks(
        tags=list(dict.fromkeys(tags)),
        content="\n".join((entities[0]["name"], *_lines(readable, born))),
        entities=entities,
        facts=facts,
    )
    # With no UID, nothing says that two cards are one contact, so neither may replace the other.
    key = key_of(_first(by_name, "UID") or body)
    episode: dict[str, Any] = {"id": f"vcard:{key}", "channel": options.channel or "contacts"}
    if revised := _first(by_name, "REV"):
        with suppress(InvalidInput):  # It is then dated to its import, like a card with no REV.
            episode["occurred_at"] = calendar.spell(revised)
    yield Record(source.name, card.line, episode | body)


def _contact(by_name: _ByName, born: str) -> Contact:
    company = by_name["ORG"][0].parts[0] if by_name["ORG"] else ""
    family, given, middle, _, suffix = _padded(by_name["N"][0].parts if by_name["N"] else [], 5)
    joined = " ".join((given, middle, family, suffix)).replace(",", " ")
    name = _first(by_name, "FN")
    # Outlook and some phones write the formatted name as "Whitfield, Dana".
    if not name or (given and name.startswith(f"{family}, {given}")):
        name = joined
    is_company = _first(by_name, "KIND", "X-ABSHOWAS").lower() in ("org", "company")
    if is_company:
        name = company = company or name
    # An office says nothing of where a person lives.
    homes = [each for each in by_name["ADR"] if is_company or "work" not in each.kinds]
    homes.sort(key=lambda each: "home" not in each.kinds)
    emails = (each.text.removeprefix("mailto:") for each in by_name["EMAIL"])
    phones = (
        each.text.removeprefix("tel:")
        for each in by_name["TEL"]
        if not any(kind.endswith("fax") or kind == "assistant" for kind in each.kinds)
    )
    nicknames = [nickname for each in by_name["NICKNAME"] for nickname in each.values()]
    nicknames += [
        _padded(each.parts, 2)[1]
        for each in by_name["X-ANDROID-CUSTOM"]
        if each.parts[0] == f"{_ANDROID_ITEM}nickname"
    ]
    return Contact(
        name=name,
        emails=list(dict.fromkeys(filter(is_email, emails))),
        phones=list(dict.fromkeys(filter(is_phone, phones))),
        nicknames=list(dict.fromkeys(filter(None, nicknames))),
        company=company,
        city=next(filter(None, (_padded(each.parts, 4)[3] for each in homes)), ""),
        born=born,
        role=_first(by_name, "TITLE"),
    )


def _lines(readable: list[Property], born: str) -> Iterator[str]:
    """The card as text, so that its notes and addresses can be searched."""
    for each in readable:
        if each.name in _NOT_TOLD:
            continue
        heading = _HEADINGS.get(each.name) or each.name.removeprefix("X-").capitalize()
        if kinds := sorted(each.kinds - _PLAIN_KINDS):
            heading += f" ({', '.join(kinds)})"
        if each.name in ("ADR", "ORG", "X-ANDROID-CUSTOM"):
            text = ", ".join(filter(None, each.parts)).removeprefix(_ANDROID_ITEM)
        else:
            text = born if each.name == "BDAY" and born else each.text
        yield f"{heading}: {text}"


def _first(by_name: _ByName, *names: str) -> str:
    return next((each.text for name in names for each in by_name[name]), "")


def _padded(parts: list[str], count: int) -> list[str]:
    return (parts + [""] * count)[:count]
