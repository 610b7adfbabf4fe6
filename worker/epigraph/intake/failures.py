"""The episodes that failed, a page at a time."""

from epigraph.intake.queries.episodes import failed_like
from epigraph.intake.results import Failures
from epigraph.model.text import clean
from epigraph.search.filters import check_range
from epigraph.storage import domains
from epigraph.storage.store import Store


def list_failures(
    store: Store, domain: str, *, q: str | None = None, limit: int = 50, offset: int = 0
) -> Failures:
    """`q` is a part of the id or of the reason, in any letter case."""
    check_range(limit, "limit", 1, 1000)
    check_range(offset, "offset", 0, 10**9)
    with store.transaction(snapshot=True) as tx:
        domain_id = domains.find_or_empty(tx, domain).id
        return Failures(*failed_like(tx, domain_id, clean(q or ""), limit, offset))
