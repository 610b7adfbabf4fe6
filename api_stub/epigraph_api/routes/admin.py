"""What only an administrator's key may do: keys, and the templates of new domains."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Depends, Response

from epigraph.domains import keys, templates
from epigraph.domains.results import Key, NewKey, Template
from epigraph_api.access import TheStore, require_administrator
from epigraph_api.answers import answer, documented
from epigraph_api.parameters import WRITING, Body, Text

router = APIRouter(
    prefix="/v1",
    tags=["administration"],
    responses=documented(401, 403, 404, 422, 503),
    dependencies=[Depends(require_administrator)],
)


@dataclass(frozen=True, slots=True)
class Keys:
    keys: list[Key]


@dataclass(frozen=True, slots=True)
class Templates:
    templates: list[Template]


class KeyToMake(Body):
    name: Text = ""
    domains: list[Text] | None = None
    access: keys.Access = "write"


class TemplateToSet(Body):
    settings: dict[str, Any]
    prefix: Text = ""


@router.get("/keys", response_model=Keys)
def list_keys(store: TheStore, domain: Text | None = None) -> Response:
    """All of them, or those that reach `domain`, without their secrets."""
    return answer(Keys(keys.list_keys(store, domain)))


@router.post("/keys", status_code=201, response_model=NewKey, responses=WRITING)
def create_key(store: TheStore, body: KeyToMake) -> Response:
    """The secret is in this answer alone. With `domains` left out, the key reaches all."""
    return answer(keys.create(store, body.name, body.domains, body.access), 201)


@router.delete("/keys/{id}", response_model=Key, responses=WRITING)
def revoke_key(store: TheStore, id: Text) -> Response:
    return answer(keys.revoke(store, id))


@router.get("/templates", response_model=Templates)
def list_templates(store: TheStore) -> Response:
    return answer(Templates(templates.list_templates(store)))


@router.put("/templates", response_model=Template, responses=WRITING)
def set_template(store: TheStore, body: TemplateToSet) -> Response:
    """For new domains whose names begin with `prefix`. Empty `settings` remove it."""
    return answer(templates.set_template(store, body.settings, body.prefix))
