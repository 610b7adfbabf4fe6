"""Domains, and the caller's own standing."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Response
from pydantic import ConfigDict

from epigraph.domains import catalog, settings
from epigraph.domains.results import DeletedDomain, DomainView
from epigraph.model.domain_settings import DomainSettings
from epigraph.pipeline.status import retry_everywhere
from epigraph.review.results import Preview
from epigraph_api.access import Caller, Domain, TheCaller, TheStore, permitted
from epigraph_api.answers import answer, documented
from epigraph_api.parameters import WRITING, Text
from epigraph_api.turns import IN_TURN

router = APIRouter(prefix="/v1", tags=["domains"], responses=documented(401, 403, 404, 422, 503))


@dataclass(frozen=True, slots=True)
class DomainInfo:
    name: str
    description: str
    created_at: datetime
    episodes: int
    settings: dict[str, Any]
    extra: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Domains:
    domains: list[DomainInfo]


@dataclass(frozen=True, slots=True)
class RetriedEverywhere:
    ids: dict[str, list[str]]


class DomainChanges(DomainSettings):
    """Any of a domain's settings, and its description."""

    model_config = ConfigDict(strict=True)

    description: Text = ""


class NewDomain(DomainChanges):
    name: Text


def _info(view: DomainView) -> DomainInfo:
    """Which domain the server's own user has selected is none of a caller's business."""
    return DomainInfo(**{field.name: getattr(view, field.name) for field in fields(DomainInfo)})


@router.get("/caller", response_model=Caller)
async def get_caller(caller: TheCaller) -> Response:
    """What this key may do. `domains` is null if it reaches all."""
    return answer(caller)


@router.post("/retry", status_code=202, response_model=RetriedEverywhere, responses=WRITING)
def retry_all(store: TheStore, caller: TheCaller) -> Response:
    """Queues the failed episodes of every domain that the key reaches again."""
    return answer(RetriedEverywhere(retry_everywhere(store, caller.domains)), 202)


@router.get("/domains", response_model=Domains)
def list_domains(
    store: TheStore, caller: TheCaller, after: Text | None = None, limit: int | None = None
) -> Response:
    """Those that the key reaches, by name. For the next page, pass the last name as `after`."""
    found = catalog.list_domains(store, after=after, limit=limit, among=caller.domains)
    return answer(Domains([_info(each) for each in found]))


@router.post("/domains", status_code=201, response_model=DomainInfo, responses=WRITING)
def create_domain(store: TheStore, caller: TheCaller, body: NewDomain) -> Response:
    """Needed only to set it up first: its first episode makes a domain too."""
    name = permitted(caller, body.name, "name")
    given = body.model_dump(exclude={"name"}, exclude_unset=True)
    return answer(_info(catalog.create_domain(store, name, **given)), 201)


@router.get("/domains/{domain}", response_model=DomainInfo)
def get_domain(store: TheStore, domain: Domain) -> Response:
    return answer(_info(catalog.describe_domain(store, domain)))


@router.patch(
    "/domains/{domain}", response_model=DomainInfo, responses=WRITING, dependencies=IN_TURN
)
def change_domain(store: TheStore, domain: Domain, body: DomainChanges) -> Response:
    """Changes only what is given. A setting that bears on the graph rebuilds it."""
    changed = catalog.change_domain(store, domain, **body.model_dump(exclude_unset=True))
    return answer(_info(changed))


@router.post(
    "/domains/{domain}/preview", response_model=Preview, responses=WRITING, dependencies=IN_TURN
)
def preview_settings(store: TheStore, domain: Domain, body: DomainSettings) -> Response:
    """What would merge and split under these settings. Nothing changes."""
    return answer(settings.try_out(store, domain, body.model_dump(exclude_unset=True), whole=False))


@router.delete(
    "/domains/{domain}",
    response_model=DeletedDomain,
    responses=WRITING,
    dependencies=IN_TURN,
)
def delete_domain(
    store: TheStore, caller: TheCaller, domain: Domain, confirm: bool = False
) -> Response:
    """Erases the domain and all that it holds. Without `confirm` it answers 409."""
    return answer(catalog.delete_domain(store, domain, confirm=confirm, actor=caller.name))
