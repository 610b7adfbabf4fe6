"""Pairs of entities whose names' vectors are close. They are compared in the stage `collide`."""

from collections.abc import Mapping
from typing import NamedTuple

from epigraph.storage import vector_indexes
from epigraph.storage.database import Transaction
from epigraph.storage.vectors import Space

SIMILARITY = 0.85
_NEIGHBOURS = 3


class _Pair(NamedTuple):
    own: int
    other: int


def note(tx: Transaction, entity_ids: Mapping[Space, list[int]]) -> None:
    """For entities whose vectors this transaction has stored. It needs no domain's lock."""
    if not entity_ids:
        return
    names = {vector_indexes.name_of(space.id, "entity"): space for space in entity_ids}
    # With one large space in the statistics, Postgres would scan the table for each small one.
    tx.run("SET LOCAL enable_seqscan = off")
    query = """SELECT name FROM unnest(%(names)s::text[]) name
        WHERE to_regclass('epigraph.' || name) IS NOT NULL"""
    indexed = [names[name] for name in tx.column(query, names=list(names))]
    small = [each for space, ids in entity_ids.items() if space not in indexed for each in ids]
    pairs = _near(tx, small, "own.space_id", "halfvec") if small else []
    if indexed:
        # The statistics trail a growing space, and make an exact scan look cheaper than the index.
        tx.run("SET LOCAL enable_sort = off")
        for space in indexed:
            pairs += _near(tx, entity_ids[space], str(space.id), f"halfvec({space.dimensions})")
        tx.run("SET LOCAL enable_sort TO DEFAULT")
    if pairs:
        _store(tx, pairs)


def _near(tx: Transaction, entity_ids: list[int], space: str, kind: str) -> list[_Pair]:
    """`space` and the type `kind` are SQL. An index serves only a constant space and size."""
    distance = f"other.vector::{kind} <=> own.vector::{kind}"
    return tx.rows(
        _Pair,
        f"""SELECT own.entity_id AS own, near.id AS other
        FROM epigraph.embeddings own, LATERAL (
            SELECT other.entity_id, {distance} FROM epigraph.embeddings other
            WHERE other.space_id = {space} AND other.kind = 'entity'
            ORDER BY {distance} LIMIT {_NEIGHBOURS + 1}) near (id, distance)
        WHERE own.entity_id = ANY(%(ids)s::bigint[])
            AND (SELECT is_current FROM epigraph.embedding_spaces WHERE id = own.space_id)
            AND near.id <> own.entity_id AND near.distance <= {1 - SIMILARITY}""",
        ids=entity_ids,
    )


def _store(tx: Transaction, pairs: list[_Pair]) -> None:
    # An entity that is being deleted or renamed is skipped. The update locks a row that is already
    # in the backlog, so that whoever takes it from there sees the new pair.
    tx.run(
        """WITH pairs AS MATERIALIZED (
            SELECT * FROM unnest(%(own)s::bigint[], %(other)s::bigint[]) pair (own, other)
            WHERE (SELECT true FROM epigraph.entities WHERE id = other FOR KEY SHARE SKIP LOCKED)
        ), stored AS (
            INSERT INTO epigraph.lookalikes (a, b)
            SELECT DISTINCT least(own, other), greatest(own, other) FROM pairs
            ORDER BY 1, 2 ON CONFLICT DO NOTHING)
        INSERT INTO epigraph.backlog (domain_id, kind, target_id)
        SELECT domain_id, 'collision', id FROM epigraph.entities
        WHERE id = ANY(ARRAY(SELECT own FROM pairs)) ORDER BY id
        ON CONFLICT (domain_id, kind, target_id) DO UPDATE SET due_at = excluded.due_at""",
        own=[pair.own for pair in pairs],
        other=[pair.other for pair in pairs],
    )
