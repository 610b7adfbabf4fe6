"""The profile, and the facts that are pinned to it."""

from typing import Annotated

from fastapi import Query, Response

from epigraph.profile import profile
from epigraph.profile.results import UserProfile
from epigraph.search.results import FactView
from epigraph_api.access import Domain, TheCaller, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Text, domain_router

router = domain_router("profile")


@router.get("/profile", response_model=UserProfile)
def get_profile(
    store: TheStore,
    domain: Domain,
    entity: Annotated[Text | None, Query(description="Default: the domain's owner.")] = None,
    max_tokens: Annotated[int, Query(ge=1, le=profile.MAX_TOKENS)] = 500,
) -> Response:
    """What an assistant should always know, as text and as facts with their sources."""
    return answer(profile.profile_of(store, domain, entity, max_tokens=max_tokens))


@router.put("/pins/{fact_id}", response_model=FactView, responses=WRITING)
def pin(store: TheStore, caller: TheCaller, domain: Domain, fact_id: Text) -> Response:
    return answer(profile.set_pinned(store, domain, fact_id, True, actor=caller.name))


@router.delete("/pins/{fact_id}", response_model=FactView, responses=WRITING)
def unpin(store: TheStore, caller: TheCaller, domain: Domain, fact_id: Text) -> Response:
    return answer(profile.set_pinned(store, domain, fact_id, False, actor=caller.name))
