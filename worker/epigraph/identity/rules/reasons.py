"""Why references were joined, in words for people."""

from collections.abc import Collection

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.clusters import Join
from epigraph.identity.rules.joins import CONFIDENCE
from epigraph.identity.rules.references import Reference
from epigraph.identity.rules.weights import probability

_RULES = {
    "reviewer": "a reviewer's decision",
    "correction": "a correction of the name or type",
    "speaker": "the same speaker, or the same name for one person's relative or pet",
    "identifiers": "two or more identifiers, with compatible names",
    "identifier": "the same identifier, with compatible names",
    "birth_date": "the same birth date, with compatible names",
    "new_surname": "the same given name, birth date and home",
    "shared_identifier": "a shared identifier, with given name and surname that fit",
    "name": "the same name, with nothing in conflict",
    "login": "the same login, with compatible names",
    "weights": "names that outweigh what differs",
    "repeat": "the same given name in one channel",
    "context": "a name that fits, in a context that decides",
}


def describe(rule: str) -> str:
    """A reviewer's event on a candidate holds the candidate's reason, which is words already."""
    return _RULES.get(rule, rule)


def confidence_of(join: Join) -> float:
    return probability(join.weights) if join.weights else CONFIDENCE[join.rule]


def common_values(a: Collection[Reference], b: Collection[Reference]) -> list[str]:
    return sorted(_values(a) & _values(b))


def _values(side: Collection[Reference]) -> set[str]:
    values = {f"born {day}" for reference in side for day in reference.full_births}
    for reference in side:
        values |= {f"{ids.kind_of(i)} {ids.value_of(i)}" for i in ids.hard(reference.identifiers)}
    return values
