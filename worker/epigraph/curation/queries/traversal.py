"""One step along links and cross-references, and the episodes that it reaches."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction

_STEPS = """
WITH here AS MATERIALIZED (
    SELECT e.domain_id, e.key, (SELECT name FROM epigraph.domains WHERE id = e.domain_id)
    FROM epigraph.episodes e WHERE id = ANY(%(ids)s::bigint[])
), steps AS (
    SELECT name AS source_domain, source, name AS target_domain, target, type, strength,
        NULL AS description, false AS bidirectional, name AS far_domain, far_key, l.id
    FROM here, LATERAL (
        SELECT *, target AS far_key FROM epigraph.episode_links
        WHERE domain_id = here.domain_id AND source = here.key
        UNION ALL SELECT *, source FROM epigraph.episode_links
        WHERE domain_id = here.domain_id AND target = here.key) l
    WHERE strength >= %(min_strength)s AND (type = ANY(%(types)s) OR %(types)s::text[] = '{}')
    UNION ALL
    SELECT name, source, target_domain, target, NULL, NULL, description, bidirectional,
        target_domain, target, r.id
    FROM here JOIN epigraph.cross_references r ON (r.domain_id, source) = (here.domain_id, key)
    UNION ALL
    SELECT d.name, source, target_domain, target, NULL, NULL, r.description, true, d.name, source,
        r.id
    FROM here JOIN epigraph.cross_references r ON (target_domain, target) = (here.name, key)
    JOIN epigraph.domains d ON d.id = r.domain_id WHERE bidirectional
)
SELECT source_domain, source, target_domain, target, type, strength, description, bidirectional,
    far.id AS far_id
FROM steps, LATERAL (
    SELECT id FROM epigraph.episodes WHERE key = far_key AND forgotten_at IS NULL
    AND domain_id = (SELECT id FROM epigraph.domains WHERE name = far_domain) LIMIT 1) far
WHERE far_domain = ANY(%(within)s::text[]) OR %(within)s::text[] IS NULL
ORDER BY strength DESC NULLS LAST, steps.id
"""


class StepRow(NamedTuple):
    source_domain: str
    source: str
    target_domain: str
    target: str
    type: str | None
    strength: float | None
    description: str | None
    bidirectional: bool
    far_id: int


class EpisodeRow(NamedTuple):
    id: int
    domain: str
    key: str
    occurred_at: datetime
    title: str | None
    excerpt: str | None


def steps(
    tx: Transaction, ids: list[int], types: list[str], min_strength: float, within: list[str] | None
) -> list[StepRow]:
    return tx.rows(StepRow, _STEPS, ids=ids, types=types, min_strength=min_strength, within=within)


def episodes(tx: Transaction, ids: Collection[int]) -> dict[int, EpisodeRow]:
    """As their live version has them, or their latest if none is live yet."""
    rows = tx.rows(
        EpisodeRow,
        """SELECT e.id, (SELECT name FROM epigraph.domains WHERE id = e.domain_id) AS domain, e.key,
            v.occurred_at, v.title,
            (SELECT left(text, 500) FROM epigraph.chunks WHERE version_id = v.id AND position = 0)
                AS excerpt
        FROM epigraph.episodes e, LATERAL (
            SELECT id, occurred_at, title FROM epigraph.episode_versions WHERE episode_id = e.id
            ORDER BY is_live DESC, version DESC LIMIT 1) v
        WHERE e.id = ANY(%(ids)s::bigint[])""",
        ids=set(ids),
    )
    return {row.id: row for row in rows}
