"""Liveness, readiness and metrics."""

from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from epigraph.intake import admission
from epigraph.pipeline import metrics
from epigraph_api.access import TheCaller, TheStore
from epigraph_api.answers import answer, documented

router = APIRouter(tags=["health"])


@dataclass(frozen=True, slots=True)
class Health:
    status: str = "ok"


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", response_model=Health)
async def check_alive() -> Response:
    """The process answers. It asks no server, and needs no thread."""
    return answer(Health())


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz", response_model=Health, responses=documented(503))
def check_ready(store: TheStore) -> Response:
    """Postgres answers, and has this release's schema."""
    admission.require_ready(store)
    return answer(Health())


@router.get(
    "/metrics",
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}, **documented(401, 403, 422, 503)},
)
def get_metrics(store: TheStore, caller: TheCaller, scope: metrics.Scope = "domain") -> Response:
    """For Prometheus, by domain or as totals. A key for some domains gets only theirs."""
    text = metrics.render(store, caller.domains, scope)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")
