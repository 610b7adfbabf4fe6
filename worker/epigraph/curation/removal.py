"""Takes episodes out of a domain: what `forget` and retention both do, under the domain's lock."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from epigraph.graph import publication
from epigraph.storage import audit, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.drafts import tombstone
from epigraph.storage.store import Store

# Episodes in one transaction.
BATCH = 500
_STOPPED: tuple[Literal["paused", "cancelled"], ...] = ("paused", "cancelled")


class Cause(NamedTuple):
    """For the audit log: the kind of selector, never its value."""

    selector: str
    actor: str | None


def remove(
    tx: Transaction, domain: Domain, episode_ids: Collection[int], cause: Cause, *, hard: bool
) -> set[int]:
    """Returns the other episodes that it queued to be read again. Call `wake` after the commit."""
    # In the order in which producers lock them.
    ids = tx.column(
        """SELECT id FROM epigraph.episodes
        WHERE id = ANY(%(ids)s::bigint[]) AND (forgotten_at IS NULL OR %(hard)s)
        ORDER BY key FOR NO KEY UPDATE""",
        ids=set(episode_ids),
        hard=hard,
    )
    if not ids:
        return set()
    # This ends any lease, so a stage that is at work on one of them can write nothing more.
    ledger.halt(tx, ids, "forgotten")
    queued = _reread_witnesses(tx, domain, ids, hard=hard)
    publication.withdraw(tx, domain, ids, erase=hard)
    if hard:
        _erase(tx, domain, ids)
    else:
        query = "UPDATE epigraph.episodes SET forgotten_at = now() WHERE id = ANY(%(ids)s)"
        tx.run(query, ids=ids)
    action = "erase" if hard else "forget"
    audit.record(tx, domain, action, ids, actor=cause.actor, selector=cause.selector)
    return queued


def wake(store: Store) -> None:
    store.broker.wake("extract")


def _reread_witnesses(tx: Transaction, domain: Domain, ids: list[int], *, hard: bool) -> set[int]:
    """Episodes whose extractor was shown one of these are read again, without it."""
    saw_them = "WHERE saw && %(ids)s::bigint[] AND saw IS NOT NULL"
    witnesses = tx.all(
        f"""SELECT episode_id, state FROM epigraph.ledger
        WHERE episode_id = ANY(ARRAY(SELECT episode_id FROM epigraph.extractions {saw_them}))
        ORDER BY episode_id FOR UPDATE""",
        ids=ids,
    )
    if not witnesses:
        return set()
    if hard:
        tx.run(f"DELETE FROM epigraph.extractions {saw_them}", ids=ids)
        # The wording of their facts may quote what is erased, so it cannot wait to be replaced.
        others = {each.episode_id for each in witnesses} - set(ids)
        publication.withdraw(tx, domain, others, erase=False)
        tx.run(
            """DELETE FROM epigraph.episode_relationship_mentions
            WHERE episode_id = ANY(%(ids)s::bigint[])""",
            ids=others,
        )
    else:
        tx.run(f"UPDATE epigraph.extractions SET is_outdated = true {saw_them}", ids=ids)
    kept = [each for each in witnesses if each.state != "forgotten"]
    ledger.rewind(tx, [each.episode_id for each in kept], "extract", is_bulk=False)
    for state in _STOPPED:
        ledger.halt(tx, [each.episode_id for each in kept if each.state == state], state)
    return {each.episode_id for each in kept if each.state not in _STOPPED}


def _erase(tx: Transaction, domain: Domain, ids: list[int]) -> None:
    versions = tx.all(
        """SELECT (SELECT key FROM epigraph.episodes WHERE id = episode_id), payload_hash::text,
            import_id
        FROM epigraph.episode_versions WHERE episode_id = ANY(%(ids)s::bigint[])""",
        ids=ids,
    )
    marks = [
        {"domain_id": domain.id, "mark": tombstone(each.key, each.payload_hash)}
        for each in versions
    ]
    tx.insert("tombstones", marks, "ON CONFLICT DO NOTHING")
    audit.keep_history(tx, domain, ids)
    tx.run("DELETE FROM epigraph.episodes WHERE id = ANY(%(ids)s::bigint[])", ids=ids)
    tx.run(
        """WITH links AS (
            DELETE FROM epigraph.episode_links WHERE id IN (
                SELECT id FROM epigraph.episode_links
                WHERE domain_id = %(domain)s AND source = ANY(%(keys)s)
                UNION SELECT id FROM epigraph.episode_links
                WHERE domain_id = %(domain)s AND target = ANY(%(keys)s))
        ), cross_references AS (
            DELETE FROM epigraph.cross_references WHERE id IN (
                SELECT id FROM epigraph.cross_references
                WHERE domain_id = %(domain)s AND source = ANY(%(keys)s)
                UNION SELECT id FROM epigraph.cross_references
                WHERE target_domain = %(name)s AND target = ANY(%(keys)s)))
        UPDATE epigraph.imports i SET name = '(erased)' WHERE id = ANY(%(imports)s::bigint[])
            AND (SELECT true FROM epigraph.import_episodes WHERE import_id = i.id LIMIT 1) IS NULL
        """,
        domain=domain.id,
        name=domain.name,
        keys={each.key for each in versions},
        imports={each.import_id for each in versions} - {None},
    )
