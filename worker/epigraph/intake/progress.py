"""How far some episodes have come: a whole domain's, an import's, or named ones."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from epigraph.intake.blockers import Blocker, blockers_of
from epigraph.model.text import clean
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import STAGES, Spending
from epigraph.storage.store import Store

_FAILURES_LISTED = 100
_RECENT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Counts:
    queued: int
    running: int
    done: int
    failed: int

    @property
    def unfinished(self) -> int:
        return self.queued + self.running

    @property
    def total(self) -> int:
        return self.unfinished + self.done + self.failed


@dataclass(frozen=True, slots=True)
class Failure:
    id: str
    stage: str
    attempts: int
    reason: str


@dataclass(frozen=True, slots=True)
class Progress:
    episodes: Counts
    # Paused ones are among the queued; cancelled ones are in no other count.
    paused: int
    cancelled: int
    # The unfinished ones, by stage.
    stages: dict[str, int]
    usage: Spending
    seconds_left: float | None
    failures: list[Failure]
    # Those that are waiting for another attempt.
    retrying: list[Failure]
    blockers: list[Blocker]


@dataclass(frozen=True, slots=True)
class EpisodeSet:
    """With neither, the whole domain."""

    episode_ids: Collection[str] | None = None
    import_id: int | None = None

    def where(self, domain: Domain) -> tuple[str, dict[str, object]]:
        """A condition on the ledger, and its parameters."""
        parameters: dict[str, object] = {"domain": domain.id}
        chosen = "SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s"
        if self.import_id is not None:
            chosen = "SELECT episode_id FROM epigraph.import_episodes WHERE import_id = %(number)s"
            parameters["number"] = self.import_id
        elif self.episode_ids is not None:
            chosen += " AND key = ANY(%(keys)s::text[])"
            parameters["keys"] = set(map(clean, self.episode_ids))
        return f"domain_id = %(domain)s AND episode_id IN ({chosen})", parameters


def progress_of(store: Store, tx: Transaction, domain: Domain, scope: EpisodeSet) -> Progress:
    where, parameters = scope.where(domain)
    recent = f"finished_at > now() - interval '{_RECENT_SECONDS} seconds'"
    rows = tx.all(
        f"""SELECT state, stage, count(*) AS episodes, count(error) AS errors,
            count(*) FILTER (WHERE {recent}) AS recent,
            extract(epoch FROM now() - min(queued_at) FILTER (WHERE {recent}))::float AS seconds,
            {", ".join(f"sum({name})::bigint AS {name}" for name in Spending._fields)}
        FROM epigraph.ledger WHERE {where} AND state <> 'forgotten' GROUP BY state, stage""",
        **parameters,
    )
    states: Counter[str] = Counter()
    moving: Counter[str] = Counter()
    for row in rows:
        states[row.state] += row.episodes
        if row.state in ("queued", "running"):
            moving[row.stage] += row.episodes
    rate = sum(r.recent / min(max(r.seconds, 1), _RECENT_SECONDS) for r in rows if r.recent)

    def troubled(*among: str) -> list[Failure]:
        if not any(row.errors for row in rows if row.state in among):
            return []
        found = tx.all(
            f"""SELECT (SELECT key FROM epigraph.episodes WHERE id = episode_id), stage,
                attempts + losses, error
            FROM epigraph.ledger WHERE {where} AND state = ANY(%(among)s) AND error IS NOT NULL
            ORDER BY episode_id LIMIT {_FAILURES_LISTED}""",
            among=list(among),
            **parameters,
        )
        return [Failure(*row) for row in found]

    blockers = blockers_of(store, tx, domain, moving)
    if states["paused"]:
        reason = f"{states['paused']:,} are paused with an import: see `epigraph imports list`"
        blockers.append(Blocker(reason, is_lasting=not moving))
    return Progress(
        episodes=Counts(
            states["queued"] + states["paused"], states["running"], states["done"], states["failed"]
        ),
        paused=states["paused"],
        cancelled=states["cancelled"],
        stages={stage: moving[stage] for stage in STAGES},
        usage=Spending(*(sum(getattr(row, name) for row in rows) for name in Spending._fields)),
        seconds_left=round(moving.total() / rate, 1) if rate and moving else None,
        failures=troubled("failed"),
        retrying=troubled("queued", "running"),
        blockers=blockers,
    )


def progress(store: Store, domain: Domain, scope: EpisodeSet) -> Progress:
    with store.transaction(snapshot=True) as tx:
        return progress_of(store, tx, domain, scope)
