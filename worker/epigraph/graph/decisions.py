"""Reviewers' decisions: evidence that names references, so that it outlives any entity's id."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.graph import publication
from epigraph.identity import candidates, promotion
from epigraph.identity.queries import decisions as queries
from epigraph.identity.queries import references
from epigraph.identity.rules.clusters import Verdict
from epigraph.storage import backlog
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction


class Side(NamedTuple):
    """What a reviewer pointed at: whole references, and mentions apart from their references."""

    references: frozenset[int]
    mentions: frozenset[int] = frozenset()


def side_of_entity(tx: Transaction, entity_id: int) -> Side:
    """Its own mentions: not those of its references that context has placed with others."""
    own = frozenset(stored.id for stored in references.of_entities(tx, [entity_id]))
    divided = queries.partly_placed(tx, own)
    return Side(own.difference(divided), frozenset(queries.unplaced_mentions(tx, divided)))


def side_of_mentions(tx: Transaction, mention_ids: Collection[int]) -> Side:
    """Whole references where these are all their mentions, so that later ones follow."""
    whole, singly = set(), set()
    for reference_id, chosen, has_others in queries.by_reference(tx, mention_ids):
        if has_others:
            singly.update(chosen)
        else:
            whole.add(reference_id)
    return Side(frozenset(whole), frozenset(singly))


def pin(change: Change, *sides: Side) -> list[frozenset[int]]:
    """Each side as references alone. A decision must name them before the transaction ends."""
    tx = change.tx
    marks = promotion.marks_of(tx, {mention for side in sides for mention in side.mentions})
    singled = promotion.promote_again(change, list(marks), set().union(*marks.values()))
    # A rejection of a second-tier reference also holds for the mentions singled out from it.
    left = references.by_ids(tx, {each.old for each in singled if each.old})
    second_tier = {stored.id for stored in left if stored.is_second_tier}
    carry(tx, [each for each in singled if each.old in second_tier])
    return [
        side.references.union(row.reference_id for row in queries.by_reference(tx, side.mentions))
        for side in sides
    ]


def carry(tx: Transaction, repointed: Collection[promotion.Repointed]) -> None:
    """Lets the decisions on these mentions' old references name their new ones too."""
    if moves := {(each.old, each.new) for each in repointed if each.old != each.new}:
        queries.extend(tx, moves)


def record(
    change: Change, verdict: Verdict, reviewer: str, a: Collection[int], b: Collection[int]
) -> int:
    row = {"domain_id": change.domain.id, "verdict": verdict, "reviewer": reviewer}
    decision_id = queries.insert(change.tx, row, a, b)
    _touch(change, {*a, *b})
    return decision_id


def retract(change: Change, decision_ids: Collection[int]) -> None:
    """Mentions that only these decisions singled out go back to their plain references."""
    named = queries.delete(change.tx, decision_ids)
    _touch(change, named)
    promotion.promote_again(change, queries.episodes_of_single_mentions(change.tx, named))


def leave_merges(change: Change, leaving: frozenset[int], staying: frozenset[int]) -> None:
    """What a reviewer merged with both sides while they were one goes with the side that stays."""
    for decision in references.decisions_on(change.tx, leaving):
        for side in (decision.a, decision.b) if decision.verdict == "same" else ():
            if side & staying and side & leaving:
                queries.remove_references(change.tx, decision.id, side & leaving)


def leave_corrections(change: Change, leaving: frozenset[int]) -> None:
    """A corrected name and type stay with the entity, and do not follow what is split from it."""
    corrections = references.corrections(change.tx, leaving)
    for decision in references.decisions_on(change.tx, corrections):
        if decision.verdict == "same" and decision.b <= corrections.keys():
            queries.remove_references(change.tx, decision.id, decision.a & leaving)


def apply(change: Change) -> None:
    """Brings the graph and the review queue up to date, so that the reviewer sees the effect."""
    change.postpones = False
    publication.recompute(change)
    backlog.remove(change.tx, change.domain.id, "collision", change.colliding)
    candidates.revise(change, change.colliding)
    references.delete_unmentioned(change.tx, change.references)


def _touch(change: Change, reference_ids: Collection[int]) -> None:
    change.references.update(reference_ids)
    # Even if no reference moves, their candidates and their mentions' fits may have changed.
    stored = references.by_ids(change.tx, reference_ids)
    change.entities.update(each.entity_id for each in stored if each.entity_id)
