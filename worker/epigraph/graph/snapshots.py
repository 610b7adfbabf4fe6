"""Remembers a domain's projection within a transaction, to say how it has changed since."""

from typing import Any, NamedTuple

from epigraph.graph.results import Difference, DifferentRow
from epigraph.storage.database import Transaction

_MAX_EXAMPLES = 10

_OWN = "domain_id = %(domain)s"
_OF_ENTITIES = f"= ANY(ARRAY(SELECT id FROM epigraph.entities WHERE {_OWN}))"
_OF_REFERENCES = f"= ANY(ARRAY(SELECT id FROM epigraph.entity_references WHERE {_OWN}))"
_OF_EPISODES = f"= ANY(ARRAY(SELECT id FROM epigraph.episodes WHERE {_OWN}))"
_LIVE = f"state = 'live' AND episode_id {_OF_EPISODES}"

# For each table: what names a row, its columns, and which rows. Vectors and the lookalikes that
# come of them are approximate, and how restatements are folded depends on when they came.
_PROJECTION = {
    "entities": ("id", "name, type, merged_into", _OWN),
    "entity_aliases": ("entity_id, type, value", "is_shared", f"entity_id {_OF_ENTITIES}"),
    "relationships": (
        "id",
        """pair, source_id, relation, target_id, literal, wording, valid_at, invalid_at,
        holds_from, holds_until, ended_by_id, confidence, kind, value, denied, withdrawn, topics""",
        _OWN,
    ),
    "entity_merge_candidates": (
        "a, b",
        "status, confidence, reason, matches, conflicts",
        f"{_OWN} AND status <> 'merged'",
    ),
    "episode_entity_mentions": (
        "id",
        "name, reference_id, told_apart, entity_id, placed_by",
        _LIVE,
    ),
    "episode_relationship_mentions": ("id", "wording, source_id, pair, fact_id", _LIVE),
    "entity_references": (
        "id",
        "name, entity_id, resolved_type, shared, sought_keys",
        f"{_OWN} AND entity_id IS NOT NULL",
    ),
    "reference_keys": ("reference_id, key", "key", f"reference_id {_OF_REFERENCES}"),
    "descriptions": (
        "mention_id, key, role",
        "role",
        f"mention_id = ANY(ARRAY(SELECT id FROM epigraph.episode_entity_mentions WHERE {_LIVE}))",
    ),
    "crowded_keys": ("key", "key", _OWN),
    "ambiguities": ("reference_id, entity_id", "score", f"reference_id {_OF_REFERENCES}"),
}


class _Compared(NamedTuple):
    key: str
    stored: dict[str, Any] | None
    rebuilt: dict[str, Any] | None
    total: int


class Snapshot:
    """Kept in Postgres, so that a large graph costs this process nothing. One a transaction."""

    def __init__(self, tx: Transaction, domain_id: int) -> None:
        self._tx, self._domain_id = tx, domain_id
        for table in _PROJECTION:
            tx.run(f"CREATE TEMPORARY TABLE was_{table} (key text, content jsonb) ON COMMIT DROP")

    def take(self) -> None:
        for table in _PROJECTION:
            self._tx.run(f"INSERT INTO pg_temp.was_{table} {_rows(table)}", domain=self._domain_id)

    def differences(self) -> list[Difference]:
        found = []
        for table in _PROJECTION:
            rows = self._tx.rows(
                _Compared,
                f"""SELECT key, was.content AS stored, now.content AS rebuilt,
                    count(*) OVER () AS total
                FROM pg_temp.was_{table} was FULL JOIN ({_rows(table)}) now USING (key)
                WHERE was.content IS DISTINCT FROM now.content
                ORDER BY length(key), key LIMIT {_MAX_EXAMPLES}""",
                domain=self._domain_id,
            )
            if rows:
                examples = [DifferentRow(row.key, row.stored, row.rebuilt) for row in rows]
                found.append(Difference(table, rows[0].total, examples))
        return found


def _rows(table: str) -> str:
    key, columns, where = _PROJECTION[table]
    return f"""SELECT concat_ws(' ', {key}) AS key,
        (SELECT to_jsonb(kept) FROM (SELECT {columns}) kept) AS content
        FROM epigraph.{table} WHERE {where}"""
