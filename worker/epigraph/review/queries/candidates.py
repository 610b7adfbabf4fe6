"""The review queue, filtered and ordered."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    any_,
    desc,
    exists,
    func,
    literal,
    or_,
    select,
    union,
)
from sqlalchemy.dialects.postgresql import ARRAY

from epigraph.storage import ledger
from epigraph.storage.database import Transaction
from epigraph.storage.tables.identity import entities, entity_merge_candidates, entity_references
from epigraph.storage.tables.mentions import episode_entity_mentions

Condition = ColumnElement[bool]

_candidate = entity_merge_candidates.c
_SIDES = (_candidate.a, _candidate.b)


class CandidateRow(NamedTuple):
    id: int
    a: int
    b: int
    status: str
    confidence: float
    reason: str
    matches: list[str]
    conflicts: list[str]
    a_mentions: int
    b_mentions: int
    # How many candidates meet the conditions, on all pages.
    total: int
    impact: float


def conditions(
    *,
    status: str | None,
    confidence: tuple[float | None, float | None],
    reason: str | None,
    entity_type: str | None,
    entity_ids: list[int] | None,
    has_conflicts: bool | None,
    among: list[int] | None,
    name_part: str | None,
) -> list[Condition]:
    """None leaves a condition out."""
    merged_into, types = (
        [select(column).where(entities.c.id == side).scalar_subquery() for side in _SIDES]
        for column in (entities.c.merged_into, func.lower(entities.c.type))
    )
    # Between a merge and the comparison that follows it, a candidate may name a merged entity.
    chosen = [or_(_candidate.status == "merged", func.coalesce(*merged_into).is_(None))]
    least, most = confidence
    if status is not None:
        chosen.append(_candidate.status == status)
    if least is not None:
        chosen.append(_candidate.confidence >= least)
    if most is not None:
        chosen.append(_candidate.confidence <= most)
    if reason is not None:
        chosen.append(func.strpos(_candidate.reason, func.lower(reason)) > 0)
    if entity_type is not None:
        chosen.append(func.lower(entity_type).in_(types))
    if entity_ids is not None:
        chosen.append(or_(*(side.in_(entity_ids) for side in _SIDES)))
    if has_conflicts is not None:
        chosen.append((func.cardinality(_candidate.conflicts) > 0) == has_conflicts)
    if among is not None:
        chosen.append(_candidate.id == any_(literal(among, ARRAY(BigInteger))))
    if name_part:
        side, reference = entities.alias().c, entity_references.c
        now = select(func.coalesce(side.merged_into, side.id)).where(side.id.in_(_SIDES))
        owners = func.array(now.correlate(entity_merge_candidates).scalar_subquery())
        has_part = func.strpos(func.lower(reference.name), func.lower(name_part)) > 0
        chosen.append(exists().where(reference.entity_id == any_(owners), has_part))
    return chosen


def page(
    tx: Transaction,
    domain_id: int,
    where: Sequence[Condition],
    order: str = "impact",
    limit: int | None = None,
    offset: int = 0,
) -> list[CandidateRow]:
    chosen = (
        select(*(column for column in _candidate if column.name != "domain_id"))
        .where(_candidate.domain_id == domain_id, *where)
        .cte("chosen")
        .prefix_with("MATERIALIZED")
    )
    sides = union(select(chosen.c.a.label("id")), select(chosen.c.b)).subquery()
    mention = episode_entity_mentions.c
    count = select(func.count()).where(mention.entity_id == sides.c.id, mention.state == "live")
    # Materialized, so that an entity's mentions are counted once however many candidates it has.
    sizes = (
        select(sides.c.id, count.scalar_subquery().label("mentions"))
        .cte("sizes")
        .prefix_with("MATERIALIZED")
    )
    a, b = sizes.alias("a_size"), sizes.alias("b_size")
    query = (
        select(
            chosen,
            a.c.mentions.label("a_mentions"),
            b.c.mentions.label("b_mentions"),
            func.count().over().label("total"),
            (chosen.c.confidence * func.sqrt(a.c.mentions * b.c.mentions)).label("impact"),
        )
        .select_from(chosen.join(a, a.c.id == chosen.c.a).join(b, b.c.id == chosen.c.b))
        .order_by(desc(order), desc("impact"), chosen.c.id)
    )
    return tx.rows(CandidateRow, query.limit(limit).offset(offset))


def by_id(tx: Transaction, domain_id: int, candidate_id: int) -> CandidateRow | None:
    return next(iter(page(tx, domain_id, [_candidate.id == candidate_id])), None)


def between(tx: Transaction, domain_id: int, a: int, b: int) -> CandidateRow | None:
    where = [_candidate.a == min(a, b), _candidate.b == max(a, b)]
    return next(iter(page(tx, domain_id, where)), None)


def count_pending(tx: Transaction, domain_id: int) -> int:
    count: int = tx.value(
        """SELECT count(*) FROM epigraph.entity_merge_candidates
        WHERE domain_id = %(id)s AND status = 'pending'""",
        id=domain_id,
    )
    return count


def count_waiting_episodes(tx: Transaction, domain_id: int) -> int:
    running: int = tx.value(
        "SELECT count(*) FROM epigraph.ledger WHERE domain_id = %(id)s AND state = 'running'",
        id=domain_id,
    )
    return running + ledger.count_queued(tx, domain_id)
