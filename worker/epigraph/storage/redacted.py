"""The SQL that finds a phrase in what is stored, and rewrites it."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.storage.database import Transaction

_THEIRS = "episode_id = ANY(%(ids)s::bigint[])"
# Text beside the episodes, by table.
LABELS = {
    "episode_links": ("type", "extra"),
    "cross_references": ("description", "extra"),
    "imports": ("name",),
}


class Stored(NamedTuple):
    """A version's payload, or an extractor's reply, as JSON."""

    episode_id: int
    is_reply: bool
    document: str


class Version(NamedTuple):
    id: int
    episode_id: int
    key: str
    is_forgotten: bool
    payload: dict[str, Any]
    occurred_at: datetime


class Reply(NamedTuple):
    episode_id: int
    input_hash: str
    extraction: dict[str, Any]
    is_of_a_chunk: bool


class Mention(NamedTuple):
    id: int
    # All that it and its reference say.
    texts: list[Any]
    # Its reference has a birth date or an identifier from the text, in a spelling of its own.
    is_read_from_text: bool


class Labelled(NamedTuple):
    id: int
    labels: dict[str, Any]


def documents(tx: Transaction, domain_id: int, only: set[int] | None) -> Iterator[Stored]:
    chosen = "true" if only is None else _THEIRS
    return tx.stream_rows(
        Stored,
        f"""SELECT episode_id, false AS is_reply, payload::text AS document
        FROM epigraph.episode_versions WHERE domain_id = %(id)s AND {chosen}
        UNION ALL SELECT episode_id, true, x.extraction::text FROM epigraph.extractions x
        JOIN epigraph.episodes e ON e.id = episode_id WHERE e.domain_id = %(id)s AND {chosen}""",
        id=domain_id,
        ids=only,
    )


def versions(tx: Transaction, episode_ids: Collection[int]) -> list[Version]:
    """Each episode's latest version comes last."""
    return tx.rows(
        Version,
        f"""SELECT v.id, v.episode_id, e.key, e.forgotten_at IS NOT NULL AS is_forgotten,
            v.payload, v.occurred_at
        FROM epigraph.episode_versions v JOIN epigraph.episodes e ON e.id = v.episode_id
        WHERE {_THEIRS} AND e.id = ANY(%(ids)s::bigint[]) ORDER BY v.episode_id, v.version""",
        ids=set(episode_ids),
    )


def replies(tx: Transaction, episode_ids: Collection[int]) -> list[Reply]:
    return tx.rows(
        Reply,
        f"""SELECT episode_id, input_hash::text, extraction, input_hash IN (
            SELECT c.input_hash FROM epigraph.episode_versions v
            JOIN epigraph.chunks c ON c.version_id = v.id WHERE v.episode_id = x.episode_id
        ) AS is_of_a_chunk FROM epigraph.extractions x WHERE {_THEIRS}""",
        ids=set(episode_ids),
    )


def delete_replies(tx: Transaction, stale: Collection[Reply]) -> None:
    tx.run(
        f"""DELETE FROM epigraph.extractions WHERE {_THEIRS} AND (episode_id, input_hash) IN (
            SELECT * FROM unnest(%(ids)s::bigint[], %(hashes)s::uuid[]))""",
        ids=[each.episode_id for each in stale],
        hashes=[each.input_hash for each in stale],
    )


def mentions(tx: Transaction, episode_ids: Collection[int]) -> list[Mention]:
    return tx.rows(
        Mention,
        f"""SELECT m.id,
            json_build_array(m.name, m.key, m.given, m.vote, r.name, r.identifiers, r.channel)
                AS texts,
            coalesce(r.births <> '{{}}' OR cardinality(r.identifiers)
                > (SELECT count(*) FROM jsonb_object_keys(m.given)), false) AS is_read_from_text
        FROM epigraph.episode_entity_mentions m
        LEFT JOIN epigraph.entity_references r ON r.id = m.reference_id WHERE {_THEIRS}""",
        ids=set(episode_ids),
    )


def delete_mentions(tx: Transaction, ids: Collection[int]) -> list[int]:
    """Returns their references."""
    query = """DELETE FROM epigraph.episode_entity_mentions WHERE id = ANY(%(ids)s::bigint[])
        RETURNING reference_id"""
    return [each for each in tx.column(query, ids=set(ids)) if each is not None]


def delete_derived(tx: Transaction, domain_id: int, episode_ids: Collection[int]) -> None:
    """What was made from their old text: chunks with their vectors, summaries and hashes."""
    tx.run(
        f"""WITH chunks AS (
            DELETE FROM epigraph.chunks WHERE version_id = ANY(ARRAY(
                SELECT id FROM epigraph.episode_versions WHERE {_THEIRS}))
        ), summaries AS (
            DELETE FROM epigraph.summaries WHERE domain_id = %(domain)s
                AND (episode_ids IS NULL OR episode_ids && %(ids)s::bigint[]))
        DELETE FROM epigraph.curated_marks WHERE domain_id = %(domain)s""",
        ids=set(episode_ids),
        domain=domain_id,
    )


def undated(tx: Transaction, episode_ids: Collection[int]) -> set[int]:
    """Those that have a version with no time of its own."""
    query = f"""SELECT episode_id FROM epigraph.episode_versions v WHERE {_THEIRS}
        AND occurred_at = (SELECT accepted_at FROM epigraph.episodes WHERE id = v.episode_id)"""
    return set(tx.column(query, ids=set(episode_ids)))


def corrected_names(tx: Transaction, domain_id: int) -> dict[int, str]:
    """The names that reviewers gave, by reference."""
    query = """SELECT id, name FROM epigraph.entity_references
        WHERE domain_id = %(id)s AND correction IS NOT NULL"""
    return tx.mapping(query, id=domain_id)


def labels(tx: Transaction, table: str, domain_id: int) -> list[Labelled]:
    pairs = ", ".join(f"'{name}', {name}" for name in LABELS[table])
    query = f"""SELECT id, json_build_object({pairs}) AS labels FROM epigraph.{table}
        WHERE domain_id = %(id)s"""
    return tx.rows(Labelled, query, id=domain_id)


def delete_links(tx: Transaction, ids: Collection[int]) -> None:
    tx.run("DELETE FROM epigraph.episode_links WHERE id = ANY(%(ids)s::bigint[])", ids=set(ids))
