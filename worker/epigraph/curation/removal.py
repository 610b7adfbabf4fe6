"""Takes episodes out of a domain: what `forget` and retention both do, under the domain's lock."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.extraction import threads
from epigraph.facts.queries.assertions import corrections_resting_on
from epigraph.graph import publication
from epigraph.identity.queries import references
from epigraph.intake.removed_messages import mark_forgotten
from epigraph.storage import audit, batch_requests, dropped, forgotten, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store
from epigraph.storage.threads import extracted_successors, lock_states

# Episodes in one transaction.
BATCH = 500


class Cause(NamedTuple):
    """For the audit log: the kind of selector, never its value."""

    selector: str
    actor: str | None


def remove(
    tx: Transaction, domain: Domain, episode_ids: Collection[int], cause: Cause, *, hard: bool
) -> set[int]:
    """Returns the other episodes that it queued to be read again. Call `wake` after the commit."""
    if hard:
        episode_ids = {*episode_ids, *corrections_resting_on(tx, episode_ids)}
    ids = [each.id for each in forgotten.lock(tx, episode_ids) if hard or not each.is_forgotten]
    if not ids:
        return set()
    # This ends any lease, so a stage that is at work on one of them can write nothing more.
    ledger.halt(tx, ids, "forgotten")
    mark_forgotten(tx, ids, hard=hard)
    queued = requeue_successors(tx, domain, ids, hard=hard)
    publication.withdraw(tx, domain, ids, erase=hard)
    dropped.delete(tx, ids)
    if hard:
        batch_requests.withdraw(tx, ids)
        audit.keep_history(tx, domain, ids)
        forgotten.erase(tx, domain, ids)
    else:
        forgotten.hide(tx, ids)
    action = "erase" if hard else "forget"
    audit.record(tx, domain, action, ids, actor=cause.actor, selector=cause.selector)
    return queued


def wake(store: Store) -> None:
    store.broker.wake("extract")


def requeue_successors(tx: Transaction, domain: Domain, ids: list[int], *, hard: bool) -> set[int]:
    """Episodes that follow these in a thread, or were shown one of them, are read again."""
    witnesses = forgotten.witnesses(tx, ids)
    count = domain.settings.context_episodes
    following = extracted_successors(tx, dict.fromkeys(ids, count) if count else {})
    others = (witnesses | {each.episode_id for each in following}) - set(ids)
    states = lock_states(tx, others, wait=True)
    if witnesses:
        forgotten.discard_replies_that_saw(tx, ids, hard=hard)
    if hard and (quoting := witnesses - set(ids)):
        # Their facts may quote what is erased, so they cannot wait to be replaced.
        publication.withdraw(tx, domain, quoting, erase=False)
        references.delete_unmentioned(tx, forgotten.delete_borrowed(tx, quoting))
        dropped.delete(tx, quoting)
    return threads.requeue(tx, states, is_bulk=False)
