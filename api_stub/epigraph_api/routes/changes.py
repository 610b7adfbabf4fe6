"""The change feed, of one domain or of all that a key reaches."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query, Response
from starlette.concurrency import run_in_threadpool

from epigraph.feed.changes import MAX_LIMIT, POLL_SECONDS, read_changes
from epigraph.feed.results import Changes
from epigraph.storage.store import Store
from epigraph_api.access import Domain, TheCaller, TheStore
from epigraph_api.answers import answer, documented
from epigraph_api.parameters import Text, Wait

router = APIRouter(
    prefix="/v1", tags=["changes"], responses=documented(401, 403, 404, 410, 422, 503)
)

After = Annotated[
    Text | None, Query(description="The last answer's `cursor`, or `now`. Default: the oldest.")
]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT)]


@router.get("/domains/{domain}/changes", response_model=Changes)
async def get_changes(
    store: TheStore, domain: Domain, after: After = None, limit: Limit = 100, wait: Wait = 0
) -> Response:
    """What began, changed, ended or went, in order. With `wait`, it answers when there is news."""
    return await _next_page(store, [domain], after, limit, wait)


@router.get("/changes", response_model=Changes)
async def get_all_changes(
    store: TheStore, caller: TheCaller, after: After = None, limit: Limit = 100, wait: Wait = 0
) -> Response:
    """The same, across the domains that the key reaches."""
    return await _next_page(store, caller.domains, after, limit, wait)


async def _next_page(
    store: Store, names: list[str] | None, after: str | None, limit: int, wait: float
) -> Response:
    """It sleeps here, and not in `read_changes`, so that a waiting caller holds no thread."""
    deadline = time.monotonic() + wait
    while True:
        page = await run_in_threadpool(read_changes, store, names, after, limit=limit)
        if page.changes or time.monotonic() >= deadline:
            return answer(page)
        after = page.cursor
        await asyncio.sleep(POLL_SECONDS)
