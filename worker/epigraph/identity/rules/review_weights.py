"""Candidates between people, in a domain that weighs evidence."""

from collections.abc import Iterable
from dataclasses import replace

from epigraph.identity.rules.addresses import parse_address
from epigraph.identity.rules.clusters import Weight
from epigraph.identity.rules.collisions import Collision, Leads, Profile, describe_pair, judge
from epigraph.identity.rules.name_weights import OTHER_NAME, SAME_LOGIN, is_named_in
from epigraph.identity.rules.records import (
    RARE_LOGIN,
    Record,
    accounts_of,
    combined,
    is_weighed,
    keys_of,
    record_of,
)
from epigraph.identity.rules.references import Reference
from epigraph.identity.rules.weights import probability, weigh
from epigraph.model.domain_settings import DomainSettings

# These come from the graph and not from the block, so they count in review only.
_EMPLOYER = Weight(1.5, "same employer")
_HOME = Weight(8.0, "same home")
_WORTH_A_LOOK = 0.1


def weigh_entities(a: Profile, b: Profile, settings: DomainSettings) -> list[Weight]:
    """Nothing for things, nor for a lone name with nothing beside it, which context places."""
    if settings.matching != "weights" or "Person" not in (a.type, b.type):
        return []
    records = _record(a.references), _record(b.references)
    if not all(
        each.full_names or each.births or x.identifiers
        for each, x in zip(records, (a, b), strict=True)
    ):
        return []
    context = [_EMPLOYER] * bool(a.employers & b.employers) + [_HOME] * bool(a.homes & b.homes)
    shared = {account for each in a.shared | b.shared for account in accounts_of(each)}
    return weigh(*records, settings, shared, context)


def judge_weighed(
    a: Profile, b: Profile, leads: Leads, settings: DomainSettings
) -> Collision | None:
    """Adds pairs that only logins or weights bring together. The confidence is the weights'."""
    if settings.matching != "weights" or "Person" not in (a.type, b.type):
        return judge(a, b, leads)
    if not all(any(map(is_weighed, each.references)) for each in (a, b)):
        return judge(a, b, leads)
    x, y = _record(a.references), _record(b.references)
    collision = judge(_with_fullest_names(a, x), _with_fullest_names(b, y), leads)
    is_linked = not (x.logins.isdisjoint(y.logins) and keys_of(x).isdisjoint(keys_of(y)))
    if not (collision or is_linked) or not (weights := weigh_entities(a, b, settings)):
        return collision
    has_clash = any(each.evidence == OTHER_NAME for each in weights)
    if collision is None:
        if leads.is_by_vector_alone or not (reason := _reason(x, y, weights, has_clash)):
            return None
        collision = describe_pair(a, b, 0.0, reason)
    conflicts = ["name"] * has_clash + collision.conflicts
    return collision._replace(confidence=probability(weights), conflicts=conflicts)


def _with_fullest_names(profile: Profile, record: Record) -> Profile:
    """Two people are not alike for having both been called David once, or root."""
    names = set(record.full_names) or (profile.names if record.single_names else set())
    return replace(profile, names=names) if profile.type == "Person" else profile


def _record(references: Iterable[Reference]) -> Record:
    return combined(record_of(each) for each in references if not each.unnamed)


def _reason(a: Record, b: Record, weights: list[Weight], has_clash: bool) -> str | None:
    logins = (parse_address(each).login for each in a.accounts & b.accounts if "@" in each)
    names = a.full_names | b.full_names
    are_relatives = any(x.surname == y.surname for x in a.full_names for y in b.full_names)
    # A team's mailbox is named after none of its holders.
    if not are_relatives and any(is_named_in(name, login) for login in logins for name in names):
        return "same email, under another name"
    if any(each.evidence == SAME_LOGIN and each.bits >= RARE_LOGIN for each in weights):
        return SAME_LOGIN
    # A common login, where it is all the name that one of them has.
    is_only_name = any(x.single_names & y.logins for x, y in ((a, b), (b, a)) if not x.full_names)
    if is_only_name and not has_clash:
        return SAME_LOGIN
    return max(weights).evidence if probability(weights) >= _WORTH_A_LOOK else None
