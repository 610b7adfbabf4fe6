"""Domains: separate memories, between which nothing resolves."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from epigraph.errors import InvalidInput, NotFound
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.vocabulary import Vocabulary
from epigraph.storage.database import Transaction

DEFAULT_DOMAIN = "general"

_MAX_NAME_LENGTH = 100
# The settings that a new domain called `name` starts with.
TEMPLATE_SETTINGS = """coalesce((SELECT settings FROM epigraph.domain_templates
    WHERE starts_with(%(name)s, prefix) ORDER BY length(prefix) DESC LIMIT 1), '{}')"""
LOCK_CLASS = 0x65706967


class _Row(NamedTuple):
    id: int
    name: str
    settings: str
    extractor: str | None


@dataclass(frozen=True, slots=True)
class Domain:
    id: int
    name: str
    settings: DomainSettings
    extractor: str | None

    @property
    def vocabulary(self) -> Vocabulary:
        return self.settings.vocabulary


@lru_cache(maxsize=256)
def _settings(stored: str) -> DomainSettings:
    return DomainSettings.model_validate_json(stored)


def _domains(tx: Transaction, condition: str, **parameters: object) -> list[Domain]:
    query = f"SELECT id, name, settings::text, extractor FROM epigraph.domains {condition}"
    rows = tx.rows(_Row, query, **parameters)
    return [Domain(row.id, row.name, _settings(row.settings), row.extractor) for row in rows]


def check_name(name: str) -> str:
    """Any user id will do, so long as it can be one segment of a URL's path or a file's."""
    is_segment = name.strip(".") and "/" not in name and "\\" not in name
    if not (is_segment and len(name) <= _MAX_NAME_LENGTH and name.isprintable()):
        reason = f"use 1 to {_MAX_NAME_LENGTH} printable characters, with no slash"
        raise InvalidInput(reason, "domain")
    if name != name.strip():
        raise InvalidInput("use no space at the start or end of a name", "domain")
    return name


def find(tx: Transaction, name: str) -> Domain | None:
    return next(iter(_domains(tx, "WHERE name = %(name)s", name=check_name(name))), None)


def require(tx: Transaction, name: str) -> Domain:
    if domain := find(tx, name):
        return domain
    raise NotFound(f"there is no domain {name!r}; it is made by its first episode")


def find_or_empty(tx: Transaction, name: str) -> Domain:
    """For reads: a domain that nothing was written to is empty. No row has its id."""
    return find(tx, name) or Domain(0, name, DomainSettings(), None)


def ensure(tx: Transaction, name: str) -> Domain:
    if domain := find(tx, name):
        return domain
    create(tx, name)
    return require(tx, name)


def create(tx: Transaction, name: str, created_at: datetime | None = None) -> bool:
    """Makes it with the settings of its template. False if it exists."""
    query = f"""INSERT INTO epigraph.domains (name, created_at, settings)
        VALUES (%(name)s, coalesce(%(at)s, now()), {TEMPLATE_SETTINGS}) ON CONFLICT DO NOTHING"""
    return bool(tx.run(query, name=check_name(name), at=created_at))


def by_ids(tx: Transaction, ids: Collection[int]) -> dict[int, Domain]:
    """Those that were deleted are left out."""
    found = _domains(tx, "WHERE id = ANY(%(ids)s::integer[])", ids=set(ids))
    return {each.id: each for each in found}


def by_id(tx: Transaction, domain_id: int) -> Domain:
    if domain := by_ids(tx, [domain_id]).get(domain_id):
        return domain
    raise NotFound("the domain was deleted")


def every(tx: Transaction) -> list[Domain]:
    return _domains(tx, "ORDER BY name")


def lock(tx: Transaction, domain_id: int, *, shared: bool = False) -> Domain:
    """Whoever changes the graph holds this, and takes it before any row's lock.

    Returns the domain as it is now that the lock is held.
    """
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    tx.run(f"SELECT {function}({LOCK_CLASS}, %(id)s::integer)", id=domain_id)
    return by_id(tx, domain_id)
