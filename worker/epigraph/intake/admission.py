"""What a front asks before it takes work: can it be stored, and how much is waiting?"""

from epigraph.storage import domains, ledger, schema
from epigraph.storage.store import Store


def require_ready(store: Store) -> None:
    """Redis is not needed: what is accepted without it runs when it is back."""
    with store.database.transaction() as tx:
        schema.require_current(tx)


def live_backlog(store: Store, domain: str, up_to: int) -> int:
    """How many of the domain's episodes are queued, leaving out imports of files."""
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        return ledger.count_queued(tx, found.id, up_to=up_to, only_live=True)
