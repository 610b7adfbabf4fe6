"""Why queued episodes are not moving."""

from collections.abc import Collection
from dataclasses import dataclass

from epigraph.storage import vectors, workers
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import STAGES, Spending
from epigraph.storage.store import Store
from epigraph.storage.workers import Heartbeat


@dataclass(frozen=True, slots=True)
class Blocker:
    reason: str
    # It will not pass by itself.
    is_lasting: bool = True


def spent_by(tx: Transaction, domain: Domain) -> Spending:
    query = f"SELECT {', '.join(Spending._fields)} FROM epigraph.token_usage"
    return Spending(*tx.first(f"{query} WHERE domain_id = %(id)s", id=domain.id) or ())


def blockers_of(
    store: Store, tx: Transaction, domain: Domain, stages: Collection[str]
) -> list[Blocker]:
    """For the stages at which work waits."""
    if not stages:
        return []
    fleet = workers.alive(tx)
    found = []
    if not store.broker.is_reachable():
        found.append(Blocker("Redis cannot be reached; work goes on once it is back", False))
    unserved = [s for s in STAGES if s in stages and not any(s in w.stages for w in fleet)]
    if unserved:
        what = f"runs the stage {unserved[0]}" if fleet else "is running"
        found.append(Blocker(f"no worker {what}: start one with `epigraph worker`", False))
    for stage in ("extract", "embed"):
        if stage in stages and stage not in unserved:
            serving = [worker for worker in fleet if stage in worker.stages]
            found += _model_blockers(tx, domain, stage, serving)
    budget = domain.settings.token_budget
    if "extract" in stages and budget is not None and sum(spent_by(tx, domain)[1:]) >= budget:
        advice = "raise it with `epigraph configure --token-budget N`"
        found.append(Blocker(f"the domain's budget of {budget:,} tokens is spent: {advice}"))
    return found


def _model_blockers(
    tx: Transaction, domain: Domain, stage: str, serving: Collection[Heartbeat]
) -> list[Blocker]:
    if stage == "extract":
        kind, recorded = "extractor", domain.extractor
    else:
        space = vectors.current_space(tx, domain.id)
        kind, recorded = "embedder", space.embedder if space else None
    able = [worker for worker in serving if recorded in (None, getattr(worker, kind))]
    if not able:
        offered = ", ".join(sorted({getattr(worker, kind) or "none" for worker in serving}))
        return [
            Blocker(
                f"the domain's {kind} is {recorded}, and the workers have {offered}: "
                f"go back to its settings, or change over with `epigraph re{stage}`"
            )
        ]
    is_stopped = all(stage in worker.notices for worker in able)
    notices = sorted({worker.notices[stage] for worker in able if stage in worker.notices})
    return [Blocker(f"{stage} is paused: {notice}", is_stopped) for notice in notices]
