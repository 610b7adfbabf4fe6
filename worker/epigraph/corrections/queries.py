"""The log of corrections, which holds no text.

What a correction withdraws is named by marks on episodes, and what it states is an episode.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.facts.queries.assertions import EXACT_MARK, MARK
from epigraph.storage.database import Transaction


class Entry(NamedTuple):
    id: int
    key: str
    kind: str
    at: datetime
    actor: str | None
    episode_id: int | None


class Exported(NamedTuple):
    key: str
    kind: str
    at: datetime
    actor: str | None
    episode: str | None
    withdraws: list[dict[str, str]]


class Naming(NamedTuple):
    """How an episode names an entity."""

    name: str
    is_speaker: bool
    given: dict[str, str]
    channel: str | None


class Source(NamedTuple):
    fact_id: int
    key: str
    part: int | None
    quote: str | None


_ENTRIES = "SELECT id, key::text, kind, at, actor, episode_id FROM epigraph.corrections"


def latest(tx: Transaction, domain_id: int, limit: int) -> list[Entry]:
    query = f"{_ENTRIES} WHERE domain_id = %(domain)s ORDER BY at DESC, id DESC LIMIT %(limit)s"
    return tx.rows(Entry, query, domain=domain_id, limit=limit)


def find(tx: Transaction, domain_id: int, number: int) -> Entry | None:
    query = f"{_ENTRIES} WHERE domain_id = %(domain)s AND id = %(id)s"
    return tx.row(Entry, query, domain=domain_id, id=number)


def insert(tx: Transaction, row: dict[str, Any]) -> Entry | None:
    """None if the domain has a correction with that key."""
    tail = "ON CONFLICT DO NOTHING RETURNING id, key::text, kind, at, actor, episode_id"
    return next(iter(tx.insert_rows(Entry, "corrections", [row], tail)), None)


def delete(tx: Transaction, number: int) -> set[int]:
    """Returns the episodes that it had marked."""
    return set(
        tx.column(
            """WITH gone AS (DELETE FROM epigraph.corrections WHERE id = %(id)s)
            SELECT episode_id FROM epigraph.correction_marks WHERE correction_id = %(id)s""",
            id=number,
        )
    )


def mark_sources(tx: Transaction, number: int, fact_id: int) -> set[int]:
    """Marks the fact's assertions as withdrawn, and returns their episodes.

    The plain mark outlives a rewording by another extractor. The exact one is for an episode that
    says the same of another fact too, such as an earlier dose.
    """
    return set(
        tx.column(
            f"""WITH said AS MATERIALIZED (
                SELECT episode_id, fact_id, {MARK} AS mark, {EXACT_MARK} AS exact
                FROM epigraph.episode_relationship_mentions a
                WHERE state = 'live' AND episode_id = ANY(ARRAY(SELECT episode_id
                    FROM epigraph.episode_relationship_mentions WHERE fact_id = %(fact)s))
            ), judged AS (
                SELECT *,
                    bool_or(fact_id <> %(fact)s) OVER (PARTITION BY episode_id, mark) AS shared
                FROM said)
            INSERT INTO epigraph.correction_marks (correction_id, episode_id, mark)
            SELECT DISTINCT %(id)s::bigint, episode_id, CASE WHEN shared THEN exact ELSE mark END
            FROM judged WHERE fact_id = %(fact)s RETURNING episode_id""",
            id=number,
            fact=fact_id,
        )
    )


def note_sources(tx: Transaction, number: int, fact_id: int) -> None:
    """A mark that matches no assertion withdraws nothing, and lets erasure find the correction."""
    tx.run(
        """INSERT INTO epigraph.correction_marks (correction_id, episode_id, mark)
        SELECT DISTINCT %(id)s::bigint, episode_id, md5('')::uuid
        FROM epigraph.episode_relationship_mentions WHERE fact_id = %(fact)s""",
        id=number,
        fact=fact_id,
    )


def withdrawn_facts(tx: Transaction, number: int) -> list[int]:
    return tx.column(
        """SELECT DISTINCT fact_id FROM epigraph.episode_relationship_mentions
        WHERE withdrawn_by = %(id)s AND fact_id IS NOT NULL AND episode_id = ANY(ARRAY(
            SELECT episode_id FROM epigraph.correction_marks WHERE correction_id = %(id)s))""",
        id=number,
    )


def stated_facts(tx: Transaction, episode_id: int | None) -> list[int]:
    return tx.column(
        """SELECT DISTINCT fact_id FROM epigraph.episode_relationship_mentions
        WHERE episode_id = %(id)s AND fact_id IS NOT NULL AND kind <> 'tie'""",
        id=episode_id,
    )


def sources(tx: Transaction, fact_ids: Collection[int]) -> list[Source]:
    return tx.rows(
        Source,
        """SELECT fact_id, (SELECT key FROM epigraph.episodes WHERE id = a.episode_id), part, quote
        FROM epigraph.episode_relationship_mentions a
        WHERE fact_id = ANY(%(ids)s::bigint[]) AND state = 'live'""",
        ids=set(fact_ids),
    )


def facts_by_relation(
    tx: Transaction, domain_id: int, relations: Sequence[str], subjects: Sequence[int]
) -> dict[int, list[int]]:
    """By subject. With no `subjects`, of all. A marriage is a fact of either end."""
    whose = "(source_id = ANY(%(ids)s::bigint[]) OR target_id = ANY(%(ids)s::bigint[]))"
    return tx.mapping(
        f"""SELECT source_id, array_agg(id ORDER BY id) FROM epigraph.relationships
        WHERE domain_id = %(domain)s AND relation = ANY(%(relations)s)
            AND {whose if subjects else "true"}
        GROUP BY source_id ORDER BY source_id""",
        domain=domain_id,
        relations=list(relations),
        ids=list(subjects),
    )


def is_fact_of(tx: Transaction, domain_id: int, fact_id: int) -> bool:
    query = "SELECT domain_id FROM epigraph.relationships WHERE id = %(id)s"
    return bool(tx.value(query, id=fact_id) == domain_id)


def current_facts(tx: Transaction, entity_ids: Collection[int]) -> set[int]:
    return set(
        tx.column(
            """SELECT id FROM epigraph.relationships
            WHERE (source_id = ANY(%(ids)s::bigint[]) OR target_id = ANY(%(ids)s::bigint[]))
                AND coalesce(holds_from <= clock_timestamp(), true)
                AND coalesce(holds_until > clock_timestamp(), true)""",
            ids=set(entity_ids),
        )
    )


def naming(tx: Transaction, entity_id: int) -> Naming | None:
    """Of the entity's latest mentions, one in which it speaks, if there is one."""
    return tx.row(
        Naming,
        """SELECT name, origin = 'speaker' AS is_speaker, given,
            (SELECT channel FROM epigraph.episode_versions WHERE id = m.version_id) AS channel
        FROM (SELECT * FROM epigraph.episode_entity_mentions
            WHERE entity_id = %(id)s AND state = 'live' ORDER BY version_id DESC LIMIT 100) m
        ORDER BY is_speaker DESC, version_id DESC LIMIT 1""",
        id=entity_id,
    )


def entities_in(tx: Transaction, episode_id: int) -> set[int]:
    query = """SELECT entity_id FROM epigraph.episode_entity_mentions
        WHERE episode_id = %(id)s AND state = 'live'"""
    return set(tx.column(query, id=episode_id))


def first_version(tx: Transaction, episode_id: int) -> int:
    query = "SELECT min(id) FROM epigraph.episode_versions WHERE episode_id = %(id)s"
    return int(tx.value(query, id=episode_id))


def exported(tx: Transaction, domain_id: int) -> list[Exported]:
    return tx.rows(
        Exported,
        """SELECT key::text, kind, at, actor, (SELECT key FROM epigraph.episodes
                WHERE id = c.episode_id AND forgotten_at IS NULL) AS episode,
            ARRAY(SELECT json_build_object('episode', e.key, 'mark', m.mark)
                FROM epigraph.correction_marks m
                JOIN epigraph.episodes e ON e.id = m.episode_id AND e.forgotten_at IS NULL
                WHERE m.correction_id = c.id ORDER BY e.key, m.mark) AS withdraws
        FROM epigraph.corrections c WHERE domain_id = %(domain)s ORDER BY at, id""",
        domain=domain_id,
    )


def store_marks(
    tx: Transaction, domain_id: int, number: int, keys: Sequence[str], marks: Sequence[str]
) -> list[int]:
    """Those of episodes that the domain does not hold are left out. Returns the others."""
    return tx.column(
        """INSERT INTO epigraph.correction_marks (correction_id, episode_id, mark)
        SELECT %(id)s, e.id, mark FROM unnest(%(keys)s::text[], %(marks)s::uuid[]) m (key, mark)
        JOIN epigraph.episodes e ON e.domain_id = %(domain)s AND e.key = m.key
        ON CONFLICT DO NOTHING RETURNING episode_id""",
        id=number,
        domain=domain_id,
        keys=list(keys),
        marks=list(marks),
    )
