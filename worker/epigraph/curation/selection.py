"""Finds the episodes that a selector means."""

from epigraph.curation.queries import selection as queries
from epigraph.curation.rules.selectors import Selector, parse_selector
from epigraph.errors import NotFound
from epigraph.identity.lookup import require_entity
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


def select(tx: Transaction, domain: Domain, selector: Selector, *, hard: bool) -> list[int]:
    """Sequence numbers, in order. Those that are softly forgotten count only if `hard`.

    Raises NotFound if the selector names a thing that does not exist.
    """
    if selector.kind == "oldest":
        return queries.oldest(tx, domain, 1)
    if selector.kind == "episode":
        selector = Selector("number", number_of(tx, domain, str(selector.value)))
    value = selector.value
    if selector.kind == "entity":
        value = require_entity(tx, domain, str(value))
    rows = queries.selected(tx, domain.id, selector.kind, value, hard=hard)
    if not rows:
        _refuse_unknown(tx, domain, selector)
    return [row.id for row in rows if hard or not row.forgotten_at]


def number_of(tx: Transaction, domain: Domain, key: str) -> int:
    """Of an episode, forgotten or not."""
    for spelling in dict.fromkeys((key, key.strip())):
        if number := queries.number_of(tx, domain.id, spelling):
            return number
    raise NotFound(f"there is no episode {key[:100]!r} in domain {domain.name!r}")


def named(tx: Transaction, domain: Domain, written: str) -> int:
    """By its id, or else as `episode:ID` or `memory id:N`, the way that it was forgotten."""
    try:
        return number_of(tx, domain, written)
    except NotFound:
        if not written.startswith(("episode:", "memory id:", "id:")):
            raise
    return select(tx, domain, parse_selector(written), hard=True)[0]


def _refuse_unknown(tx: Transaction, domain: Domain, selector: Selector) -> None:
    where = f"in domain {domain.name!r}"
    if selector.kind == "number":
        raise NotFound(f"there is no episode number {selector.value} {where}")
    if selector.kind == "thread":
        raise NotFound(f"there is no thread {str(selector.value)[:100]!r} {where}")
    if selector.kind == "import" and not queries.has_import(tx, domain.id, selector.value):
        raise NotFound(f"there is no import {selector.value} {where}")
