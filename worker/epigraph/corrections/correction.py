"""What a correction did, or would do."""

from dataclasses import dataclass, field
from datetime import datetime

from epigraph.search.facts import FactView


@dataclass(frozen=True, slots=True)
class Correction:
    # None in a dry run.
    id: str | None
    # withdraw, correct or add.
    kind: str
    at: datetime
    actor: str | None
    dry_run: bool
    summary: str
    # The facts that it takes back or ends, and those that it states or lets hold again.
    removed: list[FactView] = field(default_factory=list)
    added: list[FactView] = field(default_factory=list)
