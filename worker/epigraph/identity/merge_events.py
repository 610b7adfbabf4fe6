"""The audit trail of identity. It is history, never input."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from epigraph.identity.blocks import Blocks
from epigraph.identity.queries import references
from epigraph.identity.rules.clusters import Join
from epigraph.identity.rules.joins import CONFIDENCE, MAX_SIDE
from epigraph.identity.rules.placement import PLACED_CONFIDENCE
from epigraph.storage.change import Change

AUTOMATIC = "automatic"

Action = Literal["merge", "undo", "split", "reject", "defer"]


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
    rows = [
        event._asdict()
        | {"domain_id": change.domain.id, "a": sorted(event.a), "b": sorted(event.b)}
        for event in events
    ]
    numbers = [row.id for row in change.tx.insert("entity_merge_events", rows, "RETURNING id")]
    change.events += numbers
    return numbers


def record_joins(change: Change, blocks: Blocks, entity_of: Mapping[int, int]) -> None:
    """A merge is a join of two entities, or of two names. Another mention of one name is none."""
    held: dict[int | None, list[int]] = defaultdict(list)
    for stored in blocks.live.values():
        held[stored.entity_id].append(stored.id)

    def whole(side: Collection[int], entities: set[int], entity_id: int) -> set[int]:
        """With the rest of the entities that it was, so that an undo parts them as they were."""
        rest = (member for old in entities for member in held[old][:MAX_SIDE])
        return {member for member in (*side, *rest) if entity_of[member] == entity_id}

    events = []
    seen: set[frozenset[int]] = set()
    for join in blocks.clustering.joins:
        entity_id = entity_of[join.a[0]]
        a, b = (
            set(filter(None, (blocks.live[member].entity_id for member in side)))
            for side in (join.a, join.b)
        )
        is_recorded = bool(a and b) and frozenset(a | b) in seen
        seen.update([frozenset(a | b)] if a and b and not a & b else [])
        if join.rule == "reviewer" or entity_id != entity_of[join.b[0]] or a & b or is_recorded:
            continue
        if (a and b) or _joins_two_names(blocks, join):
            other = min((a | b) - {entity_id}, default=None)
            sides = whole(join.a, a, entity_id), whole(join.b, b, entity_id)
            kept, joined = sorted(sides, key=min)
            confidence = CONFIDENCE[join.rule]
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


def _joins_two_names(blocks: Blocks, join: Join) -> bool:
    a, b = (
        {key for member in side for key in blocks.live[member].reference.name_keys}
        for side in (join.a, join.b)
    )
    return a.isdisjoint(b)
