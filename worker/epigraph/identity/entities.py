"""Keeps entities' names, types and aliases equal to what their references say."""

from collections import defaultdict
from collections.abc import Sequence

from epigraph.identity import merge_events, references
from epigraph.identity.references import Stored
from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.names import best_name
from epigraph.storage import vectors
from epigraph.storage.change import Change


def refresh(change: Change) -> None:
    tx = change.tx
    touched = change.entities - change.emptied
    if not touched:
        return
    held: dict[int | None, list[Stored]] = defaultdict(list)
    for stored in references.of_entities(tx, touched):
        held[stored.entity_id].append(stored)
    rows, renamed, aliases, absorbed = [], set(), [], {}
    # An entity whose every mention was placed with others leads to where the first went.
    for entity in tx.all(
        """SELECT e.id, e.name, e.type, e.merged_into, CASE WHEN (
                SELECT true FROM epigraph.episode_entity_mentions
                WHERE entity_id = e.id AND state = 'live' LIMIT 1
            ) THEN NULL ELSE (
                SELECT min(m.entity_id) FROM epigraph.entity_references r, LATERAL (
                    SELECT entity_id FROM epigraph.episode_entity_mentions
                    WHERE reference_id = r.id AND state = 'live'
                    ORDER BY occurred_at, id LIMIT 1) m
                WHERE r.entity_id = e.id
            ) END AS absorbed_by
        FROM epigraph.entities e WHERE e.id = ANY(%(ids)s::bigint[])""",
        ids=touched,
    ):
        own = held[entity.id]
        if not own:
            renamed.add(entity.id)
            if entity.merged_into is None:
                change.emptied.add(entity.id)
            continue
        kind = own[0].resolved.type
        name = None if entity.absorbed_by else _name(own, kind)
        if (name, kind, entity.absorbed_by) != (entity.name, entity.type, entity.merged_into):
            rows.append(
                {"id": entity.id, "name": name, "type": kind, "merged_into": entity.absorbed_by}
            )
        if entity.absorbed_by and not entity.merged_into:
            absorbed[entity.id] = entity.absorbed_by
        if name != entity.name:
            renamed.add(entity.id)
        shared = {each for stored in own for each in stored.shared or ()}
        aliases += [
            {
                "entity_id": entity.id,
                "type": ids.kind_of(each),
                "value": ids.value_of(each),
                "is_shared": each in shared,
            }
            for each in {each for stored in own for each in stored.reference.identifiers}
            if name is not None
        ]
    tx.update("entities", rows)
    merge_events.record_placements(change, absorbed)
    tx.run(
        "DELETE FROM epigraph.entity_aliases WHERE entity_id = ANY(%(ids)s::bigint[])", ids=touched
    )
    tx.insert("entity_aliases", aliases)
    _forget_old_names(change, renamed)
    change.colliding |= touched


def _name(own: Sequence[Stored], entity_type: str) -> str:
    names = {stored.reference.name for stored in own} - {""}
    return best_name(names, entity_type) if names else min(s.reference.label for s in own)


def _forget_old_names(change: Change, renamed: set[int]) -> None:
    if renamed:
        vectors.invalidate(change.tx, change.domain.id, "entity", renamed)
        change.tx.run(
            """DELETE FROM epigraph.lookalikes
            WHERE a = ANY(%(ids)s::bigint[]) OR b = ANY(%(ids)s::bigint[])""",
            ids=renamed,
        )


def delete_emptied(change: Change) -> None:
    if change.emptied:
        query = "DELETE FROM epigraph.entities WHERE id = ANY(%(ids)s::bigint[])"
        change.tx.run(query, ids=change.emptied)
