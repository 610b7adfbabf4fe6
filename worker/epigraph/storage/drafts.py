"""The rows of an episode's version, as far as they are known before a transaction begins."""

from datetime import datetime
from typing import NamedTuple

from epigraph.model.chunks import chunk_at, cut, parts_of
from epigraph.model.payload import CheckedEpisode
from epigraph.model.text import digest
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


def tombstone(key: str, payload_hash: str) -> str:
    return digest([key, payload_hash])


def draft(checked: CheckedEpisode, chunk_tokens: int | None = None) -> Draft:
    """With no time of its own it has no rows yet: it is dated to when it was first accepted."""
    at = checked.episode.stated_time
    rows = rows_of(checked, at, chunk_tokens) if at and chunk_tokens else None
    return Draft(checked, tombstone(checked.id, checked.payload_hash), rows)


def rows_of(checked: CheckedEpisode, occurred_at: datetime, chunk_tokens: int) -> Rows:
    episode = checked.episode
    version = {
        "payload": checked.payload,
        "payload_hash": checked.payload_hash,
        "occurred_at": occurred_at.isoformat(),
        "tags": episode.tags,
    }
    for name in ("channel", "thread", "title", "path"):
        if (value := getattr(episode, name)) is not None:
            version[name] = value
    parts, chunks = parts_of(episode, occurred_at), []
    for position, spans in enumerate(cut(parts, chunk_tokens)):
        chunk = chunk_at(parts, spans)
        turns = [(t.part, t.speaker_label, t.at.isoformat(), len(t.text)) for t in chunk.turns]
        row = {"position": position, "text": chunk.text, "turns": turns}
        chunks.append(as_json(row | {"input_hash": chunk.input_hash}))
    return Rows(as_json(version), chunks, chunk_tokens)


def write(
    tx: Transaction, domain_id: int, versions: list[Numbered], import_id: int | None
) -> list[int]:
    """Stores the versions with their chunks, and returns their ids in order."""
    if not versions:
        return []
    stored = tx.all(
        """INSERT INTO epigraph.episode_versions (domain_id, import_id, episode_id, version,
            payload, payload_hash, occurred_at, tags, channel, thread, title, path)
        SELECT %(domain)s, %(import_id)s::bigint, * FROM ROWS FROM (
            unnest(%(episodes)s::bigint[]), unnest(%(numbers)s::integer[]),
            json_to_recordset(%(rows)s::json) AS (payload json, payload_hash uuid,
                occurred_at timestamptz, tags text[], channel text, thread text, title text,
                path text))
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
