"""Entities, their aliases, and the mentions that follow their references."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.storage.database import Transaction


class Anchored(NamedTuple):
    id: int
    anchor_id: int | None
    merged_into: int | None


class Current(NamedTuple):
    id: int
    name: str | None
    type: str
    merged_into: int | None
    # If context placed every one of its mentions with other entities: where the first went.
    absorbed_by: int | None


class Described(NamedTuple):
    id: int
    name: str
    type: str
    # The type and value of each, and whether it is shared.
    aliases: list[tuple[str, str, bool]] | None


class Returned(NamedTuple):
    episode_id: int
    entity_id: int


def anchored(
    tx: Transaction, entity_ids: Collection[int], anchor_ids: Collection[int]
) -> list[Anchored]:
    return tx.rows(
        Anchored,
        """SELECT id, anchor_id, merged_into FROM epigraph.entities
        WHERE id = ANY(%(ids)s::bigint[]) OR anchor_id = ANY(%(anchors)s::bigint[])""",
        ids=set(entity_ids),
        anchors=set(anchor_ids),
    )


def current(tx: Transaction, entity_ids: Collection[int]) -> list[Current]:
    return tx.rows(
        Current,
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
        ids=set(entity_ids),
    )


def described(tx: Transaction, entity_ids: Collection[int]) -> list[Described]:
    """Leaves out entities that were merged away."""
    return tx.rows(
        Described,
        """SELECT id, name, type, (
            SELECT json_agg(json_build_array(type, value, is_shared) ORDER BY type, value)
            FROM epigraph.entity_aliases WHERE entity_id = e.id) AS aliases
        FROM epigraph.entities e
        WHERE id = ANY(%(ids)s::bigint[]) AND merged_into IS NULL ORDER BY id""",
        ids=set(entity_ids),
    )


def survivors(tx: Transaction, domain_id: int, entity_ids: Collection[int]) -> dict[int, int]:
    return tx.mapping(
        """WITH RECURSIVE chain (start, id, next) AS (
            SELECT id, id, merged_into FROM epigraph.entities
            WHERE id = ANY(%(ids)s::bigint[]) AND domain_id = %(domain)s
            UNION SELECT start, next, (SELECT merged_into FROM epigraph.entities WHERE id = next)
            FROM chain WHERE next IS NOT NULL)
        SELECT start, id FROM chain WHERE next IS NULL""",
        ids=set(entity_ids),
        domain=domain_id,
    )


def holding(tx: Transaction, keys: Collection[int], limit: int) -> list[int]:
    """The oldest entities that have a reference with one of these keys."""
    return tx.column(
        """SELECT DISTINCT entity_id FROM epigraph.entity_references WHERE id = ANY(ARRAY(
            SELECT reference_id FROM epigraph.reference_keys WHERE key = ANY(%(keys)s::bigint[])))
        AND entity_id IS NOT NULL ORDER BY entity_id LIMIT %(limit)s""",
        keys=set(keys),
        limit=limit,
    )


def delete(tx: Transaction, entity_ids: Collection[int]) -> None:
    tx.run("DELETE FROM epigraph.entities WHERE id = ANY(%(ids)s::bigint[])", ids=set(entity_ids))


def delete_aliases(tx: Transaction, entity_ids: Collection[int]) -> None:
    query = "DELETE FROM epigraph.entity_aliases WHERE entity_id = ANY(%(ids)s::bigint[])"
    tx.run(query, ids=set(entity_ids))


def delete_lookalikes(tx: Transaction, entity_ids: Collection[int]) -> None:
    tx.run(
        """DELETE FROM epigraph.lookalikes
        WHERE a = ANY(%(ids)s::bigint[]) OR b = ANY(%(ids)s::bigint[])""",
        ids=set(entity_ids),
    )


def delete_ambiguities(tx: Transaction, reference_ids: Collection[int]) -> list[int]:
    """Returns the entities that these references could have meant."""
    return tx.column(
        """DELETE FROM epigraph.ambiguities WHERE reference_id = ANY(%(ids)s::bigint[])
        RETURNING entity_id""",
        ids=set(reference_ids),
    )


def move_mentions(tx: Transaction, reference_ids: Collection[int], is_rebuild: bool) -> list[int]:
    """Gives these references' mentions to the references' entities. Returns their episodes."""
    # Retired mentions move too: `known_at` shows what they said under today's identities.
    # A rebuild places second-tier mentions anew, and moving one twice would renumber its facts.
    return tx.column(
        """UPDATE epigraph.episode_entity_mentions m SET entity_id = r.entity_id, placed_by = NULL
        FROM epigraph.entity_references r
        WHERE r.id = m.reference_id AND m.reference_id = ANY(%(ids)s::bigint[])
            AND r.id = ANY(%(ids)s::bigint[]) AND r.entity_id IS NOT NULL AND m.state <> 'staged'
            AND NOT (%(is_rebuild)s AND (r.sought_keys IS NOT NULL OR r.unnamed IS NOT NULL)
                AND m.state = 'live' AND m.placed_by IS NOT NULL AND m.entity_id IS NOT NULL)
        RETURNING m.episode_id""",
        ids=set(reference_ids),
        is_rebuild=is_rebuild,
    )


def return_mentions(tx: Transaction, entity_ids: Collection[int]) -> list[Returned]:
    """Gives the mentions that were placed with these entities back to their references' own."""
    return tx.rows(
        Returned,
        """UPDATE epigraph.episode_entity_mentions m SET placed_by = NULL, entity_id = (
            SELECT entity_id FROM epigraph.entity_references WHERE id = m.reference_id)
        WHERE entity_id = ANY(%(ids)s::bigint[]) AND state = 'live'
        RETURNING episode_id, entity_id""",
        ids=set(entity_ids),
    )
