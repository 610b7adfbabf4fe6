"""The review queue: pairs of entities that may be one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity.lookup import require_entities, survivors
from epigraph.model.text import clean
from epigraph.storage import domains
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

STATUSES = ("pending", "deferred", "rejected", "merged")
ORDERS = ("impact", "confidence")

_SELECT = """WITH chosen AS MATERIALIZED (
        SELECT c.* FROM epigraph.entity_merge_candidates c,
            LATERAL (SELECT type, merged_into FROM epigraph.entities WHERE id = c.a OFFSET 0) a,
            LATERAL (SELECT type, merged_into FROM epigraph.entities WHERE id = c.b OFFSET 0) b
        WHERE c.domain_id = %(domain)s AND {where}
    ), sizes AS MATERIALIZED (
        SELECT id, (SELECT count(*) FROM epigraph.episode_entity_mentions
                    WHERE entity_id = sides.id AND state = 'live') AS mentions
        FROM (SELECT a FROM chosen UNION SELECT b FROM chosen) sides (id)
    )
    SELECT c.*, a.mentions AS a_mentions, b.mentions AS b_mentions, count(*) OVER () AS total,
        c.confidence * sqrt(a.mentions * b.mentions) AS impact
    FROM chosen c JOIN sizes a ON a.id = c.a JOIN sizes b ON b.id = c.b"""
# Between a merge and the comparison that follows it, a candidate may name an entity that is gone.
_IS_CURRENT = "(c.status = 'merged' OR a.merged_into IS NULL AND b.merged_into IS NULL)"


@dataclass(frozen=True, slots=True)
class CandidateFilter:
    # One of STATUSES, or "all".
    status: str = "pending"
    min_confidence: float | None = None
    max_confidence: float | None = None
    # Part of the reason's text.
    reason: str | None = None
    type: str | None = None
    # A name or an id, on either side.
    entity: str | None = None
    has_conflicts: bool | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    a: str
    a_name: str
    a_mentions: int
    b: str
    b_name: str
    b_mentions: int
    type: str
    status: str
    confidence: float
    # The confidence times the geometric mean of the two sides' mentions.
    impact: float
    reason: str
    # Kinds of evidence, such as "email" or "birth date".
    matches: list[str]
    conflicts: list[str]


@dataclass(frozen=True, slots=True)
class Candidates:
    # How many pass the filter, on all pages.
    total: int
    candidates: list[Candidate]


def list_candidates(
    store: Store,
    domain: str,
    chosen: CandidateFilter | None = None,
    *,
    order: Literal["impact", "confidence"] = "impact",
    limit: int | None = 50,
    offset: int = 0,
) -> Candidates:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        chosen = chosen or CandidateFilter()
        rows = select(tx, found, chosen, order=order, limit=limit, offset=offset)
        counted = rows or select(tx, found, chosen, limit=1)
        return Candidates(counted[0].total if counted else 0, candidate_views(tx, found, rows))


def select(
    tx: Transaction,
    domain: Domain,
    chosen: CandidateFilter,
    *,
    among: list[int] | None = None,
    order: str = "impact",
    limit: int | None = None,
    offset: int = 0,
) -> Sequence[AnyRow]:
    if order not in ORDERS:
        raise InvalidInput(f"must be one of {', '.join(ORDERS)}", "order")
    check_page(limit, offset)
    conditions, parameters = _conditions(tx, domain, chosen)
    conditions += [] if among is None else ["c.id = ANY(%(among)s::bigint[])"]
    return tx.all(
        f"""{_SELECT.format(where=" AND ".join([_IS_CURRENT, *conditions]))}
        ORDER BY {order} DESC, impact DESC, c.id LIMIT %(limit)s OFFSET %(offset)s""",
        domain=domain.id,
        among=among,
        limit=limit,
        offset=offset,
        **parameters,
    )


def check_page(limit: int | None, offset: int) -> None:
    for name, value in (("limit", limit), ("offset", offset)):
        if value is not None and not 0 <= value <= 10**9:
            raise InvalidInput("must be between 0 and 1,000,000,000", name)


def _conditions(
    tx: Transaction, domain: Domain, chosen: CandidateFilter
) -> tuple[list[str], dict[str, Any]]:
    if chosen.status not in (*STATUSES, "all"):
        raise InvalidInput(f"must be one of {', '.join(STATUSES)} or all", "status")
    for name in ("min_confidence", "max_confidence"):
        if (bound := getattr(chosen, name)) is not None and not 0 <= bound <= 1:
            raise InvalidInput("must be between 0 and 1", name)
    entities = None if chosen.entity is None else require_entities(tx, domain, chosen.entity)
    given = [
        ("status", "c.status = {}", None if chosen.status == "all" else chosen.status),
        ("least", "c.confidence >= {}", chosen.min_confidence),
        ("most", "c.confidence <= {}", chosen.max_confidence),
        ("reason", "strpos(c.reason, lower({})) > 0", chosen.reason and clean(chosen.reason)),
        ("type", "lower({}) IN (lower(a.type), lower(b.type))", chosen.type and clean(chosen.type)),
        ("entities", "ARRAY[c.a, c.b] && {}::bigint[]", entities),
        ("conflicts", "(cardinality(c.conflicts) > 0) = {}", chosen.has_conflicts),
    ]
    given = [each for each in given if each[2] is not None]
    conditions = [condition.format(f"%({name})s") for name, condition, _ in given]
    return conditions, {name: value for name, _, value in given}


def require_candidate(tx: Transaction, domain: Domain, candidate_id: str) -> AnyRow:
    wanted = clean(str(candidate_id)).strip()
    if re.fullmatch(r"[0-9]{1,18}", wanted):
        query = _SELECT.format(where="c.id = %(id)s")
        if row := tx.first(query, domain=domain.id, id=int(wanted)):
            return row
    raise NotFound(f"there is no candidate {wanted[:50]!r} in the domain {domain.name!r}")


def between(tx: Transaction, domain: Domain, a: int, b: int) -> AnyRow | None:
    query = _SELECT.format(where="c.a = %(a)s AND c.b = %(b)s")
    return tx.first(query, domain=domain.id, a=min(a, b), b=max(a, b))


def candidate_views(tx: Transaction, domain: Domain, rows: Sequence[AnyRow]) -> list[Candidate]:
    """A side that was merged away goes by its survivor's name."""
    survivor = survivors(tx, domain, {end for row in rows for end in (row.a, row.b)})
    query = "SELECT id, name, type FROM epigraph.entities WHERE id = ANY(%(ids)s::bigint[])"
    named = {row.id: row for row in tx.all(query, ids=set(survivor.values()))}
    return [
        Candidate(
            id=str(row.id),
            a=str(row.a),
            a_name=a.name,
            a_mentions=row.a_mentions,
            b=str(row.b),
            b_name=b.name,
            b_mentions=row.b_mentions,
            type=b.type if a.type == "Entity" else a.type,
            status=row.status,
            confidence=row.confidence,
            impact=round(row.impact, 2),
            reason=row.reason,
            matches=row.matches,
            conflicts=row.conflicts,
        )
        for row in rows
        for a, b in [(named[survivor[row.a]], named[survivor[row.b]])]
    ]
