"""The state of a domain's queue, and another try for what has failed."""

from collections.abc import Collection
from dataclasses import dataclass, fields

from epigraph.errors import NotFound
from epigraph.intake.blockers import blockers_of, spent_by
from epigraph.intake.progress import EpisodeSet, Progress, progress_of
from epigraph.model.text import clean
from epigraph.storage import backlog, domains, ledger, vectors, workers
from epigraph.storage.store import Store


@dataclass(frozen=True, slots=True)
class Status(Progress):
    """Here `usage` is all that the domain has ever cost."""

    domain: str
    workers: int
    extractor: str | None
    embedder: str | None
    # While a re-embedding runs, the embedder whose vectors it is replacing.
    old_embedder: str | None
    token_budget: int | None
    vectors_to_make: int
    pending_candidates: int


def status(store: Store, domain: str) -> Status:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        progress = progress_of(store, tx, found, EpisodeSet())
        space, old_space, *_ = (*vectors.spaces(tx, found.id), None, None)
        to_make = backlog.count(tx, found.id, vectors.KINDS) if space else 0
        known = {field.name: getattr(progress, field.name) for field in fields(progress)}
        known["usage"] = spent_by(tx, found)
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
            pending_candidates=tx.value(
                """SELECT count(*) FROM epigraph.entity_merge_candidates
                WHERE domain_id = %(domain)s AND status = 'pending'""",
                domain=found.id,
            ),
        )


def retry(store: Store, domain: str, episode_ids: Collection[str] | None = None) -> list[str]:
    """Queues failed episodes again, all or the named ones, and returns their ids."""
    with store.transaction() as tx:
        where, parameters = EpisodeSet(episode_ids).where(domains.find_or_empty(tx, domain))
        rows = tx.all(
            f"""SELECT episode_id, stage, state,
                (SELECT key FROM epigraph.episodes WHERE id = episode_id)
            FROM epigraph.ledger WHERE {where}
                AND {"state = 'failed'" if episode_ids is None else "state <> 'forgotten'"}
            ORDER BY episode_id""",
            **parameters,
        )
        if unknown := set(map(clean, episode_ids or ())) - {row.key for row in rows}:
            raise NotFound(f"there is no episode {min(unknown)!r} in the domain {domain!r}")
        failed = [row for row in rows if row.state == "failed"]
        ledger.revive(tx, [row.episode_id for row in failed])
    store.broker.wake(*{row.stage for row in failed})
    return [row.key for row in failed]
