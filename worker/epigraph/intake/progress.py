"""How far some episodes have come: a whole domain's, an import's, or named ones."""

from collections import Counter

from epigraph.intake.blockers import batch_blockers, blockers_of
from epigraph.intake.cost import cost_of
from epigraph.intake.results import Blocker, Counts, Progress
from epigraph.storage import queue_reports
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import STAGES
from epigraph.storage.queue_reports import RECENT_SECONDS
from epigraph.storage.queue_reports import EpisodeSet as EpisodeSet
from epigraph.storage.results import Failure as Failure
from epigraph.storage.results import Spending
from epigraph.storage.store import Store

_FAILURES_LISTED = 100


def progress_of(store: Store, tx: Transaction, domain: Domain, scope: EpisodeSet) -> Progress:
    rows = queue_reports.groups(tx, domain.id, scope)
    states: Counter[str] = Counter()
    moving: Counter[str] = Counter()
    for row in rows:
        states[row.state] += row.episodes
        if row.state in ("queued", "running"):
            moving[row.stage] += row.episodes
    rate = sum(r.recent / min(max(r.seconds, 1), RECENT_SECONDS) for r in rows if r.seconds)

    def with_errors(*among: str) -> list[Failure]:
        if not any(row.errors for row in rows if row.state in among):
            return []
        return queue_reports.failures(tx, domain.id, scope, among, _FAILURES_LISTED)

    blockers = blockers_of(store, tx, domain, moving)
    parked = sum(row.parked for row in rows if row.state == "queued")
    blockers += batch_blockers(tx, domain, parked, moving["extract"] - parked)
    if states["paused"]:
        reason = f"{states['paused']:,} are paused with an import: see `epigraph imports list`"
        blockers.append(Blocker(reason, not moving, "import"))
    usage = Spending(*(sum(getattr(row, name) for row in rows) for name in Spending._fields))
    return Progress(
        episodes=Counts(
            states["queued"] + states["paused"], states["running"], states["done"], states["failed"]
        ),
        paused=states["paused"],
        cancelled=states["cancelled"],
        stages={stage: moving[stage] for stage in STAGES},
        usage=usage,
        awaiting_batch=parked,
        cost=cost_of(usage, store.settings),
        seconds_left=round(moving.total() / rate, 1) if rate and moving and not parked else None,
        failures=with_errors("failed"),
        retrying=with_errors("queued", "running"),
        blockers=blockers,
    )


def progress(store: Store, domain: Domain, scope: EpisodeSet) -> Progress:
    with store.transaction(snapshot=True) as tx:
        return progress_of(store, tx, domain, scope)
