"""Search, and context for a prompt."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Query, Response

from epigraph.profile.profile import context_with_profile
from epigraph.search import context
from epigraph.search.filters import Filters
from epigraph.search.results import Context, Results
from epigraph.search.search import KINDS, MAX_LIMIT
from epigraph.search.search import search as find_hits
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


@router.get("/search", response_model=Results)
def search(
    store: TheStore,
    domain: Domain,
    filters: SearchFilters,
    q: Text,
    kind: Annotated[Text | None, Query(examples=list(KINDS))] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 10,
) -> Response:
    """Episodes, facts and entities, best first. `kind` keeps to one of the three."""
    found = find_hits(store, domain, q, kind=kind or None, limit=limit, filters=filters)
    return answer(found)


@router.get("/context", response_model=Context)
def get_context(
    store: TheStore,
    domain: Domain,
    filters: SearchFilters,
    q: Text,
    max_tokens: Annotated[int, Query(ge=1, le=context.MAX_TOKENS)] = 1000,
    profile: Annotated[bool, Query(description="Begin with the owner's profile.")] = False,
) -> Response:
    """The best facts and quotes for a question, ready for a prompt."""
    find = context_with_profile if profile else context.context_for
    return answer(find(store, domain, q, max_tokens=max_tokens, filters=filters))
