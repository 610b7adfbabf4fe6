"""The audit trail of identity. It is history, never input."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from epigraph.identity.blocks import Blocks
from epigraph.identity.queries import references
from epigraph.identity.queries.decisions import Inserted
from epigraph.identity.rules.clusters import Join
from epigraph.identity.rules.joins import MAX_SIDE
from epigraph.identity.rules.placement import PLACED_CONFIDENCE
from epigraph.identity.rules.reasons import confidence_of
from epigraph.storage.change import Change

AUTOMATIC = "automatic"

Action = Literal["merge", "undo", "split", "reject", "defer", "correct"]


class Event(NamedTuple):
    action: Action
    actor: str
    rule: str
    confidence: float
    # After a merge, the survivor and the one that leads to it. Otherwise, the two sides.
    entity_id: int
    other_entity_id: int | None
    # The references of each side.
    a: Collection[int]
    b: Collection[int]
    decision_id: int | None = None


def record(change: Change, events: Collection[Event]) -> list[int]:
    domain_of = change.domain_ids({event.entity_id for event in events})
    rows = [
        event._asdict()
        | {"domain_id": domain_of[event.entity_id], "a": sorted(event.a), "b": sorted(event.b)}
        for event in events
    ]
    inserted = change.tx.insert_rows(Inserted, "entity_merge_events", rows, "RETURNING id")
    numbers = [row.id for row in inserted]
    change.events += numbers
    return numbers


def record_joins(change: Change, blocks: Blocks, entity_of: Mapping[int, int]) -> None:
    """Records each join of two entities, and each that gives an entity a new reference."""
    held: dict[int | None, list[int]] = defaultdict(list)
    for stored in blocks.live.values():
        held[stored.entity_id].append(stored.id)

    def whole(side: Collection[int], entities: set[int], entity_id: int) -> set[int]:
        """With the rest of the entities that it was, so that an undo parts them as they were."""
        rest = (member for old in entities for member in held[old][:MAX_SIDE])
        return {member for member in (*side, *rest) if entity_of[member] == entity_id}

    events = []
    seen: set[frozenset[int]] = set()
    for join in blocks.joins:
        entity_id = entity_of[join.a[0]]
        a, b = (
            set(filter(None, (blocks.live[member].entity_id for member in side)))
            for side in (join.a, join.b)
        )
        is_recorded = bool(a and b) and frozenset(a | b) in seen
        seen.update([frozenset(a | b)] if a and b and not a & b else [])
        if join.rule == "reviewer" or entity_id != entity_of[join.b[0]] or a & b or is_recorded:
            continue
        if (a and b) or _is_news(change, blocks, join):
            other = min((a | b) - {entity_id}, default=None)
            sides = whole(join.a, a, entity_id), whole(join.b, b, entity_id)
            kept, joined = sorted(sides, key=min)
            confidence = confidence_of(join)
            events.append(
                Event("merge", AUTOMATIC, join.rule, confidence, entity_id, other, kept, joined)
            )
    record(change, events)


def record_placements(change: Change, absorbed: Mapping[int, int]) -> None:
    """For entities whose every mention context has placed with another."""
    held: dict[int | None, list[int]] = defaultdict(list)
    for stored in references.of_entities(change.tx, {*absorbed, *absorbed.values()}):
        held[stored.entity_id].append(stored.id)
    events = [
        Event("merge", AUTOMATIC, "context", PLACED_CONFIDENCE, new, old, held[new], held[old])
        for old, new in absorbed.items()
    ]
    record(change, events)


def _is_news(change: Change, blocks: Blocks, join: Join) -> bool:
    """The same name with the same identifiers is one record seen again, and no merge.

    Under the rules, neither is anything else that has the same name.
    """
    a, b = ([blocks.live[member].reference for member in side] for side in (join.a, join.b))
    if change.domains[blocks.live[join.a[0]].domain_id].settings.matching == "rules":
        return {key for each in a for key in each.name_keys}.isdisjoint(
            key for each in b for key in each.name_keys
        )
    return {each.content for each in a if each.identifiers}.isdisjoint(each.content for each in b)
