"""What callers get from adding episodes and following imports."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from epigraph.storage.results import Failure, Spending


@dataclass(frozen=True, slots=True)
class BatchView:
    # The provider's, once it has the batch.
    id: str | None
    # Preparing, and then the provider's own: validating, in_progress, completed, expired and so on.
    status: str
    created_at: datetime
    requests: int
    completed: int
    failed: int
    # Replies that were of use.
    stored: int
    files_deleted: bool
    error: str | None


@dataclass(frozen=True, slots=True)
class BatchProgress:
    batches: list[BatchView]
    # Why the last try at a batch came to nothing.
    error: str | None


@dataclass(frozen=True, slots=True)
class Blocker:
    reason: str
    # It will not pass by itself.
    is_lasting: bool = True
    kind: Literal["redis", "workers", "model", "outage", "budget", "lock", "import"] = "model"


@dataclass(frozen=True, slots=True)
class Failures:
    failures: list[Failure]
    total: int


@dataclass(frozen=True, slots=True)
class Counts:
    queued: int
    running: int
    done: int
    failed: int

    @property
    def unfinished(self) -> int:
        return self.queued + self.running

    @property
    def total(self) -> int:
        return self.unfinished + self.done + self.failed


@dataclass(frozen=True, slots=True)
class Progress:
    episodes: Counts
    # Paused ones are among the queued; cancelled ones are in no other count.
    paused: int
    cancelled: int
    # The unfinished ones, by stage.
    stages: dict[str, int]
    usage: Spending
    seconds_left: float | None
    failures: list[Failure]
    # Those that are waiting for another attempt.
    retrying: list[Failure]
    blockers: list[Blocker]
    # Those among the queued that wait for the Batch API.
    awaiting_batch: int = field(default=0, kw_only=True)
    # Of `usage`, if the settings give prices.
    cost: float | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class ImportView(Progress):
    id: str
    name: str
    # One of running, done, paused and cancelled.
    state: str
    created_at: datetime
    # Only for `ingest --batch`.
    batch: BatchProgress | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class RecordReceipt:
    id: str
    version: int
    state: str
    outcome: str
    hash: str
