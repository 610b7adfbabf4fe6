"""Queries for placing second-tier mentions by their context."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from epigraph.storage.database import Transaction, as_json

_IS_FIRST_TIER = "sought_keys IS NULL AND unnamed IS NULL FROM epigraph.entity_references"


class Offer(NamedTuple):
    key: int
    reference_id: int


class Ruling(NamedTuple):
    """A reviewer set a reference apart from an entity."""

    reference_id: int
    entity_id: int
    is_single: bool
    other_entity_id: int


class DoubtfulMention(NamedTuple):
    id: int
    reference_id: int
    episode_id: int
    occurred_at: datetime
    told_apart: bool
    entity_id: int | None
    placed_by: float | None


class EpisodeMention(NamedTuple):
    id: int
    episode_id: int
    entity_id: int
    told_apart: bool
    is_first_tier: bool


class Relation(NamedTuple):
    source_id: int
    relation: str
    target_id: int


class Sighting(NamedTuple):
    mention_id: int
    fit: int


class Ambiguity(NamedTuple):
    reference_id: int
    entity_id: int
    score: float


def touched_references(
    tx: Transaction,
    domain_ids: Collection[int],
    episode_ids: Collection[int],
    reference_ids: Collection[int],
    entity_ids: Collection[int],
    offered_keys: Collection[int],
) -> dict[int, int]:
    """Second-tier references among these, and those that could mean an entity among these.

    Each is mapped to its domain's id.
    """
    return tx.mapping(
        """WITH present AS MATERIALIZED (
            SELECT reference_id, entity_id FROM epigraph.episode_entity_mentions
            WHERE episode_id = ANY(%(episodes)s::bigint[]) AND state = 'live'
        ), doubtful AS (
            SELECT id FROM epigraph.entity_references WHERE sought_keys IS NOT NULL AND (
                id = ANY(ARRAY(SELECT reference_id FROM present) || %(references)s::bigint[])
                OR entity_id = ANY(%(entities)s::bigint[]))
            UNION
            SELECT unnest(ARRAY(
                SELECT id FROM epigraph.entity_references
                WHERE sought_keys IS NOT NULL AND sought_keys @> ARRAY[offered.key]))
            FROM (
                SELECT key FROM epigraph.reference_keys WHERE reference_id = ANY(ARRAY(
                    SELECT min(id) FROM epigraph.entity_references
                    WHERE sought_keys IS NULL AND unnamed IS NULL AND entity_id = ANY(
                        ARRAY(SELECT entity_id FROM present) || %(entities)s::bigint[])
                    -- References that differ only in their channel have the same keys.
                    GROUP BY type, name, identifiers))
                UNION SELECT unnest(%(keys)s::bigint[])
            ) offered
        )
        SELECT id, (SELECT domain_id FROM epigraph.entity_references WHERE id = doubtful.id)
        FROM doubtful WHERE EXISTS (
            SELECT FROM epigraph.entity_references
            WHERE domain_id = ANY(%(domains)s::integer[]) AND sought_keys IS NOT NULL)""",
        domains=set(domain_ids),
        episodes=episode_ids,
        references=reference_ids,
        entities=entity_ids,
        keys=offered_keys,
    )


def offers(tx: Transaction, keys: set[int], limit: int) -> list[Offer]:
    """Up to `limit` first-tier references under each key."""
    return tx.rows(
        Offer,
        f"""SELECT sought.key, offer.reference_id
        FROM unnest(%(keys)s::bigint[]) sought (key), LATERAL (
            SELECT reference_id FROM epigraph.reference_keys k WHERE key = sought.key
                AND (SELECT {_IS_FIRST_TIER} WHERE id = k.reference_id)
            LIMIT %(limit)s) offer""",
        keys=keys,
        limit=limit,
    )


def rulings(tx: Transaction, entity_ids: set[int]) -> list[Ruling]:
    return tx.rows(
        Ruling,
        """SELECT own.id AS reference_id, own.entity_id, own.single IS NOT NULL AS is_single,
            other.entity_id AS other_entity_id
        FROM epigraph.entity_references own
        JOIN epigraph.decision_references here ON here.reference_id = own.id
        JOIN epigraph.decisions d ON d.id = here.decision_id AND d.verdict = 'apart'
        JOIN epigraph.decision_references there
            ON there.decision_id = d.id AND there.side <> here.side
        JOIN epigraph.entity_references other ON other.id = there.reference_id
        WHERE own.entity_id = ANY(%(ids)s::bigint[])""",
        ids=entity_ids,
    )


def movable_mentions(
    tx: Transaction, with_fits: list[int], without_fits: list[int], limit: int | None
) -> list[DoubtfulMention]:
    """Up to `limit` mentions of each reference with fits, and all placed ones of the others."""
    return tx.rows(
        DoubtfulMention,
        """WITH live AS NOT MATERIALIZED (
            SELECT id, reference_id, episode_id, occurred_at, told_apart, entity_id, placed_by
            FROM epigraph.episode_entity_mentions WHERE state = 'live')
        SELECT m.* FROM unnest(%(with_fits)s::bigint[]) doubtful (id),
            LATERAL (SELECT * FROM live WHERE reference_id = doubtful.id LIMIT %(limit)s) m
        UNION ALL SELECT * FROM live
        WHERE placed_by IS NOT NULL AND reference_id = ANY(%(without_fits)s::bigint[])""",
        with_fits=with_fits,
        without_fits=without_fits,
        limit=limit,
    )


def mentions_in(tx: Transaction, episode_ids: set[int]) -> list[EpisodeMention]:
    return tx.rows(
        EpisodeMention,
        f"""SELECT m.id, m.episode_id, m.entity_id, m.told_apart, (
            SELECT {_IS_FIRST_TIER} WHERE id = m.reference_id
        ) AS is_first_tier FROM epigraph.episode_entity_mentions m
        WHERE m.episode_id = ANY(%(ids)s::bigint[]) AND m.state = 'live'""",
        ids=episode_ids,
    )


def relations_between(tx: Transaction, fits: set[int], present: set[int]) -> list[Relation]:
    """Only facts that some assertion makes between two first-tier mentions."""
    return tx.rows(
        Relation,
        f"""SELECT DISTINCT f.source_id, f.relation, f.target_id FROM epigraph.relationships f
        WHERE (f.source_id = ANY(%(fits)s::bigint[]) AND f.target_id = ANY(%(present)s::bigint[])
            OR f.target_id = ANY(%(fits)s::bigint[]) AND f.source_id = ANY(%(present)s::bigint[]))
        AND (SELECT true FROM epigraph.episode_relationship_mentions a WHERE a.fact_id = f.id
            AND (SELECT bool_and((SELECT {_IS_FIRST_TIER} WHERE id = m.reference_id))
                FROM epigraph.episode_entity_mentions m
                WHERE m.id IN (a.source_mention_id, a.target_mention_id))
            LIMIT 1)""",
        fits=fits,
        present=present,
    )


def sightings(
    tx: Transaction, asked: Sequence[Mapping[str, object]], span: timedelta
) -> list[Sighting]:
    """The mentions of each `reference_id` within `span` of a mention of `fit` in `channel`."""
    return tx.rows(
        Sighting,
        """WITH asked AS MATERIALIZED (
            SELECT reference_id, fit, ARRAY(
                SELECT id FROM epigraph.entity_references
                WHERE entity_id = given.fit AND channel = given.channel) AS there
            FROM json_to_recordset(%(asked)s::json)
                given (reference_id bigint, channel text, fit bigint))
        SELECT unnest(ARRAY(
            SELECT id FROM epigraph.episode_entity_mentions m
            WHERE reference_id = asked.reference_id AND state = 'live' AND (
                SELECT true FROM epigraph.episode_entity_mentions
                WHERE reference_id = ANY(asked.there) AND state = 'live'
                AND occurred_at BETWEEN m.occurred_at - %(span)s AND m.occurred_at + %(span)s
                LIMIT 1))) AS mention_id, fit
        FROM asked WHERE there <> '{}'""",
        asked=as_json(asked),
        span=span,
    )


def ambiguities(tx: Transaction, reference_ids: set[int]) -> list[Ambiguity]:
    return tx.rows(
        Ambiguity,
        """SELECT reference_id, entity_id, score FROM epigraph.ambiguities
        WHERE reference_id = ANY(%(ids)s::bigint[])""",
        ids=reference_ids,
    )


def replace_ambiguities(tx: Transaction, reference_ids: set[int], new: list[Ambiguity]) -> None:
    tx.run(
        "DELETE FROM epigraph.ambiguities WHERE reference_id = ANY(%(ids)s::bigint[])",
        ids=reference_ids,
    )
    tx.insert("ambiguities", [each._asdict() for each in new])
