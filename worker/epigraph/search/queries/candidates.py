"""Scans that put rows forward for ranking. All the scans of one method are one statement."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    CompoundSelect,
    Double,
    FromClause,
    Integer,
    Text,
    and_,
    any_,
    bindparam,
    cast,
    func,
    select,
    true,
    union_all,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from epigraph.search.queries.conditions import (
    CACHED_SHAPES,
    DOMAIN,
    MOMENT,
    Condition,
    Expression,
    Shape,
    Statement,
    array_of,
    as_tsquery,
    by_id,
    entity_passes,
    fact_passes,
    has_words,
    id_list,
    mentioned_within,
    number,
    rows_of,
    sql,
    unindexed,
    version_passes,
    versions_within,
)
from epigraph.storage.database import Transaction
from epigraph.storage.tables.episodes import episode_versions
from epigraph.storage.tables.extractions import chunks
from epigraph.storage.tables.facts import episode_relationship_mentions as assertions
from epigraph.storage.tables.facts import relationships
from epigraph.storage.tables.identity import entities
from epigraph.storage.tables.mentions import episode_entity_mentions as mentions
from epigraph.storage.tables.vectors import embeddings

# "labels" are episodes' titles, tags and paths. The others are also the kinds of vectors.
Corpus = Literal["chunk", "labels", "fact", "entity"]
CORPORA: dict[Corpus, FromClause] = {
    "chunk": chunks,
    "labels": episode_versions,
    "fact": relationships,
    "entity": entities,
}
# "time" takes the chunks of the time asked about. "own" takes the named entities' facts, and
# "beyond" those of the entities at their other ends.
Method = Literal["words", "vector", "time", "own", "beyond"]

_LATEST_FACTS = 300
_BEYOND_ENTITIES = 10
_BEYOND_FACTS = 3


class Scan(NamedTuple):
    method: Method
    corpus: Corpus
    # It takes no shortcut: it looks at every row that the filters leave.
    is_exact: bool = False


class Candidate(NamedTuple):
    # Which of the scans found it, by position.
    scan: int
    # Of labels, the version's.
    id: int
    # Of a chunk, its version. Of any other row, its own id.
    owner: int
    # Of a chunk, its bytes.
    size: int
    # By words, or a similarity.
    score: float


def run_scans(
    tx: Transaction, shape: Shape, scans: Sequence[Scan], parameters: Mapping[str, Any]
) -> dict[Scan, list[Candidate]]:
    """Each scan's rows, best first. Parameters of one corpus are named like `fact_pool`."""
    if not scans:
        return {}
    uses_index = any(scan.method == "vector" and not scan.is_exact for scan in scans)
    if uses_index:
        # Without an iterative scan the index stops at `ef_search` rows. Until the table is
        # analysed, the planner would sort every vector of a new space, and not use the index.
        tx.run(
            """SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 80;
            SET LOCAL enable_sort = off"""
        )
    rows = tx.rows(Candidate, _scans(shape, tuple(scans)), **parameters)
    if uses_index:
        tx.run("SET LOCAL enable_sort TO DEFAULT")
    rows.sort(key=lambda row: -row.score)
    return {scan: [row for row in rows if row.scan == n] for n, scan in enumerate(scans)}


@lru_cache(maxsize=CACHED_SHAPES * 2)
def _scans(shape: Shape, scans: tuple[Scan, ...]) -> CompoundSelect[*tuple[Any, ...]]:
    builders = {
        "words": _by_words,
        "vector": _by_vector,
        "time": _by_time,
        "own": _own_facts,
        "beyond": _facts_beyond,
    }
    found = [builders[scan.method](shape, scan).subquery() for scan in scans]
    return union_all(*(select(sql(str(n)).label("scan"), each) for n, each in enumerate(found)))


def similarity(shape: Shape, corpus: Corpus, row_id: Expression) -> Expression:
    """Of a row's vector to the query's; 0 if either has none."""
    if shape.dimensions is None:
        return cast(sql("0"), Double)
    stored = embeddings.alias()
    own = rows_of(stored, _similarity(_distance(shape, stored))).where(
        stored.c[f"{corpus}_id"] == row_id, unindexed(stored.c.space_id) == number("space")
    )
    return func.coalesce(own.scalar_subquery(), sql("0"))


def _distance(shape: Shape, stored: FromClause) -> Expression:
    # The index is on this cast.
    kind = HALFVEC(shape.dimensions)
    asked = cast(bindparam("vector", type_=kind), kind)
    distance: Expression = cast(stored.c.vector, kind).cosine_distance(asked)
    return distance


def _similarity(distance: Expression) -> Expression:
    # A vector of zeros has no direction.
    return func.coalesce(sql("1") - func.nullif(distance, sql("'NaN'")), sql("0"))


def _word_score(corpus: Corpus, row: FromClause) -> Expression:
    """The weights of the terms that it holds."""
    lists = func.unnest(
        cast(bindparam("terms", type_=ARRAY(Text)), ARRAY(TSQUERY)),
        bindparam("fact_weights" if corpus == "fact" else "weights", type_=ARRAY(Double)),
    )
    terms = lists.table_valued("query", "weight").render_derived()
    # A long text's words are stored compressed. OFFSET 0 unpacks them once, not once a term.
    words = select(row.c.words.op("||")(sql("''")).label("words")).correlate(row)
    unpacked = words.offset(sql("0")).subquery()
    held = select(func.sum(terms.c.weight)).select_from(unpacked.join(terms, true()))
    score = held.where(has_words(unpacked, terms.c.query)).scalar_subquery()
    return func.coalesce(score, sql("0"))


def _identity(corpus: Corpus, row: FromClause) -> tuple[Expression, ...]:
    owner = row.c.version_id if corpus == "chunk" else row.c.id
    size = func.octet_length(row.c.text) if corpus == "chunk" else sql("0")
    return row.c.id, owner.label("owner"), size.label("size")


def _passes(shape: Shape, corpus: Corpus, found: FromClause) -> Condition:
    if corpus in ("chunk", "labels"):
        return version_passes(shape, found.c.owner)
    passes = fact_passes if corpus == "fact" else entity_passes
    return by_id(CORPORA[corpus], found.c.id, lambda row: passes(shape, row)).is_(true())


def _is_listed(shape: Shape, corpus: Corpus, row: FromClause) -> Condition:
    """Finds through an index every row that the filters leave, and maybe more."""
    if corpus in ("chunk", "labels") and shape.filters_versions:
        versions = versions_within(shape).subquery()
        version_id = row.c.version_id if corpus == "chunk" else row.c.id
        return version_id == any_(array_of(select(versions.c.id)))
    if corpus in ("fact", "entity") and shape.filters_sources:
        table = assertions if corpus == "fact" else mentions
        return row.c.id == any_(mentioned_within(shape, table, f"{corpus}_id"))
    return row.c.domain_id == DOMAIN


def _best(shape: Shape, corpus: Corpus, scored: Statement, *tie_breaks: Expression) -> Statement:
    """The best that pass, with only so many chunks of any one episode."""
    # OFFSET 0 has each score computed once, where the window and the order would each repeat it.
    rows = scored.add_columns(*tie_breaks).offset(sql("0")).subquery()
    order = (rows.c.score.desc(), *list(rows.c)[4:], rows.c.id.desc())
    place = (
        func.row_number().over(partition_by=rows.c.owner, order_by=order)
        if corpus == "chunk"
        else sql("1")
    )
    # Checking the filters is dear. OFFSET 0 has it done in order, and only until enough pass.
    ranked = select(*list(rows.c)[:4], place.label("place")).order_by(*order).offset(sql("0"))
    found = ranked.subquery()
    passing = and_(found.c.place <= number("per_episode"), _passes(shape, corpus, found))
    return select(*list(found.c)[:4]).where(passing).limit(number(f"{corpus}_pool"))


def _best_by_words(shape: Shape, corpus: Corpus, rows: Statement) -> Statement:
    """`rows` has the columns of `_identity`, and `words`."""
    found = rows.subquery()
    scored = select(*list(found.c)[:3], _word_score(corpus, found).label("score"))
    return _best(shape, corpus, scored, func.length(found.c.words).label("length"))


def _by_words(shape: Shape, scan: Scan) -> Statement:
    corpus, row = scan.corpus, CORPORA[scan.corpus].alias()
    rows, query = select(*_identity(corpus, row), row.c.words), as_tsquery(f"{corpus}_query")
    is_graph = corpus in ("fact", "entity")
    if shape.is_narrow and (shape.filters_sources or not is_graph):
        rows = rows.where(_is_listed(shape, corpus, row), has_words(row, query))
    else:
        rows = rows.where(row.c.words.bool_op("@@")(query))
    if not scan.is_exact:
        rows = rows.order_by(unindexed(row.c.id).desc()).limit(number("most_scored"))
    return _best_by_words(shape, corpus, rows)


def _by_time(shape: Shape, scan: Scan) -> Statement:
    version, chunk = episode_versions.alias(), chunks.alias()
    latest = select(version.c.id).where(
        version.c.domain_id == DOMAIN,
        version.c.occurred_at >= bindparam("time_start"),
        version.c.occurred_at < bindparam("time_end"),
    )
    latest = latest.order_by(version.c.occurred_at.desc()).limit(number("most_scored"))
    rows = select(*_identity("chunk", chunk), chunk.c.words)
    return _best_by_words(shape, "chunk", rows.where(chunk.c.version_id == any_(array_of(latest))))


def _by_vector(shape: Shape, scan: Scan) -> Statement:
    corpus, table = scan.corpus, CORPORA[scan.corpus]
    if scan.is_exact:
        row = table.alias()
        score = similarity(shape, corpus, row.c.id).label("score")
        scored = select(*_identity(corpus, row), score).where(_is_listed(shape, corpus, row))
        return _best(shape, corpus, scored)
    stored = embeddings.alias()
    distance = _distance(shape, stored).label("distance")
    nearest = select(stored.c[f"{corpus}_id"].label("id"), distance).where(
        stored.c.space_id == number("space"), stored.c.kind == sql(f"'{corpus}'")
    )
    near = nearest.order_by(distance).limit(number(f"{corpus}_visits")).subquery()
    owner: Expression = near.c.id
    size = sql("0")
    if corpus == "chunk":
        owner = by_id(chunks, near.c.id, lambda row: row.c.version_id)
        size = by_id(chunks, near.c.id, lambda row: func.octet_length(row.c.text))
    columns = (
        owner.label("owner"),
        size.label("size"),
        _similarity(near.c.distance).label("score"),
    )
    found = select(near.c.id, *columns).subquery()
    return select(found).where(_passes(shape, corpus, found)).limit(number(f"{corpus}_nearest"))


def _latest_facts(entity_ids: Expression, each: int) -> FromClause:
    """The latest facts on either side of each entity. Ties and ended facts come after the rest.

    `other` is the entity at the far end, and `place` counts from 1 on each side.
    """
    given = func.unnest(entity_ids).table_valued("id").render_derived()
    sides = []
    for near, far in (("source_id", "target_id"), ("target_id", "source_id")):
        fact = relationships.alias()
        is_tie = (fact.c.kind == sql("'tie'")).label("is_tie")
        is_over = (fact.c.holds_until <= MOMENT).is_(true())
        order = (is_tie, is_over, fact.c.holds_from.desc().nulls_last(), fact.c.wording)
        place = func.row_number().over(order_by=order).label("place")
        columns = (fact.c.words, fact.c[far].label("other"), is_tie, place)
        own = rows_of(fact, *_identity("fact", fact), *columns).where(fact.c[near] == given.c.id)
        sides.append(own.order_by(*order).limit(sql(str(each))))
    facts = union_all(*sides).lateral()
    return select(facts).select_from(given.join(facts, true())).subquery()


def _best_facts(shape: Shape, latest: FromClause) -> Statement:
    # Every tie holds the entity's name, and must not take the place of a fact that says more.
    score = _word_score("fact", latest) - cast(latest.c.is_tie, Integer)
    return _best(shape, "fact", select(*list(latest.c)[:3], score.label("score")), latest.c.place)


def _own_facts(shape: Shape, scan: Scan) -> Statement:
    return _best_facts(shape, _latest_facts(id_list("named"), _LATEST_FACTS))


def _facts_beyond(shape: Shape, scan: Scan) -> Statement:
    own = _latest_facts(id_list("named"), _BEYOND_ENTITIES)
    others = select(own.c.other).where(own.c.other.is_not(None), ~own.c.is_tie)
    others = others.order_by(own.c.place, own.c.other).limit(sql(str(_BEYOND_ENTITIES)))
    return _best_facts(shape, _latest_facts(array_of(others), _BEYOND_FACTS))
