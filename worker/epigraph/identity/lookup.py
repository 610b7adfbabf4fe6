"""Finds entities by id, name or identifier."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity import references
from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.references import Reference
from epigraph.model.text import clean
from epigraph.model.vocabulary import TYPES
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

_MAX_FOUND = 50


@dataclass(frozen=True, slots=True)
class Alias:
    type: str
    value: str
    shared: bool


@dataclass(frozen=True, slots=True)
class EntityView:
    id: str
    name: str
    type: str
    aliases: list[Alias]


def entity_views(tx: Transaction, entity_ids: Collection[int]) -> dict[int, EntityView]:
    """Of those that are not merged away."""
    rows = tx.all(
        """SELECT id, name, type, (
            SELECT json_agg(json_build_array(type, value, is_shared) ORDER BY type, value)
            FROM epigraph.entity_aliases WHERE entity_id = e.id) AS aliases
        FROM epigraph.entities e
        WHERE id = ANY(%(ids)s::bigint[]) AND merged_into IS NULL ORDER BY id""",
        ids=set(entity_ids),
    )
    return {
        row.id: EntityView(str(row.id), row.name, row.type, [Alias(*a) for a in row.aliases or ()])
        for row in rows
    }


def survivors(tx: Transaction, domain: Domain, entity_ids: Collection[int]) -> dict[int, int]:
    """The entity that each of these is, or was merged into."""
    rows = tx.all(
        """WITH RECURSIVE led (start, id, next) AS (
            SELECT id, id, merged_into FROM epigraph.entities
            WHERE id = ANY(%(ids)s::bigint[]) AND domain_id = %(domain)s
            UNION SELECT led.start, e.id, e.merged_into FROM led, LATERAL (
                SELECT id, merged_into FROM epigraph.entities WHERE id = led.next OFFSET 0) e)
        SELECT start, id FROM led WHERE next IS NULL""",
        ids=set(entity_ids),
        domain=domain.id,
    )
    return {row.start: row.id for row in rows}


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
    held = tx.column(
        f"""SELECT DISTINCT r.entity_id FROM epigraph.reference_keys k, LATERAL (
            SELECT entity_id FROM epigraph.entity_references WHERE id = k.reference_id OFFSET 0) r
        WHERE k.key = ANY(%(keys)s::bigint[]) AND r.entity_id IS NOT NULL
        ORDER BY r.entity_id LIMIT {_MAX_FOUND}""",
        keys=references.hashed(domain.id, keys),
    )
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
