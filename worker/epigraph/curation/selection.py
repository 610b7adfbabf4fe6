"""Finds the episodes that a selector means."""

from datetime import datetime

from epigraph.curation.rules.selectors import Selector, parse_selector
from epigraph.errors import NotFound
from epigraph.identity.lookup import require_entity
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

_LATEST = """(SELECT version FROM epigraph.episodes WHERE id = v.episode_id) = v.version"""
_VERSIONS = "SELECT episode_id FROM epigraph.episode_versions v WHERE domain_id = %(domain)s"

# Each selects ids, among which may be forgotten episodes and those of other domains.
_QUERIES = {
    "number": "SELECT %(value)s::bigint",
    "thread": f"{_VERSIONS} AND thread = %(value)s AND (is_live OR {_LATEST})",
    "before": f"{_VERSIONS} AND occurred_at < %(value)s AND {_LATEST}",
    "import": """SELECT episode_id FROM epigraph.import_episodes i WHERE import_id = %(value)s
        AND EXISTS (SELECT FROM epigraph.episode_versions
                    WHERE episode_id = i.episode_id AND import_id = i.import_id)""",
    "forgotten": """SELECT id FROM epigraph.episodes
        WHERE domain_id = %(domain)s AND forgotten_at IS NOT NULL""",
    # A mention that is not yet published has a reference, and no entity of its own.
    "entity": """SELECT episode_id FROM epigraph.episode_entity_mentions
            WHERE entity_id = %(value)s AND (state = 'live' OR %(hard)s)
        UNION SELECT m.episode_id FROM epigraph.entity_references r
            JOIN epigraph.episode_entity_mentions m ON m.reference_id = r.id AND m.state = 'staged'
            WHERE r.entity_id = %(value)s""",
}


def select(tx: Transaction, domain: Domain, selector: Selector, *, hard: bool) -> list[int]:
    """Sequence numbers, in order. Those that are softly forgotten count only if `hard`.

    Raises NotFound if the selector names a thing that does not exist.
    """
    if selector.kind == "oldest":
        return oldest(tx, domain, 1)
    if selector.kind == "episode":
        selector = Selector("number", number_of(tx, domain, str(selector.value)))
    value = selector.value
    if selector.kind == "entity":
        value = require_entity(tx, domain, str(value))
    rows = tx.all(
        f"""SELECT id, forgotten_at FROM epigraph.episodes
        WHERE id = ANY(ARRAY({_QUERIES[selector.kind]})) AND domain_id + 0 = %(domain)s
        ORDER BY id""",
        domain=domain.id,
        value=value,
        hard=hard,
    )
    if not rows:
        _refuse_unknown(tx, domain, selector)
    return [row.id for row in rows if hard or not row.forgotten_at]


def number_of(tx: Transaction, domain: Domain, key: str) -> int:
    """Of an episode, forgotten or not."""
    query = "SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s AND key = %(key)s"
    for spelling in dict.fromkeys((key, key.strip())):
        if number := tx.value(query, domain=domain.id, key=spelling):
            return int(number)
    raise NotFound(f"there is no episode {key[:100]!r} in domain {domain.name!r}")


def named(tx: Transaction, domain: Domain, written: str) -> int:
    """By its id, or else as `episode:ID` or `memory id:N`, the way that it was forgotten."""
    try:
        return number_of(tx, domain, written)
    except NotFound:
        if not written.startswith(("episode:", "memory id:", "id:")):
            raise
    return select(tx, domain, parse_selector(written), hard=True)[0]


def oldest(
    tx: Transaction,
    domain: Domain,
    limit: int,
    *,
    before: datetime | None = None,
    with_forgotten: bool = False,
) -> list[int]:
    """By when they occurred, then by when they came."""
    return tx.column(
        f"""{_VERSIONS} AND occurred_at < coalesce(%(before)s::timestamptz, 'infinity')
            AND v.version = (SELECT version FROM epigraph.episodes
                WHERE id = v.episode_id AND (forgotten_at IS NULL OR %(with_forgotten)s))
        ORDER BY occurred_at, episode_id LIMIT %(limit)s""",
        domain=domain.id,
        limit=limit,
        before=before,
        with_forgotten=with_forgotten,
    )


def _refuse_unknown(tx: Transaction, domain: Domain, selector: Selector) -> None:
    where = f"in domain {domain.name!r}"
    if selector.kind == "number":
        raise NotFound(f"there is no episode number {selector.value} {where}")
    if selector.kind == "thread":
        raise NotFound(f"there is no thread {str(selector.value)[:100]!r} {where}")
    query = "SELECT true FROM epigraph.imports WHERE id = %(id)s AND domain_id = %(domain)s"
    if selector.kind == "import" and not tx.value(query, id=selector.value, domain=domain.id):
        raise NotFound(f"there is no import {selector.value} {where}")
