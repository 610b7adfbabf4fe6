"""Where an import stands with the Batch API."""

from dataclasses import dataclass
from datetime import datetime

from epigraph.storage import batch_imports, batches
from epigraph.storage.batches import Batch
from epigraph.storage.database import Transaction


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


def batch_progress(tx: Transaction, import_id: int) -> BatchProgress | None:
    """None for an import that makes ordinary calls."""
    if row := batch_imports.find(tx, import_id):
        return BatchProgress(list(map(_view, batches.of_import(tx, import_id))), row.error)
    return None


def _view(batch: Batch) -> BatchView:
    return BatchView(
        id=batch.provider_id,
        status=batch.status or ("abandoned" if batch.state == "deleting" else "preparing"),
        created_at=batch.created_at,
        requests=batch.requests,
        completed=batch.completed,
        failed=batch.failed,
        stored=batch.stored,
        files_deleted=batch.state == "closed",
        error=batch.error,
    )
