"""The entities and facts that a producer can supply with an episode."""

from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from epigraph.model.dates import date_literal, parse_period
from epigraph.model.fields import Name, OptionalName, PeriodText, Shape, stripped
from epigraph.model.vocabulary import DATE_RELATIONS, SourceType, Vocabulary, relation_name

MAX_RELATION_LENGTH = 100
MAX_LITERAL_LENGTH = 10_000
_BUILT_IN = Vocabulary()


def _has_words(relation: str) -> str:
    if not 0 < len(relation_name(relation)) <= MAX_RELATION_LENGTH:
        raise ValueError(f"needs from 1 to {MAX_RELATION_LENGTH} letters or digits")
    return relation


class SuppliedEntity(Shape):
    name: Name
    type: Annotated[Name, BeforeValidator(lambda value: stripped(value) or "Entity")] = "Entity"
    key: OptionalName = None
    email: OptionalName = None
    phone: OptionalName = None
    handle: OptionalName = None


class SuppliedFact(Shape):
    source: Name
    relation: Annotated[Name, AfterValidator(_has_words)]
    target: Annotated[
        str,
        StringConstraints(min_length=1, max_length=MAX_LITERAL_LENGTH),
        BeforeValidator(stripped),
    ]
    fact: Annotated[str, StringConstraints(max_length=MAX_LITERAL_LENGTH)] | None = None
    valid_at: PeriodText = None
    invalid_at: PeriodText = None
    ended: bool = False
    source_type: SourceType = "mentioned"

    @field_validator("target")
    @classmethod
    def _is_a_real_date(cls, target: str, info: ValidationInfo) -> str:
        if _BUILT_IN.spelling(info.data.get("relation", "")).relation in DATE_RELATIONS:
            date_literal(target)
        return target

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if ends_before_it_starts(self.valid_at, self.invalid_at):
            raise ValueError(f"invalid_at {self.invalid_at} is before valid_at {self.valid_at}")
        return self


def ends_before_it_starts(valid_at: str | None, invalid_at: str | None) -> bool:
    if valid_at is None or invalid_at is None:
        return False
    return parse_period(invalid_at).end <= parse_period(valid_at).start
