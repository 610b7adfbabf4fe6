"""Why each mention belongs to an entity."""

from collections.abc import Iterator
from typing import NamedTuple

from epigraph.identity.blocks import Blocks, cluster_around
from epigraph.identity.lookup import entity_views, require_entity
from epigraph.identity.queries import references
from epigraph.identity.rules.clusters import Join
from epigraph.identity.rules.placement import PLACED_CONFIDENCE, Context
from epigraph.identity.rules.reasons import common_values, confidence_of, describe
from epigraph.review.candidates import check_page
from epigraph.review.comparison import weight_views
from epigraph.review.history import name_of
from epigraph.review.queries import events, mentions
from epigraph.review.results import ExplainedMention, Explanation, WeightView
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store


class _Why(NamedTuple):
    rule: str
    confidence: float
    reason: str
    weights: list[WeightView]


_FIRST = _Why("first", 1.0, "the way it was first named, which the rest are matched to", [])
_UNPLACED = _Why(
    "first", 1.0, "a name that says too little, and no context places it elsewhere", []
)


def explain(
    store: Store, domain: str, entity: str, *, limit: int | None = 50, offset: int = 0
) -> Explanation:
    """`entity` is a name or an id. Its mentions come in the order in which they occurred."""
    check_page(limit, offset)
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        entity_id = require_entity(tx, found, str(entity))
        own = {stored.id: stored for stored in references.of_entities(tx, [entity_id])}
        blocks = cluster_around(tx, {found.id: found}, list(own.values()), own.keys())
        reasons = {member: _why(tx, blocks, join) for member, join in _joins(blocks, set(own))}

        def explained(row: mentions.Occurrence) -> ExplainedMention:
            if row.placed_by is not None:
                context = Context.of_score(row.placed_by).describe()
                why = _Why("context", PLACED_CONFIDENCE, context, [])
            else:
                is_doubtful = own[row.reference_id].is_second_tier
                why = reasons.get(row.reference_id, _UNPLACED if is_doubtful else _FIRST)
            name = row.name or min(row.given.values())
            return ExplainedMention(row.episode, row.occurred_at, row.channel, name, *why)

        return Explanation(
            entity=entity_views(tx, [entity_id])[entity_id],
            total=mentions.count(tx, entity_id),
            mentions=[explained(row) for row in mentions.page(tx, entity_id, limit, offset)],
            could_be=list(entity_views(tx, mentions.could_mean(tx, own)).values()),
        )


def _joins(blocks: Blocks, own: set[int]) -> Iterator[tuple[int, Join]]:
    """For each reference but the oldest, the join that tied it to an older one, that on side a."""
    # By a cluster's first member, which stands for it in every join: its oldest own reference.
    oldest = {member: member for member in own}
    for join in blocks.joins:
        ends = [oldest.get(side[0]) for side in (join.a, join.b)]
        if known := [end for end in ends if end is not None]:
            oldest[join.a[0]] = oldest[join.b[0]] = min(known)
        if len(known) == 2:
            yield max(known), join if known[0] < known[1] else join._replace(a=join.b, b=join.a)


def _why(tx: Transaction, blocks: Blocks, join: Join) -> _Why:
    a, b = ([blocks.live[member] for member in side] for side in (join.a, join.b))
    reason = describe(join.rule)
    if join.rule == "reviewer":
        reason = f"{reason} ({_reviewer(tx, join)})"
    elif common := common_values([s.resolved for s in a], [s.resolved for s in b]):
        reason = f"{reason} ({', '.join(common)})"
    return _Why(
        join.rule,
        confidence_of(join),
        f"joined to {name_of(a)} by {reason}",
        weight_views(join.weights),
    )


def _reviewer(tx: Transaction, join: Join) -> str:
    decision_id = max(
        decision.id
        for decision in references.decisions_on(tx, join.b)
        if decision.verdict == "same" and not (decision.a | decision.b).isdisjoint(join.a)
    )
    reviewer, event = events.of_decision(tx, decision_id)
    return f"{reviewer}, m{event}" if event else reviewer
