"""Weighs the evidence that two records are one person, in the manner of Fellegi and Sunter.

A weight is in bits: the logarithm of how much likelier the evidence is for one person than for
two. The weights are fixed. Stored graphs rest on them, so different weights need a new value of
the setting `matching`.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from rapidfuzz.distance import OSA

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.addresses import (
    is_from_organisation,
    is_github,
    is_slip,
    parse_address,
)
from epigraph.identity.rules.clusters import Weight
from epigraph.identity.rules.frequencies import word_bits
from epigraph.identity.rules.name_weights import (
    OTHER_NAME,
    SAME_NAME,
    weigh_logins,
    weigh_names,
)
from epigraph.identity.rules.names import is_typo
from epigraph.identity.rules.records import Record
from epigraph.model.dates import parse_period
from epigraph.model.domain_settings import DomainSettings

_OWN_ACCOUNT = 22.0
_SHARED_ACCOUNT = 6.0
# Relatives share a mailbox at times, and a GitHub account never.
_GITHUB_ACCOUNT = 32.0
_MISTYPED_EMAIL = 12.0
# People have many addresses, but seldom two of one sort.
_OTHER_SORT_OF_EMAIL = -1.0
_OTHER_ACCOUNT = -2.0
_OTHER_WORK_EMAIL = -3.0
_OTHER_GITHUB_ACCOUNT = -4.0
_NO_CONFLICT = 4.0
_BIRTH = 14.0
_ROUGH_BIRTH = 5.0
_BIRTH_SLIP = -1.0
_NEAR_BIRTH = -10.0
_OTHER_BIRTH = -14.0
_HOME = (5.0, 10.0)
_OTHER_HOME = -1.0

_NEAR_DAYS = 400
_GENERATION_YEARS = 15
_GENERATION_APART = "born a generation apart"
# Relatives share an address, a phone and a home, and twins a birth date too.
_SIGNS_OF_RELATIVES = (OTHER_NAME, _GENERATION_APART)
# With such a sign the odds are three to one at best, whatever else agrees.
_BEST_FOR_RELATIVES = 1.6
_MAX_COMPARED = 30


def weigh(
    a: Record,
    b: Record,
    settings: DomainSettings,
    shared: Collection[str] = (),
    context: Sequence[Weight] = (),
) -> list[Weight]:
    """The odds before any evidence, and then each piece. `shared` has accounts that many hold."""
    name = weigh_names(a, b)
    found = [*filter(None, [name]), *_accounts(a, b, shared), *_birth(a, b), *_home(a, b), *context]
    if login := weigh_logins(*_without_common_addresses(a, b), name.bits if name else 0):
        if (
            name
            and login.value == name.value
            and (name.bits < 0 or not (a.full_names or b.full_names))
        ):
            # One word, which counts once: as a name or as a login.
            found.remove(name)
            login = max(login, name)
        found.append(login)
    is_unopposed = a.asides == b.asides and all(each.bits > 0 for each in found)
    if name and name.evidence == SAME_NAME and is_unopposed and len(found) == 1:
        found.append(Weight(_NO_CONFLICT, "nothing in conflict"))
    people = settings.expected_people
    found.insert(0, Weight(-math.log2(people), "before any evidence", f"{people:,} people"))
    weights = [each._replace(bits=round(each.bits, 1)) for each in found]
    has_one_account = any(each.bits == _GITHUB_ACCOUNT for each in found)
    for place, each in enumerate(weights):
        excess = total(weights) - _BEST_FOR_RELATIVES
        if each.evidence in _SIGNS_OF_RELATIVES and excess > 0 and not has_one_account:
            weights[place] = each._replace(bits=round(each.bits - excess, 1))
    return weights


def total(weights: Sequence[Weight]) -> float:
    return round(sum(each.bits for each in weights), 1)


def probability(weights: Sequence[Weight]) -> float:
    """Never quite 1, which is for a reviewer's decision."""
    return min(round(1 / (1 + 2 ** -total(weights)), 3), 0.999)


def required_bits(settings: DomainSettings) -> float:
    return math.log2(settings.merge_confidence / (1 - settings.merge_confidence))


def _without_common_addresses(a: Record, b: Record) -> tuple[Record, Record]:
    """The login in an address that both have is no further evidence."""
    values = {ids.value_of(account) for account in a.accounts & b.accounts}
    if not values:
        return a, b
    names = (value if "@" in value else f"{value.rpartition(':')[2]}@a.b" for value in values)
    counted = {parse_address(f"email:{name}").login for name in names}
    return a._replace(logins=a.logins - counted), b._replace(logins=b.logins - counted)


def _accounts(a: Record, b: Record, shared: Collection[str]) -> Iterator[Weight]:
    for kind in ids.HARD_KINDS if a.accounts and b.accounts else ():
        ours, theirs = ({each for each in x.accounts if each.startswith(kind)} for x in (a, b))
        if own := [each for each in ours & theirs if each not in shared]:
            bits = _GITHUB_ACCOUNT if any(map(is_github, own)) else _OWN_ACCOUNT
            yield Weight(bits, f"same {kind}", ids.value_of(max(own)))
        elif ours & theirs:
            value = ids.value_of(max(ours & theirs))
            yield Weight(_SHARED_ACCOUNT, f"same {kind}, which others hold too", value)
        elif kind == "email" and ours and theirs:
            yield _other_email(sorted(ours)[:_MAX_COMPARED], sorted(theirs)[:_MAX_COMPARED])
        elif not _services(ours).isdisjoint(_services(theirs)):
            yield Weight(_OTHER_ACCOUNT, f"another {kind}")


def _other_email(ours: list[str], theirs: list[str]) -> Weight:
    if slips := [min(pair) for pair in product(ours, theirs) if is_slip(*pair)]:
        return Weight(_MISTYPED_EMAIL, "emails a slip apart", ids.value_of(min(slips)))
    if all(any(map(is_github, side)) for side in (ours, theirs)):
        return Weight(_OTHER_GITHUB_ACCOUNT, "another GitHub account")
    if all(any(map(is_from_organisation, side)) for side in (ours, theirs)):
        return Weight(_OTHER_WORK_EMAIL, "another email")
    domains = [{each.rpartition("@")[2] for each in side} for side in (ours, theirs)]
    return Weight(
        _OTHER_ACCOUNT if domains[0] & domains[1] else _OTHER_SORT_OF_EMAIL, "another email"
    )


def _services(accounts: set[str]) -> set[str]:
    """Handles can only differ on one platform."""
    return {each.rpartition(":")[0] if each.startswith("handle") else "" for each in accounts}


def _birth(a: Record, b: Record) -> Iterator[Weight]:
    pairs = product(sorted(a.births)[:_MAX_COMPARED], sorted(b.births)[:_MAX_COMPARED])
    if weights := [_births(*sorted(pair)) for pair in pairs]:
        yield max(weights)


def _births(a: str, b: str) -> Weight:
    first, second = parse_period(a), parse_period(b)
    if first.overlaps(second):
        # Forms fill in the first of January where only the year is known.
        if a == b and first.is_day and not a.endswith("-01-01"):
            return Weight(_BIRTH, "same birth date", a)
        return Weight(_ROUGH_BIRTH, "birth dates that agree", a)
    both = f"{a}, {b}"
    if abs(second.start.year - first.start.year) >= _GENERATION_YEARS:
        return Weight(_OTHER_BIRTH - 1, _GENERATION_APART, both)
    is_swapped = a.split("-") == [b[:4], b[8:], b[5:7]]
    if first.is_day and second.is_day and (is_swapped or OSA.distance(a, b) == 1):
        return Weight(_BIRTH_SLIP, "birth dates a slip apart", both)
    is_near = abs((second.start - first.start).days) <= _NEAR_DAYS
    return Weight(_NEAR_BIRTH if is_near else _OTHER_BIRTH, "another birth date", both)


def _home(a: Record, b: Record) -> Iterator[Weight]:
    pairs = list(product(sorted(a.homes)[:_MAX_COMPARED], sorted(b.homes)[:_MAX_COMPARED]))
    agreeing = [
        # A town is about three times as frequent among people's homes as a name among names.
        Weight(
            max(_HOME[0], min(min(map(_town_bits, pair)) - 1.5, _HOME[1])), "same home", min(pair)
        )
        for pair in pairs
        if is_typo(pair[0].replace(" ", ""), pair[1].replace(" ", ""))
    ]
    if pairs:
        yield max(agreeing, default=Weight(_OTHER_HOME, "another home"))


def _town_bits(town: str) -> float:
    return max(map(word_bits, town.split()))
