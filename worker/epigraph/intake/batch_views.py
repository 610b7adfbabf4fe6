"""Where an import stands with the Batch API."""

from epigraph.intake.results import BatchProgress, BatchView
from epigraph.storage import batch_imports, batches
from epigraph.storage.batches import Batch
from epigraph.storage.database import Transaction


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
