"""The state of a domain's queue, and another try for what has failed."""

from dataclasses import dataclass

from fastapi import Response

from epigraph.pipeline import status
from epigraph_api.access import Domain, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Body, Text, domain_router

router = domain_router("queue")


class Retrying(Body):
    ids: list[Text] | None = None


@dataclass(frozen=True, slots=True)
class Retried:
    retried: int
    ids: list[str]


@router.get("/status", response_model=status.Status)
def get_status(store: TheStore, domain: Domain) -> Response:
    return answer(status.status(store, domain))


@router.post("/retry", status_code=202, response_model=Retried, responses=WRITING)
def retry(store: TheStore, domain: Domain, body: Retrying | None = None) -> Response:
    """Queues failed episodes again: all of them, or those in `ids`."""
    ids = status.retry(store, domain, body.ids if body else None)
    return answer(Retried(len(ids), ids), 202)
