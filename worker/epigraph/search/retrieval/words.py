"""Finds and scores rows by their words, like BM25, without reading all that hold a common one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from epigraph.search.filters import Scope
from epigraph.search.retrieval.terms import Term, Terms, any_of, tsquery
from epigraph.search.rules.ranking import LENGTH_PENALTY, rarity
from epigraph.storage.database import Transaction

# How many rows a search expects to score, and where it stops if its guess was wrong.
_EXPECTED_ROWS = 800
_MAX_ROWS = 3000
_SAMPLE_RUNS = 16
_RUN_LENGTH = 32
# What ts_rank gives a word that occurs once. Repeats add up to two thirds of it.
_RANK_OF_ONE = 0.0607927

# Runs of rows from across the domain. Each stands for the stretch of ids that it begins.
# With `domain_id =` beside the pairs, Postgres would read each run from the domain's first row.
_SAMPLE = f"""
WITH bounds AS MATERIALIZED (
    SELECT min(id) AS lowest, (max(id) - min(id)) / {_SAMPLE_RUNS} + 1 AS step
    FROM epigraph.{{table}} WHERE domain_id = %(domain)s AND words IS NOT NULL)
SELECT sum(run.size * stands_for) AS total, sum(run.length) / sum(run.size) AS length,
    ARRAY[{{totals}}]::float8[] AS holders
FROM bounds, generate_series(0, {_SAMPLE_RUNS - 1}) n, LATERAL (
    SELECT count(*) AS size, max(id) AS last, sum(length(words)) AS length,
        ARRAY[{{counts}}] AS held
    FROM (SELECT id, words || '' AS words FROM epigraph.{{table}}
        WHERE (domain_id, id) >= (%(domain)s, lowest + n * step)
        AND (domain_id, id) < (%(domain)s, lowest + (n + 1) * step) AND words IS NOT NULL
        ORDER BY domain_id, id LIMIT {_RUN_LENGTH}) t
) run, LATERAL (SELECT CASE WHEN run.size < {_RUN_LENGTH} THEN 1
    ELSE step::float8 / (run.last - lowest - n * step + 1) END) weight (stands_for)
WHERE run.size > 0"""


@dataclass(frozen=True, slots=True)
class Corpus:
    """The rows `t` of one table that a search may return."""

    table: str
    condition: str
    parameters: dict[str, Any]
    # The column that has one value for all the rows of one hit.
    owner: str = "id"
    # If the filters leave few rows: all of them, and maybe more.
    ids: list[int] | None = None
    # If they leave many: SQL that selects those ids.
    every_id: str | None = None


@dataclass(frozen=True, slots=True)
class Counts:
    """How many of a table's rows in the domain hold each term. Large counts are estimates."""

    total: float = 0
    mean_length: float = 1
    holders: dict[Term, float] = field(default_factory=dict)


def count(tx: Transaction, scope: Scope, table: str, terms: Terms) -> Counts:
    if not terms.ranked:
        return Counts()
    places = range(len(terms.ranked))
    sample = tx.one(
        _SAMPLE.format(
            table=table,
            counts=", ".join(
                f"count(*) FILTER (WHERE words @@ %(term{n})s::tsquery)" for n in places
            ),
            totals=", ".join(f"sum(held[{n + 1}] * stands_for)" for n in places),
        ),
        domain=scope.domain.id,
        **_term_parameters(terms.ranked),
    )
    if sample.total is None:
        return Counts()
    holders = dict(zip(terms.ranked, sample.holders, strict=True))
    # The sample can only tell that a word is common. The rest are counted.
    sure_from = max(_EXPECTED_ROWS / 2, sample.total / 200)
    unsure = [term for term in terms.ranked if holders[term] < sure_from]
    if not unsure:
        return Counts(sample.total, float(sample.length), holders)
    counted = tx.column(
        f"""SELECT (SELECT count(*) FROM (
            SELECT FROM epigraph.{table} WHERE words @@ query::tsquery LIMIT %(most)s) held)
        FROM unnest(%(queries)s::text[]) WITH ORDINALITY given (query, n) ORDER BY n""",
        queries=[f"{scope.parameters['mark']} & {tsquery(term)}" for term in unsure],
        most=int(sure_from),
    )
    holders.update(zip(unsure, counted, strict=True))
    return Counts(sample.total, float(sample.length), holders)


def weigh(terms: Terms, *tables: Counts) -> dict[Term, float]:
    """Each term's share of the query, by its rarity in tables that describe the same things."""
    total = max(counts.total for counts in tables)
    weights = {}
    for term in terms.ranked:
        holders = min(sum(counts.holders.get(term, 0) for counts in tables), total)
        # In a small domain a word that nothing holds would outweigh all the rest.
        weights[term] = rarity(max(holders, 1), max(total, 10))
    whole = sum(weights.values())
    return {term: weight / whole for term, weight in weights.items()}


class WordSearch:
    def __init__(
        self, corpus: Corpus, terms: Terms, counts: Counts, weights: dict[Term, float]
    ) -> None:
        self._corpus = corpus
        self._terms = terms
        self._counts = counts
        self.weights = weights
        self._held = [term for term in terms.ranked if counts.holders.get(term)]
        self.parameters = {**corpus.parameters, **_term_parameters(self._held)}

    @property
    def score(self) -> str:
        """SQL for a row `t`. With each term once, in a text of the usual length, it is 1."""
        parts = [
            f"CASE WHEN t.words @@ %(term{n})s::tsquery THEN {self.weights[term]!r}::float8"
            + (
                f" * ts_rank(t.words, %(term{n})s::tsquery) / {_RANK_OF_ONE}"
                if len(term) == 1
                else ""
            )
            + " ELSE 0 END"
            for n, term in enumerate(self._held)
        ]
        slope = LENGTH_PENALTY * 1.2 / 2.2
        length = f"length(t.words) / {self._counts.mean_length!r}::float8"
        return f"({' + '.join(parts) or 0}) / ({1 - slope} + {slope} * {length})"

    @property
    def has_every_word(self) -> str:
        if len(self._held) < len(self._terms.ranked) or not self._held:
            return "false"
        return " AND ".join(f"t.words @@ %(term{n})s::tsquery" for n in range(len(self._held)))

    def best(self, tx: Transaction, wanted: int, needed: int) -> list[int]:
        """The best row of each of up to `wanted` hits; fewer than `needed` only if that is all."""
        required = [term for term in self._terms.required if term in self._held]
        if not (required if self._terms.required else self._held):
            return []
        matching = any_of(required or self._held)
        if self._corpus.ids is not None:
            return self._best(
                tx,
                "id = ANY(%(ids)s::bigint[]) AND ts_match_vq(words, %(q)s::tsquery)",
                matching,
                wanted,
            )
        matching = f"{self.parameters['mark']} & {matching}"
        every, some = "words @@ %(q)s::tsquery", f"words @@ %(q)s::tsquery LIMIT {_MAX_ROWS}"
        tries = [(every, matching)]
        if sum(self._counts.holders[term] for term in required or self._held) > _EXPECTED_ROWS:
            promising = f"{matching} & ({' | '.join(self._promising())})"
            tries = [(some, promising), (some, matching), *tries]
        found: list[int] = []
        for source, query in tries:
            more = self._best(tx, source, query, wanted)
            found += more
            if len(more) >= needed:
                break
        return list(dict.fromkeys(found))

    def _promising(self) -> Iterator[str]:
        """Rare words alone and common ones together: the best rows hold one such set."""
        total = max(self._counts.total, 1)
        shares = {term: min(self._counts.holders[term] / total, 1) for term in self._held}
        room: float = _EXPECTED_ROWS
        common = []
        for term in sorted(shares, key=shares.__getitem__):
            if shares[term] * total <= room:
                room -= shares[term] * total
                yield tsquery(term)
            else:
                common.append(term)
        sets = [each for size in (1, 2, 3) for each in combinations(common[:5], size)]
        expected = {each: total * math.prod(shares[term] for term in each) for each in sets}
        chosen: list[tuple[Term, ...]] = []
        room += _EXPECTED_ROWS / 3
        for each in sorted(sets, key=expected.__getitem__):
            if expected[each] > room and (chosen or len(common) < len(shares)):
                break
            room -= expected[each]
            chosen = [other for other in chosen if not set(each) < set(other)] + [each]
        yield from (" & ".join(map(tsquery, each)) for each in chosen)

    def _best(self, tx: Transaction, source: str, query: str, wanted: int) -> list[int]:
        # The condition is dear, so it is asked in order of score, and only until enough pass.
        corpus = self._corpus
        return tx.column(
            f"""SELECT row_id FROM (
                SELECT * FROM (
                    SELECT DISTINCT ON (owner) t.id AS row_id, owner, {self.score} AS score
                    FROM (SELECT id, {corpus.owner} AS owner, words || '' AS words
                        FROM epigraph.{corpus.table} WHERE {source} OFFSET 0) t
                    ORDER BY owner, score DESC, id
                ) scored ORDER BY score DESC, owner DESC OFFSET 0) ranked
            WHERE (SELECT {corpus.condition} FROM epigraph.{corpus.table} t WHERE t.id = row_id)
            LIMIT %(wanted)s""",
            **self.parameters,
            q=query,
            ids=corpus.ids,
            wanted=wanted,
        )


def _term_parameters(terms: list[Term]) -> dict[str, str]:
    return {f"term{n}": tsquery(term) for n, term in enumerate(terms)}
