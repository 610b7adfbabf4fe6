"""Reads and deletes stored facts, for their projection."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.facts.rules.successions import PlainFact
from epigraph.model.vocabulary import CONTAINMENT
from epigraph.storage.database import Transaction


class StoredFact(NamedTuple):
    id: int
    domain_id: int
    pair: str
    source_id: int
    relation: str
    target_id: int | None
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
    topics: list[int] | None


class Containment(NamedTuple):
    place: int
    container: int


def of_pairs(tx: Transaction, pairs: Collection[str]) -> list[StoredFact]:
    return tx.rows(
        StoredFact,
        f"""SELECT {", ".join(StoredFact._fields)} FROM epigraph.relationships
        WHERE pair = ANY(%(pairs)s)""",
        pairs=list(pairs),
    )


def delete(tx: Transaction, ids: list[int]) -> None:
    if ids:
        tx.run("DELETE FROM epigraph.relationships WHERE id = ANY(%(ids)s::bigint[])", ids=ids)


def pairs_with(
    tx: Transaction,
    parties: Collection[tuple[int, str]],
    symmetric: list[str],
    topics: Collection[int],
) -> dict[str, bool]:
    """Of the facts that an entity has in a relation, and of those with one of these topics.

    Each comes with whether it has such a topic.
    """
    return tx.mapping(
        """SELECT unnest(ARRAY(
            SELECT pair FROM epigraph.relationships
            WHERE source_id = party.id AND relation = party.name
            UNION SELECT pair FROM epigraph.relationships
            WHERE target_id = party.id AND relation = party.name
                AND party.name = ANY(%(symmetric)s))), false AS has_topic
        FROM unnest(%(ids)s::bigint[], %(relations)s::text[]) party (id, name)
        UNION SELECT unnest(ARRAY(
            SELECT pair FROM epigraph.relationships WHERE topics @> ARRAY[topic])), true
        FROM unnest(%(topics)s::bigint[]) topic ORDER BY has_topic""",
        ids=[entity_id for entity_id, _ in parties],
        relations=[relation for _, relation in parties],
        symmetric=symmetric,
        topics=list(topics),
    )


def plain_facts(tx: Transaction, subject: int, relation: str) -> list[PlainFact]:
    """In an exclusive relation that is not symmetric, as they were stored before the change."""
    return tx.rows(
        PlainFact,
        # Only facts of the subject can refer to these, and their topics that seek are the odd ones.
        f"""SELECT id, pair, source_id AS subject, relation, ended_by_id, holds_from, holds_until,
            valid_at, first_said, last_said
        FROM epigraph.relationships f, LATERAL (
            SELECT min(said_at) AS first_said, max(said_at) AS last_said, bool_and((
                a.fact_id = f.id AND NOT a.ended AND NOT a.withdrawn AND a.withdrawn_by IS NULL
                AND a.invalid_at IS NULL AND (a.valid_at IS NULL OR a.valid_at = f.valid_at)
                AND (a.meaning IS NULL OR NOT a.meaning ?| '{{kind,stance,opposes,sizes}}')
            ) IS TRUE) AS is_plain
            FROM epigraph.episode_relationship_mentions a WHERE pair = f.pair AND NOT is_folded) a
        WHERE source_id = %(subject)s AND relation = %(relation)s AND is_plain
            AND NOT coalesce(topics, '{{}}') && ARRAY(
                SELECT topic # 1 FROM epigraph.relationships, unnest(topics) topic
                WHERE (source_id = %(subject)s OR target_id = %(subject)s) AND topic & 1 = 1)
            AND (SELECT true FROM epigraph.relationships WHERE relation = '{CONTAINMENT}'
                AND (source_id = f.target_id OR target_id = f.target_id) LIMIT 1) IS NULL""",
        subject=subject,
        relation=relation,
    )


def containers(tx: Transaction, places: set[int]) -> list[Containment]:
    """The places that are known to contain each of these, directly or not."""
    return tx.rows(
        Containment,
        f"""WITH RECURSIVE within (place, container) AS (
            SELECT id, id FROM unnest(%(ids)s::bigint[]) id
            UNION SELECT place, unnest(ARRAY(
                SELECT target_id FROM epigraph.relationships
                WHERE source_id = within.container AND relation = '{CONTAINMENT}'
                    AND holds_until IS NULL AND target_id IS NOT NULL)) FROM within)
        SELECT * FROM within WHERE place <> container""",
        ids=places,
    )


def pairs_within(tx: Transaction, places: set[int], relations: list[str]) -> list[str]:
    """Of the facts in these relations whose target is one of the places, or lies in one."""
    return tx.column(
        f"""WITH RECURSIVE inside (id) AS (
            SELECT unnest(%(ids)s::bigint[])
            UNION SELECT unnest(ARRAY(
                SELECT source_id FROM epigraph.relationships
                WHERE target_id = inside.id AND relation = '{CONTAINMENT}')) FROM inside)
        SELECT DISTINCT pair FROM epigraph.relationships
        WHERE target_id = ANY(ARRAY(SELECT id FROM inside)) AND relation = ANY(%(relations)s)""",
        ids=places,
        relations=relations,
    )
