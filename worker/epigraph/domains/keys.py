"""API keys. Only a hash of each secret is stored, and a revoked key keeps its row."""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from epigraph.errors import InvalidInput, NotFound
from epigraph.model.text import clean
from epigraph.storage.database import AnyRow
from epigraph.storage.domains import check_name
from epigraph.storage.store import Store

Access = Literal["read", "write"]

_MAX_NAME_LENGTH = 100
_PREFIX_LENGTH = 10
_COLUMNS = "id, name, prefix, domains, access, created_at, revoked_at"
_REACHES = "(%(domain)s::text IS NULL OR domains IS NULL OR %(domain)s = ANY(domains))"


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    name: str
    prefix: str
    domains: list[str] | None
    access: Access
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True, slots=True)
class NewKey(Key):
    """The only place where the secret, `key`, is ever shown."""

    key: str


@dataclass(frozen=True, slots=True)
class Keyring:
    """The keys in force among those asked about, by secret."""

    valid: dict[str, Key]
    # Revoked keys count, so that revoking the last one does not open the API.
    any_made: bool


def create(
    store: Store, name: str = "", domains: Collection[str] = (), access: Access = "write"
) -> NewKey:
    """With no `domains` the key reaches all of them. One that may write may also read."""
    if len(name) > _MAX_NAME_LENGTH:
        raise InvalidInput(f"is longer than {_MAX_NAME_LENGTH} characters", "name")
    secret = f"epg_{secrets.token_hex(24)}"
    with store.transaction() as tx:
        row = tx.one(
            f"""INSERT INTO epigraph.api_keys (name, secret_hash, prefix, domains, access)
            VALUES (%(name)s, %(hash)s, %(prefix)s, %(domains)s, %(access)s)
            RETURNING {_COLUMNS}""",
            name=clean(name).strip(),
            hash=_hash(secret),
            prefix=secret[:_PREFIX_LENGTH],
            domains=set(map(check_name, domains)) or None,
            access=access,
        )
    return NewKey(**{**row._asdict(), "id": str(row.id)}, key=secret)


def list_keys(store: Store, domain: str | None = None) -> list[Key]:
    """All of them, or those that reach `domain`."""
    with store.transaction() as tx:
        rows = tx.all(
            f"SELECT {_COLUMNS} FROM epigraph.api_keys WHERE {_REACHES} ORDER BY id",
            domain=domain and check_name(domain),
        )
    return [_key(row) for row in rows]


def revoke(store: Store, id_or_secret: str, domain: str | None = None) -> Key:
    """Revoking twice is harmless. With `domain`, the key must be one that reaches it."""
    with store.transaction() as tx:
        row = tx.first(
            f"""UPDATE epigraph.api_keys SET revoked_at = coalesce(revoked_at, now())
            WHERE (id::text = %(id)s OR secret_hash = %(hash)s) AND {_REACHES}
            RETURNING {_COLUMNS}""",
            # A secret is never sent to Postgres, whose log may quote it.
            id=id_or_secret if id_or_secret.isdecimal() else None,
            hash=_hash(id_or_secret),
            domain=domain and check_name(domain),
        )
    if row is None:
        raise NotFound("there is no such key; `epigraph keys list` shows their ids")
    return _key(row)


def look_up(store: Store, given: Collection[str]) -> Keyring:
    by_hash = {_hash(secret): secret for secret in given}
    with store.transaction() as tx:
        rows = tx.all(
            f"""SELECT {_COLUMNS}, secret_hash FROM epigraph.api_keys
            WHERE secret_hash = ANY(%(hashes)s::text[]) OR id = (
                SELECT min(id) FROM epigraph.api_keys)""",
            hashes=list(by_hash),
        )
    in_force = (row for row in rows if row.secret_hash in by_hash and row.revoked_at is None)
    return Keyring({by_hash[row.secret_hash]: _key(row) for row in in_force}, any_made=bool(rows))


def _hash(secret: str) -> str:
    """A fast hash is enough: a secret is 192 random bits, not a password."""
    return hashlib.sha256(clean(secret).encode()).hexdigest()


def _key(row: AnyRow) -> Key:
    return Key(
        str(row.id), row.name, row.prefix, row.domains, row.access, row.created_at, row.revoked_at
    )
