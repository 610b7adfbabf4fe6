"""How much a domain holds, how long it keeps it, and how much it has forgotten."""

from epigraph.curation.queries.reports import figures_of
from epigraph.curation.results import Capacity
from epigraph.curation.retention import retention_of
from epigraph.storage import domains, episodes
from epigraph.storage.store import Store


def capacity(store: Store, domain: str) -> Capacity:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        figures = figures_of(tx, found)
        count = episodes.count(tx, found.id)
    return Capacity(
        domain=domain,
        episodes=count,
        retention=retention_of(found),
        soft_delete=found.settings.soft_delete,
        **figures._asdict(),
    )
