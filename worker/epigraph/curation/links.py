"""Typed links between the episodes of a domain, and references from one domain into another."""

from collections.abc import Mapping, Sequence
from typing import Any

from epigraph.curation.queries import links as queries
from epigraph.curation.queries.selection import number_of
from epigraph.curation.results import CrossReference as CrossReference
from epigraph.curation.results import Link as Link
from epigraph.errors import InvalidInput, NotFound
from epigraph.model.links import DEFAULT_TYPE, NewLink, NewReference
from epigraph.model.text import clean
from epigraph.model.validation import validate
from epigraph.storage import audit, domains, episodes
from epigraph.storage.store import Store

# An erasure waits for this row lock, and so finds the link that is being made.
_STAYS = "FOR KEY SHARE"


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
        [stored] = queries.store_links(tx, found, [new], replace=True)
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
        [stored] = queries.store_references(tx, found, [new], replace=True)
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
    source, target = clean(source), clean(target)
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        if target_domain in (None, domain):
            removed = queries.delete_links(tx, found, source, target, type and clean(type))
        elif type is not None:
            raise InvalidInput("a reference into another domain has no type", "type")
        else:
            other = domains.find_or_empty(tx, str(target_domain))
            removed = queries.delete_reference(tx, found, source, other, target)
        if not removed:
            raise NotFound(f"there is no such link from {source[:100]!r} to {target[:100]!r}")
        audit.record(tx, found, "unlink", [number_of(tx, found.id, source)], links=removed)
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
        stored = len(queries.store_links(tx, found, new_links, replace=False))
        stored += len(queries.store_references(tx, found, new_references, replace=False))
        if stored:
            audit.record(tx, found, "link", links=stored)
    return stored
