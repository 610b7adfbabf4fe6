"""The field types and the base class that the parts of an episode share."""

from datetime import date, datetime
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    model_validator,
)

from epigraph.model.dates import parse_instant, parse_period

MAX_NAME_LENGTH = 500


def _blank_as_none(value: Any) -> Any:
    return value.strip() or None if isinstance(value, str) else value


def stripped(value: Any) -> Any:
    """Pydantic's own stripping leaves separators that Python takes for white space."""
    return value.strip() if isinstance(value, str) else value


def _optional_instant(value: Any) -> datetime | None:
    return None if _blank_as_none(value) is None else parse_instant(value)


def _optional_period(value: Any) -> str | None:
    if _blank_as_none(value) is None:
        return None
    return parse_period(value.isoformat() if isinstance(value, date) else str(value)).text


Name = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_NAME_LENGTH), BeforeValidator(stripped)
]
OptionalName = Annotated[Name | None, BeforeValidator(_blank_as_none)]
Instant = Annotated[datetime | None, BeforeValidator(_optional_instant)]
PeriodText = Annotated[str | None, BeforeValidator(_optional_period)]


class Shape(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        value = cls._from_other_forms(value)
        if isinstance(value, dict) and None in value.values():
            return {key: item for key, item in value.items() if item is not None}
        return value

    @classmethod
    def _from_other_forms(cls, value: Any) -> Any:
        return value
