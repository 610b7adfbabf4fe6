"""The shape of an episode."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
)

from epigraph.model.fields import MAX_NAME_LENGTH, Instant, Name, OptionalName, Shape
from epigraph.model.roles import Role, role_of
from epigraph.model.supplied import SuppliedEntity, SuppliedFact

MAX_MESSAGES = 200_000
MAX_ENTITIES = 10_000
MAX_FACTS = 20_000
RECORD_FIELDS = ("topic", "context", "decisions", "rationale")


class Speaker(Shape):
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

    @property
    def kind(self) -> str | None:
        """A mailing list is a "list", and a program a "bot". A person has none."""
        written = (self.model_extra or {}).get("kind")
        return written if written in ("list", "bot") else None


class Message(Shape):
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
        role = None if value.get("role") == "notice" else value.get("role")
        speaker = value.get("speaker") or value.get("name") or role
        text = next((each for each in (value.get("text"), content) if each is not None), "")
        return {**value, "speaker": speaker, "text": text}

    @property
    def chat_role(self) -> Role:
        label = self.speaker.label if self.speaker else None
        return role_of(label, (self.model_extra or {}).get("role"))


class Episode(Shape):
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
