"""The rows of an episode's version, as far as they are known before a transaction begins."""

from datetime import datetime
from typing import NamedTuple

from epigraph.model.chunks import chunk_at, cut, opening_of, parts_of
from epigraph.model.payload import CheckedEpisode
from epigraph.model.text import digest
from epigraph.storage.chunks import chunk_row
from epigraph.storage.database import Transaction, as_json


class Rows(NamedTuple):
    """As JSON objects."""

    version: str
    chunks: list[str]
    chunk_tokens: int


class Draft(NamedTuple):
    """An import makes these while Postgres writes the batch before."""

    checked: CheckedEpisode
    tombstone: str
    rows: Rows | None = None


class Numbered(NamedTuple):
    episode_id: int
    version: int
    rows: Rows


class _Stored(NamedTuple):
    episode_id: int
    version: int
    id: int


def tombstone(key: str, payload_hash: str) -> str:
    return digest([key, payload_hash])


def draft(checked: CheckedEpisode, chunk_tokens: int | None = None) -> Draft:
    """With no time of its own it has no rows yet: it is dated to when it was first accepted."""
    at = checked.episode.stated_time
    rows = rows_of(checked, at, chunk_tokens) if at and chunk_tokens else None
    return Draft(checked, tombstone(checked.id, checked.payload_hash), rows)


def rows_of(checked: CheckedEpisode, occurred_at: datetime, chunk_tokens: int) -> Rows:
    episode = checked.episode
    parts = parts_of(episode, occurred_at)
    chunks = [chunk_at(parts, spans) for spans in cut(parts, chunk_tokens)]
    version = {
        "payload": checked.payload,
        "payload_hash": checked.payload_hash,
        "occurred_at": occurred_at.isoformat(),
        "tags": episode.tags,
        "opening": opening_of(chunks),
    }
    for name in ("channel", "thread", "title", "path"):
        if (value := getattr(episode, name)) is not None:
            version[name] = value
    rows = [as_json(chunk_row(position, chunk)) for position, chunk in enumerate(chunks)]
    return Rows(as_json(version), rows, chunk_tokens)


def write(
    tx: Transaction, domain_id: int, versions: list[Numbered], import_id: int | None
) -> list[int]:
    """Stores the versions with their chunks, and returns their ids in order."""
    if not versions:
        return []
    stored = tx.rows(
        _Stored,
        """INSERT INTO epigraph.episode_versions (domain_id, import_id, episode_id, version,
            payload, payload_hash, occurred_at, tags, channel, thread, title, path, opening,
            thread_order)
        SELECT %(domain)s, %(import_id)s::bigint, new.*, CASE WHEN thread IS NOT NULL THEN (
            SELECT epigraph.thread_order(key, id, accepted_at = new.occurred_at)
            FROM epigraph.episodes WHERE id = new.episode_id) END
        FROM ROWS FROM (
            unnest(%(episodes)s::bigint[]), unnest(%(numbers)s::integer[]),
            json_to_recordset(%(rows)s::json) AS (payload json, payload_hash uuid,
                occurred_at timestamptz, tags text[], channel text, thread text, title text,
                path text, opening integer)) new (episode_id, version)
        RETURNING episode_id, version, id""",
        domain=domain_id,
        import_id=import_id,
        episodes=[each.episode_id for each in versions],
        numbers=[each.version for each in versions],
        rows=f"[{','.join(each.rows.version for each in versions)}]",
    )
    by_number = {(episode_id, number): version_id for episode_id, number, version_id in stored}
    ids = [by_number[each.episode_id, each.version] for each in versions]
    if owners := [i for i, each in zip(ids, versions, strict=True) for _ in each.rows.chunks]:
        tx.run(
            """INSERT INTO epigraph.chunks (
                domain_id, version_id, position, text, turns, input_hash)
            SELECT %(domain)s, * FROM ROWS FROM (
                unnest(%(owners)s::bigint[]), json_to_recordset(%(rows)s::json)
                AS (position integer, text text, turns json, input_hash uuid))""",
            domain=domain_id,
            owners=owners,
            rows=f"[{','.join(row for each in versions for row in each.rows.chunks)}]",
        )
    return ids
