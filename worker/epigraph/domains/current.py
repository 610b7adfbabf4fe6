"""Which domain a caller means."""

from epigraph.domains.catalog import selected_domain
from epigraph.storage.domains import DEFAULT_DOMAIN, check_name
from epigraph.storage.store import Store


def current_domain(store: Store, given: str | None) -> str:
    if given is None:
        given = store.settings.domain or selected_domain(store) or DEFAULT_DOMAIN
    return check_name(given)
