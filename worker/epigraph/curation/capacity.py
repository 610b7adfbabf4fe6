"""How much a domain holds, how long it keeps it, and how much it has forgotten."""

from dataclasses import dataclass

from epigraph.curation.queries.reports import figures_of
from epigraph.curation.retention import Retention
from epigraph.storage import domains, episodes
from epigraph.storage.store import Store


@dataclass(frozen=True, slots=True)
class Capacity:
    domain: str
    # Of the episodes that are not forgotten. `tokens` is an estimate for their latest text.
    episodes: int
    entities: int
    facts: int
    tokens: int
    # Of all that is stored: earlier versions and softly forgotten episodes too.
    versions: int
    bytes: int
    # Of every table and index, for all domains together.
    database_bytes: int
    retention: Retention
    soft_delete: bool
    # Those that can be restored now, and those that were ever erased.
    soft_deleted: int
    hard_deleted: int


def capacity(store: Store, domain: str) -> Capacity:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        figures = figures_of(tx, found)
        count = episodes.count(tx, found.id)
    return Capacity(
        domain=domain,
        episodes=count,
        retention=Retention.of(found),
        soft_delete=found.settings.soft_delete,
        **figures._asdict(),
    )
