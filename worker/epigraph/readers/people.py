"""Speakers and recipients, from the ways that files write them."""

import re
from email.utils import getaddresses

Person = dict[str, str]

_PHONE = re.compile(r"\+?[\d(][\d\s().\-‑–]{5,25}\d")
_EMAIL = re.compile(r"[^\s@<>]+@[^\s@<>]+")
_NAME_AND_EMAIL = re.compile(r"([^<>]*)<([^\s@<>]+@[^\s@<>]+)>")
_LIST_ENTRY = re.compile(r'(?:"(?:[^"\\]|\\.){0,200}+"|\([^()]*+\)|[^,;])++')


def is_email(text: str) -> bool:
    return bool(_EMAIL.fullmatch(text))


def person(written: str) -> Person:
    """Reads a name, an address, a phone number or `Name <address>`."""
    written = " ".join(written.split())
    if match := _NAME_AND_EMAIL.fullmatch(written):
        return addressee(match[1], match[2])
    if is_email(written):
        return {"email": written}
    if _PHONE.fullmatch(written):
        return {"phone": written.replace("‑", "-").replace("–", "-")}
    return {"name": written} if written else {}


def people(written: str) -> list[Person]:
    if ";" not in written and "<" in written and "@" in written:
        found = [addressee(name, address) for name, address in addresses(written)]
    else:
        found = [person(each) for each in written.split(";" if ";" in written else ",")]
    return [each for each in found if each]


def addresses(header: str) -> list[tuple[str, str]]:
    """Names and addresses. getaddresses alone drops a whole list for one malformed entry."""
    entries = _LIST_ENTRY.findall(header)
    found = []
    surname = ""
    for entry in entries:
        if match := _NAME_AND_EMAIL.search(entry[-1000:]):
            name = re.sub(r'\\(.)|"', r"\1", re.sub(r'^[^"]*:\s', "", match[1]))
            found.append((surname + name, match[2]))
        elif "@" in entry:
            found += getaddresses([entry[-500:].rpartition(":")[2]])
        # Outlook leaves the comma in `Whitfield, Dana <dana@example.com>` unquoted.
        surname = "" if "@" in entry or ":" in entry or " " in entry.strip() else f"{entry},"
    return found or [(header, "")]


def addressee(name: str, address: str) -> Person:
    name = " ".join(name.split()).strip("\"' ")
    found = {"name": name} if name and name.lower() != address.lower() else {}
    return {**found, "email": address} if is_email(address) else found
