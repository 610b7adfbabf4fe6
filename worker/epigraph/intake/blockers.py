"""Why queued episodes are not moving."""

from collections.abc import Collection

from epigraph.intake.models import own_models
from epigraph.intake.results import Blocker
from epigraph.storage import batches, domain_locks, ledger, model_choices, workers
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import STAGES
from epigraph.storage.store import Store
from epigraph.storage.workers import WorkerState

# A worker's own transactions are shorter than this.
_LONG_LOCK_SECONDS = 3


def blockers_of(
    store: Store, tx: Transaction, domain: Domain, stages: Collection[str]
) -> list[Blocker]:
    """For the stages at which work waits."""
    if not stages:
        return []
    fleet = workers.alive(tx)
    found = []
    if not store.broker.is_reachable():
        reason = "Redis cannot be reached; work goes on once it is back"
        found.append(Blocker(reason, False, "redis"))
    unserved = [s for s in STAGES if s in stages and not any(s in w.stages for w in fleet)]
    if unserved:
        what = f"runs the stage {unserved[0]}" if fleet else "is running"
        found.append(
            Blocker(f"no worker {what}: start one with `epigraph worker`", False, "workers")
        )
    for stage in ("extract", "embed"):
        if stage in stages and stage not in unserved:
            serving = [worker for worker in fleet if stage in worker.stages]
            found += _model_blockers(store, tx, domain, stage, serving)
    budget = domain.settings.token_budget
    is_limited = "extract" in stages and budget is not None
    if is_limited and ledger.spent_by(tx, domain.id).tokens >= (budget or 0):
        advice = "raise it with `epigraph configure --token-budget N`"
        reason = f"the domain's budget of {budget:,} tokens is spent: {advice}"
        found.append(Blocker(reason, True, "budget"))
    if holder := domain_locks.long_holder(tx, domain.id, _LONG_LOCK_SECONDS):
        reason = (
            f"the domain is locked by {holder.application or 'another program'} (Postgres pid "
            f"{holder.pid}, {holder.state}), in a transaction that began {holder.seconds:,} s ago"
        )
        found.append(Blocker(reason, False, "lock"))
    return found


def batch_blockers(tx: Transaction, domain: Domain, parked: int, unparked: int) -> list[Blocker]:
    """Takes the counts of episodes at `extract`. Waiting for a batch is in itself no blocker."""
    found = []
    if parked:
        notices = {worker.notices.get(batches.TASK, "") for worker in workers.alive(tx)} - {""}
        found += [Blocker(f"the Batch API cannot be used: {each}") for each in sorted(notices)]
    if unparked and (budget := domain.settings.token_budget) is not None:
        left = budget - ledger.spent_by(tx, domain.id).tokens
        if 0 < left <= batches.reserved_by(tx, domain.id):
            reason = "the rest of the domain's budget is set aside for batches that are under way"
            found.append(Blocker(reason, False, "budget"))
    return found


def _model_blockers(
    store: Store, tx: Transaction, domain: Domain, stage: str, serving: Collection[WorkerState]
) -> list[Blocker]:
    kind = "extractor" if stage == "extract" else "embedder"
    recorded = getattr(model_choices.in_force(tx, domain.id), kind)
    offered = [getattr(worker, kind) or model_choices.NO_EMBEDDER for worker in serving]
    able = [w for w, model in zip(serving, offered, strict=True) if recorded in (None, model)]
    # Embedded, the workers that are up may be another command's, while this one's are starting.
    if not able and store.settings.is_embedded and recorded in own_models(store.settings):
        reason = f"no worker with the {kind} {recorded} is running"
        return [Blocker(f"{reason}: start one with `epigraph worker`", False, "workers")]
    if not able:
        return [
            Blocker(
                f"the domain's {kind} is {recorded}, and the workers have "
                f"{', '.join(sorted(set(offered)))}: go back to its settings, or change over with "
                f"`epigraph re{stage}`"
            )
        ]
    is_stopped = all(stage in worker.notices for worker in able)
    notices = {w.notices[stage]: stage in w.outages for w in able if stage in w.notices}
    return [
        Blocker(f"{stage} is paused: {notice}. It goes on once the server answers", False, "outage")
        if is_outage
        else Blocker(f"{stage} is paused: {notice}", is_stopped)
        for notice, is_outage in sorted(notices.items())
    ]
