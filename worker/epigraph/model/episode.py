"""The shape of an episode."""

from datetime import date, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from epigraph.model.dates import date_literal, parse_instant, parse_period
from epigraph.model.vocabulary import DATE_RELATIONS, SourceType, Vocabulary, relation_name

MAX_MESSAGES = 200_000
MAX_ENTITIES = 10_000
MAX_FACTS = 20_000
MAX_NAME_LENGTH = 500
MAX_RELATION_LENGTH = 100
MAX_LITERAL_LENGTH = 10_000
RECORD_FIELDS = ("topic", "context", "decisions", "rationale")
_BUILT_IN = Vocabulary()


def _blank_as_none(value: Any) -> Any:
    return value.strip() or None if isinstance(value, str) else value


def _stripped(value: Any) -> Any:
    """Pydantic's own stripping leaves separators that Python takes for white space."""
    return value.strip() if isinstance(value, str) else value


def _optional_instant(value: Any) -> datetime | None:
    return None if _blank_as_none(value) is None else parse_instant(value)


def _optional_period(value: Any) -> str | None:
    if _blank_as_none(value) is None:
        return None
    return parse_period(value.isoformat() if isinstance(value, date) else str(value)).text


def _has_words(relation: str) -> str:
    if not 0 < len(relation_name(relation)) <= MAX_RELATION_LENGTH:
        raise ValueError(f"needs from 1 to {MAX_RELATION_LENGTH} letters or digits")
    return relation


Name = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_NAME_LENGTH), BeforeValidator(_stripped)
]
OptionalName = Annotated[Name | None, BeforeValidator(_blank_as_none)]
Instant = Annotated[datetime | None, BeforeValidator(_optional_instant)]
PeriodText = Annotated[str | None, BeforeValidator(_optional_period)]


class _Shape(BaseModel):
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


class Speaker(_Shape):
    name: OptionalName = None
    email: OptionalName = None
    phone: OptionalName = None
    handle: OptionalName = None

    @classmethod
    def _from_other_forms(cls, value: Any) -> Any:
        return {"name": value} if type(value) in (str, int) else value

    @property
    def label(self) -> str | None:
        return self.name or self.email or self.handle or self.phone


class Message(_Shape):
    speaker: Speaker | None = None
    text: str
    at: Instant = None
    to: list[Speaker] = Field(default_factory=list, max_length=MAX_ENTITIES)

    @classmethod
    def _from_other_forms(cls, value: Any) -> Any:
        """Chat APIs write `role`, `name` and `content`, which may be a list of parts or null."""
        if not isinstance(value, dict) or not ("role" in value or "content" in value):
            return value
        content = value.get("content")
        if isinstance(content, list):
            parts = (part.get("text") if isinstance(part, dict) else part for part in content)
            content = "\n".join(part for part in parts if isinstance(part, str))
        speaker = value.get("speaker") or value.get("name") or value.get("role")
        text = next((each for each in (value.get("text"), content) if each is not None), "")
        return {**value, "speaker": speaker, "text": text}


class SuppliedEntity(_Shape):
    name: Name
    type: Annotated[Name, BeforeValidator(lambda value: _stripped(value) or "Entity")] = "Entity"
    key: OptionalName = None
    email: OptionalName = None
    phone: OptionalName = None
    handle: OptionalName = None


class SuppliedFact(_Shape):
    source: Name
    relation: Annotated[Name, AfterValidator(_has_words)]
    target: Annotated[
        str,
        StringConstraints(min_length=1, max_length=MAX_LITERAL_LENGTH),
        BeforeValidator(_stripped),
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


class Episode(_Shape):
    """Something said or written. Fields that are not listed here are kept as they came."""

    id: Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_LENGTH)] | None = None
    occurred_at: Instant = None
    channel: OptionalName = None
    thread: OptionalName = None
    title: Annotated[str, StringConstraints(max_length=2000)] | None = None
    tags: list[Name] = Field(default_factory=list, max_length=1000)
    path: OptionalName = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    content: str | None = None
    messages: list[Message] = Field(default_factory=list, max_length=MAX_MESSAGES)
    entities: list[SuppliedEntity] = Field(default_factory=list, max_length=MAX_ENTITIES)
    facts: list[SuppliedFact] = Field(default_factory=list, max_length=MAX_FACTS)

    topic: str | None = None
    context: str | None = None
    decisions: Annotated[
        list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
    ] = Field(default_factory=list)
    rationale: str | None = None

    @property
    def is_supplied(self) -> bool:
        """The producer gave the entities or facts, so no model is called."""
        return bool(self.entities or self.facts)

    @property
    def stated_time(self) -> datetime | None:
        return self.occurred_at or next((each.at for each in self.messages if each.at), None)
