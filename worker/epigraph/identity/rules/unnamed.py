"""Who an unnamed mention is, among all that is said of one owner and noun ("Ana's daughter")."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.identity.rules.names import best_name, compare, parse_name
from epigraph.model.mention import Role


class Described(NamedTuple):
    """A live mention under one key, with what is needed of its reference."""

    key: str
    role: Role
    mention_id: int
    episode_id: int
    occurred_at: datetime
    entity_id: int
    placed_by: float | None
    reference_id: int
    fingerprint: str
    name: str
    # The entity of its reference, where it is until it is placed.
    home_id: int
    # A reviewer merged its reference with another.
    is_merged: bool


def entities_of(
    group: Sequence[Described], ruled_out: Mapping[int, Collection[int]]
) -> dict[Described, int]:
    """The entity of each unnamed mention: the one that is named, or else one that they all share.

    `ruled_out` has, by reference, the entities that a reviewer said it does not mean.
    """
    unnamed = [each for each in group if each.role == "unnamed"]
    named = [] if any(each.role == "rival" for each in group) else _named(group)
    until = _ends(group)
    # Between one end and the next, the same ones are left.
    chosen: dict[frozenset[int], int | None] = {}
    found, left = {}, []
    for each in unnamed:
        gone = frozenset(entity for entity, end in until.items() if end < each.occurred_at)
        if gone not in chosen:
            chosen[gone] = _only_one([one for one in named if one.entity_id not in gone])
        target = chosen[gone]
        if target and not each.is_merged and target not in ruled_out.get(each.reference_id, ()):
            found[each] = target
        else:
            left.append(each)
    if left:
        first = min(left, key=lambda e: (not e.is_merged, -len(e.name), *_rank(e)))
        for each in left:
            stays = each.is_merged or first.home_id in ruled_out.get(each.reference_id, ())
            found[each] = each.home_id if stays else first.home_id
    return found


def _rank(each: Described) -> tuple[datetime, str]:
    return each.occurred_at, each.fingerprint


def _named(group: Sequence[Described]) -> list[Described]:
    return sorted((each for each in group if each.role == "named"), key=_rank)


def _ends(group: Sequence[Described]) -> dict[int, datetime]:
    """When each entity that no longer fits the noun was last said not to."""
    last: dict[int, Described] = {}
    for each in sorted(group, key=lambda each: (each.occurred_at, each.role == "former")):
        if each.role != "unnamed":
            last[each.entity_id] = each
    return {entity: each.occurred_at for entity, each in last.items() if each.role == "former"}


def _only_one(named: Sequence[Described]) -> int | None:
    """Mia in one channel and Mia in another are two entities, but still only one daughter."""
    if len({each.entity_id for each in named}) <= 1:
        return named[0].entity_id if named else None
    best = best_name({each.name for each in named}, "Person")
    parsed = parse_name(best, "Person")
    if not all(compare(parsed, parse_name(each.name, "Person")).is_compatible for each in named):
        return None
    bearers = [each for each in named if each.name == best]
    first = {each.entity_id for each in bearers if _rank(each) == _rank(bearers[0])}
    return first.pop() if len(first) == 1 else None
