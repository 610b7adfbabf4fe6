"""Decides which scans a request needs, and repeats exactly those whose shortcut ran dry."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from epigraph.search.counts import MANY_ROWS
from epigraph.search.queries.candidates import Candidate, Corpus, Scan, run_scans
from epigraph.search.request import Request
from epigraph.search.rules.ranking import MIN_SIMILARITY, weigh
from epigraph.search.rules.terms import tsqueries_to_try, tsquery
from epigraph.storage.database import Transaction

# A scan by words scores no more than the newest so many rows, unless it is exact.
MAX_SCORED = 1500

# How many rows each scan puts forward, at least.
_POOLS: dict[Corpus, int] = {"chunk": 60, "labels": 30, "fact": 40, "entity": 15}
# For each row that is wanted, how many the vector index may hand to a filter. With no filter,
# only forgotten episodes and ended facts are passed over.
_VISITS_EACH = 2
_FILTERED_VISITS_EACH: dict[Corpus, int] = {"chunk": 20, "fact": 5, "entity": 5}


@dataclass(frozen=True, slots=True)
class Candidates:
    # Each scan's, best first, by its method and corpus.
    rows: dict[tuple[str, Corpus], list[Candidate]]
    # By corpus, the similarity that many rows reach, and that therefore says nothing.
    background: dict[Corpus, float]

    def of(self, corpus: Corpus) -> list[list[Candidate]]:
        return [rows for (_, own), rows in self.rows.items() if own == corpus]

    def ids(self, corpus: Corpus) -> set[int]:
        return {row.id for rows in self.of(corpus) for row in rows}


def find_candidates(
    tx: Transaction, request: Request, limit: int, *, by_episode: bool
) -> Candidates:
    """Enough for `limit` hits. With `by_episode`, no one episode's chunks can crowd out others."""
    pools = {corpus: max(least, limit + limit // 2) for corpus, least in _POOLS.items()}
    queries = {corpus: tsqueries_to_try(request.terms, c) for corpus, c in request.counts.items()}
    # Each row that passes a wide filter costs several visits, so fewer are wanted.
    is_wide = bool(request.shape.given) and not request.shape.is_narrow
    nearest = {
        c: max(pool // 3, limit + limit // 2) if is_wide else pool for c, pool in pools.items()
    }
    parameters = _parameters(request)
    for corpus, visits in _FILTERED_VISITS_EACH.items():
        parameters[f"{corpus}_nearest"] = nearest[corpus]
        parameters[f"{corpus}_visits"] = nearest[corpus] * (visits if is_wide else _VISITS_EACH)
    parameters |= {f"{corpus}_pool": pool for corpus, pool in pools.items()}
    parameters["per_episode"] = max(pools["chunk"] // limit, 1) if by_episode else pools["chunk"]

    def run(scans: list[Scan]) -> dict[Scan, list[Candidate]]:
        for scan in scans:
            if scan.method == "words":
                query = queries[scan.corpus][-1 if scan.is_exact else 0]
                parameters[f"{scan.corpus}_query"] = f"{request.criteria.mark} & {query}"
        return run_scans(tx, request.shape, scans, parameters)

    scans = list(_first_scans(request, queries))
    # Apart, since a scan of the vector index changes the planner's settings.
    found = run([scan for scan in scans if scan.method != "vector"])
    found |= run([scan for scan in scans if scan.method == "vector"])
    found |= run([scan._replace(is_exact=True) for scan in _starved(request, found, limit)])
    rows: dict[tuple[str, Corpus], list[Candidate]] = {}
    background = dict.fromkeys(pools, MIN_SIMILARITY)
    for scan, own in found.items():
        if scan.method == "vector":
            is_all = scan.is_exact and len(own) < pools[scan.corpus]
            # Were all of them alike, none would be above the last.
            last = min(own[-1].score, own[0].score - 0.05) if own and not is_all else 0.0
            background[scan.corpus] = max(last, MIN_SIMILARITY)
            own = [row for row in own if row.score > MIN_SIMILARITY]
        rows[scan.method, scan.corpus] = own
    return Candidates(rows, background)


def _parameters(request: Request) -> dict[str, Any]:
    terms, time = request.terms.ranked, request.query.time
    in_facts = request.counts["fact"]
    in_text = request.counts.get("chunk", in_facts)
    return {
        **request.parameters,
        "terms": [tsquery(term) for term in terms],
        "weights": list(weigh(in_text.holders, in_text.total).values()),
        "fact_weights": list(weigh(in_facts.holders, in_facts.total).values()),
        "most_scored": MAX_SCORED,
        "named": [each.id for each in request.named],
        "time_start": time and time.start,
        "time_end": time and time.end,
    }


def _first_scans(request: Request, queries: dict[Corpus, list[str]]) -> Iterator[Scan]:
    shape = request.shape
    for corpus, counts in request.counts.items():
        if not counts.total:
            continue
        is_listed = shape.is_narrow and (shape.filters_sources or corpus in ("chunk", "labels"))
        is_small = is_listed or request.is_small(corpus)
        if queries[corpus]:
            is_whole = len(queries[corpus]) == 1 and sum(counts.holders.values()) <= MAX_SCORED
            yield Scan("words", corpus, is_exact=is_small or is_whole)
        # A vector cannot tell whether a phrase is there.
        if request.vector and corpus != "labels" and not request.terms.required:
            yield Scan("vector", corpus, is_exact=is_small)
    if request.query.time and "chunk" in request.counts:
        yield Scan("time", "chunk", is_exact=True)
    if request.named and request.counts["fact"].total:
        yield from (Scan("own", "fact", is_exact=True), Scan("beyond", "fact", is_exact=True))


def _starved(request: Request, found: dict[Scan, list[Candidate]], limit: int) -> list[Scan]:
    """The scans that took a shortcut, and found too few."""
    episodes = {row.owner for scan, rows in found.items() if scan.corpus == "chunk" for row in rows}
    has_enough = len(episodes) >= limit

    def is_spared(scan: Scan) -> bool:
        """While episodes give enough hits, two scans are too slow for what they would add."""
        if scan.corpus in ("fact", "entity"):
            # It would go through very many facts or entities.
            left = request.episodes_left or request.counts[scan.corpus].total
            return (
                has_enough
                and left > MANY_ROWS
                and (scan.method == "vector" or bool(request.shape.given))
            )
        # It would score every row that holds only a common word.
        return has_enough and scan.method == "words" and not request.shape.given

    return [
        scan
        for scan, rows in found.items()
        if not scan.is_exact and len({row.owner for row in rows}) < limit and not is_spared(scan)
    ]
