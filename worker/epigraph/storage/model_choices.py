"""Which models may see a domain's text.

A domain keeps the extractor and embedder that first served it. Until one has, the choice of the
command that queued the text stands in; with no such choice, any worker may be the first.
"""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.storage.database import Transaction

NO_EMBEDDER = "none"

# SQL for a domain's model, or NULL if any will do. Format each with the domain's id.
EXTRACTOR_OF = """coalesce((SELECT extractor FROM epigraph.domains WHERE id = {0}),
    (SELECT extractor FROM epigraph.model_choices WHERE domain_id = {0}))"""
EMBEDDER_OF = """coalesce(
    (SELECT embedder FROM epigraph.embedding_spaces WHERE domain_id = {0} AND is_current),
    (SELECT embedder FROM epigraph.model_choices WHERE domain_id = {0}))"""


class Models(NamedTuple):
    extractor: str | None
    embedder: str | None


def in_force(tx: Transaction, domain_id: int) -> Models:
    query = f"SELECT {EXTRACTOR_OF} AS extractor, {EMBEDDER_OF} AS embedder".format("%(id)s")
    return tx.rows(Models, query, id=domain_id)[0]


def chosen(tx: Transaction, domain_id: int, *, lock: bool = False) -> Models | None:
    query = "SELECT extractor, embedder FROM epigraph.model_choices WHERE domain_id = %(id)s"
    return tx.row(Models, f"{query} FOR UPDATE" if lock else query, id=domain_id)


def choose_first(tx: Transaction, domain_id: int, models: Models) -> None:
    """Leaves a choice that is there alone."""
    row = {"domain_id": domain_id, **models._asdict()}
    tx.insert("model_choices", [row], "ON CONFLICT DO NOTHING")


def replace(tx: Transaction, domain_id: int, models: Models) -> None:
    """A model that is None stays as it is."""
    tx.run(
        """UPDATE epigraph.model_choices SET extractor = coalesce(%(extractor)s, extractor),
            embedder = coalesce(%(embedder)s, embedder) WHERE domain_id = %(id)s""",
        id=domain_id,
        **models._asdict(),
    )


def record_extractor(tx: Transaction, domain_ids: Collection[int], extractor: str) -> set[int]:
    """The first to succeed becomes a domain's own. Returns the domains that have another."""
    if not domain_ids:
        return set()
    recorded = tx.mapping(
        """UPDATE epigraph.domains SET extractor = coalesce(extractor, %(name)s)
        WHERE id = ANY(ARRAY(
            SELECT id FROM epigraph.domains WHERE id = ANY(%(ids)s::integer[])
            ORDER BY id FOR NO KEY UPDATE))
        RETURNING id, extractor""",
        name=extractor,
        ids=set(domain_ids),
    )
    return {domain_id for domain_id, name in recorded.items() if name != extractor}
