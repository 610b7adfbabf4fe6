"""A query's stems, how many rows hold them, and the entities whose names do."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from sqlalchemy import Text, bindparam, case, cast, func, select
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from epigraph.search.filters import Criteria
from epigraph.search.queries.candidates import CORPORA, Corpus
from epigraph.search.queries.conditions import (
    CACHED_SHAPES,
    DOMAIN,
    Shape,
    Statement,
    number,
    rows_of,
    versions_within,
)
from epigraph.search.rules.query import EntityName
from epigraph.search.rules.terms import Stems
from epigraph.storage.database import Transaction

_NAME = """id, name, type, ARRAY(
    SELECT lexeme FROM unnest(words) WHERE positions IS NOT NULL ORDER BY positions) AS stems"""


def stems_of(tx: Transaction, pieces: Collection[str]) -> dict[str, Stems]:
    rows = tx.rows(
        Stems,
        """SELECT piece, ARRAY(SELECT lexeme FROM unnest(to_tsvector('epigraph.words', spaced)),
                unnest(positions) place ORDER BY place) AS every,
            tsvector_to_array(to_tsvector('english', spaced)) AS without_stop_words
        FROM unnest(%(pieces)s::text[]) piece, epigraph.spaced(piece) spaced""",
        pieces=set(pieces),
    )
    return {row.piece: row for row in rows}


def count_rows(
    tx: Transaction, domain_id: int, asked: Sequence[tuple[Corpus, str | None]], most: int
) -> list[int]:
    """For each: how many rows match the tsquery, up to `most`; with None, how many there are."""
    if not asked:
        return []
    corpora, queries = [corpus for corpus, _ in asked], [query for _, query in asked]
    return tx.column(_counts(), domain=domain_id, corpora=corpora, queries=queries, most=most)


@lru_cache(maxsize=1)
def _counts() -> Statement:
    lists = func.unnest(
        bindparam("corpora", type_=ARRAY(Text)),
        cast(bindparam("queries", type_=ARRAY(Text)), ARRAY(TSQUERY)),
    )
    asked = lists.table_valued("corpus", "query", with_ordinality="n").render_derived()
    counts = {}
    for corpus, table in CORPORA.items():
        row = table.alias()
        every = rows_of(row, func.count()).where(row.c.domain_id == DOMAIN)
        if corpus == "labels":
            every = every.where(row.c.words.is_not(None))
        holders = rows_of(row, row.c.id).where(row.c.words.bool_op("@@")(asked.c.query))
        held = select(func.count()).select_from(holders.limit(number("most")).subquery())
        counts[corpus] = case(
            (asked.c.query.is_(None), every.scalar_subquery()), else_=held.scalar_subquery()
        )
    return select(case(counts, value=asked.c.corpus)).select_from(asked).order_by(asked.c.n)


def sample_shares(
    tx: Transaction, domain_id: int, corpus: Corpus, queries: Sequence[str]
) -> list[float]:
    """For each tsquery, the share that matches of some runs of rows from across the domain."""
    rows = f"{CORPORA[corpus]} WHERE words IS NOT NULL"
    return tx.column(
        # With `domain_id =` beside the pair, Postgres would read each run from the first row.
        f"""WITH sample AS MATERIALIZED (
            SELECT run.words FROM (
                SELECT min(id), max(id) FROM {rows} AND domain_id = %(domain)s) own (low, high),
            generate_series(low, high, (high - low) / 32 + 1) start, LATERAL (
                SELECT words || '' AS words FROM {rows} AND domain_id <= %(domain)s
                AND (domain_id, id) >= (%(domain)s, start) ORDER BY domain_id, id LIMIT 24) run)
        SELECT (SELECT coalesce(avg((words @@ query::tsquery)::int), 0)::float8 FROM sample)
        FROM unnest(%(queries)s::text[]) WITH ORDINALITY given (query, n) ORDER BY n""",
        domain=domain_id,
        queries=list(queries),
    )


def count_versions(tx: Transaction, criteria: Criteria, most: int) -> int:
    """How many versions of episodes the filters leave, up to `most`."""
    count: int = tx.value(_version_count(criteria.shape), **criteria.parameters, most=most)
    return count


@lru_cache(maxsize=CACHED_SHAPES)
def _version_count(shape: Shape) -> Statement:
    return select(func.count()).select_from(versions_within(shape).limit(number("most")).subquery())


def entities_sharing(
    tx: Transaction, tsquery: str, stems: Collection[str], limit: int
) -> list[EntityName]:
    """Those whose names match, and have the fewest words that are not among `stems`."""
    return tx.rows(
        EntityName,
        f"""SELECT {_NAME} FROM (
            SELECT * FROM epigraph.entities WHERE words @@ %(query)s::tsquery
            ORDER BY length(ts_delete(words, %(stems)s::text[])), length(words) DESC,
                type <> 'Person', id LIMIT %(limit)s) alike""",
        query=tsquery,
        stems=set(stems),
        limit=limit,
    )


def entity_names(tx: Transaction, ids: Collection[int]) -> list[EntityName]:
    query = f"SELECT {_NAME} FROM epigraph.entities WHERE id = ANY(%(ids)s::bigint[]) ORDER BY id"
    return tx.rows(EntityName, query, ids=set(ids)) if ids else []
