"""The part of the backlog that needs vectors: after a re-embedding, a merge or a forgetting."""

from epigraph.storage import vectors
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store
from epigraph.storage.vectors import Kind

_NEEDS_VECTOR = "kind IN ('chunk', 'entity', 'fact')"
# Fresh rows mostly belong to episodes on their way to `embed`, which would do them a second time.
_IS_DUE = f"""{_NEEDS_VECTOR} AND due_at <= now() - CASE WHEN EXISTS (
    SELECT FROM epigraph.ledger WHERE domain_id = {{0}} AND stage = 'embed' AND state = 'queued'
    UNION ALL
    SELECT FROM epigraph.ledger WHERE domain_id = {{0}} AND stage = 'embed' AND state = 'running'
    ) THEN interval '1 minute' ELSE interval '0' END"""


def due_domain(tx: Transaction, embedder: str) -> int | None:
    """One with vectors to make by this embedder, or with a replaced space to drop."""
    domain_id: int | None = tx.value(
        f"""SELECT s.domain_id FROM epigraph.embedding_spaces s
        WHERE s.is_current AND s.embedder = %(embedder)s AND (
            (SELECT true FROM epigraph.backlog
             WHERE domain_id = s.domain_id AND {_IS_DUE.format("s.domain_id")} LIMIT 1)
            OR (SELECT true FROM epigraph.embedding_spaces
                WHERE domain_id = s.domain_id AND NOT is_current))
        ORDER BY random() LIMIT 1""",
        embedder=embedder,
    )
    return domain_id


def reserve(tx: Transaction, domain_id: int, limit: int, seconds: float) -> dict[Kind, set[int]]:
    """Other workers leave these alone for a while, and take them up if this one dies."""
    wanted: dict[Kind, set[int]] = {kind: set() for kind in vectors.KINDS}
    for kind, target_id in tx.all(
        f"""UPDATE epigraph.backlog SET due_at = now() + make_interval(secs => %(seconds)s)
        WHERE ctid = ANY(ARRAY(
            SELECT ctid FROM epigraph.backlog
            WHERE domain_id = %(domain)s AND {_IS_DUE.format("%(domain)s")}
            LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
        RETURNING kind, target_id""",
        domain=domain_id,
        limit=limit,
        seconds=seconds,
    ):
        wanted[kind].add(target_id)
    return wanted


def drop_replaced_space(store: Store, domain_id: int) -> None:
    """Once the current space has all of its vectors."""
    with store.transaction() as tx:
        was_dropped = tx.run(
            f"""DELETE FROM epigraph.embedding_spaces
            WHERE domain_id = %(domain)s AND NOT is_current AND NOT EXISTS (
                SELECT FROM epigraph.backlog WHERE domain_id = %(domain)s AND {_NEEDS_VECTOR})""",
            domain=domain_id,
        )
    if was_dropped:
        vectors.drop_orphaned_indexes(store.database)
