"""Reviewers' decisions, and the references and mentions that they name."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction


class Inserted(NamedTuple):
    id: int


class Chosen(NamedTuple):
    reference_id: int
    mention_ids: list[int]
    # The reference has live mentions besides these.
    has_others: bool


def insert(
    tx: Transaction, row: Mapping[str, object], a: Collection[int], b: Collection[int]
) -> int:
    """A reference that is given on both sides is kept on side a."""
    decision_id = tx.insert_rows(Inserted, "decisions", [row], "RETURNING id")[0].id
    named = [
        {"decision_id": decision_id, "reference_id": each, "side": "a" if each in a else "b"}
        for each in {*a, *b}
    ]
    tx.insert("decision_references", named)
    return decision_id


def delete(tx: Transaction, decision_ids: Collection[int]) -> list[int]:
    """Returns the references that they named."""
    ids = set(decision_ids)
    named = tx.column(
        """DELETE FROM epigraph.decision_references WHERE decision_id = ANY(%(ids)s::bigint[])
        RETURNING reference_id""",
        ids=ids,
    )
    tx.run("DELETE FROM epigraph.decisions WHERE id = ANY(%(ids)s::bigint[])", ids=ids)
    return named


def remove_references(tx: Transaction, decision_id: int, reference_ids: Collection[int]) -> None:
    tx.run(
        """DELETE FROM epigraph.decision_references
        WHERE decision_id = %(id)s AND reference_id = ANY(%(ids)s::bigint[])""",
        id=decision_id,
        ids=set(reference_ids),
    )


def extend(tx: Transaction, moves: Collection[tuple[int | None, int]]) -> None:
    """A decision that names the first reference of a pair comes to name the second too."""
    tx.run(
        """INSERT INTO epigraph.decision_references (decision_id, reference_id, side)
        SELECT decision_id, moved.new, side
        FROM unnest(%(old)s::bigint[], %(new)s::bigint[]) moved (old, new)
        JOIN epigraph.decision_references ON reference_id = moved.old
        ON CONFLICT DO NOTHING""",
        old=[old for old, _ in moves],
        new=[new for _, new in moves],
    )


def exists_since(tx: Transaction, a: set[int], b: set[int], moment: datetime) -> bool:
    """Whether a decision of that moment or later has some of `a` and of `b` on opposite sides."""
    return bool(
        tx.value(
            """SELECT true FROM epigraph.decision_references here
            JOIN epigraph.decision_references there
                ON there.decision_id = here.decision_id AND there.side <> here.side
            JOIN epigraph.decisions d ON d.id = here.decision_id
            WHERE here.reference_id = ANY(%(a)s::bigint[])
                AND there.reference_id = ANY(%(b)s::bigint[]) AND d.decided_at >= %(at)s LIMIT 1""",
            a=a,
            b=b,
            at=moment,
        )
    )


def partly_placed(tx: Transaction, reference_ids: Collection[int]) -> list[int]:
    """The references of which context placed a mention with another entity."""
    return tx.column(
        """SELECT DISTINCT reference_id FROM epigraph.episode_entity_mentions
        WHERE reference_id = ANY(%(ids)s::bigint[]) AND placed_by IS NOT NULL""",
        ids=set(reference_ids),
    )


def unplaced_mentions(tx: Transaction, reference_ids: Collection[int]) -> list[int]:
    return tx.column(
        """SELECT id FROM epigraph.episode_entity_mentions
        WHERE reference_id = ANY(%(ids)s::bigint[]) AND state = 'live' AND placed_by IS NULL""",
        ids=set(reference_ids),
    )


def by_reference(tx: Transaction, mention_ids: Collection[int]) -> list[Chosen]:
    return tx.rows(
        Chosen,
        """SELECT reference_id, mention_ids, EXISTS (
            SELECT FROM epigraph.episode_entity_mentions
            WHERE reference_id = chosen.reference_id AND state = 'live' AND id <> ALL(mention_ids)
        ) AS has_others
        FROM (SELECT reference_id, array_agg(id) AS mention_ids
              FROM epigraph.episode_entity_mentions
              WHERE id = ANY(%(ids)s::bigint[]) GROUP BY reference_id) chosen""",
        ids=set(mention_ids),
    )


def oldest_entity(
    tx: Transaction, reference_ids: Collection[int], mention_ids: Collection[int]
) -> int:
    """Of the entities that have these mentions, or a mention of these references."""
    entity_id: int = tx.value(
        """SELECT min(entity_id) FROM (
            SELECT entity_id FROM epigraph.episode_entity_mentions
            WHERE id = ANY(%(mentions)s::bigint[])
            UNION SELECT m.entity_id FROM unnest(%(references)s::bigint[]) named (id), LATERAL (
                SELECT entity_id FROM epigraph.episode_entity_mentions
                WHERE reference_id = named.id AND state = 'live' LIMIT 1) m) held""",
        mentions=set(mention_ids),
        references=set(reference_ids),
    )
    return entity_id


def episodes_of_single_mentions(tx: Transaction, reference_ids: Collection[int]) -> list[int]:
    return tx.column(
        """SELECT episode_id FROM epigraph.episode_entity_mentions WHERE reference_id = ANY(ARRAY(
            SELECT id FROM epigraph.entity_references
            WHERE id = ANY(%(ids)s::bigint[]) AND single IS NOT NULL))""",
        ids=set(reference_ids),
    )


def episodes_by_key(tx: Transaction, domain_id: int, keys: set[str]) -> list[int]:
    query = "SELECT id FROM epigraph.episodes WHERE domain_id = %(id)s AND key = ANY(%(keys)s)"
    return tx.column(query, id=domain_id, keys=keys)
