"""What callers get from corrections."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from epigraph.search.results import FactView


@dataclass(frozen=True, slots=True)
class Item:
    """A fact, or the sentences of one message that are about it."""

    # A message's id changes with its text, so only what was shown can be confirmed.
    id: str
    kind: Literal["fact", "message"]
    # A message has none once it is erased.
    text: str | None
    episode: str | None = None
    message: int | None = None


@dataclass(frozen=True, slots=True)
class ForgottenAbout:
    """`read_again` is the episodes that are queued, and are out of view until they are done."""

    items: list[Item]
    # Nothing had the query's words, so these are only the nearest in meaning.
    is_guess: bool
    dry_run: bool
    read_again: list[str]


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
