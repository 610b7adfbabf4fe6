"""Corrections of one fact or entity, redaction, and forgetting by a query."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Response

from epigraph.corrections import about, facts, log
from epigraph.corrections.results import Correction, ForgottenAbout
from epigraph.curation import redaction
from epigraph.curation.results import Redacted
from epigraph.review import correction
from epigraph.review.results import EntityCorrection
from epigraph_api.access import Domain, TheCaller, TheStore
from epigraph_api.answers import answer
from epigraph_api.parameters import WRITING, Body, Text, domain_router
from epigraph_api.turns import IN_TURN

router = domain_router("corrections")


@dataclass(frozen=True, slots=True)
class Corrections:
    corrections: list[Correction]


class Trial(Body):
    dry_run: bool = False


class _FactDetails(Trial):
    value: Text | None = None
    valid_at: Text | None = None
    invalid_at: Text | None = None


class NewFact(_FactDetails):
    source: Text
    relation: Text
    target: Text


class FactChanges(_FactDetails):
    target: Text | None = None
    ended: bool = False


class EntityChanges(Trial):
    name: Text | None = None
    type: Text | None = None


class Redacting(Trial):
    text: Text
    confirm: bool = False


class Subject(Body):
    query: Text
    items: list[Text] | None = None


@router.post("/facts", response_model=Correction, responses=WRITING, dependencies=IN_TURN)
def add_fact(store: TheStore, caller: TheCaller, domain: Domain, body: NewFact) -> Response:
    return answer(facts.add_fact(store, domain, **body.model_dump(), actor=caller.name))


@router.patch("/facts/{id}", response_model=Correction, responses=WRITING, dependencies=IN_TURN)
def correct_fact(
    store: TheStore, caller: TheCaller, domain: Domain, id: Text, body: FactChanges
) -> Response:
    """Changes its target, value or dates, or ends it."""
    return answer(facts.correct_fact(store, domain, id, **body.model_dump(), actor=caller.name))


@router.post(
    "/facts/{id}/withdraw", response_model=Correction, responses=WRITING, dependencies=IN_TURN
)
def withdraw_fact(
    store: TheStore, caller: TheCaller, domain: Domain, id: Text, body: Trial | None = None
) -> Response:
    """As never true. Its episodes stay, and what it had ended holds again."""
    dry_run = bool(body and body.dry_run)
    return answer(facts.withdraw_fact(store, domain, id, dry_run=dry_run, actor=caller.name))


@router.patch(
    "/entities/{entity:text}",
    response_model=EntityCorrection,
    responses=WRITING,
    dependencies=IN_TURN,
)
def correct_entity(
    store: TheStore, caller: TheCaller, domain: Domain, entity: Text, body: EntityChanges
) -> Response:
    """Renames or retypes it. Undo it as an event of `/merges/history`."""
    done = correction.correct_entity(store, domain, entity, **body.model_dump(), actor=caller.name)
    return answer(done)


@router.get("/corrections", response_model=Corrections)
def list_corrections(
    store: TheStore,
    domain: Domain,
    limit: Annotated[int, Query(ge=1, le=log.MAX_PAGE)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    """The corrections of facts, latest first."""
    return answer(Corrections(log.list_corrections(store, domain, limit, offset)))


@router.post(
    "/corrections/{id}/undo", response_model=Correction, responses=WRITING, dependencies=IN_TURN
)
def undo_correction(store: TheStore, caller: TheCaller, domain: Domain, id: Text) -> Response:
    return answer(log.undo_correction(store, domain, id, actor=caller.name))


@router.post("/redact", response_model=Redacted, responses=WRITING, dependencies=IN_TURN)
def redact(store: TheStore, caller: TheCaller, domain: Domain, body: Redacting) -> Response:
    """Erases a phrase for good, and so needs `confirm`."""
    return answer(redaction.redact(store, domain, **body.model_dump(), actor=caller.name))


@router.post(
    "/forget-about", response_model=ForgottenAbout, responses=WRITING, dependencies=IN_TURN
)
def forget_about(store: TheStore, caller: TheCaller, domain: Domain, body: Subject) -> Response:
    """Lists the facts and messages about `query`. With the ids of some as `items`, takes those."""
    return answer(about.forget_about(store, domain, **body.model_dump(), actor=caller.name))
