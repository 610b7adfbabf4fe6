"""Queries for the table of descriptions, which files live mentions by owner and noun."""

from collections.abc import Collection
from typing import Any, NamedTuple

from epigraph.identity.rules.unnamed import Described
from epigraph.storage.database import Transaction


class SlotRow(NamedTuple):
    id: int
    episode_id: int
    slot: int
    entity_id: int
    descriptions: list[list[Any]] | None


def mentions_with_descriptions(tx: Transaction, episode_ids: set[int]) -> list[SlotRow]:
    """All the live mentions of those episodes in which one has a description."""
    return tx.rows(
        SlotRow,
        """SELECT id, episode_id, slot, entity_id, descriptions FROM (
            SELECT id, episode_id, slot, entity_id, descriptions,
                count(descriptions) OVER (PARTITION BY episode_id) AS described
            FROM epigraph.episode_entity_mentions
            WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'live') m
        WHERE described > 0""",
        ids=episode_ids,
    )


def delete_of_episodes(tx: Transaction, episode_ids: Collection[int]) -> list[str]:
    """Returns the keys of what it deleted."""
    return tx.column(
        """DELETE FROM epigraph.descriptions WHERE mention_id = ANY(ARRAY(
            SELECT id FROM epigraph.episode_entity_mentions
            WHERE episode_id = ANY(%(ids)s::bigint[]) AND descriptions IS NOT NULL))
        RETURNING key::text""",
        ids=set(episode_ids),
    )


def episodes_under_review(tx: Transaction, entity_ids: set[int]) -> list[int]:
    """An episode of each unnamed reference that these entities hold or share a decision with."""
    return tx.column(
        """WITH own AS MATERIALIZED (
            SELECT ARRAY(SELECT id FROM epigraph.entity_references
                WHERE entity_id = ANY(%(ids)s::bigint[])) AS ids)
        SELECT unnest(ARRAY(SELECT episode_id FROM epigraph.episode_entity_mentions
            WHERE reference_id = r.id AND state = 'live' LIMIT 1))
        FROM epigraph.entity_references r WHERE unnamed IS NOT NULL AND id = ANY((
            SELECT ids || ARRAY(
                SELECT reference_id FROM epigraph.decision_references WHERE decision_id = ANY(ARRAY(
                    SELECT decision_id FROM epigraph.decision_references
                    WHERE reference_id = ANY(ids))))
            FROM own)::bigint[])""",
        ids=entity_ids,
    )


def described(tx: Transaction, keys: set[str]) -> list[Described]:
    return tx.rows(
        Described,
        """SELECT d.key::text, d.role, d.mention_id, m.episode_id, m.occurred_at, m.entity_id,
            m.placed_by, m.reference_id, r.fingerprint::text, r.name, r.entity_id AS home_id,
            d.role = 'unnamed' AND (
                SELECT true FROM epigraph.entity_references
                WHERE entity_id = r.entity_id AND id <> r.id LIMIT 1) IS NOT NULL AS is_merged
        FROM epigraph.descriptions d,
        LATERAL (SELECT * FROM epigraph.episode_entity_mentions WHERE id = d.mention_id LIMIT 1) m,
        LATERAL (SELECT * FROM epigraph.entity_references WHERE id = m.reference_id LIMIT 1) r
        WHERE d.key = ANY(%(keys)s::uuid[])""",
        keys=keys,
    )
