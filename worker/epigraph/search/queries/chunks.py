"""Reads the chunks that search found, and their neighbours."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    CompoundSelect,
    FromClause,
    case,
    column,
    func,
    or_,
    select,
    true,
    tuple_,
    union_all,
)
from sqlalchemy.dialects.postgresql import JSON, aggregate_order_by

from epigraph.search.queries.candidates import similarity
from epigraph.search.queries.conditions import (
    CACHED_SHAPES,
    Expression,
    Shape,
    Statement,
    by_id,
    episode_passes,
    id_list,
    is_visible,
    rows_of,
    sql,
    unindexed,
)
from epigraph.search.rules.ranking import REACH
from epigraph.storage.database import Transaction
from epigraph.storage.tables.episodes import episode_versions, episodes
from epigraph.storage.tables.extractions import chunks
from epigraph.storage.tables.facts import episode_relationship_mentions as assertions

_SUPPLIED_FACTS = 50
_CHUNK = "id position text turns"
_VERSION = """id domain_id episode_id version is_live payload occurred_at channel thread title path
    tags words"""


class ChunkRow(NamedTuple):
    # Which of the rows that were asked for it is, or lies beside, by position from 1.
    asked: int
    # How many chunks after that one it comes in its conversation; before it is negative.
    step: int
    # None for an episode with no text, whose `text` is what its producer supplied.
    id: int | None
    position: int | None
    text: str
    turns: list[list[Any]]
    version_id: int
    episode_id: int
    key: str
    title: str | None
    thread: str | None
    occurred_at: datetime
    labels: str | None
    similarity: float


def read(
    tx: Transaction,
    shape: Shape,
    places: Sequence[tuple[int, int | None]],
    parameters: Mapping[str, Any],
) -> list[ChunkRow]:
    """Of each version that passes, the chunk of that id; with no id, its first chunk."""
    if not places:
        return []
    versions, ids = zip(*places, strict=True)
    ids_or_zero = [each or 0 for each in ids]
    return tx.rows(ChunkRow, _given(shape), **parameters, versions=list(versions), ids=ids_or_zero)


def read_around(
    tx: Transaction,
    shape: Shape,
    places: Collection[tuple[int, int]],
    parameters: Mapping[str, Any],
) -> list[ChunkRow]:
    """The chunks on either side of each version's chunk at that position, across its thread."""
    if not places:
        return []
    versions, positions = map(list, zip(*places, strict=True))
    return tx.rows(ChunkRow, _around(shape), **parameters, versions=versions, positions=positions)


def row_by_id(table: FromClause, row_id: Expression, columns: str) -> FromClause:
    """To join laterally. Its LIMIT keeps it one index lookup, whatever the statistics say."""
    row = table.alias()
    return (
        rows_of(row, *row.c[tuple(columns.split())])
        .where(row.c.id == row_id)
        .limit(sql("1"))
        .lateral()
    )


def episode_key(episode_id: Expression) -> Expression:
    return by_id(episodes, episode_id, lambda episode: episode.c.key)


def supplied_text(version: FromClause) -> Expression:
    """For a version that has no text: the facts that its producer supplied, or else the names."""
    said = assertions.alias()
    own = rows_of(said, said.c.id, said.c.wording).where(
        said.c.episode_id == version.c.episode_id, said.c.version_id == version.c.id
    )
    first = own.order_by(unindexed(said.c.id)).limit(sql(str(_SUPPLIED_FACTS))).subquery()
    facts = select(func.string_agg(first.c.wording, aggregate_order_by(sql(r"E'\n'"), first.c.id)))
    listed = version.c.payload.op("->")(sql("'entities'"))
    items = func.json_array_elements(case((func.json_typeof(listed) == sql("'array'"), listed)))
    entity = items.table_valued(column("value", JSON)).render_derived()
    names = rows_of(entity, func.string_agg(entity.c.value.op("->>")(sql("'name'")), sql("', '")))
    return func.coalesce(facts.scalar_subquery(), names.scalar_subquery(), sql("''"))


def _chunk_rows(
    shape: Shape, asked: Expression, step: Expression, version: FromClause, chunk: FromClause
) -> Statement:
    own = version.c
    labels = case((own.words.is_not(None), func.epigraph.labels(own.title, own.tags, own.path)))
    return select(
        asked.label("asked"),
        step.label("step"),
        chunk.c.id,
        chunk.c.position,
        func.coalesce(chunk.c.text, supplied_text(version)).label("text"),
        func.coalesce(chunk.c.turns, sql("'[]'")).label("turns"),
        own.id.label("version_id"),
        own.episode_id,
        episode_key(own.episode_id).label("key"),
        own.title,
        own.thread,
        own.occurred_at,
        labels.label("labels"),
        similarity(shape, "chunk", chunk.c.id).label("similarity"),
    ).where(episode_passes(shape, version))


@lru_cache(maxsize=CACHED_SHAPES)
def _given(shape: Shape) -> Statement:
    lists = func.unnest(id_list("versions"), id_list("ids"))
    given = lists.table_valued("version_id", "id", with_ordinality="n").render_derived()
    version, first = row_by_id(episode_versions, given.c.version_id, _VERSION), chunks.alias()
    first_id = rows_of(first, first.c.id).where(
        first.c.version_id == given.c.version_id, first.c.position == sql("0")
    )
    chunk_id = func.coalesce(func.nullif(given.c.id, sql("0")), first_id.scalar_subquery())
    chunk = row_by_id(chunks, chunk_id, _CHUNK)
    joined = given.join(version, true()).outerjoin(chunk, true())
    return _chunk_rows(shape, given.c.n, sql("0"), version, chunk).select_from(joined)


@lru_cache(maxsize=CACHED_SHAPES)
def _around(shape: Shape) -> Statement:
    lists = func.unnest(id_list("versions"), id_list("positions"))
    given = lists.table_valued("version_id", "position", with_ordinality="n").render_derived()
    anchor = row_by_id(episode_versions, given.c.version_id, _VERSION)
    sides = (_side(anchor, given.c.position, is_before) for is_before in (True, False))
    near = union_all(*sides).lateral()
    version, chunk = (
        row_by_id(episode_versions, near.c.version_id, _VERSION),
        row_by_id(chunks, near.c.id, _CHUNK),
    )
    joined = given.join(anchor, true()).join(near, true()).join(version, true()).join(chunk, true())
    return _chunk_rows(shape, given.c.n, near.c.step, version, chunk).select_from(joined)


def _side(anchor: FromClause, position: Expression, is_before: bool) -> Statement:
    """The `id`, `version_id` and `step` of the nearest chunks on one side."""

    def beyond(own: Expression, start: Expression) -> Expression:
        return own < start if is_before else own > start

    def outwards(*columns: Expression) -> list[Expression]:
        return [each.desc() if is_before else each.asc() for each in columns]

    def place(version: FromClause) -> tuple[Expression, ...]:
        return version.c.thread, version.c.occurred_at, version.c.episode_id

    other, chunk, reach = episode_versions.alias(), chunks.alias(), sql(str(REACH))
    in_thread = rows_of(other, other.c.id, *place(other)).where(
        other.c.domain_id == anchor.c.domain_id,
        # With `thread =`, Postgres would read from the thread's end, and not from the anchor.
        ~beyond(other.c.thread, anchor.c.thread),
        beyond(tuple_(*place(other)), tuple_(*place(anchor))),
        is_visible(other),
    )
    nearest: CompoundSelect[*tuple[Any, ...]] = union_all(
        select(anchor.c.id, *place(anchor)).correlate(anchor),
        in_thread.order_by(*outwards(*place(other))).limit(reach),
    )
    version = nearest.subquery()
    own = rows_of(chunk, chunk.c.id, chunk.c.version_id, chunk.c.position).where(
        chunk.c.version_id == version.c.id,
        or_(version.c.id != anchor.c.id, beyond(chunk.c.position, position)),
    )
    ends = own.order_by(*outwards(chunk.c.position)).limit(reach).lateral()
    order = outwards(version.c.occurred_at, version.c.episode_id, ends.c.position)
    step = func.row_number().over(order_by=order) * sql("-1" if is_before else "1")
    found = select(ends.c.id, ends.c.version_id, step.label("step"))
    return found.select_from(version.join(ends, true())).order_by(*order).limit(reach)
