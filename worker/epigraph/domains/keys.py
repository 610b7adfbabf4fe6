"""API keys. Only a hash of each secret is stored, and a revoked key keeps its row."""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import get_args

from epigraph.domains import queries
from epigraph.domains.queries import KeyRow
from epigraph.domains.results import Access as Access
from epigraph.domains.results import Key, NewKey
from epigraph.errors import InvalidInput, NotFound
from epigraph.model.text import clean
from epigraph.storage.domains import check_name
from epigraph.storage.store import Store

_MAX_NAME_LENGTH = 100
_PREFIX_LENGTH = 10


@dataclass(frozen=True, slots=True)
class Keyring:
    """The keys in force among those asked about, by secret."""

    valid: dict[str, Key]
    # Revoked keys count, so that revoking the last one does not open the API.
    any_made: bool


def create(
    store: Store, name: str = "", domains: Collection[str] | None = None, access: Access = "write"
) -> NewKey:
    """With no `domains` the key reaches all of them. Each `access` includes the ones before it."""
    if len(name) > _MAX_NAME_LENGTH:
        raise InvalidInput(f"is longer than {_MAX_NAME_LENGTH} characters", "name")
    if access not in get_args(Access):
        raise InvalidInput(f"use {', '.join(get_args(Access))}", "access")
    if isinstance(domains, str) or (domains is not None and not domains):
        # An empty list that was meant to hold a user's domain must not open all the others.
        raise InvalidInput("must be a list of one or more; leave it out for all", "domains")
    if access == "admin" and domains:
        raise InvalidInput("an administrator's key can make any key, so it reaches all", "domains")
    secret = f"epg_{secrets.token_hex(24)}"
    name, reached = clean(name).strip(), set(map(check_name, domains or ()))
    with store.transaction() as tx:
        row = queries.insert_key(tx, name, _hash(secret), secret[:_PREFIX_LENGTH], reached, access)
    return NewKey(**asdict(_key(row)), key=secret)


def list_keys(store: Store, domain: str | None = None) -> list[Key]:
    """All of them, or those that reach `domain`."""
    with store.transaction() as tx:
        rows = queries.keys_reaching(tx, domain and check_name(domain))
    return [_key(row) for row in rows]


def revoke(store: Store, id_or_secret: str, domain: str | None = None) -> Key:
    """Revoking twice is harmless. With `domain`, the key must be one that reaches it."""
    # A secret is never sent to Postgres, whose log may quote it.
    key_id = id_or_secret if id_or_secret.isdecimal() else None
    with store.transaction() as tx:
        row = queries.revoke_key(tx, key_id, _hash(id_or_secret), domain and check_name(domain))
    if row is None:
        raise NotFound("there is no such key; `epigraph keys list` shows their ids")
    return _key(row)


def look_up(store: Store, given: Collection[str]) -> Keyring:
    by_hash = {_hash(secret): secret for secret in given}
    with store.transaction() as tx:
        rows = queries.keys_by_hash(tx, by_hash)
    in_force = (row for row in rows if row.secret_hash in by_hash and row.revoked_at is None)
    return Keyring({by_hash[row.secret_hash]: _key(row) for row in in_force}, any_made=bool(rows))


def _hash(secret: str) -> str:
    """A fast hash is enough: a secret is 192 random bits, not a password."""
    return hashlib.sha256(clean(secret).encode()).hexdigest()


def _key(row: KeyRow) -> Key:
    return Key(*row[:-1])
