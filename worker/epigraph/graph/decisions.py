"""Reviewers' decisions: evidence that names references, so that it outlives any entity's id."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.graph import publication
from epigraph.identity import candidates, promotion, references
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
    divided = tx.column(
        """SELECT DISTINCT reference_id FROM epigraph.episode_entity_mentions
        WHERE reference_id = ANY(%(ids)s::bigint[]) AND placed_by IS NOT NULL""",
        ids=own,
    )
    remaining = tx.column(
        """SELECT id FROM epigraph.episode_entity_mentions
        WHERE reference_id = ANY(%(ids)s::bigint[]) AND state = 'live' AND placed_by IS NULL""",
        ids=divided,
    )
    return Side(own.difference(divided), frozenset(remaining))


def side_of_mentions(tx: Transaction, mention_ids: Collection[int]) -> Side:
    """Whole references where these are all their mentions, so that later ones follow."""
    whole, singly = set(), set()
    for reference_id, chosen, has_others in tx.all(
        """SELECT reference_id, ids, EXISTS (
            SELECT FROM epigraph.episode_entity_mentions
            WHERE reference_id = chosen.reference_id AND state = 'live' AND id <> ALL(ids))
        FROM (SELECT reference_id, array_agg(id) AS ids FROM epigraph.episode_entity_mentions
              WHERE id = ANY(%(ids)s::bigint[]) GROUP BY reference_id) chosen""",
        ids=set(mention_ids),
    ):
        if has_others:
            singly.update(chosen)
        else:
            whole.add(reference_id)
    return Side(frozenset(whole), frozenset(singly))


def entity_of(tx: Transaction, side: Side) -> int:
    """The entity that has its mentions; the oldest, if several do."""
    entity_id: int = tx.value(
        """SELECT min(entity_id) FROM (
            SELECT entity_id FROM epigraph.episode_entity_mentions
            WHERE id = ANY(%(mentions)s::bigint[])
            UNION SELECT m.entity_id FROM unnest(%(references)s::bigint[]) named (id), LATERAL (
                SELECT entity_id FROM epigraph.episode_entity_mentions
                WHERE reference_id = named.id AND state = 'live' LIMIT 1) m) held""",
        mentions=side.mentions,
        references=side.references,
    )
    return entity_id


def pin(change: Change, *sides: Side) -> list[frozenset[int]]:
    """Each side as references alone. A decision must name them before the transaction ends."""
    tx = change.tx
    marks = promotion.marks_of(tx, {mention for side in sides for mention in side.mentions})
    singled = promotion.promote_again(change, list(marks), set().union(*marks.values()))
    # Whom a doubtful name was ruled not to mean, its single mentions do not mean either.
    left = references.by_ids(tx, {each.old for each in singled if each.old})
    doubtful = {stored.id for stored in left if stored.seeks is not None}
    carry(tx, [each for each in singled if each.old in doubtful])
    query = """SELECT reference_id FROM epigraph.episode_entity_mentions
        WHERE id = ANY(%(ids)s::bigint[])"""
    return [side.references.union(tx.column(query, ids=side.mentions)) for side in sides]


def carry(tx: Transaction, repointed: Collection[promotion.Repointed]) -> None:
    """Lets the decisions on these mentions' old references name their new ones too."""
    if moves := {(each.old, each.new) for each in repointed if each.old != each.new}:
        tx.run(
            """INSERT INTO epigraph.decision_references (decision_id, reference_id, side)
            SELECT decision_id, moved.new, side
            FROM unnest(%(old)s::bigint[], %(new)s::bigint[]) moved (old, new)
            JOIN epigraph.decision_references ON reference_id = moved.old
            ON CONFLICT DO NOTHING""",
            old=[old for old, _ in moves],
            new=[new for _, new in moves],
        )


def record(
    change: Change, verdict: Verdict, reviewer: str, a: Collection[int], b: Collection[int]
) -> int:
    row = {"domain_id": change.domain.id, "verdict": verdict, "reviewer": reviewer}
    decision_id: int = change.tx.insert("decisions", [row], "RETURNING id")[0].id
    named = [
        {"decision_id": decision_id, "reference_id": reference_id, "side": side}
        for side, members in (("a", a), ("b", b))
        for reference_id in members
    ]
    change.tx.insert("decision_references", named)
    _touch(change, {*a, *b})
    return decision_id


def retract(change: Change, decision_ids: Collection[int]) -> None:
    """Mentions that only these decisions singled out go back to their plain references."""
    tx = change.tx
    named = tx.column(
        """DELETE FROM epigraph.decision_references WHERE decision_id = ANY(%(ids)s::bigint[])
        RETURNING reference_id""",
        ids=set(decision_ids),
    )
    tx.run(
        "DELETE FROM epigraph.decisions WHERE id = ANY(%(ids)s::bigint[])", ids=set(decision_ids)
    )
    _touch(change, named)
    episodes = tx.column(
        """SELECT episode_id FROM epigraph.episode_entity_mentions WHERE reference_id = ANY(ARRAY(
            SELECT id FROM epigraph.entity_references
            WHERE id = ANY(%(ids)s::bigint[]) AND single IS NOT NULL))""",
        ids=set(named),
    )
    promotion.promote_again(change, episodes)


def leave_merges(change: Change, leaving: frozenset[int], staying: frozenset[int]) -> None:
    """Where a reviewer merged something with the two together, it goes with the one that stays."""
    for decision in references.decisions_on(change.tx, leaving):
        for side in (decision.a, decision.b) if decision.verdict == "same" else ():
            if side & staying and side & leaving:
                change.tx.run(
                    """DELETE FROM epigraph.decision_references
                    WHERE decision_id = %(id)s AND reference_id = ANY(%(ids)s::bigint[])""",
                    id=decision.id,
                    ids=side & leaving,
                )


def apply(change: Change) -> None:
    """Brings the graph and the review queue up to date, so that the reviewer sees the effect."""
    change.postpones = False
    publication.recompute(change)
    backlog.remove(change.tx, change.domain.id, "collision", change.colliding)
    candidates.revise(change.tx, change.domain.id, change.colliding)
    references.delete_unmentioned(change.tx, change.references)


def _touch(change: Change, reference_ids: Collection[int]) -> None:
    change.references.update(reference_ids)
    # Even if no reference moves, their candidates and their mentions' fits may have changed.
    stored = references.by_ids(change.tx, reference_ids)
    change.entities.update(each.entity_id for each in stored if each.entity_id)
