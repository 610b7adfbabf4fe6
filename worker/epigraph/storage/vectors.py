"""Vectors of chunks, entities and facts. Each belongs to one space: a domain's one embedder."""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple, get_args

from pgvector import HalfVector
from pgvector.psycopg import register_vector
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import ColumnElement, cast

from epigraph.storage import backlog
from epigraph.storage.database import Database, Transaction

Kind = Literal["chunk", "entity", "fact"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# Each selects `id` and `text`, and has the table as `t`.
_TEXTS: dict[Kind, str] = {
    "chunk": """SELECT t.id, t.text FROM epigraph.chunks t
        WHERE (SELECT is_live FROM epigraph.episode_versions v WHERE v.id = t.version_id)""",
    "entity": "SELECT t.id, t.name AS text FROM epigraph.entities t WHERE t.name IS NOT NULL",
    "fact": "SELECT t.id, t.wording AS text FROM epigraph.relationships t WHERE true",
}
# Below these counts an exact scan is quick, and an index would only slow the writes.
_INDEX_FROM: dict[Kind, int] = {"chunk": 10_000, "entity": 1_000, "fact": 10_000}
_MAX_INDEXED_DIMENSIONS = 4000
_INDEX_LOCK_CLASS = 0x65706968


class Space(NamedTuple):
    id: int
    domain_id: int
    embedder: str
    dimensions: int | None
    is_current: bool


class Target(NamedTuple):
    kind: Kind
    id: int
    text: str

    @property
    def text_hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]


def half_vector(values: Sequence[float]) -> HalfVector:
    # Cosine ignores scale, and scaled like this any vector fits half precision.
    largest = max(max(values), -min(values))
    return HalfVector([value / largest for value in values] if largest > 1000 else list(values))


def register_types(tx: Transaction) -> None:
    """Lets this connection take a HalfVector as a parameter of SQL, in binary form."""
    pooled: Any = tx.connection.connection
    if not pooled.info.get("pgvector"):
        register_vector(pooled.driver_connection)
        pooled.info["pgvector"] = True


class Packed(HalfVector):
    @classmethod
    def of(cls, values: Sequence[float]) -> "Packed":
        return cls(half_vector(values).to_list())


accept_packed = register_types


def spaces(tx: Transaction, domain_id: int) -> list[Space]:
    """The current space first, then the one that it is replacing, if any."""
    rows = tx.all(
        """SELECT id, domain_id, embedder, dimensions, is_current FROM epigraph.embedding_spaces
        WHERE domain_id = %(domain)s ORDER BY NOT is_current""",
        domain=domain_id,
    )
    return [Space(*row) for row in rows]


def current_space(tx: Transaction, domain_id: int) -> Space | None:
    return next(iter(spaces(tx, domain_id)), None)


def open_space(tx: Transaction, domain_id: int, embedder: str) -> None:
    """Makes the current space, unless there is one, and notes all that needs a vector in it."""
    row = {"domain_id": domain_id, "embedder": embedder}
    if tx.insert("embedding_spaces", [row], "ON CONFLICT DO NOTHING RETURNING id"):
        for kind in KINDS:
            query = f"SELECT id FROM ({_TEXTS[kind]} AND t.domain_id = %(domain)s) texts"
            backlog.add_selected(tx, domain_id, kind, query)


def replace_space(tx: Transaction, domain_id: int, embedder: str | None) -> None:
    """Starts a new space beside the full one; with no embedder, drops every vector.

    The caller holds the domain's lock.
    """
    stored = spaces(tx, domain_id)
    # Of two spaces, the older is the one that is full.
    dropped = [space.id for space in (stored[:-1] if embedder else stored)]
    tx.run("DELETE FROM epigraph.embedding_spaces WHERE id = ANY(%(ids)s::int[])", ids=dropped)
    if embedder:
        tx.update("embedding_spaces", [{"id": s.id, "is_current": False} for s in stored[-1:]])
        open_space(tx, domain_id, embedder)
    else:
        tx.run(
            "DELETE FROM epigraph.backlog WHERE domain_id = %(id)s AND kind = ANY(%(kinds)s)",
            id=domain_id,
            kinds=list(KINDS),
        )


def lacking(tx: Transaction, space: Space | None, kind: Kind, ids: Collection[int]) -> list[Target]:
    """Of these, the ones that exist and have no vector. A vector goes when its text changes."""
    if not ids:
        return []
    rows = tx.all(
        f"""{_TEXTS[kind]} AND t.id = ANY(%(ids)s::bigint[]) AND (
            SELECT true FROM epigraph.embeddings WHERE {kind}_id = t.id AND space_id = %(space)s
        ) IS NULL ORDER BY t.id""",
        ids=set(ids),
        space=space.id if space else 0,
    )
    return [Target(kind, *row) for row in rows]


def reusable(tx: Transaction, space: Space, targets: Sequence[Target]) -> dict[str, HalfVector]:
    """By text, the vectors that the space already has for the same words."""
    texts = {target.text_hash: target.text for target in targets}
    rows = tx.all(
        """SELECT hash, stored FROM unnest(%(hashes)s::text[]) hash, LATERAL (
            SELECT halfvec_send(vector) FROM epigraph.embeddings
            WHERE space_id = %(space)s AND kind = ANY(%(kinds)s) AND text_hash = hash::uuid LIMIT 1
        ) found (stored)""",
        hashes=list(texts),
        kinds={target.kind for target in targets},
        space=space.id,
    )
    return {texts[text_hash]: HalfVector.from_binary(stored) for text_hash, stored in rows}


def store(tx: Transaction, space: Space, vectors: Sequence[tuple[Target, HalfVector]]) -> None:
    register_types(tx)
    for kind in KINDS:
        rows = [(space.id, t.id, t.text_hash, vector) for t, vector in vectors if t.kind == kind]
        if rows:
            tx.connection.exec_driver_sql(
                f"""INSERT INTO epigraph.embeddings (space_id, kind, {kind}_id, text_hash, vector)
                VALUES (%s, '{kind}', %s, %s, %s) ON CONFLICT DO NOTHING""",
                rows,
            )


def invalidate(tx: Transaction, domain_id: int, kind: Kind, ids: Collection[int]) -> None:
    """Their text is new or has changed: any vector goes, and one is asked for."""
    if not ids:
        return
    backlog.add_selected(
        tx,
        domain_id,
        kind,
        """SELECT unnest(%(ids)s::bigint[])
        WHERE EXISTS (SELECT FROM epigraph.embedding_spaces WHERE domain_id = %(domain)s)""",
        ids=set(ids),
    )
    tx.run(
        f"DELETE FROM epigraph.embeddings WHERE {kind}_id = ANY(%(ids)s::bigint[])", ids=set(ids)
    )


def distance(space: Space, column: ColumnElement[Any], other: HalfVector) -> ColumnElement[float]:
    """Cosine distance, spelled so that the space's index serves it."""
    sized = HALFVEC(space.dimensions)
    measured: ColumnElement[float] = cast(column, sized).cosine_distance(cast(other, sized))
    return measured


def distance_sql(space: Space, vector: str, other: str) -> str:
    """Cosine distance, spelled so that the space's index serves it.

    The query must also have `space_id` and `kind` as constants, not as parameters.
    """
    sized = f"halfvec({space.dimensions})"
    return f"({vector}::{sized} <=> {other}::{sized})"


def build_indexes(database: Database, space: Space) -> None:
    """Indexes each kind once it is large, while writes go on. Only one worker does it."""
    if (space.dimensions or 0) > _MAX_INDEXED_DIMENSIONS:
        return
    for kind in KINDS:
        name = f"embeddings_{space.id}_{kind}"
        where = f"space_id = {space.id} AND kind = '{kind}'"
        with database.transaction() as tx:
            is_needed = tx.value(
                f"""SELECT CASE WHEN EXISTS (
                    SELECT FROM pg_index WHERE indexrelid = to_regclass('epigraph.{name}')
                    AND (indisvalid OR indexrelid IN (
                        SELECT index_relid FROM pg_stat_progress_create_index))
                ) THEN false ELSE EXISTS (
                    SELECT FROM epigraph.embeddings WHERE {where} OFFSET {_INDEX_FROM[kind]}) END"""
            )
        if is_needed:
            column = f"(vector::halfvec({space.dimensions})) halfvec_cosine_ops"
            _create_index(database, name, f"USING hnsw ({column}) WHERE {where}")


def _create_index(database: Database, name: str, definition: str) -> None:
    # The guard's open transaction holds the lock and no snapshot, so the build need not wait on it.
    with database.transaction() as guard, database.autocommit() as tx:
        is_ours = guard.value(f"SELECT pg_try_advisory_xact_lock({_INDEX_LOCK_CLASS}, 0)")
        guard.run("SHOW jit")  # Closes the portal of the query before, and with it its snapshot.
        is_valid = "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(%(name)s)"
        if is_ours and not tx.value(is_valid, name=f"epigraph.{name}"):
            # An interrupted build leaves an index that is of no use.
            tx.run(f"DROP INDEX CONCURRENTLY IF EXISTS epigraph.{name}")
            tx.run(f"CREATE INDEX CONCURRENTLY {name} ON epigraph.embeddings {definition}")


def drop_orphaned_indexes(database: Database) -> None:
    """Those of spaces that are gone."""
    with database.autocommit() as tx:
        for name in tx.column(
            """SELECT indexname FROM pg_indexes
            WHERE schemaname = 'epigraph' AND indexname ~ '^embeddings_[0-9]+_[a-z]+$'
            AND split_part(indexname, '_', 2) NOT IN (
                SELECT id::text FROM epigraph.embedding_spaces)"""
        ):
            tx.run(f"DROP INDEX CONCURRENTLY IF EXISTS epigraph.{name}")
