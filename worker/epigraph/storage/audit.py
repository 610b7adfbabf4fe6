"""Writes to the audit log. Versions and merges are their own record, and are not written here."""

from collections.abc import Collection

from epigraph.model.text import clean, digest
from epigraph.storage.database import Transaction, as_json
from epigraph.storage.domains import Domain

_INSERT = "INSERT INTO epigraph.audit_log (domain_id, domain_hash, action, episode_id, details, {})"


def domain_hash(name: str) -> str:
    """Finds a domain's entries after it is deleted, without keeping its name."""
    return digest(["domain", name])


def record(
    tx: Transaction,
    domain: Domain,
    action: str,
    episode_ids: Collection[int | None] = (None,),
    *,
    actor: str | None = None,
    **details: object,
) -> None:
    """One entry for each episode. `details` must hold no word of an episode, nor its key."""
    tx.run(
        f"""{_INSERT.format("actor")}
        SELECT %(domain)s, %(hash)s, %(action)s, id, %(details)s::jsonb, %(actor)s
        FROM unnest(%(ids)s::bigint[]) id""",
        domain=domain.id,
        hash=domain_hash(domain.name),
        action=action,
        ids=list(episode_ids),
        details=as_json(details),
        actor=actor and clean(actor),
    )


def keep_history(tx: Transaction, domain: Domain, episode_ids: Collection[int]) -> None:
    """Notes when their versions came, before the versions are deleted."""
    tx.run(
        f"""{_INSERT.format("at")}
        SELECT %(domain)s, %(hash)s, CASE version WHEN 1 THEN 'add' ELSE 'update' END, episode_id,
            jsonb_build_object('version', version), accepted_at
        FROM epigraph.episode_versions WHERE episode_id = ANY(%(ids)s::bigint[])""",
        domain=domain.id,
        hash=domain_hash(domain.name),
        ids=set(episode_ids),
    )
