"""A person's references in the form in which their evidence is weighed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.addresses import PLACEHOLDER_LOGINS, login_of, parse_address
from epigraph.identity.rules.frequencies import is_listed, login_bits, word_bits
from epigraph.identity.rules.given_names import is_given_name
from epigraph.identity.rules.names import Name, parse_name, words_of
from epigraph.identity.rules.references import Reference
from epigraph.model.vocabulary import UNKNOWN_TYPE

# A login or a part of a name that is commoner than this would make huge blocks.
RARE_LOGIN = 15
_RARE_IN_A_YEAR = 11
_PRONOUNS = re.compile(
    r"[(\[]?\b(he|she|they)\s*/\s*(him|her|they|them)(\s*/\s*\w+)?\b[)\]]?", re.I
)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>")
_PLACEHOLDER_NAMES = PLACEHOLDER_LOGINS | {"admin", "noname", "noauthor", "systemadministrator"}
_KIN = {"mum", "mom", "mother", "mama", "dad", "father", "papa", "grandma", "grandpa", "home"}


class Record(NamedTuple):
    """Two records add up to one, field by field."""

    full_names: frozenset[Name] = frozenset()
    # Names of one word. The given names among them can contradict another name; a login cannot.
    single_names: frozenset[str] = frozenset()
    given_names: frozenset[str] = frozenset()
    nicknames: frozenset[str] = frozenset()
    logins: frozenset[str] = frozenset()
    # Emails, phones and handles that can be one person's own.
    accounts: frozenset[str] = frozenset()
    births: frozenset[str] = frozenset()
    homes: frozenset[str] = frozenset()
    # What stands in brackets beside a name, perhaps to tell namesakes apart.
    asides: frozenset[str] = frozenset()


def combined(records: Iterable[Record]) -> Record:
    distinct = set(records)
    if len(distinct) == 1:
        return distinct.pop()
    return Record(*(frozenset().union(*field) for field in zip(*distinct, strict=True)))


def is_weighed(reference: Reference) -> bool:
    """Weights are for people, and what is of unknown type may be one."""
    return reference.type in ("Person", UNKNOWN_TYPE) and not reference.unnamed


def record_of(reference: Reference, homes: Iterable[str] = ()) -> Record:
    record = _record(reference.name, reference.identifiers, reference.births)
    places = frozenset(" ".join(parse_name(home, "Location").words) for home in homes) - {""}
    return record._replace(homes=places) if places else record


def without_pronouns(written: str) -> str:
    return _PRONOUNS.sub("", written).strip(" ,-|") or written


def accounts_of(identifier: str) -> tuple[str, ...]:
    if ids.kind_of(identifier) == "email":
        return parse_address(identifier).accounts
    return (identifier,) if ids.kind_of(identifier) in ids.HARD_KINDS else ()


@lru_cache(maxsize=5_000)
def _record(written: str, identifiers: tuple[str, ...], births: tuple[str, ...]) -> Record:
    named = _named(written)
    logins, nicknames = set(named.logins), set()
    for identifier in identifiers:
        kind, value = ids.kind_of(identifier), ids.value_of(identifier)
        if kind == "email":
            logins.add(parse_address(identifier).login)
        elif kind == "nickname":
            nicknames.add(parse_name(value, "Person").key)
        elif kind != "phone":
            logins.add(login_of(value.rpartition(":")[2]))
    return named._replace(
        nicknames=frozenset(nicknames),
        logins=frozenset(logins - {""}),
        accounts=frozenset(account for each in identifiers for account in accounts_of(each)),
        births=frozenset(births),
    )


def _named(written: str) -> Record:
    """Tells a full name from a given name, a login and a placeholder."""
    written = without_pronouns(written)
    plain = _ASIDE.sub(" ", written).strip() or written
    if "@" in plain and " " not in plain:
        plain = plain.lstrip("@").partition("@")[0]
    # Windows puts the machine's name before the login.
    plain = plain.rpartition("\\")[2]
    name = parse_name(plain, "Person")
    if not name.words or name.key in _PLACEHOLDER_NAMES:
        return Record()
    is_dotted_login = " " not in plain and "," not in plain and len(name.words) > 1
    if is_dotted_login and is_given_name(name.given) and name.surname.isalpha():
        is_dotted_login = False
    if not (name.is_lone or is_dotted_login):
        asides = frozenset(words_of(" ".join(_ASIDE.findall(written))))
        return Record(full_names=frozenset([name]), asides=asides)
    word = "".join(name.words)
    is_given = is_given_name(word) or word in _KIN or (plain.istitle() and is_listed(word))
    # The key of Mr Hale has his title in it, and is neither a login nor a name that fits Mrs Hale.
    if name.is_lone and name.key != word:
        return Record(single_names=frozenset([word]), given_names=frozenset([name.key]))
    return Record(
        single_names=frozenset([word]),
        given_names=frozenset([word] if is_given else []),
        logins=frozenset([login_of(word)]) - {""},
    )


def run_together(name: Name) -> set[str]:
    """The logins that are this name and no more."""
    given, surname = name.given, name.surname
    return {"".join(name.words), given + surname, surname + given} if name.words[1:] else set()


def review_keys_of(reference: Reference) -> set[str]:
    """Entities that share one of these are compared for review. A common login is enough."""
    record = record_of(reference)
    logins = record.logins if reference.identifiers else ()
    return keys_of(record._replace(logins=frozenset())) | {f"w:{login}" for login in logins}


def keys_of(record: Record) -> set[str]:
    """Two records are weighed only if they have one of these, or a birth key, in common."""
    words = {login for login in record.logins if login_bits(login) >= RARE_LOGIN}
    for name in record.full_names:
        words.add(name.key)
        if len(name.words) == 2:
            words |= run_together(name)
        elif len(name.words) > 2:
            for part in ((name.given, name.surname), name.words[:-1]):
                if min(map(len, part)) > 1 and word_bits(*part) >= RARE_LOGIN:
                    words.add("".join(part))
    # For a slip in both a name and a birth date.
    for year in {birth[:4] for birth in record.births}:
        parts = record.single_names.union(*(name.words for name in record.full_names))
        words |= {f"{part} {year}" for part in parts if word_bits(part) >= _RARE_IN_A_YEAR}
    return {f"w:{word}" for word in words} | {f"i:{account}" for account in record.accounts}
