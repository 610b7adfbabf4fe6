"""Pages through everything in a domain for a rebuild, and keeps how far that has come."""

from typing import NamedTuple

from epigraph.storage.database import Transaction

_WELL_FORMED_PAIR = r"'^[0-9]{1,18}\|[^|]+\|([0-9]{1,18}|=[^|]+)$'"


class Position(NamedTuple):
    phase: int
    after_id: int
    # Rows of this phase.
    done: int
    total: int


class Size(NamedTuple):
    entities: int
    facts: int


def position(tx: Transaction, domain_id: int) -> Position | None:
    query = "SELECT phase, after_id, done, total FROM epigraph.rebuilds WHERE domain_id = %(id)s"
    return tx.row(Position, query, id=domain_id)


def set_position(tx: Transaction, domain_id: int, reached: Position) -> None:
    clear_position(tx, domain_id)
    tx.insert("rebuilds", [{"domain_id": domain_id, **reached._asdict()}])


def clear_position(tx: Transaction, domain_id: int) -> None:
    tx.run("DELETE FROM epigraph.rebuilds WHERE domain_id = %(id)s", id=domain_id)


def page(tx: Transaction, domain_id: int, table: str, after_id: int, limit: int) -> list[int]:
    return tx.column(
        f"""SELECT id FROM epigraph.{table} WHERE domain_id = %(domain)s AND id > %(after)s
        ORDER BY id LIMIT %(limit)s""",
        domain=domain_id,
        after=after_id,
        limit=limit,
    )


def count(tx: Transaction, domain_id: int, table: str) -> int:
    query = f"SELECT count(*) FROM epigraph.{table} WHERE domain_id = %(id)s"
    return int(tx.value(query, id=domain_id))


def crowded_keys(tx: Transaction, domain_id: int) -> list[int]:
    return tx.column("SELECT key FROM epigraph.crowded_keys WHERE domain_id = %(id)s", id=domain_id)


def size(tx: Transaction, domain_id: int) -> Size:
    return tx.rows(
        Size,
        """SELECT (SELECT count(*) FROM epigraph.entities
                WHERE domain_id = %(domain)s AND merged_into IS NULL) AS entities,
            (SELECT count(*) FROM epigraph.relationships WHERE domain_id = %(domain)s) AS facts""",
        domain=domain_id,
    )[0]


def delete_malformed_facts(tx: Transaction, domain_id: int) -> None:
    tx.run(
        f"""DELETE FROM epigraph.relationships
        WHERE domain_id = %(domain)s AND pair !~ {_WELL_FORMED_PAIR}""",
        domain=domain_id,
    )


def drop_malformed_pairs(tx: Transaction, episode_ids: list[int]) -> None:
    tx.run(
        f"""UPDATE epigraph.episode_relationship_mentions SET pair = NULL
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND pair !~ {_WELL_FORMED_PAIR}""",
        ids=episode_ids,
    )


def pairs_to_rewrite(tx: Transaction, fact_ids: list[int], exclusive: list[str]) -> list[str]:
    """Of a page of facts, but for those that were rewritten with a rival on an earlier page."""
    return tx.column(
        """SELECT unnest(array_agg(pair)) FROM epigraph.relationships f
        WHERE id = ANY(%(ids)s::bigint[])
        GROUP BY source_id, relation
        HAVING relation <> ALL(%(exclusive)s)
            -- Rivals are found by these two columns, so one in which they are wrong was missed.
            OR NOT bool_and(starts_with(pair, source_id || '|' || relation || '|'))
            OR (SELECT true FROM epigraph.relationships WHERE source_id = f.source_id
                AND relation = f.relation AND id + 0 < %(first)s LIMIT 1) IS NULL""",
        ids=fact_ids,
        first=min(fact_ids),
        exclusive=exclusive,
    )


def pairs_without_facts(tx: Transaction, episode_ids: list[int]) -> list[str]:
    return tx.column(
        """SELECT DISTINCT pair FROM epigraph.episode_relationship_mentions a
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND pair IS NOT NULL
            AND (SELECT true FROM epigraph.relationships WHERE pair = a.pair LIMIT 1) IS NULL""",
        ids=episode_ids,
    )
