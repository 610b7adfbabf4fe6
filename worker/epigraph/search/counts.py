"""How many rows hold each of a query's terms, and how many episodes its filters leave.

Small counts are made for every query, through an index. A large one is dear and changes slowly,
so a process remembers it for a while. Nothing is stored, so erasure has nothing to reach.
"""

import time
from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache

from epigraph.search.filters import Criteria
from epigraph.search.queries import words
from epigraph.search.queries.candidates import Corpus
from epigraph.search.rules.terms import EXPECTED_ROWS, Counts, Term, tsquery
from epigraph.storage.database import Database, Transaction

# Filters that leave more episodes than this make an exact scan slow.
MANY_ROWS = 3000

# A word that so many rows hold is common, and its count is an estimate.
_COMMON = EXPECTED_ROWS + 1
_REMEMBERED_SECONDS = 600
_MAX_REMEMBERED = 50_000


class LargeCounts:
    """Those of one database. They are kept by a hash of what was counted, and not by its words."""

    def __init__(self) -> None:
        self._counts: dict[int, tuple[int, float]] = {}

    def get(self, key: Hashable) -> int | None:
        count, expiry = self._counts.get(hash(key), (None, 0.0))
        return count if expiry > time.monotonic() else None

    def put(self, key: Hashable, count: int) -> None:
        if len(self._counts) >= _MAX_REMEMBERED:
            self._counts = {}
        self._counts[hash(key)] = count, time.monotonic() + _REMEMBERED_SECONDS


@lru_cache(maxsize=8)
def large_counts(database: Database) -> LargeCounts:
    return LargeCounts()


def count_terms(
    tx: Transaction,
    known: LargeCounts,
    criteria: Criteria,
    corpora: Collection[Corpus],
    terms: Sequence[Term],
) -> dict[Corpus, Counts]:
    domain_id = criteria.domain.id
    queries = {term: f"{criteria.mark} & {tsquery(term)}" for term in terms}
    # A query of None counts all of the corpus.
    asked = [(corpus, query) for corpus in corpora for query in (None, *queries.values())]
    counts = {each: count for each in asked if (count := known.get((domain_id, each)))}
    unknown = [each for each in asked if each not in counts]
    counts.update(zip(unknown, words.count_rows(tx, domain_id, unknown, _COMMON), strict=True))
    large = [each for each in unknown if counts[each] >= _COMMON]
    for corpus in corpora:
        if common := [query for own, query in large if own == corpus and query]:
            shares = words.sample_shares(tx, domain_id, corpus, common)
            for query, share in zip(common, shares, strict=True):
                counts[corpus, query] = max(round(share * counts[corpus, None]), _COMMON)
    for each in large:
        known.put((domain_id, each), counts[each])
    return {
        corpus: Counts(counts[corpus, None], {t: counts[corpus, q] for t, q in queries.items()})
        for corpus in corpora
    }


def count_episodes(tx: Transaction, known: LargeCounts, criteria: Criteria) -> int:
    """Those that the filters leave, up to one more than MANY_ROWS."""
    key = repr({name: value for name, value in criteria.parameters.items() if name != "moment"})
    if count := known.get(key):
        return count
    count = words.count_versions(tx, criteria, MANY_ROWS + 1)
    if count > MANY_ROWS:
        known.put(key, count)
    return count
