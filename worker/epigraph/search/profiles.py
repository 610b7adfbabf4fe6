"""An entity with its aliases, its timeline and its neighbours, and a Mermaid picture of them."""

from datetime import UTC, datetime

from epigraph.identity.lookup import entity_views, require_entity
from epigraph.search.facts import fact_views_by_id
from epigraph.search.filters import Criteria, Filters, Time, check_range
from epigraph.search.queries.browsing import entity_counts, main_facts
from epigraph.search.queries.graph import MAX_SOURCES, source_keys
from epigraph.search.results import Neighbour, Profile
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

MAX_DEPTH = 10
MAX_FACTS = 10_000

_NO_START = datetime.min.replace(tzinfo=UTC)


def entity_profile(
    store: Store,
    domain: str,
    name_or_id: str,
    *,
    depth: int = 1,
    as_of: Time | None = None,
    history: bool = False,
    limit: int = 200,
    offset: int = 0,
) -> Profile:
    """Neighbours are reached by the facts that hold now, or `as_of`; with `history`, by any.

    `limit` and `offset` page through the timeline, whose first page has the current facts.
    """
    check_range(offset, "offset", 0, 10**9)
    check_range(depth, "depth", 0, MAX_DEPTH)
    check_range(limit, "limit", 1, MAX_FACTS)
    with store.transaction(snapshot=True) as tx:
        domain_row = domains.find_or_empty(tx, domain)
        criteria = Criteria(domain_row, Filters(as_of=as_of, history=history))
        entity_id = require_entity(tx, domain_row, name_or_id)
        ever = Criteria(domain_row, Filters(as_of=as_of, history=True))
        timeline = main_facts(tx, ever, {entity_id}, limit, offset)
        counts = entity_counts(tx, ever, entity_id)
        depths, edges, is_cut = _walk(tx, criteria, entity_id, depth, limit)
        views = entity_views(tx, depths)
        own = views.pop(entity_id)
        neighbours = [
            Neighbour(v.id, v.name, v.type, v.aliases, depths[n]) for n, v in views.items()
        ]
        episodes = source_keys(tx, [], [entity_id])["entity", entity_id]
        latest = sorted(timeline, key=lambda row: row.holds_from or _NO_START, reverse=True)
        return Profile(
            own.id,
            own.name,
            own.type,
            own.aliases,
            episodes,
            timeline=fact_views_by_id(tx, [row.id for row in reversed(latest)], MAX_SOURCES),
            neighbours=sorted(neighbours, key=lambda each: (each.depth, each.name)),
            edges=fact_views_by_id(tx, edges, MAX_SOURCES),
            truncated=is_cut or offset + limit < counts.facts,
            fact_count=counts.facts,
            current_fact_count=counts.current_facts,
            episode_count=counts.episodes,
        )


def _walk(
    tx: Transaction, criteria: Criteria, start: int, depth: int, limit: int
) -> tuple[dict[int, int], list[int], bool]:
    """Each entity's depth, the facts that were followed, and whether the limit cut it short."""
    depths, frontier = {start: 0}, {start}
    edges: dict[int, None] = {}
    for step in range(1, depth + 1):
        rows = main_facts(tx, criteria, frontier, limit + 1) if frontier else []
        frontier = set()
        for row in rows:
            if row.id not in edges and len(edges) == limit:
                return depths, list(edges), True
            edges[row.id] = None
            reached = {row.source_id, row.target_id or row.source_id} - depths.keys()
            depths.update(dict.fromkeys(reached, step))
            frontier |= reached
    return depths, list(edges), False
