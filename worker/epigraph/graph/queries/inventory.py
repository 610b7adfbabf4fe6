"""Lists everything in a domain, for a rebuild."""

from typing import NamedTuple

from epigraph.storage import backlog
from epigraph.storage.database import Transaction

_OF_DOMAIN = """episode_id = ANY(ARRAY(
    SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s))"""
_WELL_FORMED_PAIR = r"'^[0-9]{1,18}\|[^|]+\|([0-9]{1,18}|=[^|]+)$'"


class Contents(NamedTuple):
    episodes: list[int]
    references: list[int]
    entities: list[int]
    crowded_keys: list[int]


class Size(NamedTuple):
    entities: int
    facts: int


def contents(tx: Transaction, domain_id: int) -> Contents:
    return tx.rows(
        Contents,
        """SELECT ARRAY(SELECT id FROM epigraph.episodes
                WHERE domain_id = %(domain)s ORDER BY id) AS episodes,
            ARRAY(SELECT id FROM epigraph.entity_references
                WHERE domain_id = %(domain)s) AS references,
            ARRAY(SELECT id FROM epigraph.entities WHERE domain_id = %(domain)s) AS entities,
            ARRAY(SELECT key FROM epigraph.crowded_keys
                WHERE domain_id = %(domain)s) AS crowded_keys""",
        domain=domain_id,
    )[0]


def size(tx: Transaction, domain_id: int) -> Size:
    return tx.rows(
        Size,
        """SELECT (SELECT count(*) FROM epigraph.entities
                WHERE domain_id = %(domain)s AND merged_into IS NULL) AS entities,
            (SELECT count(*) FROM epigraph.relationships WHERE domain_id = %(domain)s) AS facts""",
        domain=domain_id,
    )[0]


def drop_malformed_pairs(tx: Transaction, domain_id: int) -> None:
    tx.run(
        f"""DELETE FROM epigraph.relationships
        WHERE domain_id = %(domain)s AND pair !~ {_WELL_FORMED_PAIR}""",
        domain=domain_id,
    )
    tx.run(
        f"""UPDATE epigraph.episode_relationship_mentions SET pair = NULL
        WHERE {_OF_DOMAIN} AND pair !~ {_WELL_FORMED_PAIR}""",
        domain=domain_id,
    )


def pairs(tx: Transaction, domain_id: int) -> list[str]:
    """Those of facts and of assertions, since either may lack the other."""
    return tx.column(
        f"""SELECT pair FROM epigraph.relationships WHERE domain_id = %(domain)s
        UNION SELECT pair FROM epigraph.episode_relationship_mentions
        WHERE {_OF_DOMAIN} AND pair IS NOT NULL""",
        domain=domain_id,
    )


def queue_all_for_comparison(tx: Transaction, domain_id: int) -> None:
    everyone = "SELECT id FROM epigraph.entities WHERE domain_id = %(domain)s"
    backlog.add_selected(tx, domain_id, "collision", everyone)
