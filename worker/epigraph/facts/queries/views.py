"""Reads facts with their sources."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction


class FactRow(NamedTuple):
    id: int | None
    source_id: int | None
    source_name: str
    relation: str
    target_id: int | None
    target_name: str | None
    literal: str | None
    wording: str
    valid_at: str | None
    invalid_at: str | None
    holds_from: datetime | None
    holds_until: datetime | None
    ended_by_id: int | None
    confidence: float
    kind: str
    value: str | None
    denied: bool
    withdrawn: bool
    episodes: list[str]
    times_said: int
    first_said_at: datetime | None
    last_said_at: datetime | None
    # Of the assertion whose wording the fact has.
    episode: str | None
    part: int | None
    quote: str | None
    speaker: str | None
    source_type: str | None
    said_at: datetime | None


def facts_by_id(tx: Transaction, ids: Collection[int], max_sources: int | None) -> list[FactRow]:
    return tx.rows(
        FactRow,
        """SELECT f.id, f.source_id,
            (SELECT name FROM epigraph.entities WHERE id = f.source_id) AS source_name,
            f.relation, f.target_id,
            (SELECT name FROM epigraph.entities WHERE id = f.target_id) AS target_name,
            f.literal, f.wording, f.valid_at, f.invalid_at, f.holds_from, f.holds_until,
            f.ended_by_id, f.confidence, f.kind, f.value, f.denied, f.withdrawn,
            ARRAY(SELECT (SELECT key FROM epigraph.episodes WHERE id = a.episode_id)
                FROM (SELECT DISTINCT version_id, episode_id
                    FROM epigraph.episode_relationship_mentions WHERE fact_id = f.id
                    ORDER BY version_id DESC LIMIT %(limit)s) a
                ORDER BY version_id DESC) AS episodes,
            said.*, (SELECT key FROM epigraph.episodes WHERE id = lead.episode_id) AS episode,
            lead.part, lead.quote, lead.speaker, lead.source_type, lead.said_at
        FROM epigraph.relationships f
        CROSS JOIN LATERAL (
            SELECT count(DISTINCT version_id) AS times_said, min(said_at) AS first_said_at,
                max(said_at) AS last_said_at
            FROM epigraph.episode_relationship_mentions WHERE fact_id = f.id) said
        LEFT JOIN LATERAL (
            SELECT * FROM epigraph.episode_relationship_mentions
            WHERE fact_id = f.id AND wording = f.wording AND NOT is_folded
            ORDER BY ended OR withdrawn, source_type <> 'self_disclosed',
                source_type <> 'mentioned', said_at, part, tiebreak
            LIMIT 1) lead ON true
        WHERE f.id = ANY(%(ids)s::bigint[])""",
        ids=set(ids),
        limit=max_sources,
    )


def fact_ids_of(tx: Transaction, entity_ids: Collection[int]) -> list[int]:
    """Of the facts that have one of these at either end."""
    return tx.column(
        """SELECT id FROM epigraph.relationships
        WHERE source_id = ANY(%(ids)s::bigint[]) OR target_id = ANY(%(ids)s::bigint[])""",
        ids=set(entity_ids),
    )
