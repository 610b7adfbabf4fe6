"""The filters as conditions, and the pieces that the other queries share.

Building and compiling a statement costs more than running it. So every value is a parameter,
and each statement is built once for each `Shape`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    BindParameter,
    ColumnElement,
    FromClause,
    Integer,
    ScalarSelect,
    Select,
    Text,
    and_,
    any_,
    bindparam,
    cast,
    func,
    literal_column,
    or_,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from epigraph.storage.tables import Instant
from epigraph.storage.tables.episodes import episode_versions, episodes
from epigraph.storage.tables.extractions import chunks
from epigraph.storage.tables.facts import episode_relationship_mentions as assertions
from epigraph.storage.tables.facts import relationships
from epigraph.storage.tables.identity import entities
from epigraph.storage.tables.mentions import episode_entity_mentions as mentions

Condition = ColumnElement[bool]
Expression = ColumnElement[Any]
Statement = Select[*tuple[Any, ...]]

CACHED_SHAPES = 128
DOMAIN = bindparam("domain", type_=Integer)
MOMENT = bindparam("moment", type_=Instant)

_OF_SOURCE = frozenset({"since", "until", "thread", "channel", "tags", "path"})


class Shape(NamedTuple):
    """All that decides the text of a statement."""

    # The names of the filters that are given, and "phrases" and "excluded" if the query has any.
    given: frozenset[str]
    history: bool
    # The filters leave so few episodes that listing them is quicker than checking each row.
    is_narrow: bool = False
    # Of the query's vector, if it has one.
    dimensions: int | None = None

    @property
    def filters_sources(self) -> bool:
        """Whether a fact or an entity needs a source episode within the filters."""
        return not self.given.isdisjoint(_OF_SOURCE)

    @property
    def filters_versions(self) -> bool:
        return self.filters_sources or "as_of" in self.given


def sql(text: str) -> Expression:
    """A constant in the statement's text."""
    return literal_column(text)


def number(name: str) -> BindParameter[int]:
    return bindparam(name, type_=Integer)


def id_list(name: str) -> BindParameter[Any]:
    return bindparam(name, type_=ARRAY(BigInteger))


def as_tsquery(name: str) -> Expression:
    return cast(bindparam(name), TSQUERY)


def rows_of(source: FromClause, *columns: Any) -> Statement:
    """A subquery of `source` alone. Any other table in it is an enclosing query's."""
    return select(*columns).select_from(source).correlate_except(source)


def by_id(
    table: FromClause, row_id: Expression, value: Callable[[FromClause], Expression]
) -> ScalarSelect[Any]:
    """A value of one row. Unlike a join, it is one index lookup whatever the statistics say."""
    row = table.alias()
    return rows_of(row, value(row)).where(row.c.id == row_id).scalar_subquery()


def has_rows(query: Statement) -> Condition:
    """EXISTS, which Postgres cannot turn into a join over the whole table."""
    return query.with_only_columns(true()).limit(sql("1")).scalar_subquery().is_not(None)


def array_of(query: Statement) -> Expression:
    return func.array(query.scalar_subquery(), type_=ARRAY(BigInteger))


def unindexed(column: Expression) -> Expression:
    """The same number, spelled so that no index on its column is chosen."""
    return column + sql("0")


def has_words(row: FromClause, query: Expression) -> Condition:
    """`words @@ query`, for a row that is in hand: the function's name hides the index."""
    return func.ts_match_vq(row.c.words, query).is_(true())


def is_visible(version: FromClause) -> Condition:
    """It is the live version or, while its episode has none, the latest."""
    live = episode_versions.alias()

    def visible(episode: FromClause) -> Condition:
        has_live = has_rows(rows_of(live).where(live.c.episode_id == episode.c.id, live.c.is_live))
        is_latest = and_(version.c.version == episode.c.version, ~has_live)
        return and_(episode.c.forgotten_at.is_(None), or_(version.c.is_live, is_latest))

    return by_id(episodes, version.c.episode_id, visible).is_(true())


def is_source(shape: Shape, version: FromClause) -> Condition:
    """It is within the filters on the episodes that facts and entities come from."""
    columns = version.c
    conditions = {
        "since": columns.occurred_at >= bindparam("since"),
        "until": columns.occurred_at < bindparam("until"),
        "thread": columns.thread == bindparam("thread"),
        "channel": columns.channel == bindparam("channel"),
        "tags": columns.tags.contains(bindparam("tags", type_=ARRAY(Text))),
        "path": func.starts_with(columns.path.concat("/"), bindparam("path", type_=Text)),
    }
    return and_(true(), *(each for name, each in conditions.items() if name in shape.given))


def _is_within(shape: Shape, version: FromClause) -> Condition:
    had_happened = version.c.occurred_at <= MOMENT if "as_of" in shape.given else true()
    return and_(is_source(shape, version), had_happened)


def in_domain(shape: Shape, version: FromClause) -> Condition:
    """With the filters, this finds the versions through an index."""
    own = version.c.domain_id == DOMAIN
    if "labels" not in shape.given:
        return own
    # It says nothing new, but lets the index of labels find a tag or a path.
    spaced = func.epigraph.spaced(bindparam("labels", type_=Text))
    labels = as_tsquery("mark").op("&&")(func.plainto_tsquery("epigraph.words", spaced))
    return and_(own, version.c.words.bool_op("@@")(labels))


def versions_within(shape: Shape, *, as_sources: bool = False) -> Statement:
    """The `id` and `episode_id` of the versions that an index finds for the filters."""
    version = episode_versions.alias()
    within = (is_source if as_sources else _is_within)(shape, version)
    return select(version.c.id, version.c.episode_id).where(in_domain(shape, version), within)


def episode_passes(shape: Shape, version: FromClause) -> Condition:
    return and_(episode_matches(shape, version), is_visible(version))


def episode_matches(shape: Shape, version: FromClause) -> Condition:
    """It meets every filter, phrase and exclusion."""

    def holds(query: Expression) -> Condition:
        chunk = chunks.alias()
        own = rows_of(chunk).where(chunk.c.version_id == version.c.id, has_words(chunk, query))
        return or_(has_words(version, query), has_rows(own))

    of_type = _mentions_type(version) if "type" in shape.given else true()
    return and_(_is_within(shape, version), of_type, *_obeys(shape, holds))


def version_passes(shape: Shape, version_id: Expression) -> Condition:
    return by_id(episode_versions, version_id, lambda v: episode_passes(shape, v)).is_(true())


def fact_holds(shape: Shape, fact: FromClause) -> Condition:
    """It is of the time asked about."""
    has_begun = or_(fact.c.holds_from.is_(None), fact.c.holds_from <= MOMENT)
    if shape.history:
        return has_begun if "as_of" in shape.given else true()
    return and_(has_begun, or_(fact.c.holds_until.is_(None), fact.c.holds_until > MOMENT))


def fact_passes(shape: Shape, fact: FromClause) -> Condition:
    conditions = [fact_holds(shape, fact), *_obeys(shape, lambda query: has_words(fact, query))]
    if "type" in shape.given:
        ends = (by_id(entities, end, _has_type) for end in (fact.c.source_id, fact.c.target_id))
        conditions.append(or_(_has_relation(fact), *(each.is_(true()) for each in ends)))
    return and_(*conditions, _has_source(shape, assertions, "fact_id", fact.c.id))


def entity_passes(shape: Shape, entity: FromClause) -> Condition:
    return and_(
        entity.c.name.is_not(None),
        _has_type(entity) if "type" in shape.given else true(),
        *_obeys(shape, lambda query: has_words(entity, query)),
        _has_source(shape, mentions, "entity_id", entity.c.id),
    )


def mentioned_within(shape: Shape, table: FromClause, column: str) -> Expression:
    """The ids of the facts or entities that the episodes within the filters mention."""
    versions, said = versions_within(shape, as_sources=True).subquery(), table.alias()
    own = rows_of(said, said.c[column]).where(
        said.c.episode_id == versions.c.episode_id,
        said.c.version_id == versions.c.id,
        said.c.state == sql("'live'"),
    )
    return array_of(select(func.unnest(array_of(own))).select_from(versions).distinct())


def mentions_entity(version: FromClause) -> Condition:
    """Finds the versions that mention the parameter `entity`."""
    own = mentions.alias()
    found = select(own.c.version_id).where(
        own.c.entity_id == bindparam("entity"), own.c.state == sql("'live'")
    )
    return version.c.id == any_(array_of(found))


def _has_source(shape: Shape, table: FromClause, column: str, row_id: Expression) -> Condition:
    if not shape.filters_sources:
        return true()
    if shape.is_narrow:
        # An entity may have a great many mentions to look through, and the list is short.
        return unindexed(row_id) == any_(mentioned_within(shape, table, column))
    said = table.alias()
    is_within = by_id(episode_versions, said.c.version_id, lambda v: is_source(shape, v))
    own = and_(said.c[column] == row_id, said.c.state == sql("'live'"))
    return has_rows(rows_of(said).where(own, is_within.is_(true())))


def _obeys(shape: Shape, holds: Callable[[Expression], Condition]) -> list[Condition]:
    conditions = [~holds(as_tsquery("excluded"))] if "excluded" in shape.given else []
    if "phrases" in shape.given:
        listed = func.unnest(cast(bindparam("phrases", type_=ARRAY(Text)), ARRAY(TSQUERY)))
        phrase = listed.table_valued("query").render_derived()
        conditions.append(~has_rows(rows_of(phrase).where(~holds(phrase.c.query))))
    return conditions


def _has_type(entity: FromClause) -> Condition:
    return func.lower(entity.c.type) == func.lower(bindparam("type", type_=Text))


def _has_relation(fact: FromClause) -> Condition:
    return fact.c.relation == func.upper(bindparam("type", type_=Text))


def _mentions_type(version: FromClause) -> Condition:
    mention, said = mentions.alias(), assertions.alias()
    of_type = (
        (mention, by_id(entities, mention.c.entity_id, _has_type)),
        (said, by_id(relationships, said.c.fact_id, _has_relation)),
    )
    return or_(
        *(
            has_rows(
                rows_of(each).where(
                    each.c.episode_id == version.c.episode_id,
                    each.c.state == sql("'live'"),
                    matches.is_(true()),
                )
            )
            for each, matches in of_type
        )
    )
