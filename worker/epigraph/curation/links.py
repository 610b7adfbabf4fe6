"""Typed links between the episodes of a domain, and references from one domain into another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from epigraph.errors import InvalidInput, NotFound
from epigraph.model.links import DEFAULT_TYPE, NewLink, NewReference
from epigraph.model.text import clean
from epigraph.model.validation import validate
from epigraph.storage import audit, domains, episodes
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

LINK_COLUMNS = "source, target, type, strength, created_at, extra"
REFERENCE_COLUMNS = "source, target_domain, target, description, bidirectional, created_at, extra"

# An erasure waits for this, and so finds the link that is being made.
_STAYS = "FOR KEY SHARE"
_IS_FORGOTTEN = """EXISTS (SELECT FROM epigraph.episodes
    WHERE domain_id = {} AND key = {} AND forgotten_at IS NOT NULL)"""


@dataclass(frozen=True, slots=True)
class Link:
    source: str
    target: str
    type: str
    strength: float
    created_at: datetime
    extra: dict[str, Any]


@dataclass(frozen=True, slots=True)
class CrossReference:
    source: str
    target_domain: str
    target: str
    description: str | None
    bidirectional: bool
    created_at: datetime
    extra: dict[str, Any]


def link(
    store: Store,
    domain: str,
    source: str,
    target: str,
    type: str = DEFAULT_TYPE,
    strength: float = 1.0,
) -> Link:
    """There is one link of a type from one episode to another; linking again sets its strength."""
    new = validate(
        NewLink, {"source": source, "target": target, "type": type, "strength": strength}
    )
    if new.source == new.target:
        raise InvalidInput("an episode cannot be linked to itself", "target")
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        start, end = (episodes.require(tx, found, key, lock=_STAYS) for key in (source, target))
        [stored] = _store_links(tx, found, [new], "strength = excluded.strength")
        audit.record(tx, found, "link", [start.id], target=end.id, strength=new.strength)
    return stored


def refer(
    store: Store,
    domain: str,
    source: str,
    target_domain: str,
    target: str,
    description: str | None = None,
    *,
    bidirectional: bool = False,
) -> CrossReference:
    """A traversal follows it from the source, and if `bidirectional` from the target too."""
    given = {"source": source, "target_domain": target_domain, "target": target}
    new = validate(
        NewReference, given | {"description": description, "bidirectional": bidirectional}
    )
    if target_domain == domain:
        raise InvalidInput("a reference leads into another domain; within one, make a link")
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        start = episodes.require(tx, found, source, lock=_STAYS)
        end = episodes.require(tx, domains.require(tx, target_domain), target, lock=_STAYS)
        again = """bidirectional = excluded.bidirectional,
            description = coalesce(excluded.description, cross_references.description)"""
        [stored] = _store_references(tx, found, [new], again)
        audit.record(tx, found, "link", [start.id], target=end.id, bidirectional=bidirectional)
    return stored


def unlink(
    store: Store,
    domain: str,
    source: str,
    target: str,
    *,
    type: str | None = None,
    target_domain: str | None = None,
) -> int:
    """Removes the links from source to target, or with `target_domain` the reference."""
    ends = {"source": clean(source), "target": clean(target)}
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        if target_domain in (None, domain):
            removed = tx.run(
                """DELETE FROM epigraph.episode_links WHERE domain_id = %(domain)s
                AND source = %(source)s AND target = %(target)s AND type = coalesce(%(type)s, type)
                """,
                domain=found.id,
                type=type and clean(type),
                **ends,
            )
        elif type is not None:
            raise InvalidInput("a reference into another domain has no type", "type")
        else:
            # One that goes both ways can be removed from either end.
            removed = tx.run(
                """DELETE FROM epigraph.cross_references
                WHERE (domain_id, source, target_domain, target)
                    = (%(domain)s, %(source)s, %(other_name)s, %(target)s)
                OR bidirectional AND (domain_id, source, target_domain, target)
                    = (%(other)s, %(target)s, %(name)s, %(source)s)""",
                domain=found.id,
                name=domain,
                other=domains.find_or_empty(tx, str(target_domain)).id,
                other_name=target_domain,
                **ends,
            )
        if not removed:
            raise NotFound(f"there is no such link from {source[:100]!r} to {target[:100]!r}")
        query = "SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s AND key = %(key)s"
        number = tx.value(query, domain=found.id, key=ends["source"])
        audit.record(tx, found, "unlink", [number], links=removed)
    return removed


def load_links(
    store: Store,
    domain: str,
    links: Sequence[Mapping[str, Any]] = (),
    references: Sequence[Mapping[str, Any]] = (),
) -> int:
    """Stores what another store held, all or nothing. Returns how many were new.

    They have the fields of Link and CrossReference. Their ends need not exist, and one that is
    stored already is left as it is. Leave out those of episodes whose receipt says `forgotten`.
    """
    new_links = [validate(NewLink, each) for each in links]
    new_references = [validate(NewReference, each) for each in references]
    for each in new_references:
        domains.check_name(each.target_domain)
    with store.transaction() as tx:
        found = domains.ensure(tx, domain)
        stored = len(_store_links(tx, found, new_links, None))
        stored += len(_store_references(tx, found, new_references, None))
        if stored:
            audit.record(tx, found, "link", links=stored)
    return stored


def _rows(
    tx: Transaction, domain: Domain, new: Sequence[NewLink | NewReference]
) -> list[dict[str, Any]]:
    now = tx.value("SELECT now()")
    return [
        each.model_dump() | {"domain_id": domain.id, "created_at": each.created_at or now}
        for each in new
    ]


def _on_conflict(key: str, again: str | None, columns: str) -> str:
    action = f"UPDATE SET {again}" if again else "NOTHING"
    return f"ON CONFLICT (domain_id, source, {key}) DO {action} RETURNING {columns}"


def _store_links(
    tx: Transaction, domain: Domain, new: Sequence[NewLink], again: str | None
) -> list[Link]:
    tail = _on_conflict("md5(target), md5(type)", again, LINK_COLUMNS)
    return [Link(*row) for row in tx.insert("episode_links", _rows(tx, domain, new), tail)]


def _store_references(
    tx: Transaction, domain: Domain, new: Sequence[NewReference], again: str | None
) -> list[CrossReference]:
    tail = _on_conflict("target_domain, md5(target)", again, REFERENCE_COLUMNS)
    stored = tx.insert("cross_references", _rows(tx, domain, new), tail)
    return [CrossReference(*row) for row in stored]


def links_in(tx: Transaction, domain: Domain) -> Iterator[Link]:
    """In the order in which they were made, but for those of forgotten episodes."""
    for row in tx.stream(
        f"""SELECT {LINK_COLUMNS} FROM epigraph.episode_links l WHERE domain_id = %(domain)s
        AND NOT {_IS_FORGOTTEN.format("l.domain_id", "l.source")}
        AND NOT {_IS_FORGOTTEN.format("l.domain_id", "l.target")} ORDER BY id""",
        domain=domain.id,
    ):
        yield Link(*row)


def references_in(tx: Transaction, domain: Domain) -> Iterator[CrossReference]:
    """Those that start in the domain, in order, but for those of forgotten episodes."""
    other = "(SELECT id FROM epigraph.domains WHERE name = r.target_domain)"
    for row in tx.stream(
        f"""SELECT {REFERENCE_COLUMNS} FROM epigraph.cross_references r WHERE domain_id = %(domain)s
        AND NOT {_IS_FORGOTTEN.format("r.domain_id", "r.source")}
        AND NOT {_IS_FORGOTTEN.format(other, "r.target")} ORDER BY id""",
        domain=domain.id,
    ):
        yield CrossReference(*row)
