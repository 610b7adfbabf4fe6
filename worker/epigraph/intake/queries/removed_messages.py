"""The marks of forgotten and erased messages, and what is stored under the ids of an import."""

from collections.abc import Collection
from typing import Any, NamedTuple

from epigraph.storage.database import Transaction

_MARKS = "string_to_array(%(marks)s, ',')::uuid[]"


class Version(NamedTuple):
    domain_id: int
    episode_id: int
    key: str
    payload: dict[str, Any]


class Stored(NamedTuple):
    """`hashes` are those of its versions, oldest first."""

    key: str
    is_forgotten: bool
    hashes: list[str]


def versions(tx: Transaction, episode_ids: Collection[int], key_pattern: str) -> list[Version]:
    return tx.rows(
        Version,
        """SELECT e.domain_id, v.episode_id, e.key, v.payload
        FROM epigraph.episodes e JOIN epigraph.episode_versions v ON v.episode_id = e.id
        WHERE e.id = ANY(%(ids)s::bigint[]) AND v.episode_id = ANY(%(ids)s::bigint[])
            AND e.key ~ %(pattern)s""",
        ids=set(episode_ids),
        pattern=key_pattern,
    )


def add_marks(tx: Transaction, marks: Collection[tuple[int, str, int]], *, hard: bool) -> None:
    """Each is a domain, a mark and an episode. An erased mark names no episode."""
    names = ("domain_id", "mark") if hard else ("domain_id", "mark", "episode_id")
    rows = [dict(zip(names, each, strict=False)) for each in sorted(marks)]
    tx.insert("tombstones" if hard else "forgotten_messages", rows, "ON CONFLICT DO NOTHING")


def has_any_marks(tx: Transaction, domain_id: int) -> bool:
    query = """SELECT EXISTS (SELECT FROM epigraph.tombstones WHERE domain_id = %(domain)s)
        OR EXISTS (SELECT FROM epigraph.forgotten_messages WHERE domain_id = %(domain)s)"""
    return bool(tx.value(query, domain=domain_id))


def erased(tx: Transaction, domain_id: int, marks: Collection[str]) -> set[str]:
    query = f"""SELECT mark::text FROM epigraph.tombstones
        WHERE domain_id = %(domain)s AND mark = ANY({_MARKS})"""
    return set(tx.column(query, domain=domain_id, marks=",".join(marks)))


def once_forgotten(tx: Transaction, domain_id: int, marks: Collection[str]) -> dict[str, bool]:
    """By mark, whether its message is still forgotten. It is not once its episode is restored."""
    return tx.mapping(
        f"""SELECT mark::text, bool_or(
            (SELECT forgotten_at IS NOT NULL FROM epigraph.episodes WHERE id = episode_id))
        FROM epigraph.forgotten_messages
        WHERE domain_id = %(domain)s AND mark = ANY({_MARKS}) GROUP BY mark""",
        domain=domain_id,
        marks=",".join(marks),
    )


def stored(tx: Transaction, domain_id: int, keys: Collection[str]) -> dict[str, Stored]:
    rows = tx.rows(
        Stored,
        """SELECT key, forgotten_at IS NOT NULL AS is_forgotten,
            ARRAY(SELECT payload_hash::text FROM epigraph.episode_versions
                  WHERE episode_id = e.id ORDER BY version) AS hashes
        FROM epigraph.episodes e WHERE domain_id = %(domain)s AND key = ANY(%(keys)s::text[])""",
        domain=domain_id,
        keys=set(keys),
    )
    return {row.key: row for row in rows}


def live_payload(tx: Transaction, domain_id: int, key: str) -> dict[str, Any] | None:
    payload: dict[str, Any] | None = tx.value(
        """SELECT (SELECT payload FROM epigraph.episode_versions
                   WHERE episode_id = e.id AND version = e.version)
        FROM epigraph.episodes e
        WHERE domain_id = %(domain)s AND key = %(key)s AND forgotten_at IS NULL""",
        domain=domain_id,
        key=key,
    )
    return payload
