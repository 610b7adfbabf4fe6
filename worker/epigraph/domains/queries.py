"""The SQL of domains and API keys."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.domains.results import Access
from epigraph.storage import batch_requests, batches, ledger
from epigraph.storage.database import Transaction, as_json
from epigraph.storage.domains import Domain

_KEY_COLUMNS = "id::text, name, prefix, domains, access, created_at, revoked_at, secret_hash"
_KEY_REACHES = "(%(domain)s::text IS NULL OR domains IS NULL OR %(domain)s = ANY(domains))"


class DomainRow(NamedTuple):
    id: int
    name: str
    description: str
    created_at: datetime
    extra: dict[str, Any]
    episodes: int


class KeyRow(NamedTuple):
    id: str
    name: str
    prefix: str
    domains: list[str] | None
    access: Access
    created_at: datetime
    revoked_at: datetime | None
    secret_hash: str


class LedgerRow(NamedTuple):
    episode_id: int
    state: str
    stage: str


def update_domain(
    tx: Transaction,
    domain_id: int,
    description: str | None,
    extra: Mapping[str, Any] | None,
) -> bool:
    """Sets what is given. False if that changes nothing."""
    changed = tx.run(
        """UPDATE epigraph.domains SET
            description = coalesce(%(description)s, description),
            extra = coalesce(%(extra)s::json, extra)
        WHERE id = %(id)s AND (description <> %(description)s
            OR extra::text <> %(extra)s::json::text)""",
        id=domain_id,
        description=description,
        extra=None if extra is None else as_json(extra),
    )
    return bool(changed)


def page_of_domains(
    tx: Transaction, among: Collection[str] | None, after: str = "", limit: int | None = None
) -> list[DomainRow]:
    return tx.rows(
        DomainRow,
        """SELECT id, name, description, created_at, extra, (
            SELECT coalesce(sum(episodes), 0)::bigint FROM epigraph.episode_counts
            WHERE domain_id = d.id) AS episodes
        FROM epigraph.domains d
        WHERE name > %(after)s AND (%(among)s::text[] IS NULL OR name = ANY(%(among)s::text[]))
        ORDER BY name LIMIT %(limit)s""",
        among=None if among is None else set(among),
        after=after,
        limit=limit,
    )


def delete_domain(tx: Transaction, domain: Domain) -> int:
    """Returns how many episodes went with it."""
    # Producers take no domain lock. This waits for those at work, and holds off the rest.
    tx.run("SELECT FROM epigraph.domains WHERE id = %(id)s FOR UPDATE", id=domain.id)
    # A stage that holds an episode in the ledger must finish before the episode's row is deleted.
    query = "SELECT id FROM epigraph.episodes WHERE domain_id = %(id)s ORDER BY key"
    ids = tx.column(f"{query} FOR NO KEY UPDATE", id=domain.id)
    ledger.halt(tx, ids, "forgotten")
    batch_requests.withdraw(tx, ids)
    batches.recall_domain(tx, domain.id)
    erased = tx.run("DELETE FROM epigraph.episodes WHERE domain_id = %(id)s", id=domain.id)
    tx.run("DELETE FROM epigraph.entity_references WHERE domain_id = %(id)s", id=domain.id)
    tx.run("DELETE FROM epigraph.domains WHERE id = %(id)s", id=domain.id)
    tx.run("DELETE FROM epigraph.cross_references WHERE target_domain = %(name)s", name=domain.name)
    return erased


def ledger_of(tx: Transaction, domain_id: int) -> list[LedgerRow]:
    query = """SELECT episode_id, state, stage FROM epigraph.ledger WHERE episode_id = ANY(ARRAY(
        SELECT id FROM epigraph.episodes WHERE domain_id = %(id)s))"""
    return tx.rows(LedgerRow, query, id=domain_id)


def outdate_extractions(tx: Transaction, domain_id: int) -> set[int]:
    """Returns the episodes that had any."""
    query = """UPDATE epigraph.extractions SET is_outdated = true WHERE episode_id = ANY(ARRAY(
        SELECT id FROM epigraph.episodes WHERE domain_id = %(id)s)) RETURNING episode_id"""
    return set(tx.column(query, id=domain_id))


def templates(tx: Transaction) -> dict[str, dict[str, Any]]:
    return tx.mapping("SELECT prefix, settings FROM epigraph.domain_templates ORDER BY prefix")


def store_template(tx: Transaction, prefix: str, settings: Mapping[str, Any]) -> None:
    """Empty settings remove the template."""
    tx.run("DELETE FROM epigraph.domain_templates WHERE prefix = %(prefix)s", prefix=prefix)
    rows = [{"prefix": prefix, "settings": settings}] if settings else []
    tx.insert(
        "domain_templates", rows, "ON CONFLICT (prefix) DO UPDATE SET settings = excluded.settings"
    )


def insert_key(
    tx: Transaction, name: str, secret_hash: str, prefix: str, domains: set[str], access: Access
) -> KeyRow:
    [row] = tx.rows(
        KeyRow,
        f"""INSERT INTO epigraph.api_keys (name, secret_hash, prefix, domains, access)
        VALUES (%(name)s, %(hash)s, %(prefix)s, %(domains)s, %(access)s)
        RETURNING {_KEY_COLUMNS}""",
        name=name,
        hash=secret_hash,
        prefix=prefix,
        domains=domains or None,
        access=access,
    )
    return row


def keys_reaching(tx: Transaction, domain: str | None) -> list[KeyRow]:
    query = f"SELECT {_KEY_COLUMNS} FROM epigraph.api_keys k WHERE {_KEY_REACHES} ORDER BY k.id"
    return tx.rows(KeyRow, query, domain=domain)


def revoke_key(
    tx: Transaction, key_id: str | None, secret_hash: str, domain: str | None
) -> KeyRow | None:
    query = f"""UPDATE epigraph.api_keys SET revoked_at = coalesce(revoked_at, now())
        WHERE (id::text = %(id)s OR secret_hash = %(hash)s) AND {_KEY_REACHES}
        RETURNING {_KEY_COLUMNS}"""
    return tx.row(KeyRow, query, id=key_id, hash=secret_hash, domain=domain)


def keys_by_hash(tx: Transaction, hashes: Collection[str]) -> list[KeyRow]:
    """The first key ever made comes too, so no rows means that there is no key at all."""
    query = f"""SELECT {_KEY_COLUMNS} FROM epigraph.api_keys
        WHERE secret_hash = ANY(%(hashes)s::text[])
        OR id = (SELECT min(id) FROM epigraph.api_keys)"""
    return tx.rows(KeyRow, query, hashes=list(hashes))
