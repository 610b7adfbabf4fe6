"""Work on a whole domain: export, audit, capacity, retention, checks and changes of model."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from epigraph.curation import audit, capacity, retention
from epigraph.curation.results import AuditEntry, Capacity
from epigraph.domains import reprocess
from epigraph.domains.results import Reembedding, Reextraction
from epigraph.graph import verification
from epigraph.graph.results import Rebuilt
from epigraph.interchange.export import write_export
from epigraph_api.access import Domain, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Text, Time, domain_router
from epigraph_api.turns import IN_TURN

router = domain_router("maintenance")

_PIECE_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class AuditLog:
    entries: list[AuditEntry]


@dataclass(frozen=True, slots=True)
class Retained:
    forgotten: int


@router.get("/export")
def export(store: TheStore, domain: Domain) -> Response:
    """The whole domain, as `epigraph export` prints it."""
    # Written out first, so that a slow reader holds no connection and a failure is an error.
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.SpooledTemporaryFile(_PIECE_BYTES))
        write_export(store, domain, lambda text: file.write(text.encode()))
        stack.pop_all()
    return StreamingResponse(_pieces(file), media_type="application/json")


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(_PIECE_BYTES), b"")


@router.get("/audit", response_model=AuditLog)
def get_audit_log(
    store: TheStore,
    domain: Domain,
    action: Annotated[list[Text] | None, Query(description="Repeat it for several.")] = None,
    episode: Text | None = None,
    since: Time = None,
    until: Time = None,
    limit: Annotated[int, Query(ge=1, le=audit.MAX_LIMIT)] = 50,
) -> Response:
    """The changes to the domain, or to one episode, newest first."""
    entries = audit.audit_log(
        store,
        domain,
        actions=action or (),
        episode_id=episode,
        since=since,
        until=until,
        limit=limit,
    )
    return answer(AuditLog(entries))


@router.get("/capacity", response_model=Capacity)
def get_capacity(store: TheStore, domain: Domain) -> Response:
    return answer(capacity.capacity(store, domain))


@router.post("/retention", response_model=Retained, responses=WRITING, dependencies=IN_TURN)
def apply_retention(store: TheStore, domain: Domain) -> Response:
    """Does now what beat does on its schedule."""
    return answer(Retained(retention.apply(store, domain)))


@router.post("/verify", response_model=Rebuilt, responses=WRITING, dependencies=IN_TURN)
def verify(store: TheStore, domain: Domain) -> Response:
    """Compares the graph with one rebuilt from its evidence, and changes nothing."""
    return answer(verification.verify(store, domain))


@router.post("/rebuild", response_model=Rebuilt, responses=WRITING, dependencies=IN_TURN)
def rebuild(store: TheStore, domain: Domain) -> Response:
    return answer(verification.rebuild(store, domain))


@router.post(
    "/reextract",
    status_code=202,
    response_model=Reextraction,
    responses=WRITING,
    dependencies=IN_TURN,
)
def reextract(store: TheStore, domain: Domain) -> Response:
    """Has the extractor that the API is set to read every episode again. This calls the model."""
    return answer(reprocess.reextract(store, domain), 202)


@router.post(
    "/reembed",
    status_code=202,
    response_model=Reembedding,
    responses=WRITING,
    dependencies=IN_TURN,
)
def reembed(store: TheStore, domain: Domain) -> Response:
    """Changes the domain over to the embedder that the API is set to."""
    return answer(reprocess.reembed(store, domain), 202)
