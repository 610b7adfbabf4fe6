"""An entity as one episode names it."""

from dataclasses import dataclass, field
from typing import Any, Literal

Origin = Literal["speaker", "recipient", "supplied", "extracted"]


@dataclass(slots=True)
class Mention:
    """One entity as one episode names it. `name` is empty for a bare email, phone or handle."""

    slot: int
    name: str
    type: str
    origin: Origin
    key: str | None = None
    # Identifiers that the producer gave, by kind, as written.
    given: dict[str, str] = field(default_factory=dict)
    count: int = 0


def mention_row(mention: Mention, domain_id: int) -> dict[str, Any]:
    """The columns that `resolve` stores of it."""
    return {
        "slot": mention.slot,
        "name": mention.name,
        "type": mention.type,
        "origin": mention.origin,
        "key": mention.key,
        "given": mention.given,
        "count": max(mention.count, 1),
    }
