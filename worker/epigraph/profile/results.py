"""What callers get from asking for a profile."""

from dataclasses import dataclass

from epigraph.identity.results import EntityView
from epigraph.search.results import FactView


@dataclass(frozen=True, slots=True)
class UserProfile:
    """`entity` is None, and the rest empty, while a domain has no owner."""

    entity: EntityView | None
    text: str
    tokens: int
    # The facts in `text`, with their sources.
    sections: dict[str, list[FactView]]
