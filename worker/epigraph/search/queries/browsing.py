"""Episodes in time order, one episode's details, and an entity's facts."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    FromClause,
    Text,
    and_,
    any_,
    bindparam,
    func,
    null,
    or_,
    select,
    tuple_,
)
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by

from epigraph.search.filters import Criteria
from epigraph.search.queries.chunks import episode_key, supplied_text
from epigraph.search.queries.conditions import (
    CACHED_SHAPES,
    DOMAIN,
    Condition,
    Shape,
    Statement,
    array_of,
    by_id,
    episode_matches,
    fact_holds,
    id_list,
    in_domain,
    is_visible,
    mentions_entity,
    number,
    rows_of,
    sql,
)
from epigraph.storage.database import Transaction
from epigraph.storage.tables.episodes import episode_versions, episodes
from epigraph.storage.tables.extractions import chunks
from epigraph.storage.tables.facts import episode_relationship_mentions as assertions
from epigraph.storage.tables.facts import relationships
from epigraph.storage.tables.ledger import ledger
from epigraph.storage.tables.mentions import episode_entity_mentions as mentions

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
    forgotten_at: datetime | None
    # Only if the episode was asked for whole.
    payload: dict[str, Any] | None
    preview: str


class VersionRow(NamedTuple):
    version: int
    accepted_at: datetime
    published_at: datetime | None
    is_live: bool
    payload: dict[str, Any]


class Among(NamedTuple):
    """Which episodes a page is of, besides the filters."""

    forgotten: bool = False
    # Those that mention this entity, and those that state this fact.
    entity: int | None = None
    fact: int | None = None


class EntityCounts(NamedTuple):
    facts: int
    current_facts: int
    episodes: int


class Edge(NamedTuple):
    id: int
    source_id: int
    target_id: int | None
    holds_from: datetime | None
    holds_until: datetime | None


_ANY = Among()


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
        by_id(episodes, version.c.episode_id, lambda own: own.c.forgotten_at).label("forgotten_at"),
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
    among: Among = _ANY,
) -> list[EpisodeRow]:
    """`after` is the time and number of the last episode of the page before."""
    at, episode_id = after or (None, None)
    given = frozenset(name for name, value in among._asdict().items() if value)
    query = _page(criteria.shape, given, oldest_first, whole, after is not None)
    parameters = criteria.parameters | among._asdict()
    return tx.rows(EpisodeRow, query, **parameters, at=at, after=episode_id, limit=limit)


@lru_cache(maxsize=CACHED_SHAPES)
def _page(
    shape: Shape, among: frozenset[str], oldest_first: bool, whole: bool, continues: bool
) -> Statement:
    version = episode_versions.alias()
    place = (version.c.occurred_at, version.c.episode_id)
    query = _episode_rows(version, whole)
    is_listed = _is_forgotten(version) if "forgotten" in among else is_visible(version)
    query = query.where(in_domain(shape, version), episode_matches(shape, version), is_listed)
    if "entity" in among:
        query = query.where(mentions_entity(version))
    if "fact" in among:
        stating = select(assertions.c.version_id).where(assertions.c.fact_id == bindparam("fact"))
        query = query.where(version.c.id == any_(array_of(stating)))
    if continues:
        last = tuple_(bindparam("at", type_=place[0].type), bindparam("after", type_=place[1].type))
        query = query.where(tuple_(*place) > last if oldest_first else tuple_(*place) < last)
    order = place if oldest_first else [each.desc() for each in place]
    return query.order_by(*order).limit(number("limit"))


def _is_forgotten(version: FromClause) -> Condition:
    """It is the latest version of an episode that is forgotten, and can be restored."""
    forgotten = select(episodes.c.id).where(
        episodes.c.domain_id == DOMAIN, episodes.c.forgotten_at.is_not(None)
    )
    latest = by_id(episodes, version.c.episode_id, lambda own: own.c.version)
    return and_(version.c.episode_id == any_(array_of(forgotten)), version.c.version == latest)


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


def main_facts(
    tx: Transaction, criteria: Criteria, entity_ids: Collection[int], limit: int, offset: int = 0
) -> list[Edge]:
    """Those that have one of these at either end: current ones first, and ties last.

    Relations take turns, led by those like LIVES_IN that hold one at a time. So hundreds of one
    relation do not hide a home or a job.
    """
    parameters = {"exclusive": criteria.domain.vocabulary.exclusive, "ids": sorted(entity_ids)}
    query = _main_facts(criteria.shape)
    return tx.rows(Edge, query, **criteria.parameters, **parameters, limit=limit, offset=offset)


@lru_cache(maxsize=8)
def _main_facts(shape: Shape) -> Statement:
    fact, ids = relationships.c, id_list("ids")
    is_current = fact_holds(shape._replace(history=False), relationships)
    is_own = fact.source_id == any_(ids)
    latest = (fact.holds_from.desc().nulls_last(), fact.relation, fact.wording, fact.id)
    turn = func.row_number().over(partition_by=(is_current, fact.relation, is_own), order_by=latest)
    is_exclusive = fact.relation == any_(bindparam("exclusive", type_=ARRAY(Text)))
    order = (fact.kind == "tie", ~is_current, turn, ~is_exclusive, fact.kind == "event", *latest)
    return (
        select(*(fact[name] for name in Edge._fields))
        .where(or_(is_own, fact.target_id == any_(ids)), fact_holds(shape, relationships))
        .order_by(*order)
        .limit(number("limit"))
        .offset(number("offset"))
    )


def entity_counts(tx: Transaction, criteria: Criteria, entity_id: int) -> EntityCounts:
    query = _entity_counts(criteria.shape)
    return tx.rows(EntityCounts, query, **criteria.parameters, entity=entity_id)[0]


@lru_cache(maxsize=8)
def _entity_counts(shape: Shape) -> Statement:
    fact, entity = relationships.c, bindparam("entity", type_=BigInteger)
    sources = select(func.count(mentions.c.version_id.distinct())).where(
        mentions.c.entity_id == entity, mentions.c.state == "live"
    )
    is_current = fact_holds(shape._replace(history=False), relationships)
    return select(
        func.count().label("facts"),
        func.count().filter(is_current).label("current_facts"),
        sources.scalar_subquery().label("episodes"),
    ).where(
        or_(fact.source_id == entity, fact.target_id == entity), fact_holds(shape, relationships)
    )
