"""Decides which facts a statement overturns: by a new value, an opposite, a denial or an ending."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from epigraph.facts.rules.amounts import BARE, DOSE, MONEY, differ
from epigraph.facts.rules.meanings import Meaning, Pair
from epigraph.facts.rules.values import is_interchangeable
from epigraph.facts.rules.verbs import ANY_HABIT, HAVE, NO_HABITS, PLAN, POSSESSION


class Claim(NamedTuple):
    pair: Pair
    meaning: Meaning


def contradicted(new: Claim, known: Iterable[Claim]) -> set[Claim]:
    """Those that cannot hold beside it, other than by its being an ending verb."""
    known = list(known)
    replaced = [old for old in known if _replaces(new, old)]
    # With a budget for the trip and one for food, "my budget" is neither.
    if any(not _nested(a.meaning.qualifiers, b.meaning.qualifiers) for a, b in _two(replaced)):
        replaced = [old for old in replaced if old.meaning.qualifiers == new.meaning.qualifiers]
    opposed = (old for old in known if _opposes(new, old) or _opposes(old, new))
    return {*replaced, *opposed, *(old for old in known if _resumes(new, old))}


def ended(new: Claim, known: Iterable[Claim]) -> set[Claim]:
    """What an ending refers to. "My car" is the one car, and with two it is neither."""
    within = [old for old in known if _can_end(new, old)]
    exact = {old for old in within if is_same_thing(new, old)}
    loose = {old for old in within if old not in exact and _describes(new.meaning, old.meaning)}
    is_one = all(is_same_thing(a, b) or _is_shorter(a, b) for a, b in _two(loose))
    if new.meaning.is_plural or (
        is_one and not any(_counted(c.meaning) - {"1"} for c in exact | loose)
    ):
        return exact | loose
    return exact if new.meaning.names or not new.meaning.words else set()


def is_same_thing(a: Claim, b: Claim) -> bool:
    if (
        not _nested(a.meaning.nouns, b.meaning.nouns | b.meaning.sorts | b.meaning.quantity)
        and b.meaning.nouns
    ):
        return False
    if a.pair.subject != b.pair.subject:
        is_mutual = a.meaning.is_symmetric or b.meaning.is_symmetric
        return is_mutual and (a.pair.subject, a.pair.target) == (b.pair.target, b.pair.subject)
    return a.pair.target == b.pair.target or (
        bool(a.meaning.words) and a.meaning.words == b.meaning.words
    )


def _two(claims: Iterable[Claim]) -> Iterable[tuple[Claim, Claim]]:
    return combinations(claims, 2)


def _nested(a: frozenset[str], b: frozenset[str]) -> bool:
    return a <= b or b <= a


def _is_shorter(a: Claim, b: Claim) -> bool:
    """A Subaru and a Subaru Outback are one car."""
    return bool(a.meaning.names and b.meaning.names) and _nested(a.meaning.words, b.meaning.words)


def _counted(meaning: Meaning) -> set[str]:
    return {size for unit, size in meaning.sizes if unit in meaning.quantity - {DOSE, MONEY, BARE}}


def _replaces(new: Claim, old: Claim) -> bool:
    a, b = new.meaning, old.meaning
    if not (a.stance == b.stance == "holds" and differ(dict(a.sizes), dict(b.sizes))):
        return False
    if "event" in (a.kind, b.kind) or (a.kind == "plan") != (b.kind == "plan"):
        return False
    if not (a.qualifiers <= b.qualifiers or (a.is_update and b.qualifiers <= a.qualifiers)):
        return False
    if new.pair == old.pair:
        return True
    is_same_entity = new.pair.target == old.pair.target and isinstance(new.pair.target, int)
    is_same_quantity = a.quantity == b.quantity or (
        is_same_entity and a.quantity - a.words == b.quantity - b.words
    )
    is_same_verb = a.verb == b.verb or any(
        is_interchangeable(each.verb, dict(each.sizes)) or each.verb in each.quantity
        for each in (a, b)
    )
    return new.pair.subject == old.pair.subject and is_same_quantity and is_same_verb


def _opposes(new: Claim, old: Claim) -> bool:
    a, b = new.meaning, old.meaning
    if b.stance != "holds":
        return False
    if a.stance == "holds":
        return not a.opposes.isdisjoint((b.verb, old.pair.relation)) and is_same_thing(new, old)
    if a.stance != "denies" or "event" in (a.kind, b.kind) or differ(dict(a.sizes), dict(b.sizes)):
        return False
    if (a.kind == "plan") != (b.kind == "plan") or b.verb not in _verbs_like(a.verb):
        return False
    # "No pets" denies every pet, but not to like coffee is not to dislike iced coffee.
    is_sort = bool(a.words) and a.words | a.nouns <= b.sorts | b.nouns and a.verb in POSSESSION
    return is_same_thing(new, old) or (is_sort and new.pair.subject == old.pair.subject)


def _resumes(new: Claim, old: Claim) -> bool:
    """To smoke again ends having quit. To have sold something stays true."""
    is_stop = old.meaning.stance == "ends" and not old.meaning.ends >= set(POSSESSION)
    if not (is_stop or (old.meaning.stance == "ends" and old.meaning.kind != "event")):
        return False
    return new.meaning.stance == "holds" and bool(ended(old, [new]))


def _verbs_like(verb: str) -> tuple[str, ...]:
    return POSSESSION if verb == HAVE else (verb,)


def _can_end(new: Claim, old: Claim) -> bool:
    a, b = new.meaning, old.meaning
    if a.stance != "ends":
        is_alike = b.verb in _verbs_like(a.verb) or (b.kind == "plan" and a.verb in b.sorts)
        return is_alike and a.stance == b.stance and not differ(dict(a.sizes), dict(b.sizes))
    if b.stance != "holds" or b.kind == "event":
        return False
    # To sell 50 shares is not to sell them all.
    if _counted(a) and _counted(a) != _counted(b):
        return False
    if b.kind == "plan":
        return PLAN in a.ends or ANY_HABIT in a.ends
    is_habit = ANY_HABIT in a.ends and b.verb not in NO_HABITS and b.kind == "state"
    return is_habit or not a.ends.isdisjoint((b.verb, old.pair.relation))


def _describes(a: Meaning, b: Meaning) -> bool:
    if not a.is_definite or not a.words or (a.age, b.age) == ("old", "new"):
        return False
    described = b.words | b.sorts | b.nouns | {b.verb}
    # "My car" is no car seat.
    if a.words <= described and (a.names or not a.words.isdisjoint(b.sorts)):
        return True
    if b.kind == "plan":
        return bool(b.names) and b.words <= a.words
    # "The Subaru" is what was only known as "a car".
    return bool(a.names and b.words) and not b.names and b.words <= a.sorts
