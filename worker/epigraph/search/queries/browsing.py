"""Episodes in time order, one episode's details, and an entity's facts."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import FromClause, Text, any_, bindparam, func, null, or_, select, tuple_
from sqlalchemy.dialects.postgresql import aggregate_order_by

from epigraph.search.filters import Criteria
from epigraph.search.queries.chunks import episode_key, supplied_text
from epigraph.search.queries.conditions import (
    CACHED_SHAPES,
    DOMAIN,
    Shape,
    Statement,
    episode_passes,
    fact_holds,
    id_list,
    in_domain,
    is_visible,
    number,
    rows_of,
    sql,
)
from epigraph.storage.database import Transaction
from epigraph.storage.tables.episodes import episode_versions, episodes
from epigraph.storage.tables.extractions import chunks
from epigraph.storage.tables.facts import relationships
from epigraph.storage.tables.ledger import ledger

PREVIEW_LENGTH = 1000


class EpisodeRow(NamedTuple):
    version_id: int
    episode_id: int
    version: int
    occurred_at: datetime
    title: str | None
    thread: str | None
    channel: str | None
    path: str | None
    tags: list[str]
    key: str
    state: str
    error: str | None
    # Only if the episode was asked for whole.
    payload: dict[str, Any] | None
    preview: str


class VersionRow(NamedTuple):
    version: int
    accepted_at: datetime
    published_at: datetime | None
    is_live: bool
    payload: dict[str, Any]


class Edge(NamedTuple):
    id: int
    source_id: int
    target_id: int | None
    holds_from: datetime | None
    holds_until: datetime | None


def _episode_rows(version: FromClause, whole: bool) -> Statement:
    job, chunk = ledger.alias(), chunks.alias()
    state, error = (
        rows_of(job, job.c[name]).where(job.c.episode_id == version.c.episode_id).label(name)
        for name in ("state", "error")
    )
    opening = func.left(chunk.c.text, PREVIEW_LENGTH + 1)
    text = rows_of(
        chunk, func.string_agg(opening, aggregate_order_by(sql(r"E'\n'"), chunk.c.position))
    ).where(chunk.c.version_id == version.c.id, chunk.c.position < 2)
    return select(
        version.c.id.label("version_id"),
        *(version.c[name] for name in EpisodeRow._fields[1:9]),
        episode_key(version.c.episode_id).label("key"),
        state,
        error,
        version.c.payload if whole else null().label("payload"),
        func.coalesce(text.scalar_subquery(), supplied_text(version)).label("preview"),
    )


def page(
    tx: Transaction,
    criteria: Criteria,
    limit: int | None,
    *,
    oldest_first: bool,
    whole: bool,
    after: tuple[datetime, int] | None = None,
) -> list[EpisodeRow]:
    """`after` is the time and number of the last episode of the page before."""
    at, episode_id = after or (None, None)
    query = _page(criteria.shape, oldest_first, whole, after is not None)
    return tx.rows(EpisodeRow, query, **criteria.parameters, at=at, after=episode_id, limit=limit)


@lru_cache(maxsize=CACHED_SHAPES)
def _page(shape: Shape, oldest_first: bool, whole: bool, continues: bool) -> Statement:
    version = episode_versions.alias()
    place = (version.c.occurred_at, version.c.episode_id)
    query = _episode_rows(version, whole)
    query = query.where(in_domain(shape, version), episode_passes(shape, version))
    if continues:
        last = tuple_(bindparam("at", type_=place[0].type), bindparam("after", type_=place[1].type))
        query = query.where(tuple_(*place) > last if oldest_first else tuple_(*place) < last)
    order = place if oldest_first else [each.desc() for each in place]
    return query.order_by(*order).limit(number("limit"))


def episode(tx: Transaction, domain_id: int, key: str) -> EpisodeRow | None:
    return tx.row(EpisodeRow, _episode(), domain=domain_id, key=key)


@lru_cache(maxsize=1)
def _episode() -> Statement:
    version = episode_versions.alias()
    keyed = select(episodes.c.id).where(
        episodes.c.domain_id == DOMAIN, episodes.c.key == bindparam("key", type_=Text)
    )
    own = version.c.episode_id == keyed.scalar_subquery()
    return _episode_rows(version, whole=True).where(own, is_visible(version))


def versions(tx: Transaction, episode_id: int) -> list[VersionRow]:
    return tx.rows(
        VersionRow,
        """SELECT version, accepted_at, published_at, is_live, payload
        FROM epigraph.episode_versions WHERE episode_id = %(id)s ORDER BY version""",
        id=episode_id,
    )


def entities_mentioned(tx: Transaction, episode_id: int) -> list[int]:
    return tx.column(
        """SELECT DISTINCT entity_id FROM epigraph.episode_entity_mentions
        WHERE episode_id = %(id)s AND state = 'live' AND entity_id + 0 IS NOT NULL""",
        id=episode_id,
    )


def facts_stated(tx: Transaction, episode_id: int) -> list[int]:
    return tx.column(
        """SELECT DISTINCT fact_id + 0 FROM epigraph.episode_relationship_mentions
        WHERE episode_id = %(id)s AND fact_id + 0 IS NOT NULL ORDER BY 1""",
        id=episode_id,
    )


def latest_facts(
    tx: Transaction, criteria: Criteria, entity_ids: Collection[int], limit: int
) -> list[Edge]:
    """Those that have one of these at either end, latest first. Ties come after all others."""
    query = _latest_facts(criteria.shape)
    return tx.rows(Edge, query, **criteria.parameters, ids=sorted(entity_ids), limit=limit)


@lru_cache(maxsize=8)
def _latest_facts(shape: Shape) -> Statement:
    fact, ids = relationships.c, id_list("ids")
    latest = (fact.holds_from.desc().nulls_last(), fact.relation, fact.wording, fact.id)
    return (
        select(*(fact[name] for name in Edge._fields))
        .where(or_(fact.source_id == any_(ids), fact.target_id == any_(ids)))
        .where(fact_holds(shape, relationships))
        .order_by(fact.kind == "tie", *latest)
        .limit(number("limit"))
    )
