"""The merge review queue. A decision is recorded under the caller's key."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from epigraph.review import candidates, comparison, explain, merges, sweep, undo
from epigraph.review.history import MergeHistory, history_page
from epigraph.review.results import Candidates, Comparison, Explanation, MergeEvent, SweepReport
from epigraph_api.access import Domain, TheCaller, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Body, Text, domain_router
from epigraph_api.turns import IN_TURN

router = domain_router("merges")

Part = Annotated[Text | None, Query(description="A part of a name.")]
Confidence = Annotated[float | None, Query(ge=0, le=1)]
Limit = Annotated[int, Query(ge=1, le=10**9)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


class Splitting(Body):
    entity: Text
    episodes: list[Text] = Field(default_factory=list)
    names: list[Text] = Field(default_factory=list)


class Sweeping(Body):
    full: bool = False
    dry_run: bool = False


class Merging(Body):
    entity: Text
    into: Text


@router.get("/merges", response_model=Candidates)
def list_candidates(
    store: TheStore,
    domain: Domain,
    status: Literal["pending", "deferred", "rejected", "merged", "all"] = "pending",
    min_confidence: Confidence = None,
    max_confidence: Confidence = None,
    reason: Text | None = None,
    type: Text | None = None,
    has_conflicts: bool | None = None,
    q: Part = None,
    entity: Text | None = None,
    order: Literal["impact", "confidence"] = "impact",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Response:
    chosen = candidates.CandidateFilter(
        status, min_confidence, max_confidence, reason, type, entity, has_conflicts, q
    )
    return answer(
        candidates.list_candidates(store, domain, chosen, order=order, limit=limit, offset=offset)
    )


@router.post("/merges", response_model=MergeEvent, responses=WRITING, dependencies=IN_TURN)
def merge_entities(store: TheStore, caller: TheCaller, domain: Domain, body: Merging) -> Response:
    """Merges any two entities, each given by id or name."""
    return answer(merges.merge(store, domain, body.entity, body.into, reviewer=caller.name))


@router.get("/merges/history", response_model=MergeHistory)
def list_merge_events(
    store: TheStore,
    domain: Domain,
    entity: Text | None = None,
    q: Part = None,
    automatic: bool | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Response:
    """Merges and decisions, latest first."""
    return answer(
        history_page(store, domain, entity, q=q, automatic=automatic, limit=limit, offset=offset)
    )


@router.get("/merges/{id}", response_model=Comparison)
def compare_candidate(store: TheStore, domain: Domain, id: Text) -> Response:
    """Both sides with their facts and quotes, and what matches and conflicts."""
    return answer(comparison.compare(store, domain, id))


@router.post(
    "/merges/{id}/{choice}", response_model=MergeEvent, responses=WRITING, dependencies=IN_TURN
)
def decide(
    store: TheStore,
    caller: TheCaller,
    domain: Domain,
    id: Text,
    choice: Literal["accept", "reject", "defer", "undo"],
    version: Annotated[Text | None, Query(description="As shown. 409 if it changed.")] = None,
    requeue: Annotated[bool, Query(description="With `undo`: back into the queue.")] = False,
) -> Response:
    """Decides a candidate. `undo` takes its id too, or an event's, such as `m12`."""
    if choice == "undo":
        return answer(undo.undo(store, domain, id, reviewer=caller.name, requeue=requeue))
    return answer(merges.decide(store, domain, id, choice, reviewer=caller.name, version=version))


@router.post("/splits", response_model=MergeEvent, responses=WRITING, dependencies=IN_TURN)
def split_entity(store: TheStore, caller: TheCaller, domain: Domain, body: Splitting) -> Response:
    """Makes another entity of its mentions in these episodes, or under these names."""
    return answer(merges.split(store, domain, **body.model_dump(), reviewer=caller.name))


@router.get("/explanations/{entity:text}", response_model=Explanation)
def explain_entity(
    store: TheStore, domain: Domain, entity: Text, limit: Limit = 50, offset: Offset = 0
) -> Response:
    """Why each mention belongs to the entity."""
    return answer(explain.explain(store, domain, entity, limit=limit, offset=offset))


@router.post("/sweep", response_model=SweepReport, responses=WRITING, dependencies=IN_TURN)
def sweep_domain(store: TheStore, domain: Domain, body: Sweeping | None = None) -> Response:
    """Settles identity now, for what changed since the last sweep or for everything."""
    return answer(sweep.sweep(store, domain, **(body or Sweeping()).model_dump()))
