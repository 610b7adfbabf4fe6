"""What callers get from updating, forgetting, linking and auditing."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from epigraph.search.results import FactView


@dataclass(frozen=True, slots=True)
class AuditEntry:
    """`number` is the episode's sequence number. Once it is erased, `episode` is None."""

    at: datetime
    action: str
    actor: str | None
    number: int | None
    episode: str | None
    details: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Retention:
    days: int | None
    episodes: int | None
    erases: bool


@dataclass(frozen=True, slots=True)
class Capacity:
    domain: str
    # Of the episodes that are not forgotten. `tokens` is an estimate for their latest text.
    episodes: int
    entities: int
    facts: int
    tokens: int
    # Of all that is stored: earlier versions and softly forgotten episodes too.
    versions: int
    bytes: int
    # Of every table and index, for all domains together.
    database_bytes: int
    retention: Retention
    soft_delete: bool
    # Those that can be restored now, and those that were ever erased.
    soft_deleted: int
    hard_deleted: int


@dataclass(frozen=True, slots=True)
class ForgottenEpisode:
    """One that was hidden already has no `title` or `excerpt`."""

    id: str
    number: int
    occurred_at: datetime
    title: str | None
    excerpt: str | None


@dataclass(frozen=True, slots=True)
class Forgotten:
    """What went, or on a dry run what would. `remaining` is the log's size without them.

    `read_again` is the episodes whose extractor had been shown one of them, and are now queued.
    """

    episodes: list[ForgottenEpisode]
    hard: bool
    dry_run: bool
    remaining: int
    read_again: list[str]
    # For the selector `fact:ID`: what was withdrawn, the correction that did it, and the facts
    # that it had ended.
    facts: list[FactView] = field(default_factory=list)
    correction: str | None = None
    holding_again: list[FactView] = field(default_factory=list)

    @property
    def needs_confirming(self) -> bool:
        return len(self.episodes) > (0 if self.hard else 1)


@dataclass(frozen=True, slots=True)
class Restored:
    restored: list[str]
    not_forgotten: list[str]
    remaining: int


@dataclass(frozen=True, slots=True)
class Link:
    source: str
    target: str
    type: str
    strength: float
    created_at: datetime
    extra: dict[str, Any]


@dataclass(frozen=True, slots=True)
class CrossReference:
    source: str
    target_domain: str
    target: str
    description: str | None
    bidirectional: bool
    created_at: datetime
    extra: dict[str, Any]


@dataclass(frozen=True, slots=True)
class RedactedEpisode:
    """Only a dry run gives an `excerpt`, and none for an episode that is forgotten."""

    id: str
    number: int
    occurred_at: datetime
    # In all of its versions. With none, only an extractor's reply had the phrase.
    occurrences: int
    excerpt: str | None


@dataclass(frozen=True, slots=True)
class Redacted:
    """`read_again` is the episodes that are queued, and are out of view until they are done.

    An id is never changed: `ids_left` lists those that hold the phrase.
    """

    episodes: list[RedactedEpisode]
    occurrences: int
    dry_run: bool
    read_again: list[str]
    ids_left: list[str]


@dataclass(frozen=True, slots=True)
class Reached:
    domain: str
    id: str
    depth: int
    occurred_at: datetime
    title: str | None
    excerpt: str | None


@dataclass(frozen=True, slots=True)
class Step:
    """A link, which has a type and a strength, or a reference, which has neither."""

    source_domain: str
    source: str
    target_domain: str
    target: str
    type: str | None
    strength: float | None
    description: str | None
    bidirectional: bool


@dataclass(frozen=True, slots=True)
class Traversal:
    """Nearest first, and at one depth by the strength of the link that led there."""

    episodes: list[Reached]
    links: list[Step]
    truncated: bool


@dataclass(frozen=True, slots=True)
class Updated:
    """`changed` names the fields that differ. With none, no version was appended."""

    id: str
    version: int
    changed: list[str]
    # The facts that the episode stated until it was given others.
    replaced_facts: list[str] = field(default_factory=list)
    # What the update does that its author may not expect.
    notes: list[str] = field(default_factory=list)

    @property
    def message(self) -> str:
        if not self.changed:
            return (
                f"Episode {self.id!r} has these values already; it stays at version {self.version}."
            )
        told = f"Updated {', '.join(self.changed)} of {self.id!r}; it is at version {self.version}."
        return " ".join([told, *self.notes])
