"""Search, and context for a prompt."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Query, Response

from epigraph.search import context
from epigraph.search import search as searching
from epigraph.search.filters import Filters
from epigraph_api.access import Domain, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import EpisodeFilters, History, Text, Time, domain_router

router = domain_router("search")


async def _search_filters(
    filters: EpisodeFilters,
    type: Annotated[Text | None, Query(description="An entity type, such as Person.")] = None,
    as_of: Time = None,
    history: History = False,
) -> Filters:
    return replace(filters, type=type, as_of=as_of, history=history)


SearchFilters = Annotated[Filters, Depends(_search_filters)]


@router.get("/search", response_model=searching.Results)
def search(
    store: TheStore,
    domain: Domain,
    filters: SearchFilters,
    q: Text,
    kind: Annotated[Text | None, Query(examples=list(searching.KINDS))] = None,
    limit: Annotated[int, Query(ge=1, le=searching.MAX_LIMIT)] = 10,
) -> Response:
    """Episodes, facts and entities, best first. `kind` keeps to one of the three."""
    found = searching.search(store, domain, q, kind=kind or None, limit=limit, filters=filters)
    return answer(found)


@router.get("/context", response_model=context.Context)
def get_context(
    store: TheStore,
    domain: Domain,
    filters: SearchFilters,
    q: Text,
    max_tokens: Annotated[int, Query(ge=1, le=context.MAX_TOKENS)] = 1000,
) -> Response:
    """The best facts and quotes for a question, ready for a prompt."""
    return answer(context.context_for(store, domain, q, max_tokens=max_tokens, filters=filters))
