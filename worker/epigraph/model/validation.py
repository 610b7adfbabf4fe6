"""Turns pydantic's findings into one error that names the field."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from epigraph.errors import InvalidInput

Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], value: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        message = "Input should be an object" if problem["type"] == "model_type" else problem["msg"]
        reason = (message[0].lower() + message[1:]).removeprefix("value error, ")
        raise InvalidInput(reason, field_path(problem["loc"])) from None


def field_path(location: tuple[int | str, ...]) -> str | None:
    steps = (f"[{step}]" if isinstance(step, int) else f".{_shown(step)}" for step in location)
    return "".join(steps).removeprefix(".") or None


def _shown(key: str) -> str:
    """A key is the producer's text, and an error is one short line."""
    return key[:60] if key.isprintable() else repr(key[:60])
