"""The imports that use the Batch API, and when each may make its next batch."""

from typing import NamedTuple

from epigraph.storage import batches
from epigraph.storage.claims import MAY_EXTRACT, Claimant
from epigraph.storage.database import Transaction

_COLUMNS = "import_id, domain_id, token_limit, failures, error"
_IN_SECONDS = "now() + make_interval(secs => %(seconds)s)"
# The provider refuses a batch only after validating it, so the next waits for that verdict. After a
# refusal for size, an import has one batch at a time.
_DUE = f"""FROM epigraph.batch_imports head WHERE due_at <= now() AND {MAY_EXTRACT} AND (
    SELECT true FROM epigraph.batches WHERE domain_id = head.domain_id AND {batches.UNREAD}
        AND (state = 'uploading' OR import_id = head.import_id AND (
            coalesce(status, 'validating') = 'validating' OR head.token_limit IS NOT NULL))
    LIMIT 1) IS NULL"""


class BatchImport(NamedTuple):
    import_id: int
    domain_id: int
    token_limit: int | None
    # Batches in a row that brought nothing.
    failures: int
    error: str | None


def start(tx: Transaction, domain_id: int, import_id: int, wait_seconds: float = 0) -> None:
    """Call it after parking episodes, in the same transaction."""
    tx.run(
        f"""INSERT INTO epigraph.batch_imports (import_id, domain_id, due_at)
        VALUES (%(id)s, %(domain)s, {_IN_SECONDS})
        ON CONFLICT (import_id) DO UPDATE SET due_at = excluded.due_at, failures = 0""",
        id=import_id,
        domain=domain_id,
        seconds=wait_seconds,
    )


def find(tx: Transaction, import_id: int | None) -> BatchImport | None:
    query = f"SELECT {_COLUMNS} FROM epigraph.batch_imports WHERE import_id = %(id)s"
    return tx.row(BatchImport, query, id=import_id)


def claim(tx: Transaction, claimant: Claimant, wait_seconds: float) -> BatchImport | None:
    return tx.row(
        BatchImport,
        f"""UPDATE epigraph.batch_imports SET due_at = {_IN_SECONDS} WHERE import_id = (
            SELECT import_id {_DUE} ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING {_COLUMNS}""",
        extractor=claimant.extractor,
        seconds=wait_seconds,
    )


def update(tx: Transaction, row: BatchImport, wait_seconds: float | None) -> None:
    """With no `wait_seconds` it is not looked at again until `start`."""
    tx.run(
        f"""UPDATE epigraph.batch_imports SET due_at = {_IN_SECONDS},
            token_limit = %(token_limit)s, failures = %(failures)s, error = %(error)s
        WHERE import_id = %(import_id)s""",
        seconds=wait_seconds,
        **row._asdict(),
    )


def is_busy(tx: Transaction) -> bool:
    """Whether any import or batch is unfinished. It costs a small part of what `is_due` does."""
    is_found: bool = tx.value(
        """SELECT (SELECT min(due_at) FROM epigraph.batch_imports) IS NOT NULL
        OR (SELECT min(due_at) FROM epigraph.batches WHERE state <> 'closed') IS NOT NULL"""
    )
    return is_found


def is_due(tx: Transaction, claimant: Claimant, server: str) -> bool:
    """Whether this worker has a batch to make, or one to look after."""
    return is_busy(tx) and bool(
        tx.value(
            f"SELECT coalesce((SELECT true {_DUE} LIMIT 1), (SELECT true {batches.DUE} LIMIT 1))",
            extractor=claimant.extractor,
            worker=claimant.worker_id,
            server=server,
        )
    )
