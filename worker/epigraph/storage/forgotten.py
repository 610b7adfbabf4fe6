"""The SQL of forgetting, erasing and restoring episodes."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.drafts import tombstone

_SAW_THEM = "WHERE saw && %(ids)s::bigint[] AND saw IS NOT NULL"


class Locked(NamedTuple):
    id: int
    key: str
    is_forgotten: bool


class Described(NamedTuple):
    id: int
    key: str
    is_forgotten: bool
    occurred_at: datetime
    title: str | None
    excerpt: str | None


class _Erased(NamedTuple):
    key: str
    payload_hash: str
    import_id: int | None


def lock(tx: Transaction, episode_ids: Collection[int]) -> list[Locked]:
    """In the order in which producers lock them."""
    return tx.rows(
        Locked,
        """SELECT id, key, forgotten_at IS NOT NULL AS is_forgotten FROM epigraph.episodes
        WHERE id = ANY(%(ids)s::bigint[]) ORDER BY key FOR NO KEY UPDATE""",
        ids=set(episode_ids),
    )


def describe(tx: Transaction, episode_ids: Collection[int]) -> list[Described]:
    return tx.rows(
        Described,
        """SELECT e.id, e.key, e.forgotten_at IS NOT NULL AS is_forgotten, v.occurred_at, v.title,
            (SELECT left(text, 100) FROM epigraph.chunks
             WHERE version_id = v.id AND position = 0) AS excerpt
        FROM epigraph.episodes e
        JOIN epigraph.episode_versions v ON v.episode_id = e.id AND v.version = e.version
        WHERE e.id = ANY(%(ids)s::bigint[]) AND v.episode_id = ANY(%(ids)s::bigint[])
        ORDER BY e.id""",
        ids=set(episode_ids),
    )


def hide(tx: Transaction, episode_ids: Collection[int]) -> None:
    query = "UPDATE epigraph.episodes SET forgotten_at = now() WHERE id = ANY(%(ids)s::bigint[])"
    tx.run(query, ids=set(episode_ids))


def witnesses(tx: Transaction, episode_ids: Collection[int]) -> set[int]:
    """The episodes whose extractor was shown one of these."""
    query = f"SELECT episode_id FROM epigraph.extractions {_SAW_THEM}"
    return set(tx.column(query, ids=set(episode_ids)))


def discard_replies_that_saw(tx: Transaction, episode_ids: Collection[int], *, hard: bool) -> None:
    outdate = "UPDATE epigraph.extractions SET is_outdated = true"
    action = "DELETE FROM epigraph.extractions" if hard else outdate
    tx.run(f"{action} {_SAW_THEM}", ids=set(episode_ids))


def delete_borrowed(tx: Transaction, episode_ids: Collection[int]) -> list[int]:
    """Deletes what these withdrawn episodes may have taken from their context.

    That is their assertions, their mentions' descriptions, and the mentions whose names are not
    in their own text. The other mentions stay, since reviewers' decisions rest on them. Returns
    the references of the deleted mentions.
    """
    theirs = "episode_id = ANY(%(ids)s::bigint[])"
    tx.run(
        f"""WITH described AS (
            UPDATE epigraph.episode_entity_mentions SET descriptions = NULL
            WHERE {theirs} AND descriptions IS NOT NULL RETURNING id
        ), keys AS (
            DELETE FROM epigraph.descriptions
            WHERE mention_id = ANY(ARRAY(SELECT id FROM described)))
        DELETE FROM epigraph.episode_relationship_mentions WHERE {theirs}""",
        ids=set(episode_ids),
    )
    lacks = """NOT EXISTS (SELECT FROM epigraph.chunks
        WHERE version_id = m.version_id AND strpos(lower(text), lower({})) > 0)"""
    deleted = tx.column(
        f"""DELETE FROM epigraph.episode_entity_mentions m WHERE {theirs} AND (
            (origin = 'extracted' AND {lacks.format("m.name")})
            OR (vote <> '' AND vote_key LIKE '%%:user:%%' AND {lacks.format("m.vote")}))
        RETURNING reference_id""",
        ids=set(episode_ids),
    )
    return [reference_id for reference_id in deleted if reference_id is not None]


def erase(tx: Transaction, domain: Domain, episode_ids: Collection[int]) -> None:
    """Deletes the episodes with their links, and leaves a tombstone for each version."""
    versions = tx.rows(
        _Erased,
        """SELECT (SELECT key FROM epigraph.episodes WHERE id = episode_id), payload_hash::text,
            import_id
        FROM epigraph.episode_versions WHERE episode_id = ANY(%(ids)s::bigint[])""",
        ids=set(episode_ids),
    )
    marks = [
        {"domain_id": domain.id, "mark": tombstone(each.key, each.payload_hash)}
        for each in versions
    ]
    tx.insert("tombstones", marks, "ON CONFLICT DO NOTHING")
    tx.run("DELETE FROM epigraph.episodes WHERE id = ANY(%(ids)s::bigint[])", ids=set(episode_ids))
    tx.run(
        """WITH links AS (
            DELETE FROM epigraph.episode_links WHERE id IN (
                SELECT id FROM epigraph.episode_links
                WHERE domain_id = %(domain)s AND source = ANY(%(keys)s)
                UNION SELECT id FROM epigraph.episode_links
                WHERE domain_id = %(domain)s AND target = ANY(%(keys)s))
        ), cross_references AS (
            DELETE FROM epigraph.cross_references WHERE id IN (
                SELECT id FROM epigraph.cross_references
                WHERE domain_id = %(domain)s AND source = ANY(%(keys)s)
                UNION SELECT id FROM epigraph.cross_references
                WHERE target_domain = %(name)s AND target = ANY(%(keys)s)))
        UPDATE epigraph.imports i SET name = '(erased)' WHERE id = ANY(%(imports)s::bigint[])
            AND (SELECT true FROM epigraph.import_episodes WHERE import_id = i.id LIMIT 1) IS NULL
        """,
        domain=domain.id,
        name=domain.name,
        keys={each.key for each in versions},
        imports={each.import_id for each in versions} - {None},
    )
