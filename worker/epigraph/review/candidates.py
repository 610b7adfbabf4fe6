"""The review queue: pairs of entities that may be one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity.lookup import entity_views, require_entities, survivors
from epigraph.identity.queries import references
from epigraph.identity.queries.references import Stored
from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.clusters import grouped
from epigraph.model.text import clean, digest
from epigraph.review.queries import candidates as queries
from epigraph.review.queries.candidates import CandidateRow
from epigraph.review.results import Candidate, Candidates
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

STATUSES = ("pending", "deferred", "rejected", "merged")
ORDERS = ("impact", "confidence")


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
    # Part of the name of either side.
    q: str | None = None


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
) -> list[CandidateRow]:
    if order not in ORDERS:
        raise InvalidInput(f"must be one of {', '.join(ORDERS)}", "order")
    check_page(limit, offset)
    if chosen.status not in (*STATUSES, "all"):
        raise InvalidInput(f"must be one of {', '.join(STATUSES)} or all", "status")
    for name in ("min_confidence", "max_confidence"):
        if (bound := getattr(chosen, name)) is not None and not 0 <= bound <= 1:
            raise InvalidInput("must be between 0 and 1", name)
    conditions = queries.conditions(
        status=None if chosen.status == "all" else chosen.status,
        confidence=(chosen.min_confidence, chosen.max_confidence),
        reason=chosen.reason and clean(chosen.reason),
        entity_type=chosen.type and clean(chosen.type),
        entity_ids=None if chosen.entity is None else require_entities(tx, domain, chosen.entity),
        has_conflicts=chosen.has_conflicts,
        among=among,
        name_part=chosen.q and clean(chosen.q).strip(),
    )
    return queries.page(tx, domain.id, conditions, order, limit, offset)


def check_page(limit: int | None, offset: int) -> None:
    for name, value in (("limit", limit), ("offset", offset)):
        if value is not None and not 0 <= value <= 10**9:
            raise InvalidInput("must be between 0 and 1,000,000,000", name)


def require_candidate(tx: Transaction, domain: Domain, candidate_id: str) -> CandidateRow:
    wanted = clean(str(candidate_id)).strip()
    if re.fullmatch(r"[0-9]{1,18}", wanted) and (row := queries.by_id(tx, domain.id, int(wanted))):
        return row
    raise NotFound(f"there is no candidate {wanted[:50]!r} in the domain {domain.name!r}")


def detail_of(side: Sequence[Stored]) -> str | None:
    identifiers = [each for stored in side for each in ids.hard(stored.reference.identifiers)]
    channels = (stored.reference.channel for stored in side if stored.reference.channel)
    return ids.value_of(min(identifiers)) if identifiers else min(channels, default=None)


def candidate_views(
    tx: Transaction, domain: Domain, rows: Sequence[CandidateRow]
) -> list[Candidate]:
    """A side that was merged away goes by its survivor's name."""
    survivor = survivors(tx, domain, {end for row in rows for end in (row.a, row.b)})
    named = entity_views(tx, survivor.values())
    held = grouped(references.of_entities(tx, named), lambda stored: [str(stored.entity_id)])
    details = {entity_id: detail_of(own) for entity_id, own in held.items()}
    versions = {entity_id: digest([s.id for s in own]) for entity_id, own in held.items()}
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
            version=digest([versions[a.id], versions[b.id]]),
            a_detail=details[a.id],
            b_detail=details[b.id],
        )
        for row in rows
        for a, b in [(named[survivor[row.a]], named[survivor[row.b]])]
    ]
