"""The facts that a profile may show, and pins."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from epigraph.profile import rules
from epigraph.storage.database import Transaction

_HOLDS = """(holds_from IS NULL OR holds_from <= %(now)s)
    AND (holds_until IS NULL OR holds_until > %(now)s)"""
_NAME_OF = "(SELECT lower(name) FROM epigraph.episode_entity_mentions WHERE id = a.{}_mention_id)"
# Of the assertion `a`.
_MARK = f"""md5(concat_ws(chr(10), {_NAME_OF.format("source")}, a.relation,
    coalesce(lower(a.literal), {_NAME_OF.format("target")})))::uuid"""
_PINNED = f"""SELECT (SELECT fact_id FROM epigraph.episode_relationship_mentions a
        WHERE episode_id = p.episode_id AND state = 'live' AND {_MARK} = p.mark
        ORDER BY said_at DESC, tiebreak LIMIT 1) AS fact_id, p.episode_id, p.mark
    FROM epigraph.pins p WHERE domain_id = %(domain)s"""

# `+ 0` keeps the planner off the indexes that list all of a busy entity's rows.
_OFFERED = f"""
WITH own AS MATERIALIZED (
    SELECT id, relation, holds_from, wording, valid_at, CASE
        WHEN kind = 'instruction' THEN 'instructions'
        WHEN kind = 'plan' THEN 'plans'
        WHEN relation = ANY(%(people)s) THEN NULL
        WHEN relation = ANY(%(identity)s) THEN 'identity'
        WHEN relation = ANY(%(constraints)s) OR (relation = 'TAKES' AND value IS NOT NULL)
            OR (kind = 'state' AND id IN (SELECT id FROM epigraph.relationships
                WHERE words @@ %(constraint_words)s::tsquery)) THEN 'constraints'
        WHEN kind = 'preference' THEN 'preferences'
        ELSE 'other' END AS section
    FROM epigraph.relationships
    WHERE source_id = %(entity)s AND kind NOT IN ('event', 'tie') AND {_HOLDS}
), people AS (
    SELECT id, relation, array_position(%(people)s::text[], relation) AS distance,
        CASE source_id WHEN %(entity)s THEN target_id ELSE source_id END AS other_id
    FROM epigraph.relationships
    WHERE (source_id = %(entity)s OR target_id = %(entity)s)
        AND relation = ANY(%(people)s) AND {_HOLDS}
    ORDER BY distance, wording COLLATE "C" LIMIT %(limit)s
), household AS (
    SELECT other_id AS id FROM people WHERE relation = ANY(%(household)s)
    -- The unnamed, such as "Ana Holt's daughter", and not those of another Ana Holt.
    UNION SELECT e.id FROM epigraph.entities e
    WHERE words @@ (plainto_tsquery('epigraph.words', epigraph.spaced(%(owned)s))
            && %(domain_word)s::tsquery)
        AND starts_with(name, %(owned)s) AND type IN ('Person', 'Pet') AND (
            SELECT true FROM epigraph.episode_entity_mentions m
            JOIN epigraph.episode_entity_mentions o USING (episode_id)
            WHERE m.entity_id = e.id AND m.state = 'live' AND o.entity_id + 0 = %(entity)s LIMIT 1)
), chosen AS (
    SELECT section, best.* FROM unnest(%(sections)s::text[]) wanted (section), LATERAL (
        SELECT id, row_number() OVER () AS place FROM (
            SELECT id FROM own WHERE own.section = wanted.section
            ORDER BY CASE WHEN section IN ('identity', 'constraints')
                    THEN array_position(%(first)s::text[], relation) END,
                CASE section WHEN 'plans' THEN valid_at END, holds_from DESC NULLS LAST,
                wording COLLATE "C" LIMIT %(limit)s) sorted) best
    UNION ALL SELECT 'people', id, distance FROM people
    UNION ALL (SELECT 'constraints', id, 2 FROM epigraph.relationships
        WHERE source_id = ANY(ARRAY(SELECT id FROM household)) AND kind = 'state' AND {_HOLDS}
            AND words @@ %(constraint_words)s::tsquery
        ORDER BY wording COLLATE "C" LIMIT %(limit)s)
    UNION ALL SELECT 'pinned', id, 0 FROM epigraph.relationships
        WHERE id = ANY(ARRAY(SELECT fact_id FROM ({_PINNED}) pinned)) AND {_HOLDS}
            AND (%(is_owner)s OR %(entity)s IN (source_id + 0, target_id + 0))
)
SELECT section, f.* FROM chosen, LATERAL (
    SELECT id, wording, (SELECT name FROM epigraph.entities WHERE id = source_id) AS subject,
        kind, value, valid_at, invalid_at, withdrawn, holds_until
    FROM epigraph.relationships WHERE id = chosen.id LIMIT 1) f
ORDER BY place, wording COLLATE "C", subject COLLATE "C"
"""


class Offered(NamedTuple):
    section: str
    id: int
    wording: str
    subject: str
    kind: str
    value: str | None
    valid_at: str | None
    invalid_at: str | None
    withdrawn: bool
    holds_until: datetime | None


class Pin(NamedTuple):
    episode: str
    mark: str


class Subject(NamedTuple):
    id: int
    name: str
    # The owner's profile shows every pinned fact, whomever it is about.
    is_owner: bool


def offered(
    tx: Transaction, domain_id: int, subject: Subject, now: datetime, limit: int
) -> list[Offered]:
    """Each section's facts that hold now, best first. No order rests on an id or on a count."""
    domain_word = f"'@{domain_id}'"
    stems = " | ".join(f"{stem}:*" for stem in rules.CONSTRAINT_STEMS)
    # Postgres takes matching a row against the stems for cheap. The index is ten times as quick.
    tx.run("SET LOCAL enable_seqscan = off")
    return tx.rows(
        Offered,
        _OFFERED,
        domain=domain_id,
        domain_word=domain_word,
        entity=subject.id,
        owned=f"{subject.name}'s ",
        is_owner=subject.is_owner,
        now=now,
        limit=limit,
        sections=[each for each in rules.TITLES if each not in ("pinned", "people")],
        first=[*rules.IDENTITY_RELATIONS, *rules.CONSTRAINT_RELATIONS],
        people=list(rules.PEOPLE_RELATIONS),
        household=list(rules.HOUSEHOLD_RELATIONS),
        identity=list(rules.IDENTITY_RELATIONS),
        constraints=list(rules.CONSTRAINT_RELATIONS),
        constraint_words=f"{domain_word} & ({stems})",
    )


def is_fact_of(tx: Transaction, domain_id: int, fact_id: int) -> bool:
    query = "SELECT true FROM epigraph.relationships WHERE id = %(id)s AND domain_id = %(domain)s"
    return bool(tx.value(query, id=fact_id, domain=domain_id))


def pin(tx: Transaction, domain_id: int, fact_id: int) -> None:
    """In each of its latest sources, so that forgetting one of them does not unpin it."""
    tx.run(
        f"""INSERT INTO epigraph.pins (domain_id, episode_id, mark)
        SELECT %(domain)s, episode_id, {_MARK} FROM epigraph.episode_relationship_mentions a
        WHERE fact_id = %(id)s ORDER BY version_id DESC LIMIT 5 ON CONFLICT DO NOTHING""",
        domain=domain_id,
        id=fact_id,
    )


def unpin(tx: Transaction, domain_id: int, fact_id: int) -> None:
    query = f"""DELETE FROM epigraph.pins WHERE (episode_id, mark) IN (
        SELECT episode_id, mark FROM ({_PINNED}) pinned WHERE fact_id = %(id)s)"""
    tx.run(query, domain=domain_id, id=fact_id)


def pins(tx: Transaction, domain_id: int) -> Iterator[Pin]:
    query = """SELECT e.key AS episode, p.mark::text FROM epigraph.pins p
        JOIN epigraph.episodes e ON e.id = p.episode_id AND e.forgotten_at IS NULL
        WHERE p.domain_id = %(domain)s ORDER BY 1, 2"""
    return tx.stream_rows(Pin, query, domain=domain_id)


def store_pins(tx: Transaction, domain_id: int, given: list[Pin]) -> None:
    """Those of episodes that the domain does not hold are left out."""
    tx.run(
        """INSERT INTO epigraph.pins (domain_id, episode_id, mark)
        SELECT e.domain_id, e.id, mark
        FROM unnest(%(keys)s::text[], %(marks)s::uuid[]) p (key, mark)
        JOIN epigraph.episodes e ON e.domain_id = %(domain)s AND e.key = p.key
        ON CONFLICT DO NOTHING""",
        domain=domain_id,
        keys=[each.episode for each in given],
        marks=[each.mark for each in given],
    )
