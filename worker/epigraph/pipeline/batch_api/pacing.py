"""What a batch's outcome means for its import: go on, wait, send less, or make ordinary calls."""

import logging

from epigraph.providers.base import ProviderError, Rejected, Suspended
from epigraph.providers.openai_batches import NoRoom
from epigraph.settings import Settings
from epigraph.storage import batch_imports, batches, parking
from epigraph.storage.batches import Batch
from epigraph.storage.database import Transaction

log = logging.getLogger("epigraph")

MAX_FAILURES = 10
_LONGEST_WAIT_POLLS = 16
# The queue may have been full of others' batches, so a limit is raised again by this much.
_GROWTH = 1.25


def note_progress(tx: Transaction, import_id: int | None) -> None:
    if row := batch_imports.find(tx, import_id):
        limit = row.token_limit and round(row.token_limit * _GROWTH)
        batch_imports.update(tx, row._replace(token_limit=limit, failures=0, error=None), 0)


def note_failure(
    tx: Transaction,
    settings: Settings,
    import_id: int | None,
    error: ProviderError,
    batch: Batch | None = None,
) -> None:
    """Episodes that are in a batch are left to it, even if the import gives up."""
    if (row := batch_imports.find(tx, import_id)) is None:
        return
    row, polls = row._replace(error=str(error)), 1
    if isinstance(error, NoRoom) and batch and batches.has_company(tx, batch):
        row, polls = row._replace(token_limit=batch.estimated_tokens), _LONGEST_WAIT_POLLS
    elif isinstance(error, NoRoom) and batch:
        limit = max(batch.estimated_tokens // 2, 1)
        row = row._replace(token_limit=limit, failures=row.failures + 1)
    elif isinstance(error, Rejected):
        row = row._replace(failures=MAX_FAILURES)
    elif not isinstance(error, Suspended):  # Ordinary calls would fail on a bad key too.
        polls = min(2**row.failures, _LONGEST_WAIT_POLLS)
        row = row._replace(failures=row.failures + 1)
    if row.failures >= MAX_FAILURES:
        log.warning("import %d falls back to ordinary calls: %s", row.import_id, error)
        row = row._replace(error=f"{error}, so ordinary calls are made")
        jobs = parking.unsent(tx, row.domain_id, row.import_id)
        parking.unpark(tx, [job.episode_id for job in jobs], "extract")
    batch_imports.update(tx, row, polls * settings.batch_poll_seconds)
