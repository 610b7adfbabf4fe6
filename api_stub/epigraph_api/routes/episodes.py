"""Episodes: enqueue, read, correct, forget and restore."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Body as JsonBody
from fastapi import Query, Request, Response
from pydantic import BaseModel, ConfigDict
from starlette.concurrency import iterate_in_threadpool

from epigraph.corrections import selectors
from epigraph.curation import forget, update
from epigraph.curation.results import Forgotten, Restored, Updated
from epigraph.intake import accept, records
from epigraph.intake.readable import Watch
from epigraph.intake.results import RecordReceipt
from epigraph.search import browse
from epigraph.search.results import EpisodeDetail, EpisodeView, Page
from epigraph.storage.results import Receipt
from epigraph_api.access import Domain, TheCaller, TheStore
from epigraph_api.answers import answer, documented
from epigraph_api.intake import MAX_LIST, Intake
from epigraph_api.openapi import EPISODE, json_body
from epigraph_api.parameters import (
    WRITING,
    Body,
    Cursor,
    EpisodeId,
    Text,
    Wait,
    domain_router,
)
from epigraph_api.routes.search import SearchFilters
from epigraph_api.turns import IN_TURN

router = domain_router("episodes")


class StoredEpisode(BaseModel):
    """The latest version's fields as they were posted, and these."""

    model_config = ConfigDict(extra="allow")

    id: str
    number: int
    version: int
    state: str
    stage: str | None
    error: str | None
    usage: dict[str, int]


@dataclass(frozen=True, slots=True)
class Thread:
    episodes: list[EpisodeView]


class Restoring(Body):
    ids: list[Text]


class Forgetting(Body):
    selector: Text
    hard: bool = False
    dry_run: bool = False
    confirm: bool = False


@router.post(
    "/episodes",
    status_code=202,
    response_model=Receipt | list[Receipt],
    responses=WRITING | documented(429) | {200: {"model": Receipt | list[Receipt]}},
    openapi_extra=json_body(
        {"anyOf": [EPISODE, {"type": "array", "items": EPISODE, "maxItems": MAX_LIST}]},
        {"id": "note-1", "content": "Dana Whitfield joined Norvale Labs in February 2024."},
    ),
)
async def add_episodes(
    request: Request,
    store: TheStore,
    domain: Domain,
    wait: Wait = 0,
    bulk: Annotated[bool, Query(description="Let live episodes overtake these.")] = False,
) -> Response:
    """Takes one episode, or a list of which all are stored or none. Answers once committed.

    With `wait`, the answer is 200 once their facts can be read, or 202 if they cannot be yet.
    """
    intake: Intake = request.app.state.intake
    taken = await intake.take(domain, await request.body(), is_bulk=bulk)
    if not wait:
        return answer(taken, 202)
    watch = Watch(store, domain, wait)
    async for pause in iterate_in_threadpool(
        watch.pauses(taken if isinstance(taken, list) else [taken])
    ):
        await asyncio.sleep(pause)
    receipts = watch.receipts if isinstance(taken, list) else watch.receipts[0]
    return answer(receipts, 200 if watch.is_readable else 202)


@router.post("/records", status_code=202, response_model=RecordReceipt, responses=WRITING)
def add_record(
    store: TheStore,
    domain: Domain,
    fields: Annotated[dict[str, Any], JsonBody(examples=[{"topic": "The kiln"}])],
) -> Response:
    """An episode with a topic, a context, decisions or a rationale."""
    return answer(records.add_record(store, domain, fields), 202)


@router.get("/threads/{name:text}", response_model=Thread)
def read_thread(store: TheStore, domain: Domain, name: Text) -> Response:
    """All of a thread's episodes, oldest first."""
    return answer(Thread(browse.read_thread(store, domain, name)))


@router.get("/episodes", response_model=Page)
def list_episodes(
    store: TheStore,
    domain: Domain,
    filters: SearchFilters,
    limit: Annotated[int, Query(ge=1, le=browse.MAX_PAGE)] = 20,
    cursor: Cursor = None,
    oldest_first: bool = False,
    forgotten: Annotated[bool, Query(description="List those that can be restored.")] = False,
    entity: Annotated[Text | None, Query(description="Only its sources.")] = None,
    fact: Annotated[Text | None, Query(description="Only this fact's sources.")] = None,
) -> Response:
    """Newest first, with long texts cut."""
    page = browse.list_episodes(
        store,
        domain,
        filters=filters,
        limit=limit,
        cursor=cursor,
        oldest_first=oldest_first,
        forgotten=forgotten,
        entity=entity,
        fact=fact,
    )
    return answer(page)


@router.get("/episodes/{id:text}", response_model=StoredEpisode)
def get_episode(store: TheStore, domain: Domain, id: EpisodeId) -> Response:
    return answer(accept.get_episode(store, domain, id))


@router.get("/episode-details/{id:text}", response_model=EpisodeDetail)
def get_episode_details(store: TheStore, domain: Domain, id: EpisodeId) -> Response:
    """The version that reads see, all versions, and the entities and facts that it gave."""
    return answer(browse.show_episode(store, domain, id))


@router.patch("/episodes/{id:text}", status_code=202, response_model=Updated, responses=WRITING)
def update_episode(
    store: TheStore,
    domain: Domain,
    id: EpisodeId,
    changes: Annotated[dict[str, Any], JsonBody(examples=[{"title": "A new job"}])],
    if_version: Annotated[
        int | None, Query(description="Answer 409 if it is at another version.")
    ] = None,
) -> Response:
    """Replaces the fields given, and `metadata` key by key. Null removes a field or a key."""
    return answer(update.update(store, domain, id, changes, if_version=if_version), 202)


@router.delete(
    "/episodes/{id:text}", response_model=Forgotten, responses=WRITING, dependencies=IN_TURN
)
def forget_episode(
    store: TheStore,
    caller: TheCaller,
    domain: Domain,
    id: EpisodeId,
    hard: Annotated[bool, Query(description="Erase it for good.")] = False,
    dry_run: bool = False,
) -> Response:
    """The graph has followed when it answers. A domain with soft delete off always erases."""
    gone = forget.forget(
        store, domain, f"episode:{id}", hard=hard, dry_run=dry_run, confirm=True, actor=caller.name
    )
    return answer(gone)


@router.post(
    "/episodes/{id:text}/restore",
    status_code=202,
    response_model=Restored,
    responses=WRITING,
    dependencies=IN_TURN,
)
def restore_episode(store: TheStore, caller: TheCaller, domain: Domain, id: EpisodeId) -> Response:
    return answer(forget.restore(store, domain, id, actor=caller.name), 202)


@router.post(
    "/restore",
    status_code=202,
    response_model=Restored,
    responses=WRITING,
    dependencies=IN_TURN,
)
def restore_episodes(
    store: TheStore, caller: TheCaller, domain: Domain, body: Restoring
) -> Response:
    """All of them or none."""
    return answer(forget.restore(store, domain, *body.ids, actor=caller.name), 202)


@router.post("/forget", response_model=Forgotten, responses=WRITING, dependencies=IN_TURN)
def forget_episodes(
    store: TheStore, caller: TheCaller, domain: Domain, body: Forgetting
) -> Response:
    """By a selector, such as `thread:T`. Several episodes, or erasing, need `confirm`."""
    return answer(selectors.forget(store, domain, **body.model_dump(), actor=caller.name))
