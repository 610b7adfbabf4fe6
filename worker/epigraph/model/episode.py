"""The shape of an episode."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
)

from epigraph.model.chat_apis import as_message, tool_results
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
        return as_message(value) if isinstance(value, dict) else value

    @property
    def tool_text(self) -> str:
        return tool_results((self.model_extra or {}).get("content"))

    @property
    def chat_role(self) -> Role:
        extra = self.model_extra or {}
        if not self.text.strip() and self.tool_text:
            return "tool"
        # LangChain writes the role as `type`.
        written = extra.get("role") or (None if self.speaker else extra.get("type"))
        return role_of(self.speaker.label if self.speaker else None, written)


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
