"""Adds to the OpenAPI document what FastAPI cannot read from the routes."""

from functools import cache
from typing import Any

from fastapi import FastAPI

from epigraph.model.episode import Episode
from epigraph.storage.results import Spending
from epigraph_api.guard import HEALTH_PATHS

EPISODE = {"$ref": "#/components/schemas/Episode"}


def json_body(schema: dict[str, Any], example: object) -> dict[str, Any]:
    """Describes a body that the route leaves to its operation to check."""
    content = {"application/json": {"schema": schema, "example": example}}
    return {"requestBody": {"required": True, "content": content}}


def complete(app: FastAPI) -> None:
    generate = app.openapi

    @cache
    def document() -> dict[str, Any]:
        found = generate()
        found["components"]["schemas"] |= _episode_schemas()
        # Pydantic takes a named tuple for an array.
        found["components"]["schemas"]["Spending"] = {
            "type": "object",
            "properties": {name: {"type": "integer"} for name in Spending._fields},
            "required": list(Spending._fields),
        }
        found["components"]["securitySchemes"] = {
            "key": {
                "type": "http",
                "scheme": "bearer",
                "description": "From `epigraph keys create`. Needed once any key has been made.",
            }
        }
        found["security"] = [{"key": []}, {}]
        for path in HEALTH_PATHS:
            found["paths"][path]["get"]["security"] = []
        return found

    app.openapi = document  # type: ignore[method-assign]


def _episode_schemas() -> dict[str, Any]:
    episode = Episode.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas: dict[str, Any] = {**episode.pop("$defs"), "Episode": episode}
    # The other forms that `Episode` reads, which its field types do not show.
    schemas["Speaker"] = {"anyOf": [{"type": "string"}, schemas["Speaker"]]}
    message = schemas["Message"]
    del message["required"]
    message["description"] = "Has `text`, or a chat API's `role`, `name` and `content`."
    for instant in (episode["properties"]["occurred_at"], message["properties"]["at"]):
        instant["anyOf"] = [{"type": "string"}, {"type": "number"}, {"type": "null"}]
        instant["description"] = "An ISO 8601 date or time, or Unix time."
    return schemas
