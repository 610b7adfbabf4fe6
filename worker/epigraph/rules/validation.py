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
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "model_type":
            reason = "Input should be an object"
        raise InvalidInput(reason[0].lower() + reason[1:], field_path(problem["loc"])) from None


def field_path(location: tuple[int | str, ...]) -> str | None:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return "".join(steps).removeprefix(".") or None
