"""Entities and their facts."""

from typing import Annotated

from fastapi import Path, Query, Response

from epigraph.search import facts, profiles
from epigraph_api.access import Domain, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import History, Text, Time, domain_router

router = domain_router("graph")

_ENTITY = "An id, a name, or an identifier such as an email address."


@router.get("/entities/{entity:text}", response_model=profiles.Profile)
def get_entity(
    store: TheStore,
    domain: Domain,
    entity: Annotated[Text, Path(description=_ENTITY)],
    depth: Annotated[int, Query(ge=0, le=profiles.MAX_DEPTH)] = 1,
    as_of: Time = None,
    history: History = False,
    limit: Annotated[int, Query(ge=1, le=profiles.MAX_FACTS)] = 200,
) -> Response:
    """One entity, with its aliases, its timeline and its neighbours."""
    profile = profiles.entity_profile(
        store, domain, entity, depth=depth, as_of=as_of, history=history, limit=limit
    )
    return answer(profile)


@router.get("/facts", response_model=facts.EntityFacts)
def get_facts(
    store: TheStore,
    domain: Domain,
    entity: Annotated[Text, Query(description=_ENTITY)],
    as_of: Time = None,
    known_at: Time = None,
    history: History = False,
) -> Response:
    """An entity's facts, with their sources. Namesakes are all listed."""
    found = facts.facts_of(store, domain, entity, as_of=as_of, known_at=known_at, history=history)
    return answer(found)
