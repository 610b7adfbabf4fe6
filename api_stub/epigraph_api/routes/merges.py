"""The merge review queue. A decision is recorded under the caller's key."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query, Response

from epigraph.review import candidates, comparison, merges, undo
from epigraph.review import history as merge_history
from epigraph.review.history import MergeEvent
from epigraph_api.access import Domain, TheCaller, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Body, Text, domain_router

router = domain_router("merges")

Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


@dataclass(frozen=True, slots=True)
class MergeHistory:
    events: list[MergeEvent]


class Merging(Body):
    entity: Text
    into: Text


@router.get("/merges", response_model=candidates.Candidates)
def list_candidates(
    store: TheStore,
    domain: Domain,
    status: Literal["pending", "deferred", "rejected", "merged"] = "pending",
    entity: Text | None = None,
    order: Literal["impact", "confidence"] = "impact",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Response:
    chosen = candidates.CandidateFilter(status, entity=entity)
    return answer(
        candidates.list_candidates(store, domain, chosen, order=order, limit=limit, offset=offset)
    )


@router.post("/merges", response_model=MergeEvent, responses=WRITING)
def merge_entities(store: TheStore, caller: TheCaller, domain: Domain, body: Merging) -> Response:
    """Merges any two entities, each given by id or name."""
    return answer(merges.merge(store, domain, body.entity, body.into, reviewer=caller.name))


@router.get("/merges/history", response_model=MergeHistory)
def list_merge_events(
    store: TheStore,
    domain: Domain,
    entity: Text | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Response:
    """Merges and decisions, latest first."""
    events = merge_history.history(store, domain, entity, limit=limit, offset=offset)
    return answer(MergeHistory(events))


@router.get("/merges/{id}", response_model=comparison.Comparison)
def compare_candidate(store: TheStore, domain: Domain, id: Text) -> Response:
    """Both sides with their facts and quotes, and what matches and conflicts."""
    return answer(comparison.compare(store, domain, id))


@router.post("/merges/{id}/{choice}", response_model=MergeEvent, responses=WRITING)
def decide(
    store: TheStore,
    caller: TheCaller,
    domain: Domain,
    id: Text,
    choice: Literal["accept", "reject", "defer", "undo"],
) -> Response:
    """Decides a candidate. `undo` takes its id too, or an event's, such as `m12`."""
    if choice == "undo":
        return answer(undo.undo(store, domain, id, reviewer=caller.name))
    return answer(merges.decide(store, domain, id, choice, reviewer=caller.name))
