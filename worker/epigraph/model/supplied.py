"""The entities and facts that a producer can supply with an episode."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from epigraph.errors import InvalidInput
from epigraph.model.dates import date_literal, parse_period
from epigraph.model.fields import Name, OptionalName, PeriodText, Shape, stripped
from epigraph.model.vocabulary import (
    DATE_RELATIONS,
    SourceType,
    Vocabulary,
    attribute_relation,
    relation_name,
)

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
    attributes: Any = Field(None, description="An object. Each of its entries becomes a fact.")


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
    # Producers used these names freely before they had a meaning, so no value is refused.
    value: Any = Field(None, description="Text or a number that a later one replaces: 20 mg.")
    kind: Any = Field(None, description="state, preference, event, plan or instruction.")
    denied: Any = Field(False, description="True if it is said not to hold.")
    withdrawn: Any = Field(False, description="True if it never held, or is cancelled.")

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


def value_text(value: object) -> str | None:
    """None for what is neither text, a number nor a truth value."""
    if not isinstance(value, str | int | float):
        return None
    return (value.strip() if isinstance(value, str) else json.dumps(value))[
        :MAX_LITERAL_LENGTH
    ] or None


def attribute_facts(entity: SuppliedEntity) -> Iterator[SuppliedFact]:
    """A list or an object is one value, written as JSON."""
    for name, given in _attributes(entity):
        is_nested = isinstance(given, list | dict) and given
        text = value_text(
            json.dumps(given, ensure_ascii=False, sort_keys=True) if is_nested else given
        )
        if text and relation_name(name):
            yield SuppliedFact.model_construct(
                source=entity.key or entity.name,
                relation=attribute_relation(name)[:MAX_RELATION_LENGTH],
                target=text,
                fact=f"{entity.name}'s {relation_name(name).replace('_', ' ').lower()} is {text}",
                value=text,
                kind="state",
            )


def check_attributes(entities: Sequence[SuppliedEntity], vocabulary: Vocabulary) -> None:
    """Raises InvalidInput for a value that is not of its attribute's declared type."""
    for index, entity in enumerate(entities if vocabulary.entity_types else ()):
        for name, given in _attributes(entity):
            declared = vocabulary.attribute(vocabulary.entity_type(entity.type), name)
            try:
                if declared and given is not None:
                    declared.checked(given)
            except ValueError as error:
                raise InvalidInput(str(error), f"entities[{index}].attributes.{name}") from None


def _attributes(entity: SuppliedEntity) -> Iterable[tuple[str, Any]]:
    return entity.attributes.items() if isinstance(entity.attributes, dict) else ()


def ends_before_it_starts(valid_at: str | None, invalid_at: str | None) -> bool:
    if valid_at is None or invalid_at is None:
        return False
    return parse_period(invalid_at).end <= parse_period(valid_at).start
