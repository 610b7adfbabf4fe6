"""An entity with its aliases, its timeline and its neighbours, and a Mermaid picture of them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from epigraph.identity.lookup import Alias, EntityView, entity_views, require_entity
from epigraph.search.facts import FactView, fact_views_by_id
from epigraph.search.filters import Criteria, Filters, Time, check_range
from epigraph.search.queries.browsing import entity_counts, main_facts
from epigraph.search.queries.graph import MAX_SOURCES, source_keys
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

MAX_DEPTH = 10
MAX_FACTS = 10_000

_LABEL_LENGTH = 60
_NO_START = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Neighbour(EntityView):
    depth: int


@dataclass(frozen=True, slots=True)
class Profile:
    id: str
    name: str
    type: str
    aliases: list[Alias]
    # Those that mention it, most recently updated first; at most MAX_SOURCES.
    episodes: list[str]
    # A page of its own facts, ended ones too, oldest first. Current ones are on the first pages.
    timeline: list[FactView]
    # Nearest first.
    neighbours: list[Neighbour]
    # The facts that lead to the neighbours, and the values of those on the way.
    edges: list[FactView]
    # The timeline or the edges had more facts than the limit.
    truncated: bool
    # However many are listed: all of its facts, those that hold, and the episodes that mention it.
    fact_count: int
    current_fact_count: int
    episode_count: int

    def mermaid(self) -> str:
        """A flowchart of the entity and its neighbours. A fact that has an end is dotted."""
        lines = ["flowchart LR", f'    e{self.id}(["{mermaid_label(self.name)}"])']
        lines += [f'    e{each.id}["{mermaid_label(each.name)}"]' for each in self.neighbours]
        for fact in self.edges:
            target = (
                f"e{fact.target}"
                if fact.target
                else f'v{fact.id}>"{mermaid_label(fact.literal or "")}"]'
            )
            arrow = "-.->" if fact.holds_until else "-->"
            lines.append(f'    e{fact.source} {arrow}|"{mermaid_label(fact.relation)}"| {target}')
        return "\n".join(lines)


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


def mermaid_label(text: str) -> str:
    """Mermaid reads quotes, HTML, Markdown and directives even inside a label."""
    line = " ".join(text.split())
    line = line if len(line) <= _LABEL_LENGTH else f"{line[: _LABEL_LENGTH - 1]}…"
    return re.sub(r"[^\w .,'…-]", lambda found: f"#{ord(found[0])};", line)
