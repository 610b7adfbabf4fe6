"""What an extractor finds in one chunk. It is untrusted until `grounding` has checked it."""

import re
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from epigraph.model.text import clean

# Why grounding drops something, by cause.
DROP_REASONS = {
    "not_in_text": "the text does not have it",
    "unknown_entity": "it is about someone or something that the text does not have",
    "said_earlier": "only an earlier episode of the thread says it",
    "no_evidence": "only a system or tool message, or a footer, says it",
    "assistant": "it is an assistant's question, guess or word about a user",
    "redacted": "it is about something that was redacted",
    "incomplete": "it lacks a relation or a target",
    "bad_date": "it is not a real date",
    "bad_attribute": "it is not of the attribute's type",
}


class Dropped(NamedTuple):
    """Something in a reply that the text does not bear out."""

    # "names", "facts", "identifiers" or "dates".
    kind: str
    text: str
    cause: str
    reason: str


class _Found(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {
            key: clean(item).strip() if isinstance(item, str) else item
            for key, item in value.items()
            if item is not None
        }


class ExtractedEntity(_Found):
    # Someone or something with no name is called by its owner and a noun: "Ana Holt's daughter".
    name: str = ""
    type: str = "Entity"
    # The same form for one that has a name: Mia is described as "Ana Holt's daughter".
    described_as: str | None = None
    # Tells apart two entities of one name.
    key: str | None = None
    email: str | None = None
    phone: str | None = None
    handle: str | None = None


class ExtractedFact(_Found):
    # An entity's name or key. "I" stands for the speaker.
    source: str = ""
    relation: str = ""
    # An entity's name or key, or else a literal.
    target: str | None = None
    literal: str | None = None
    # An amount that a later one replaces: "20 mg" in (Ana Holt, TAKES, lisinopril).
    value: str | None = None
    # One of FACT_KINDS. Without it, the relation decides.
    kind: str | None = None
    # The wording: one sentence that stands alone.
    fact: str | None = None
    valid_at: str | None = None
    invalid_at: str | None = None
    # It is over, though no date may be given: "left", "no longer", "used to".
    ended: bool = False
    # It is said not to hold: "has no pets".
    denied: bool = False
    # It never held, or never will: "I was wrong", a cancelled plan.
    withdrawn: bool = False
    source_type: str = "mentioned"
    # Which of the chunk's turns says it, counted from 1.
    message: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_status(cls, value: Any) -> Any:
        """A chat model gives the three flags as one `status`."""
        status = value.get("status") if isinstance(value, dict) else None
        return {**value, status: True} if status in ("ended", "denied", "withdrawn") else value

    @field_validator("target", "literal", "value", mode="before")
    @classmethod
    def _truth_as_text(cls, value: Any) -> Any:
        return str(value).lower() if isinstance(value, bool) else value

    @field_validator("message", mode="before")
    @classmethod
    def _only_a_hint(cls, value: Any) -> int | None:
        return int(value) if re.fullmatch(r"[0-9]{1,9}", str(value)) else None


class Extraction(BaseModel):
    entities: list[ExtractedEntity]
    facts: list[ExtractedFact]
