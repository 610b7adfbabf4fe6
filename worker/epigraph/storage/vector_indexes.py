"""HNSW indexes, one for each of the largest sets of vectors: a set is one kind in one space.

Every query and insert on the shared table pays for each index, so their number is capped. A set
without one is scanned exactly.
"""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.storage.database import Database, Transaction
from epigraph.storage.vectors import Kind

# Below these counts an exact scan is quick, and an index would only slow the writes.
INDEX_FROM: dict[Kind, int] = {"entity": 1_000, "chunk": 10_000, "fact": 10_000}
MAX_INDEXES = 64
# To take another's place, a set must be this much larger, so that two never take turns.
_MARGIN = 2
_MAX_DIMENSIONS = 4000
_LOCK_CLASS = 0x65706968


class _Set(NamedTuple):
    space_id: int
    kind: Kind
    dimensions: int


class _Index(NamedTuple):
    name: str
    is_usable: bool
    is_orphaned: bool
    # Its size in bytes stands in for its vectors' count, which would take a scan.
    bytes: int


def name_of(space_id: int, kind: Kind) -> str:
    return f"embeddings_{space_id}_{kind}"


def _stored(tx: Transaction) -> list[_Index]:
    """The smallest first. One that is still being built counts as usable."""
    return tx.rows(
        _Index,
        """SELECT relname AS name,
            indisvalid OR indexrelid IN (SELECT index_relid FROM pg_stat_progress_create_index)
                AS is_usable,
            (SELECT true FROM epigraph.embedding_spaces
             WHERE id = substring(relname, '[0-9]+')::integer) IS NULL AS is_orphaned,
            coalesce(pg_relation_size(indexrelid), 0) AS bytes
        FROM pg_index JOIN pg_class ON oid = indexrelid
        WHERE indrelid = 'epigraph.embeddings'::regclass
            AND relname ~ '^embeddings_[0-9]+_[a-z]+$' ORDER BY bytes""",
    )


def _count(tx: Transaction, space_id: int, kind: str) -> int:
    query = "SELECT count(*) FROM epigraph.embeddings WHERE space_id = %(id)s AND kind = %(kind)s"
    count: int = tx.value(query, id=space_id, kind=kind)
    return count


def _large_sets(tx: Transaction, space_ids: Collection[int], indexed: set[str]) -> list[_Set]:
    # With one large space in the statistics, Postgres would scan the table for each small one.
    tx.run("SET LOCAL enable_seqscan = off")
    return tx.rows(
        _Set,
        f"""SELECT s.id AS space_id, wanted.kind, s.dimensions FROM epigraph.embedding_spaces s,
            unnest(%(kinds)s::text[], %(counts)s::integer[]) wanted (kind, count)
        WHERE s.id = ANY(%(ids)s::integer[]) AND s.dimensions <= {_MAX_DIMENSIONS} AND CASE
            WHEN 'embeddings_' || s.id || '_' || wanted.kind <> ALL(%(indexed)s::text[]) THEN (
                SELECT true FROM epigraph.embeddings WHERE space_id = s.id AND kind = wanted.kind
                OFFSET wanted.count LIMIT 1) END""",
        ids=set(space_ids),
        kinds=list(INDEX_FROM),
        counts=list(INDEX_FROM.values()),
        indexed=indexed,
    )


def maintain(database: Database, space_ids: Collection[int] = ()) -> bool:
    """Drops useless indexes, and indexes the large sets of these spaces, while writes go on.

    One worker at a time does it: False if there was something to do and another was at it.
    """
    with database.transaction() as tx:
        stored = _stored(tx)
        usable = {each.name for each in stored if each.is_usable and not each.is_orphaned}
        large = _large_sets(tx, space_ids, usable) if space_ids else []
    if not large and len(usable) == len(stored) <= MAX_INDEXES:
        return True
    # The guard's open transaction holds the lock and no snapshot, so the build need not wait on it.
    with database.transaction(lock_seconds=None) as guard, database.autocommit() as tx:
        if not guard.value(f"SELECT pg_try_advisory_xact_lock({_LOCK_CLASS}, 0)"):
            return False
        guard.run("SHOW jit")  # Closes the portal of the query before, and with it its snapshot.
        for each in _stored(tx):
            if each.is_orphaned or not each.is_usable:  # The latter is an interrupted build.
                _drop(tx, each.name)
        for each in _stored(tx)[:-MAX_INDEXES]:
            _drop(tx, each.name)
        for wanted in large:
            _build(tx, wanted, database.vector_schema)
    return True


def _drop(tx: Transaction, name: str) -> None:
    tx.run(f"DROP INDEX CONCURRENTLY IF EXISTS epigraph.{name}")


def _build(tx: Transaction, wanted: _Set, schema: str | None) -> None:
    name, stored = name_of(wanted.space_id, wanted.kind), _stored(tx)
    if any(each.name == name for each in stored):
        return
    if len(stored) >= MAX_INDEXES:
        _, space_id, kind = stored[0].name.split("_")
        if _count(tx, wanted.space_id, wanted.kind) < _MARGIN * _count(tx, int(space_id), kind):
            return
        _drop(tx, stored[0].name)
    schema = str(schema).replace("%", "%%")
    tx.run(
        f"""CREATE INDEX CONCURRENTLY {name} ON epigraph.embeddings USING hnsw
            ((vector::{schema}.halfvec({wanted.dimensions})) {schema}.halfvec_cosine_ops)
        WHERE space_id = {wanted.space_id} AND kind = '{wanted.kind}'"""
    )
