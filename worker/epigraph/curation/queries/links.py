"""Stores and reads links and cross-references."""

from collections.abc import Iterator, Sequence
from typing import Any

from epigraph.curation.results import CrossReference, Link
from epigraph.model.links import NewLink, NewReference
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

_LINK_COLUMNS = "source, target, type, strength, created_at, extra"
_REFERENCE_COLUMNS = "source, target_domain, target, description, bidirectional, created_at, extra"
_IS_FORGOTTEN = """EXISTS (SELECT FROM epigraph.episodes
    WHERE domain_id = {} AND key = {} AND forgotten_at IS NOT NULL)"""


def _rows(
    tx: Transaction, domain: Domain, new: Sequence[NewLink | NewReference]
) -> list[dict[str, Any]]:
    now = tx.now()
    return [
        each.model_dump() | {"domain_id": domain.id, "created_at": each.created_at or now}
        for each in new
    ]


def store_links(
    tx: Transaction, domain: Domain, new: Sequence[NewLink], *, replace: bool
) -> list[Link]:
    action = "UPDATE SET strength = excluded.strength" if replace else "NOTHING"
    tail = f"""ON CONFLICT (domain_id, source, md5(target), md5(type)) DO {action}
        RETURNING {_LINK_COLUMNS}"""
    return tx.insert_rows(Link, "episode_links", _rows(tx, domain, new), tail)


def store_references(
    tx: Transaction, domain: Domain, new: Sequence[NewReference], *, replace: bool
) -> list[CrossReference]:
    update = """UPDATE SET bidirectional = excluded.bidirectional,
        description = coalesce(excluded.description, cross_references.description)"""
    tail = f"""ON CONFLICT (domain_id, source, target_domain, md5(target))
        DO {update if replace else "NOTHING"} RETURNING {_REFERENCE_COLUMNS}"""
    return tx.insert_rows(CrossReference, "cross_references", _rows(tx, domain, new), tail)


def delete_links(
    tx: Transaction, domain: Domain, source: str, target: str, type: str | None
) -> int:
    query = """DELETE FROM epigraph.episode_links WHERE domain_id = %(domain)s
        AND source = %(source)s AND target = %(target)s AND type = coalesce(%(type)s, type)"""
    return tx.run(query, domain=domain.id, source=source, target=target, type=type)


def delete_reference(
    tx: Transaction, domain: Domain, source: str, other: Domain, target: str
) -> int:
    """A reference that goes both ways can be removed from either end."""
    return tx.run(
        """DELETE FROM epigraph.cross_references
        WHERE (domain_id, source, target_domain, target)
            = (%(domain)s, %(source)s, %(other_name)s, %(target)s)
        OR bidirectional AND (domain_id, source, target_domain, target)
            = (%(other)s, %(target)s, %(name)s, %(source)s)""",
        domain=domain.id,
        name=domain.name,
        other=other.id,
        other_name=other.name,
        source=source,
        target=target,
    )


def links_in(tx: Transaction, domain: Domain) -> Iterator[Link]:
    """In the order in which they were made, leaving out those of forgotten episodes."""
    query = f"""SELECT {_LINK_COLUMNS} FROM epigraph.episode_links l WHERE domain_id = %(domain)s
        AND NOT {_IS_FORGOTTEN.format("l.domain_id", "l.source")}
        AND NOT {_IS_FORGOTTEN.format("l.domain_id", "l.target")} ORDER BY id"""
    return tx.stream_rows(Link, query, domain=domain.id)


def references_in(tx: Transaction, domain: Domain) -> Iterator[CrossReference]:
    """Those that start in the domain, in order, leaving out those of forgotten episodes."""
    other = "(SELECT id FROM epigraph.domains WHERE name = r.target_domain)"
    query = f"""SELECT {_REFERENCE_COLUMNS} FROM epigraph.cross_references r
        WHERE domain_id = %(domain)s AND NOT {_IS_FORGOTTEN.format("r.domain_id", "r.source")}
        AND NOT {_IS_FORGOTTEN.format(other, "r.target")} ORDER BY id"""
    return tx.stream_rows(CrossReference, query, domain=domain.id)
