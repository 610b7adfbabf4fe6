"""Walks from an episode along its links, and along references into other domains."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from epigraph.errors import InvalidInput
from epigraph.model.text import clean
from epigraph.storage import domains, episodes
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.store import Store

MAX_DEPTH = 20
MAX_LIMIT = 10_000


@dataclass(frozen=True, slots=True)
class Reached:
    domain: str
    id: str
    depth: int
    occurred_at: datetime
    title: str | None
    excerpt: str | None


@dataclass(frozen=True, slots=True)
class Step:
    """A link, which has a type and a strength, or a reference, which has neither."""

    source_domain: str
    source: str
    target_domain: str
    target: str
    type: str | None
    strength: float | None
    description: str | None
    bidirectional: bool


@dataclass(frozen=True, slots=True)
class Traversal:
    """Nearest first, and at one depth by the strength of the link that led there."""

    episodes: list[Reached]
    links: list[Step]
    truncated: bool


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
    AND domain_id = (SELECT id FROM epigraph.domains WHERE name = far_domain) OFFSET 0) far
WHERE far_domain = ANY(%(within)s::text[]) OR %(within)s::text[] IS NULL
ORDER BY strength DESC NULLS LAST, steps.id
"""


def traverse(
    store: Store,
    domain: str,
    episode_id: str,
    *,
    depth: int = 2,
    types: Collection[str] = (),
    min_strength: float = 0.0,
    within: Collection[str] | None = None,
    limit: int = 100,
) -> Traversal:
    """Links are followed both ways. `within` names the only other domains that it may enter."""
    _check_bounds(depth=(depth, MAX_DEPTH), min_strength=(min_strength, 1))
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidInput(f"must be from 1 to {MAX_LIMIT:,}", "limit")
    filters = {
        "types": [clean(each) for each in ([types] if isinstance(types, str) else types)],
        "min_strength": min_strength,
        "within": None if within is None else [domain, *map(domains.check_name, within)],
    }
    with store.transaction(snapshot=True) as tx:
        start = episodes.require(tx, domains.find_or_empty(tx, domain), episode_id).id
        depth_of, frontier, truncated = {start: 0}, [start], False
        steps: dict[Step, None] = {}
        for distance in range(1, depth + 1):
            rows, frontier = tx.all(_STEPS, ids=frontier, **filters), []
            for *step, far_id in rows:
                if far_id not in depth_of:
                    if len(depth_of) >= limit:
                        truncated = True
                        continue
                    depth_of[far_id] = distance
                    frontier.append(far_id)
                steps[Step(*step)] = None
            if not frontier:
                break
        found = _episodes(tx, depth_of)
    reached = [
        Reached(found[number].name, found[number].key, distance, *found[number][3:])
        for number, distance in depth_of.items()
    ]
    return Traversal(reached, list(steps), truncated)


def _check_bounds(**given: tuple[float, int]) -> None:
    for name, (value, most) in given.items():
        if not 0 <= value <= most:
            raise InvalidInput(f"must be from 0 to {most}", name)


def _episodes(tx: Transaction, ids: Collection[int]) -> dict[int, AnyRow]:
    """As their live version has them, or their latest if none is live yet."""
    rows = tx.all(
        """SELECT e.id, (SELECT name FROM epigraph.domains WHERE id = e.domain_id), e.key,
            v.occurred_at, v.title,
            (SELECT left(text, 500) FROM epigraph.chunks WHERE version_id = v.id AND position = 0)
        FROM epigraph.episodes e, LATERAL (
            SELECT id, occurred_at, title FROM epigraph.episode_versions WHERE episode_id = e.id
            ORDER BY is_live DESC, version DESC LIMIT 1) v
        WHERE e.id = ANY(%(ids)s::bigint[])""",
        ids=set(ids),
    )
    return {row.id: row for row in rows}
