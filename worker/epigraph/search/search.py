"""Search over episodes, facts and entities: words, vectors and the graph, fused."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import get_args

from epigraph.errors import InvalidInput, Unavailable
from epigraph.search.filters import NO_FILTERS, Filters, Scope, check_range
from epigraph.search.retrieval import graph, hits
from epigraph.search.retrieval.hits import Hit, Kind
from epigraph.search.retrieval.passages import EpisodeSearch
from epigraph.search.retrieval.probe import Probe
from epigraph.search.retrieval.terms import read_terms
from epigraph.search.retrieval.vectors import embed
from epigraph.search.rules.query import MAX_QUERY_LENGTH, parse_query
from epigraph.storage import domains, vectors
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

__all__ = ["KINDS", "MAX_LIMIT", "Filters", "Hit", "Results", "search"]

KINDS: tuple[Kind, ...] = get_args(Kind)
MAX_LIMIT = 1000


@dataclass(frozen=True, slots=True)
class Results:
    results: list[Hit]
    # What the reader should know, such as that vectors played no part, and why.
    notes: list[str]


def search(
    store: Store,
    domain: str,
    query: str,
    *,
    kind: str | Collection[str] | None = None,
    limit: int = 10,
    filters: Filters = NO_FILTERS,
) -> Results:
    """The best hits first. Any text is a query; "a phrase" must be there, and a -word must not."""
    kinds = {kind} if isinstance(kind, str) else set(kind or KINDS)
    if not kinds.issubset(KINDS):
        raise InvalidInput("use episode, fact or entity", "kind")
    check_range(limit, "limit", 1, MAX_LIMIT)
    notes = []
    if len(query) > MAX_QUERY_LENGTH:
        notes.append(f"Only the first {MAX_QUERY_LENGTH:,} characters of the query were used.")
    parsed = parse_query(query)
    with store.transaction(snapshot=True) as tx:
        scope = Scope(domains.find_or_empty(tx, domain), filters)
        if not scope.domain.id:
            return Results([], [f"Nothing was written to the domain {domain!r} yet."])
        probe = Probe(parsed, read_terms(tx, parsed), scope, limit)
        if not probe.terms.ranked:
            return Results([], [*notes, "The query has no words to look for."])
        named = graph.name_entities(tx, probe)
        spaces = vectors.spaces(tx, scope.domain.id)
    probe = replace(probe, named=named.names)
    # A person's name pulls a vector towards all that they said, so half of it does without.
    texts = [text for text in dict.fromkeys((parsed.text, parsed.without(named.people))) if text]
    try:
        probe = replace(probe, meaning=embed(store.settings, spaces, texts))
    except Unavailable as reason:
        notes.append(f"Searched by words and the graph only: {str(reason).rstrip('.')}.")
    with store.transaction(snapshot=True) as tx:
        vectors.accept_packed(tx)
        return Results(_find(tx, probe, named, kinds), notes)


def _find(tx: Transaction, probe: Probe, named: graph.Named, kinds: set[str]) -> list[Hit]:
    facts = graph.find_facts(tx, probe)
    entities = graph.find_matching_entities(tx, probe, named, facts) if "entity" in kinds else []
    episodes = EpisodeSearch(tx, probe) if "episode" in kinds else None
    passages = episodes.find(facts) if episodes else []
    facts = facts if "fact" in kinds else []
    scores = [each.score for each in (*facts, *entities)] + [each.score for each in passages]
    lowest = min(sorted(scores, reverse=True)[: probe.limit], default=0.0)
    found = [
        *hits.fact_hits(tx, probe, [f for f in facts[: probe.limit] if f.score >= lowest]),
        *hits.entity_hits(tx, probe, [e for e in entities[: probe.limit] if e.score >= lowest]),
    ]
    if episodes and (best := [p for p in passages[: probe.limit] if p.score >= lowest]):
        found += hits.episode_hits(tx, best, episodes.weights)
    return sorted(found, key=lambda hit: -hit.score)[: probe.limit]
