"""Search over episodes, facts and entities: words, vectors and the graph, fused."""

from collections.abc import Collection
from typing import get_args

from epigraph.errors import InvalidInput
from epigraph.search.filters import NO_FILTERS, Filters, check_range
from epigraph.search.hits import best_hits
from epigraph.search.queries.candidates import Corpus
from epigraph.search.request import prepare
from epigraph.search.results import Hit, Kind, Results
from epigraph.search.retrieval import Retrieval
from epigraph.storage.store import Store

__all__ = ["KINDS", "MAX_LIMIT", "Filters", "Hit", "Results", "search"]

KINDS: tuple[Kind, ...] = get_args(Kind)
MAX_LIMIT = 1000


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
    # Facts lead to episodes and to entities, so they are always searched.
    corpora: list[Corpus] = ["fact"]
    corpora += ["chunk", "labels"] if "episode" in kinds else []
    corpora += ["entity"] if "entity" in kinds else []
    request, notes = prepare(store, domain, query, filters, corpora)
    if request is None:
        return Results([], notes)
    with store.transaction(snapshot=True) as tx:
        found = Retrieval(tx, request, limit)
        return Results(best_hits(tx, found, kinds, limit), notes, found.has_words)
