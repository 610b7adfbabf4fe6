"""Entities and their facts."""

from typing import Annotated

from fastapi import Path, Query, Response

from epigraph.errors import InvalidInput
from epigraph.search import facts, lists, profiles, summaries
from epigraph.search.results import EntityFacts, EntityPage, FactPage, Profile, Summary
from epigraph_api.access import Domain, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import Cursor, History, Text, Time, domain_router

router = domain_router("graph")

_Limit = Annotated[int, Query(ge=1, le=lists.MAX_PAGE)]
_ENTITY = "An id, a name, or an identifier such as an email address."


@router.get("/entities", response_model=EntityPage)
def list_entities(
    store: TheStore,
    domain: Domain,
    type: Text | None = None,
    limit: _Limit = 100,
    cursor: Cursor = None,
) -> Response:
    return answer(lists.list_entities(store, domain, type=type, limit=limit, cursor=cursor))


@router.get("/entities/{entity:text}", response_model=Profile)
def get_entity(
    store: TheStore,
    domain: Domain,
    entity: Annotated[Text, Path(description=_ENTITY)],
    depth: Annotated[int, Query(ge=0, le=profiles.MAX_DEPTH)] = 1,
    as_of: Time = None,
    history: History = False,
    limit: Annotated[int, Query(ge=1, le=profiles.MAX_FACTS)] = 200,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    """One entity, with its aliases, its timeline and its neighbours."""
    profile = profiles.entity_profile(
        store, domain, entity, depth=depth, as_of=as_of, history=history, limit=limit, offset=offset
    )
    return answer(profile)


@router.get("/facts", response_model=EntityFacts | FactPage)
def get_facts(
    store: TheStore,
    domain: Domain,
    entity: Annotated[Text | None, Query(description=_ENTITY)] = None,
    as_of: Time = None,
    known_at: Time = None,
    history: History = False,
    relation: Text | None = None,
    limit: _Limit = 100,
    cursor: Cursor = None,
) -> Response:
    """With `entity`, all of its facts and its namesakes'. Without, a page of the domain's."""
    if entity is None:
        if known_at is not None:
            raise InvalidInput("needs an entity", "known_at")
        return answer(
            lists.list_facts(
                store,
                domain,
                relation=relation,
                as_of=as_of,
                history=history,
                limit=limit,
                cursor=cursor,
            )
        )
    if relation is not None or cursor is not None:
        raise InvalidInput("takes no relation or cursor", "entity")
    found = facts.facts_of(store, domain, entity, as_of=as_of, known_at=known_at, history=history)
    return answer(found)


@router.get("/summary", response_model=Summary)
def summarize(
    store: TheStore,
    domain: Domain,
    thread: Text | None = None,
    entity: Text | None = None,
    since: Time = None,
    until: Time = None,
    max_tokens: int = 300,
) -> Response:
    """Of a thread or an entity, a time range, or either within a range."""
    return answer(
        summaries.summarize(
            store,
            domain,
            thread=thread,
            entity=entity,
            since=since,
            until=until,
            max_tokens=max_tokens,
        )
    )
