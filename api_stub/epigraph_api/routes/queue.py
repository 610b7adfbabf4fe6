"""A domain's queue: its state, waiting for it, retries and imports."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from epigraph.intake import imports
from epigraph.intake.failures import list_failures
from epigraph.intake.progress import EpisodeSet
from epigraph.intake.results import Failures, ImportView, Progress
from epigraph.intake.wait import wait_for
from epigraph.pipeline import status
from epigraph.pipeline.results import Status
from epigraph_api.access import Domain, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Body, Text, domain_router

router = domain_router("queue")


class Retrying(Body):
    ids: list[Text] | None = None


class Waiting(Body):
    ids: list[Text] | None = None
    timeout: float = Field(default=30, ge=0, le=60)


@dataclass(frozen=True, slots=True)
class Imports:
    imports: list[ImportView]


@dataclass(frozen=True, slots=True)
class Retried:
    retried: int
    ids: list[str]


@router.get("/status", response_model=Status)
def get_status(store: TheStore, domain: Domain) -> Response:
    return answer(status.status(store, domain))


@router.get("/failures", response_model=Failures)
def get_failures(
    store: TheStore, domain: Domain, q: Text | None = None, limit: int = 50, offset: int = 0
) -> Response:
    """`q` is a part of the id or of the reason."""
    return answer(list_failures(store, domain, q=q, limit=limit, offset=offset))


@router.post("/retry", status_code=202, response_model=Retried, responses=WRITING)
def retry(store: TheStore, domain: Domain, body: Retrying | None = None) -> Response:
    """Queues failed episodes again: all of them, or those in `ids`."""
    ids = status.retry(store, domain, body.ids if body else None)
    return answer(Retried(len(ids), ids), 202)


@router.post("/wait", response_model=Progress, responses=WRITING)
async def wait(store: TheStore, domain: Domain, body: Waiting | None = None) -> Response:
    """Waits for these episodes, or for all, and sweeps. After `timeout`, some may be unfinished."""
    body = body or Waiting()
    began = time.monotonic()
    while True:
        found = await run_in_threadpool(
            wait_for, store, domain, EpisodeSet(body.ids or None), timeout=0
        )
        waited = time.monotonic() - began
        if not found.episodes.unfinished or waited >= body.timeout:
            return answer(found)
        await asyncio.sleep(min(0.02 + waited / 10, 0.5))


@router.get("/imports", response_model=Imports)
def list_imports(
    store: TheStore, domain: Domain, limit: Annotated[int, Query(ge=1, le=1000)] = 20
) -> Response:
    """The newest first."""
    return answer(Imports(imports.list_imports(store, domain, limit)))


@router.get("/imports/{id}", response_model=ImportView)
def show_import(store: TheStore, domain: Domain, id: Text) -> Response:
    return answer(imports.show_import(store, domain, id))


@router.post("/imports/{id}/{action}", response_model=ImportView, responses=WRITING)
def steer_import(
    store: TheStore, domain: Domain, id: Text, action: Literal["pause", "resume", "cancel"]
) -> Response:
    steer = {"pause": imports.pause, "resume": imports.resume, "cancel": imports.cancel}[action]
    return answer(steer(store, domain, id))
