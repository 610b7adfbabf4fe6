"""Whether two entities that resolution left apart are worth a reviewer's look, and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.joins import CONFIDENCE
from epigraph.identity.rules.names import (
    Likeness,
    Name,
    abbreviates,
    compare,
    is_typo,
    numbers_differ,
)
from epigraph.identity.rules.references import Reference, conflicting_kinds
from epigraph.model.vocabulary import UNKNOWN_TYPE

# A value that more entities than this hold yields no pairs.
MAX_HOLDERS = 25
TOLD_APART = "told apart"
_BY_VECTORS = "similar vectors"
_SIMILAR_RATIO = 85
_MAX_NAMES = 20


@dataclass(slots=True)
class Profile:
    """What is known of an entity, as far as it bears on who it is."""

    type: str
    references: list[Reference] = field(default_factory=list)
    names: set[Name] = field(default_factory=set)
    identifiers: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    births: set[str] = field(default_factory=set)
    employers: set[int | str] = field(default_factory=set)
    homes: set[int | str] = field(default_factory=set)
    # The episodes that show it not to be someone else there.
    told_apart_in: set[int] = field(default_factory=set)


class Collision(NamedTuple):
    confidence: float
    reason: str
    matches: list[str]
    conflicts: list[str]


class Leads(NamedTuple):
    """How a pair was found, where that is evidence in itself."""

    # One is a mention that could mean the other: its context score.
    ambiguity: float | None = None
    has_similar_vector: bool = False
    # Which vectors meet depends on when each was made, so such a candidate says how it was found.
    is_by_vector_alone: bool = False


def judge(a: Profile, b: Profile, leads: Leads) -> Collision | None:
    if a.type != b.type and UNKNOWN_TYPE not in (a.type, b.type):
        return None
    if a.type == "Channel" or any(all(each.unnamed for each in x.references) for x in (a, b)):
        return None
    pairs = list(product(_some(a.names), _some(b.names)))
    if leads.is_by_vector_alone and all(x.is_lone or y.is_lone for x, y in pairs):
        # Every Tyler has the same vector. Context places them, and raises its own candidates.
        return None
    likeness = max((compare(x, y) for x, y in pairs), default=Likeness.VAGUE)
    is_similar = likeness >= Likeness.FITS or any(_are_similar(x, y) for x, y in pairs)
    has_common_part = is_similar or any(_have_common_part(x, y) for x, y in pairs)
    common = (a.identifiers & b.identifiers) - a.shared - b.shared
    hard = ids.hard(common)
    same_birth = _have_one_birth_date(a, b)
    same_employer, same_home = bool(a.employers & b.employers), bool(a.homes & b.homes)
    conflicts = _conflicts(a, b)
    is_compatible = likeness.is_compatible
    # Alike names alone are weak: a birth date that is more than a slip away refutes them.
    is_refuted = "birth date" in conflicts and not (same_home or _is_slip(a.births, b.births))
    is_thing = not any(name.is_personal for name in a.names | b.names)
    names_agree = is_compatible and bool(pairs)
    is_misspelt = is_similar and any(_is_one_slip(x, y) for x, y in pairs)
    ambiguity = leads.ambiguity

    for applies, confidence, reason in (
        (is_compatible and len(hard) > 1, CONFIDENCE["identifiers"], "same identifiers"),
        (is_compatible and hard, CONFIDENCE["identifier"], "same identifier"),
        (names_agree and same_birth, CONFIDENCE["birth_date"], "name and birth date"),
        (names_agree and same_employer, 0.85, "name and current employer"),
        (likeness is Likeness.SAME and not _all_lone(pairs), 0.75, "same name"),
        (hard and (has_common_part or likeness), 0.7, "same identifier, partly alike names"),
        (same_birth and has_common_part, 0.65, "same birth date, partly alike names"),
        (is_compatible and common, 0.65, "same username"),
        (is_similar and not is_refuted, 0.6, "similar names"),
        (same_birth and same_home, 0.55, "same birth date and home"),
        (names_agree and same_home and not is_thing, 0.5, "name and home"),
        (ambiguity is not None, 0.4 + (ambiguity or 0) / 2, "ambiguous mention"),
        (is_thing and names_agree and not conflicts, 0.5, "one name shortens the other"),
        (is_misspelt, 0.3, "similar names, other birth dates"),
        (leads.has_similar_vector and _may_be_synonyms(pairs, likeness), 0.45, _BY_VECTORS),
    ):
        if applies:
            if leads.is_by_vector_alone and reason != _BY_VECTORS:
                reason += f", and {_BY_VECTORS}"
            return describe_pair(a, b, confidence, reason, names_agree)
    return None


def describe_pair(
    a: Profile, b: Profile, confidence: float, reason: str, names_agree: bool = False
) -> Collision:
    common = (a.identifiers & b.identifiers) - a.shared - b.shared
    matches = sorted({ids.kind_of(each) for each in common})
    for label, holds in (
        ("name", names_agree),
        ("birth date", _have_one_birth_date(a, b)),
        ("current employer", a.employers & b.employers),
        ("home", a.homes & b.homes),
    ):
        matches += [label] if holds else []
    return Collision(round(confidence, 3), reason, matches, _conflicts(a, b))


def _have_one_birth_date(a: Profile, b: Profile) -> bool:
    return any(len(day) == len("2021-03-09") for day in a.births & b.births)


def _conflicts(a: Profile, b: Profile) -> list[str]:
    kinds = conflicting_kinds(ids.hard(a.identifiers), a.births, ids.hard(b.identifiers), b.births)
    return kinds + [TOLD_APART] * (not a.told_apart_in.isdisjoint(b.told_apart_in))


def _some(names: set[Name]) -> list[Name]:
    return sorted(names, key=lambda name: (-len(name.key), name.key, name.words))[:_MAX_NAMES]


def _all_lone(pairs: Iterable[tuple[Name, Name]]) -> bool:
    return all(x.is_lone for x, y in pairs if x.key == y.key)


def _are_similar(a: Name, b: Name) -> bool:
    if a.is_lone or b.is_lone or numbers_differ(a, b):
        return False
    if a.generation and b.generation and a.generation != b.generation:
        return False
    if not a.is_personal and any(len(word) <= 2 for word in set(a.words) ^ set(b.words)):
        return False
    # Ana and Luis Ruiz-Montalbán are alike letter for letter, and plainly two.
    if a.is_personal and a.words and b.words and a.words[1:] == b.words[1:]:
        return is_typo(a.given, b.given) or fuzz.ratio(a.given, b.given) >= 75
    resorted = ("".join(sorted(name.words)) for name in (a, b))
    return max(fuzz.ratio(a.key, b.key), fuzz.ratio(*resorted)) >= _SIMILAR_RATIO


def _is_one_slip(a: Name, b: Name) -> bool:
    return compare(a, b) is Likeness.FITS and not (abbreviates(a, b) or abbreviates(b, a))


def _have_common_part(a: Name, b: Name) -> bool:
    return any(len(x) > 2 and is_typo(x, y) for x in a.words for y in b.words)


def _is_slip(a_births: set[str], b_births: set[str]) -> bool:
    return any(OSA.distance(x, y) <= 2 for x in a_births for y in b_births)


def _may_be_synonyms(pairs: list[tuple[Name, Name]], likeness: Likeness) -> bool:
    """Vectors put "Dock 41" beside "Dock 42", and Ana Ruiz beside Luis Ruiz."""
    return any(
        not numbers_differ(x, y)
        and not (x.is_lone or y.is_lone)
        and (likeness.is_compatible or not x.is_personal)
        for x, y in pairs
    )
