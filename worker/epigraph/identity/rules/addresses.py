"""What an email address says of its holder: the account that it is, and the login in it."""

import re
from functools import lru_cache
from typing import NamedTuple

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.names import is_typo, words_of

_GITHUB = "email:github:"

# What tools fill in, and what people type to get past a form.
PLACEHOLDER_LOGINS = frozenset(
    """root devnull null none nobody unknown anonymous anon noemail nomail invalid empty na user
    username you your yourname youremail youremailaddress yourmail name myname firstlast
    firstnamelastname test testuser foo foobar dummy fake example default guest owner administrator
    ubuntu debian vagrant docker ec2user pi runner jenkins build builder deploy
    """.split()  # noqa: SIM905
)
# These are one person's on a domain of their own, and say nothing without it.
_GENERIC_LOGINS = PLACEHOLDER_LOGINS | frozenset(
    """me mail email post git github gitlab gh code coding dev devel developer development oss foss
    opensource public commits hi hey self work home personal spam nospam inbox web www admin
    """.split()  # noqa: SIM905
)
_PROVIDER = re.compile(
    r"(gmail|yahoo|ymail|hotmail|outlook|live|msn|aol|icloud|me|mac|proton|protonmail|pm|fastmail"
    r"|gmx|web|posteo|mailbox|mail|yandex|ya|qq|foxmail|163|126|naver|rediffmail|seznam|free|orange"
    r"|wp|libero|zoho|tutanota|users\.sourceforge)(\.[a-z]{2,3}){1,2}"
)
_EXAMPLE_DOMAIN = re.compile(r"(example|domain|email|mail|address|github|gitlab)\.(com|org|net)")
_MACHINE = re.compile(r"[^.]*|.*\.(local|localdomain|lan|home|internal|\(none\)?|none)")
_GITHUB_ADDRESS = re.compile(r"(?:(\d+)\+)?([^@]+)@users\.noreply\.github\.com")


class Address(NamedTuple):
    # Equal for two spellings of one mailbox. Empty for a placeholder or a role address.
    accounts: tuple[str, ...] = ()
    login: str = ""


def is_github(account: str) -> bool:
    return account.startswith(_GITHUB)


def is_from_organisation(account: str) -> bool:
    """Not from GitHub, a machine or a provider that anyone can sign up with."""
    _, at, domain = account.rpartition("@")
    return bool(at) and not (_MACHINE.fullmatch(domain) or _PROVIDER.fullmatch(domain))


def is_slip(a: str, b: str) -> bool:
    """A typo in the name of the domain. One before the @ may well make someone else's address."""
    (local, _, domain), (other_local, _, other) = (each.rpartition("@") for each in (a, b))
    return (
        local == other_local
        and min(len(each.partition(".")[0]) for each in (domain, other)) > 4
        and re.findall(r"\d", domain) == re.findall(r"\d", other)
        and is_typo(domain.partition(".")[0], other.partition(".")[0], two_from=12)
        and is_typo(domain, other, two_from=16)
    )


def login_of(text: str) -> str:
    """Its letters and digits; or nothing, if many people use it."""
    login = "".join(words_of(text))
    return "" if login in _GENERIC_LOGINS else login


@lru_cache(maxsize=50_000)
def parse_address(identifier: str) -> Address:
    value = ids.value_of(identifier)
    if github := _GITHUB_ADDRESS.fullmatch(value):
        # The number stays when the account is renamed, and older addresses lack it.
        names = filter(None, (github[1] and f"#{github[1]}", github[2]))
        return Address(tuple(_GITHUB + name for name in names), login_of(github[2]))
    local, _, domain = value.rpartition("@")
    plain = local.partition("+")[0]
    login = login_of(plain)
    if ids.is_role_address(identifier) or "".join(words_of(plain)) in PLACEHOLDER_LOGINS:
        return Address()
    is_machine = _MACHINE.fullmatch(domain)
    if not login and (is_machine or _EXAMPLE_DOMAIN.fullmatch(domain)):
        return Address()
    if domain.partition(".")[0] in ("localhost", "(none)", "none", "ubuntu", "debian"):
        # Every machine has this name, so only the login says anything.
        return Address((), login)
    if domain in ("gmail.com", "googlemail.com"):
        # Gmail ignores dots and tags. Elsewhere a tag may be another person's.
        return Address((f"email:{plain.replace('.', '')}@gmail.com",), login)
    return Address((identifier,), login)
