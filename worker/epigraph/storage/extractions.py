"""Stored extractions, and the chunks that still lack one."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from epigraph.storage import redactions
from epigraph.storage.database import Transaction, as_json

# `saw` only grows: facts from an earlier reply may still be in the graph, or in its history.
_ALSO_SAW = "nullif(ARRAY(SELECT DISTINCT unnest(extractions.saw || {}) ORDER BY 1), '{{}}')"

# The chunks of the version `v` with their extractions, as the JSON of an export.
EXPORTED_CHUNKS = """SELECT json_agg(json_build_object(
        'turns', c.turns, 'input_hash', c.input_hash, 'extraction', x.extraction,
        'is_raw', coalesce(x.is_raw, false), 'context_hash', x.context_hash,
        'extractor', x.extractor, 'prompt_version', x.prompt_version,
        'dropped', coalesce((SELECT jsonb_object_agg(kind, count) FROM (
            SELECT kind, count(*) FROM epigraph.dropped
            WHERE episode_id = v.episode_id AND position = c.position GROUP BY kind) d), x.dropped),
        'saw', ARRAY(SELECT key FROM epigraph.episodes
                     WHERE id = ANY(x.saw) AND forgotten_at IS NULL ORDER BY id))
        ORDER BY c.position)
    FROM epigraph.chunks c LEFT JOIN epigraph.extractions x
        ON x.episode_id = v.episode_id AND x.input_hash = c.input_hash AND NOT x.is_outdated
    WHERE c.version_id = v.id"""


class UnreadRow(NamedTuple):
    episode_id: int
    input_hash: str
    is_opening: bool
    text: str
    turns: list[list[Any]]


class ExtractedRow(NamedTuple):
    version_id: int
    position: int
    input_hash: str
    text: str
    turns_json: str
    extraction: str
    is_raw: bool
    context_hash: str | None

    @property
    def turns(self) -> list[list[Any]]:
        """Parsed on demand: a long episode's would take five times the memory."""
        turns: list[list[Any]] = json.loads(self.turns_json)
        return turns


def unread_chunks(
    tx: Transaction, context_hashes: Mapping[int, str], no_context: str, limit: int
) -> list[UnreadRow]:
    """Up to `limit` chunks of each version that lack an extraction made with the right context.

    `context_hashes` has that of each version's opening chunk; its others have `no_context`. An
    extraction with no hash was made with thread context off, and is right whatever comes before.
    """
    return tx.rows(
        UnreadRow,
        """SELECT v.episode_id, c.*
        FROM unnest(%(ids)s::bigint[], %(hashes)s::uuid[]) wanted (id, hash)
        JOIN epigraph.episode_versions v ON v.id = wanted.id, LATERAL (
            SELECT input_hash::text, position = v.opening AS is_opening, text, turns FROM (
                SELECT DISTINCT ON (input_hash) input_hash, position, text, turns
                FROM epigraph.chunks WHERE version_id = v.id ORDER BY input_hash, position) own
            WHERE (SELECT true FROM epigraph.extractions
                WHERE episode_id = v.episode_id AND input_hash = own.input_hash AND NOT is_outdated
                    AND (context_hash IS NULL OR context_hash = CASE position
                        WHEN v.opening THEN wanted.hash ELSE %(none)s::uuid END)) IS NULL
            ORDER BY position LIMIT %(limit)s) c
        WHERE v.id = ANY(%(ids)s::bigint[])
            AND v.payload -> 'entities' -> 0 IS NULL AND v.payload -> 'facts' -> 0 IS NULL""",
        ids=list(context_hashes),
        hashes=list(context_hashes.values()),
        none=no_context,
        limit=limit,
    )


def extracted_chunks(tx: Transaction, episode_of: Mapping[int, int]) -> list[ExtractedRow]:
    """The chunks of these versions, in order, each with its extraction."""
    return tx.rows(
        ExtractedRow,
        """SELECT job.version_id, c.position, c.input_hash::text, c.text,
            c.turns::text AS turns_json, x.extraction::text, x.is_raw, x.context_hash::text
        FROM unnest(%(versions)s::bigint[], %(episodes)s::bigint[]) job (version_id, episode_id)
        JOIN epigraph.chunks c USING (version_id), LATERAL (
            SELECT * FROM epigraph.extractions
            WHERE episode_id = job.episode_id AND input_hash = c.input_hash LIMIT 1) x
        WHERE c.version_id = ANY(%(versions)s::bigint[]) ORDER BY c.position""",
        versions=list(episode_of),
        episodes=list(episode_of.values()),
    )


def lock_remembered(tx: Transaction, episode_ids: Collection[int]) -> set[int]:
    """Those that are not forgotten, and now cannot be until the transaction ends."""
    if not episode_ids:
        return set()
    # In the order in which producers and `forget` lock them.
    query = """SELECT id FROM epigraph.episodes
        WHERE id = ANY(%(ids)s::bigint[]) AND forgotten_at IS NULL ORDER BY key FOR SHARE"""
    return set(tx.column(query, ids=set(episode_ids)))


def stored_chunks(tx: Transaction, chunk_ids: Collection[int]) -> set[int]:
    query = "SELECT id FROM epigraph.chunks WHERE id = ANY(%(ids)s::bigint[])"
    return set(tx.column(query, ids=set(chunk_ids))) if chunk_ids else set()


def store(tx: Transaction, rows: Sequence[dict[str, Any]]) -> None:
    """A reply loses what is redacted, which it may have in other words than the text had."""
    if rows:
        redacted = redactions.of_episodes(tx, {row["episode_id"] for row in rows})
        for row in rows:
            for each in redacted.get(row["episode_id"], ()):
                row["extraction"] = each.payload(row["extraction"])
        updates = ", ".join(f"{name} = excluded.{name}" for name in rows[0] if name != "saw")
        tx.insert(
            "extractions",
            rows,
            f"""ON CONFLICT (episode_id, input_hash) DO UPDATE
            SET is_outdated = false, saw = {_ALSO_SAW.format("excluded.saw")}, {updates}""",
        )


def note_seen(tx: Transaction, saw: Mapping[int, Collection[int]]) -> None:
    """Adds to what the extractions of each episode saw, where that is not recorded yet."""
    if saw := {episode_id: seen for episode_id, seen in saw.items() if seen}:
        tx.run(
            f"""UPDATE epigraph.extractions SET saw = {_ALSO_SAW.format("new.saw")}
            FROM json_to_recordset(%(rows)s::json) AS new (episode_id bigint, saw bigint[])
            WHERE extractions.episode_id = new.episode_id
                AND extractions.episode_id = ANY(%(ids)s::bigint[])
                AND NOT coalesce(extractions.saw @> new.saw, false)
                AND extractions.input_hash = (
                    SELECT c.input_hash FROM epigraph.ledger l
                    JOIN epigraph.episode_versions v ON v.id = l.version_id
                    JOIN epigraph.chunks c ON c.version_id = v.id AND c.position = v.opening
                    WHERE l.episode_id = new.episode_id)""",
            rows=as_json([{"episode_id": key, "saw": sorted(each)} for key, each in saw.items()]),
            ids=list(saw),
        )
