"""The state of a domain's queue, and another try for what has failed."""

from collections.abc import Collection
from dataclasses import dataclass, fields

from epigraph.errors import NotFound
from epigraph.intake.blockers import blockers_of
from epigraph.intake.cost import cost_of
from epigraph.intake.progress import EpisodeSet, progress_of
from epigraph.model.text import clean
from epigraph.pipeline.results import Status
from epigraph.storage import backlog, domains, dropped, ledger, queue_reports, vectors, workers
from epigraph.storage.queue_reports import Entry
from epigraph.storage.results import Failure
from epigraph.storage.store import Store


@dataclass(frozen=True, slots=True)
class Failures:
    total: int
    failures: list[Failure]


def list_failures(
    store: Store, domain: str, text: str = "", limit: int = 100, offset: int = 0
) -> Failures:
    """A page of the failed episodes that have `text` in their id or reason, whatever its case."""
    with store.transaction(snapshot=True) as tx:
        domain_id = domains.find_or_empty(tx, domain).id
        return Failures(*queue_reports.find_failed(tx, domain_id, clean(text), limit, offset))


def status(store: Store, domain: str) -> Status:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        progress = progress_of(store, tx, found, EpisodeSet())
        space, old_space, *_ = (*vectors.spaces(tx, found.id), None, None)
        to_make = backlog.count(tx, found.id, vectors.KINDS) if space else 0
        known = {field.name: getattr(progress, field.name) for field in fields(progress)}
        known["usage"] = ledger.spent_by(tx, found.id)
        known["cost"] = cost_of(known["usage"], store.settings)
        if to_make and not progress.episodes.unfinished:
            known["blockers"] = blockers_of(store, tx, found, ["embed"])
        return Status(
            **known,
            domain=domain,
            workers=len(workers.alive(tx)),
            extractor=found.extractor,
            embedder=space.embedder if space else None,
            old_embedder=old_space.embedder if old_space else None,
            token_budget=found.settings.token_budget,
            vectors_to_make=to_make,
            pending_candidates=queue_reports.pending_candidates(tx, found.id),
            dropped=dropped.counts(tx, found.id),
        )


def retry(store: Store, domain: str, episode_ids: Collection[str] | None = None) -> list[str]:
    """Queues failed episodes again, all or the named ones, and returns their ids."""
    domains.check_name(domain)
    if episode_ids is None:
        return retry_everywhere(store, [domain]).get(domain, [])
    keys = set(map(clean, episode_ids))
    with store.transaction() as tx:
        found = queue_reports.named(tx, domain, keys)
    if unknown := keys - {each.key for each in found}:
        raise NotFound(f"there is no episode {min(unknown)!r} in the domain {domain!r}")
    return _revive(store, [each for each in found if each.state == "failed"]).get(domain, [])


def retry_everywhere(store: Store, names: Collection[str] | None = None) -> dict[str, list[str]]:
    """Queues again all that failed in these domains, or in any. Returns their ids, by domain."""
    with store.transaction() as tx:
        failed = queue_reports.failed(tx, names)
    return _revive(store, failed)


def _revive(store: Store, failed: list[Entry]) -> dict[str, list[str]]:
    with store.transaction() as tx:
        ledger.revive(tx, [each.episode_id for each in failed])
    store.broker.wake(*{each.stage for each in failed})
    retried: dict[str, list[str]] = {}
    for each in failed:
        retried.setdefault(each.domain, []).append(each.key)
    return retried
