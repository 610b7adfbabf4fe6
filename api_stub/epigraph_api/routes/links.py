"""Links between episodes, and references across domains. A key sees only its own domains."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Response

from epigraph.curation import links, traversal
from epigraph.curation.results import Traversal
from epigraph.model.links import DEFAULT_TYPE
from epigraph_api.access import Domain, TheCaller, TheStore, permitted
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Body, Text, domain_router

router = domain_router("links")


class NewLink(Body):
    source: Text
    target: Text
    type: Text = DEFAULT_TYPE
    strength: float = 1.0


class NewReference(Body):
    source: Text
    target_domain: Text
    target: Text
    description: Text | None = None
    bidirectional: bool = False


@dataclass(frozen=True, slots=True)
class Unlinked:
    removed: int


@router.get("/links", response_model=Traversal)
def traverse(
    store: TheStore,
    caller: TheCaller,
    domain: Domain,
    episode: Text,
    depth: Annotated[int, Query(ge=0, le=traversal.MAX_DEPTH)] = 2,
    type: Annotated[
        list[Text] | None, Query(description="Follow only links of these types.")
    ] = None,
    min_strength: Annotated[float, Query(ge=0, le=1)] = 0,
    within: Annotated[list[Text] | None, Query(description="Enter only these domains.")] = None,
    limit: Annotated[int, Query(ge=1, le=traversal.MAX_LIMIT)] = 100,
) -> Response:
    """The episodes that links and references lead to from this one."""
    reach = caller.domains if within is None else list(filter(caller.reaches, within))
    return answer(
        traversal.traverse(
            store,
            domain,
            episode,
            depth=depth,
            types=type or (),
            min_strength=min_strength,
            within=reach,
            limit=limit,
        )
    )


@router.post("/links", response_model=links.Link, responses=WRITING)
def link(store: TheStore, domain: Domain, body: NewLink) -> Response:
    return answer(links.link(store, domain, **body.model_dump()))


@router.post("/references", response_model=links.CrossReference, responses=WRITING)
def refer(store: TheStore, caller: TheCaller, domain: Domain, body: NewReference) -> Response:
    """Links to an episode of another domain. The key must reach both."""
    permitted(caller, body.target_domain, "target_domain")
    return answer(links.refer(store, domain, **body.model_dump()))


@router.delete("/links", response_model=Unlinked, responses=WRITING)
def unlink(
    store: TheStore,
    caller: TheCaller,
    domain: Domain,
    source: Text,
    target: Text,
    type: Text | None = None,
    target_domain: Text | None = None,
) -> Response:
    """Removes the links from source to target, or with `target_domain` the reference."""
    if target_domain is not None:
        permitted(caller, target_domain, "target_domain")
    removed = links.unlink(store, domain, source, target, type=type, target_domain=target_domain)
    return answer(Unlinked(removed))
