"""Upkeep that belongs to no one episode: what a change left to place, compare or embed."""

from collections.abc import Collection
from typing import Literal

from epigraph.storage.database import Transaction

# The last three are things that need a vector.
Kind = Literal["placement", "collision", "chunk", "entity", "fact"]

# Names the domains that have a backlog as `listed`, at one step of the index each.
DOMAINS = """WITH RECURSIVE listed (id) AS (
    SELECT 0 UNION ALL
    SELECT following.domain_id FROM listed, LATERAL (
        SELECT domain_id FROM epigraph.backlog WHERE domain_id > listed.id
        ORDER BY domain_id LIMIT 1) following)"""


def domains_with(tx: Transaction, kinds: Collection[Kind]) -> list[int]:
    return tx.column(
        f"""{DOMAINS} SELECT id FROM listed WHERE (
            SELECT true FROM epigraph.backlog WHERE domain_id = listed.id AND kind = ANY(%(kinds)s)
            ORDER BY kind, target_id LIMIT 1)""",
        kinds=list(kinds),
    )


def add(tx: Transaction, kind: Literal["placement", "collision"], ids: Collection[int]) -> None:
    """References to place, or entities to compare."""
    if ids:
        table = "entity_references" if kind == "placement" else "entities"
        tx.run(
            f"""INSERT INTO epigraph.backlog (domain_id, kind, target_id)
            SELECT domain_id, %(kind)s, id FROM epigraph.{table} WHERE id = ANY(%(ids)s::bigint[])
            ORDER BY id ON CONFLICT DO NOTHING""",
            kind=kind,
            ids=set(ids),
        )


def add_selected(
    tx: Transaction, domain_id: int, kind: Kind, query: str, **parameters: object
) -> None:
    """`query` selects ids, and may use `%(domain)s`."""
    tx.run(
        f"""INSERT INTO epigraph.backlog (domain_id, kind, target_id)
        SELECT %(domain)s, %(kind)s, id FROM ({query}) chosen (id) ON CONFLICT DO NOTHING""",
        domain=domain_id,
        kind=kind,
        **parameters,
    )


def take(tx: Transaction, domain_ids: Collection[int], kind: Kind, limit: int) -> set[int]:
    """Removes up to `limit` of each domain's, and returns them.

    A rollback puts them back, which makes upkeep resumable.
    """
    return set(
        tx.column(
            """WITH chosen AS MATERIALIZED (
                SELECT id AS domain_id, ARRAY(
                    SELECT target_id FROM epigraph.backlog
                    WHERE domain_id = given.id AND kind = %(kind)s
                    ORDER BY target_id LIMIT %(limit)s) AS ids
                FROM unnest(%(domains)s::integer[]) given (id))
            DELETE FROM epigraph.backlog b USING chosen
            WHERE b.domain_id = chosen.domain_id AND kind = %(kind)s AND target_id = ANY(chosen.ids)
                AND b.domain_id = ANY(%(domains)s::integer[])
            RETURNING target_id""",
            domains=set(domain_ids),
            kind=kind,
            limit=limit,
        )
    )


def remove(tx: Transaction, domain_id: int, kind: Kind, target_ids: Collection[int]) -> set[int]:
    """Returns those that were there."""
    if not target_ids:
        return set()
    return set(
        tx.column(
            """DELETE FROM epigraph.backlog WHERE domain_id = %(domain)s AND kind = %(kind)s
            AND target_id = ANY(%(ids)s::bigint[]) RETURNING target_id""",
            domain=domain_id,
            kind=kind,
            ids=set(target_ids),
        )
    )


def count(tx: Transaction, domain_id: int, kinds: Collection[Kind]) -> int:
    total: int = tx.value(
        "SELECT count(*) FROM epigraph.backlog WHERE domain_id = %(id)s AND kind = ANY(%(kinds)s)",
        id=domain_id,
        kinds=list(kinds),
    )
    return total
