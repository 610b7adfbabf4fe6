"""Finds entities by id, name or identifier."""

import re
from collections.abc import Collection

from epigraph.errors import InvalidInput, NotFound
from epigraph.facts.identifiers import former
from epigraph.facts.queries.assertions import IdentifierRow
from epigraph.identity.queries import entities, references
from epigraph.identity.results import Alias, EntityView
from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.references import Reference
from epigraph.model.text import clean
from epigraph.model.vocabulary import TYPES
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

_MAX_FOUND = 50


def entity_views(tx: Transaction, entity_ids: Collection[int]) -> dict[int, EntityView]:
    """Leaves out entities that were merged away."""
    rows = entities.described(tx, entity_ids)
    known = [row.id for row in rows if row.aliases]
    ended = former(tx, known, _identifier_in) if known else set()
    return {
        row.id: EntityView(
            str(row.id),
            row.name,
            row.type,
            [Alias(*a, (row.id, f"{a[0]}:{a[1]}") in ended) for a in row.aliases or ()],
        )
        for row in rows
    }


def _identifier_in(said: IdentifierRow) -> str | None:
    platform = ids.platform_of(said.channel, said.wording)
    return ids.normalise(said.kind, said.literal, said.region, platform)


def survivors(tx: Transaction, domain: Domain, entity_ids: Collection[int]) -> dict[int, int]:
    """The entity that each of these is, or was merged into."""
    return entities.survivors(tx, domain.id, entity_ids)


def find_entities(tx: Transaction, domain: Domain, name_or_id: str) -> list[int]:
    """By id; else by whole name or identifier; else by given name, surname or nickname."""
    wanted = clean(name_or_id).strip()[:500]
    is_number = re.fullmatch(r"[0-9]{1,18}", wanted)
    if is_number and (found := survivors(tx, domain, [int(wanted)])):
        return list(found.values())
    if not wanted:
        return []
    person = Reference("Person", wanted)
    exact = {key for kind in TYPES for key in Reference(kind, wanted).name_keys}
    kinds = ("email", "handle", "username", "nickname")
    for kind in kinds if re.search("[A-Za-z]", wanted) else (*kinds, "phone"):
        if identifier := ids.normalise(kind, wanted, domain.settings.region):
            exact.add(f"i:{identifier}")
    holders = _holders(tx, domain, exact)
    if not holders and person.parsed.is_lone:
        return _holders(tx, domain, person.sought_keys)
    return holders


def _holders(tx: Transaction, domain: Domain, keys: set[str]) -> list[int]:
    held = entities.holding(tx, references.hashed(domain.id, keys), _MAX_FOUND)
    return sorted(set(survivors(tx, domain, held).values()))


def require_entities(tx: Transaction, domain: Domain, name_or_id: str) -> list[int]:
    if found := find_entities(tx, domain, name_or_id):
        return found
    raise NotFound(f"there is no entity {clean(name_or_id)!r} in the domain {domain.name!r}")


def require_entity(tx: Transaction, domain: Domain, name_or_id: str) -> int:
    """For what must not guess between namesakes."""
    found = require_entities(tx, domain, name_or_id)
    if len(found) > 1:
        listed = ", ".join(f"{v.id} ({v.name})" for v in entity_views(tx, found[:10]).values())
        raise InvalidInput(f"{clean(name_or_id)!r} fits several entities; give an id: {listed}")
    return found[0]
