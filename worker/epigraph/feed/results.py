"""What callers get from reading the change feed."""

from dataclasses import dataclass
from datetime import datetime

from epigraph.search.results import FactView


@dataclass(frozen=True, slots=True)
class Change:
    """`type` says what happened then. Everything else is as it is now, or None if it is gone."""

    cursor: str
    type: str
    at: datetime
    domain: str | None
    fact_id: str | None
    fact: FactView | None
    episode: str | None
    entity: str | None
    other_entity: str | None


@dataclass(frozen=True, slots=True)
class Changes:
    changes: list[Change]
    # Pass it as `after`, even when there were no changes.
    cursor: str
    has_more: bool
