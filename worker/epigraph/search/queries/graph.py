"""Reads the facts and entities that search found, and where they were said."""

from collections.abc import Collection, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    CompoundSelect,
    FromClause,
    Integer,
    any_,
    cast,
    false,
    func,
    label,
    null,
    or_,
    select,
    true,
    union_all,
)

from epigraph.search.queries.candidates import similarity
from epigraph.search.queries.chunks import episode_key, row_by_id
from epigraph.search.queries.conditions import (
    CACHED_SHAPES,
    DOMAIN,
    Expression,
    Shape,
    Statement,
    by_id,
    entity_passes,
    fact_passes,
    id_list,
    is_source,
    number,
    rows_of,
    sql,
)
from epigraph.search.rules.passages import Statement as FactStatement
from epigraph.search.rules.wording import FactText
from epigraph.storage.database import Transaction
from epigraph.storage.tables.episodes import episode_versions
from epigraph.storage.tables.extractions import chunks
from epigraph.storage.tables.facts import episode_relationship_mentions as assertions
from epigraph.storage.tables.facts import relationships
from epigraph.storage.tables.identity import entities
from epigraph.storage.tables.mentions import episode_entity_mentions as mentions

# The most episodes that are listed for a fact or an entity, or looked through for a quote.
MAX_SOURCES = 200
# Postgres plans for the average fact, and would fetch and sort all the sources of a busy one.
# Given a limit that it cannot see, it expects to stop early, and reads the index in order.
_SOURCES_LIMIT = f"(SELECT {MAX_SOURCES})"


class FactRow(NamedTuple):
    id: int
    source_id: int
    target_id: int | None
    relation: str
    subject: str
    # An entity's name, or a literal.
    target: str
    wording: str
    kind: str
    value: str | None
    denied: bool
    withdrawn: bool
    valid_at: str | None
    invalid_at: str | None
    holds_from: datetime | None
    holds_until: datetime | None
    similarity: float

    @property
    def text(self) -> FactText:
        return FactText(*(getattr(self, name) for name in FactText._fields))


class EntityRow(NamedTuple):
    id: int
    name: str
    type: str
    similarity: float


class Source(NamedTuple):
    """An assertion of a fact, or a mention of an entity, which has only the first six fields."""

    kind: Literal["fact", "entity"]
    id: int
    version_id: int
    key: str
    # The likeliest chunk to hold it, and that chunk's bytes.
    chunk_id: int | None
    size: int
    part: int | None
    quote: str | None
    speaker: str | None
    source_type: str
    said_at: datetime
    # It says that the fact is over, or never held.
    is_ending: bool

    @property
    def message(self) -> int | None:
        return None if self.part is None else self.part + 1

    def statement(self, fact: FactRow) -> FactStatement:
        return FactStatement(
            self.part, self.quote, fact.wording, f"{fact.target} {fact.value or ''}"
        )


class Overturned(NamedTuple):
    version_id: int
    part: int | None
    quote: str | None
    target: str
    wording: str
    subject: str
    kind: str
    value: str | None
    valid_at: str | None
    invalid_at: str | None
    withdrawn: bool
    holds_until: datetime

    @property
    def text(self) -> FactText:
        return FactText(*self[4:])

    @property
    def statement(self) -> FactStatement:
        return FactStatement(
            self.part, self.quote, self.wording, f"{self.target} {self.value or ''}"
        )


class SourceKeys(NamedTuple):
    kind: str
    id: int
    keys: list[str]


def read_facts(
    tx: Transaction,
    shape: Shape,
    ids: Collection[int],
    parameters: Mapping[str, Any],
    instructions: int = 0,
) -> list[FactRow]:
    """These, which passed the filters, and up to so many of the latest standing instructions."""
    if not ids and not instructions:
        return []
    return tx.rows(FactRow, _facts(shape), **parameters, ids=list(ids), instructions=instructions)


@lru_cache(maxsize=CACHED_SHAPES)
def _facts(shape: Shape) -> Statement:
    fact, other = relationships.alias(), relationships.alias()
    standing = select(other.c.id).where(
        other.c.domain_id == DOMAIN, other.c.kind == sql("'instruction'"), fact_passes(shape, other)
    )
    latest = (other.c.holds_from.desc().nulls_last(), other.c.wording)
    standing = standing.order_by(*latest).limit(number("instructions"))
    ids = id_list("ids").concat(func.array(standing.scalar_subquery()))
    named: dict[str, Expression] = {
        "subject": _name(fact.c.source_id),
        "target": func.coalesce(fact.c.literal, _name(fact.c.target_id)),
        "similarity": similarity(shape, "fact", fact.c.id),
    }
    columns = (
        named[name].label(name) if name in named else fact.c[name] for name in FactRow._fields
    )
    return select(*columns).where(fact.c.id == any_(ids))


def _name(entity_id: Expression) -> Expression:
    return by_id(entities, entity_id, lambda entity: entity.c.name)


def read_entities(
    tx: Transaction, shape: Shape, ids: Collection[int], parameters: Mapping[str, Any]
) -> list[EntityRow]:
    """Those of these that pass the filters."""
    return tx.rows(EntityRow, _entities(shape), **parameters, ids=list(ids)) if ids else []


@lru_cache(maxsize=CACHED_SHAPES)
def _entities(shape: Shape) -> Statement:
    entity = entities.alias()
    near = similarity(shape, "entity", entity.c.id).label("similarity")
    return select(entity.c.id, entity.c.name, entity.c.type, near).where(
        entity.c.id == any_(id_list("ids")), entity_passes(shape, entity).is_(true())
    )


def latest_sources(
    tx: Transaction,
    shape: Shape,
    fact_ids: Collection[int],
    entity_ids: Collection[int],
    each: int,
    parameters: Mapping[str, Any],
) -> list[Source]:
    """So many of each within the filters, most recently updated first."""
    if not fact_ids and not entity_ids:
        return []
    ids = {"facts": list(fact_ids), "entities": list(entity_ids)}
    return tx.rows(Source, _sources(shape), **parameters, **ids, each=each)


@lru_cache(maxsize=CACHED_SHAPES)
def _sources(shape: Shape) -> Statement:
    both: CompoundSelect[*tuple[Any, ...]] = union_all(_said(shape, "fact"), _said(shape, "entity"))
    said = both.cte("said")
    # Which parts each chunk holds, worked out once for an episode that states many of the facts.
    chunk = chunks.alias()
    first, last = (
        cast(chunk.c.turns.op("->")(sql(end)).op("->>")(sql("0")), Integer) for end in ("0", "-1")
    )
    size = func.octet_length(chunk.c.text).label("size")
    spans = select(chunk.c.id, chunk.c.version_id, chunk.c.position, size, chunk.c.words)
    spans = spans.add_columns(first.label("first"), last.label("last")).where(
        chunk.c.version_id == any_(func.array(select(said.c.version_id).scalar_subquery()))
    )
    span = spans.cte("spans").prefix_with("MATERIALIZED")
    unshared = func.length(func.ts_delete(span.c.words, said.c.stems))
    holding = rows_of(span, span.c.id, span.c.size).where(
        span.c.version_id == said.c.version_id,
        or_(said.c.part.is_(None), said.c.part.between(span.c.first, span.c.last)),
    )
    order = (unshared - func.length(span.c.words), span.c.position)
    best = holding.order_by(*order).limit(sql("1")).lateral()
    named: dict[str, Expression] = {
        "key": episode_key(said.c.episode_id),
        "chunk_id": best.c.id,
        "size": func.coalesce(best.c.size, sql("0")),
    }
    columns = (
        named[name].label(name) if name in named else said.c[name] for name in Source._fields
    )
    found = select(*columns).select_from(said.outerjoin(best, true()))
    return found.order_by(said.c.version_id.desc(), said.c.part.desc())


def _said(shape: Shape, kind: Literal["fact", "entity"]) -> Statement:
    is_fact = kind == "fact"
    listed = func.unnest(id_list("facts" if is_fact else "entities"))
    given, row = (
        listed.table_valued("id").render_derived(),
        (assertions if is_fact else mentions).alias(),
    )
    details: list[Expression]
    if is_fact:
        is_ending = or_(row.c.ended, row.c.withdrawn)
        details = [row.c.part, row.c.quote, row.c.speaker, row.c.source_type, row.c.said_at]
    else:
        is_ending = false()
        details = [cast(null(), Integer), null(), null(), sql("''"), row.c.occurred_at]
    labelled = map(label, Source._fields[6:], [*details, is_ending])
    own = rows_of(row, row.c.version_id, row.c.episode_id, *labelled)
    own = own.where(row.c[f"{kind}_id"] == given.c.id)
    if not is_fact:
        own = own.where(row.c.state == sql("'live'"))
    latest = own.order_by(row.c.version_id.desc()).limit(sql(_SOURCES_LIMIT)).subquery()
    within = _is_within(shape, latest)
    found = rows_of(latest, latest).where(within).limit(number("each")).lateral()
    subject = row_by_id(relationships if is_fact else entities, given.c.id, "words")
    stems = func.tsvector_to_array(subject.c.words).label("stems")
    joined = given.join(subject, true()).join(found, true())
    return select(sql(f"'{kind}'").label("kind"), given.c.id, stems, found).select_from(joined)


def _is_within(shape: Shape, said: FromClause) -> Expression:
    if not shape.filters_sources:
        return true()
    return by_id(episode_versions, said.c.version_id, lambda v: is_source(shape, v)).is_(true())


def source_keys(
    tx: Transaction, fact_ids: Collection[int], entity_ids: Collection[int]
) -> dict[tuple[str, int], list[str]]:
    """By kind and id: the episodes that mention each, most recently updated first."""
    if not fact_ids and not entity_ids:
        return {}
    rows = tx.rows(
        SourceKeys,
        f"""SELECT 'fact' AS kind, given.id, ARRAY(
            SELECT (SELECT key FROM epigraph.episodes WHERE id = episode_id) FROM (
                SELECT DISTINCT ON (version_id) episode_id
                FROM epigraph.episode_relationship_mentions WHERE fact_id = given.id
                ORDER BY version_id DESC LIMIT {_SOURCES_LIMIT}) latest) AS keys
        FROM unnest(%(facts)s::bigint[]) given (id)
        UNION ALL SELECT 'entity', given.id, ARRAY(
            SELECT (SELECT key FROM epigraph.episodes WHERE id = episode_id) FROM (
                SELECT DISTINCT ON (version_id) episode_id FROM epigraph.episode_entity_mentions
                WHERE entity_id = given.id AND state = 'live'
                ORDER BY version_id DESC LIMIT {_SOURCES_LIMIT}) latest)
        FROM unnest(%(entities)s::bigint[]) given (id)""",
        facts=set(fact_ids),
        entities=set(entity_ids),
    )
    return {(row.kind, row.id): row.keys for row in rows}


def overturned(tx: Transaction, episode_ids: Collection[int], moment: datetime) -> list[Overturned]:
    """What these episodes state as true, and does not hold at `moment`, not even anew."""
    if not episode_ids:
        return []
    return tx.rows(
        Overturned,
        """SELECT a.version_id, a.part, a.quote, coalesce(
                f.literal, (SELECT name FROM epigraph.entities WHERE id = f.target_id)) AS target,
            f.wording, (SELECT name FROM epigraph.entities WHERE id = f.source_id) AS subject,
            f.kind, f.value, f.valid_at, f.invalid_at, f.withdrawn, f.holds_until
        FROM epigraph.episode_relationship_mentions a, LATERAL (
            SELECT * FROM epigraph.relationships WHERE id = a.fact_id LIMIT 1) f
        WHERE a.episode_id = ANY(%(ids)s::bigint[]) AND a.state = 'live'
        AND NOT a.ended AND NOT a.withdrawn AND f.holds_until <= %(moment)s
        -- A statement that gives its own past end is history, and still true.
        AND (a.invalid_at IS NULL OR f.holds_until > a.said_at OR f.withdrawn)
        AND (SELECT true FROM epigraph.relationships again WHERE again.pair = f.pair
            AND again.denied = f.denied AND again.value IS NOT DISTINCT FROM f.value
            AND coalesce(again.holds_from <= %(moment)s, true)
            AND coalesce(again.holds_until > %(moment)s, true) LIMIT 1) IS NULL
        ORDER BY a.id + 0""",
        ids=set(episode_ids),
        moment=moment,
    )
