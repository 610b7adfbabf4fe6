"""Emails, phones, handles, usernames and nicknames, in the form in which they are compared.

An identifier is one string: its kind, a colon, its value.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import phonenumbers

from epigraph.model.text import fold

HARD_KINDS = ("email", "phone", "handle")

_EMAIL = re.compile(r"[^\s@<>,;:]+@[^\s@<>,;]+")
_ROLE = re.compile(
    r"email:(?:.*(?:no[-_.]?reply|do[-_.]?not[-_.]?reply)[^@]*|(?:info|contact|hello|support|help"
    r"|sales|admin|office|team|billing|accounts?|hr|jobs|careers|press|marketing|news(?:letter)?"
    r"|notifications?|alerts?|service|enquiries|inquiries|reception|postmaster|webmaster"
    r"|mailer-daemon|abuse|security|orders|bounces?)(?:\+[^@]*)?)@"
)
_PLATFORMS = "twitter|instagram|github|gitlab|slack|discord|telegram|tiktok|reddit|mastodon|bluesky"
_NAMED_PLATFORM = re.compile(rf"\b({_PLATFORMS}|linkedin|facebook|youtube|twitch)\b")
_PROFILE_URL = re.compile(r"(?:https?://)?(?:www\.)?([\w-]+)\.[\w.]+/(?:\S*/)?@?([^/\s?]+)/?")
_PLACEHOLDERS = {"n/a", "na", "none", "null", "unknown", "-"}
_MAX_LENGTH = 500


def kind_of(identifier: str) -> str:
    return identifier.partition(":")[0]


def value_of(identifier: str) -> str:
    return identifier.partition(":")[2]


def is_role_address(identifier: str) -> bool:
    return _ROLE.match(identifier) is not None


def hard(identifiers: Iterable[str]) -> frozenset[str]:
    """Those that can join two references, or set them in conflict."""
    return frozenset(
        each for each in identifiers if kind_of(each) in HARD_KINDS and not is_role_address(each)
    )


def platform_of(channel: str | None, wording: str = "") -> str:
    """Where a handle is from: the platform named beside it, else the channel's first part."""
    named = _NAMED_PLATFORM.search(wording.lower())
    return named[1] if named else fold(channel or "").partition(":")[0]


@lru_cache(maxsize=20_000)
def normalise(kind: str, written: str, region: str, platform: str = "") -> str | None:
    """None if it cannot be an identifier of that kind: "n/a" must never join two people."""
    text = fold(written)
    value: str | None
    if text in _PLACEHOLDERS or len(text) > _MAX_LENGTH:
        return None
    if kind == "email":
        address = _EMAIL.search(text)
        value = address[0].rstrip(".") if address else None
    elif kind == "phone":
        value = _phone(text, region)
    elif kind == "handle":
        value = _handle(text, platform)
    else:
        value = text.removeprefix("@")
    return f"{kind}:{value}" if value else None


def _phone(text: str, region: str) -> str | None:
    digits = re.sub(r"\D", "", text)
    if len(digits) < 5 or len(set(digits)) == 1:
        return None
    try:
        number = phonenumbers.parse(re.sub(r"^00(?=[1-9])", "+", text), region)
    except phonenumbers.NumberParseException:
        return digits
    if not text.startswith("+") and not phonenumbers.is_possible_number(number):
        return digits
    international = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return f"{international};ext={number.extension}" if number.extension else international


def _handle(text: str, platform: str) -> str | None:
    if profile := _PROFILE_URL.fullmatch(text):
        platform, text = profile[1], profile[2]
    elif ":" in text and not text.startswith("@"):
        platform, _, text = text.partition(":")
    name = text.strip().removeprefix("@")
    return f"{platform.strip()}:{name}".removeprefix(":") if name else None
