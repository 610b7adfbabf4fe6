"""Changes of embedder or extractor. The old graph stays in view until the new is in."""

from epigraph.domains import queries
from epigraph.domains.results import Reembedding, Reextraction
from epigraph.extraction.choice import extractor_for
from epigraph.providers.choice import embedder_for
from epigraph.storage import audit, backlog, domains, ledger, vectors
from epigraph.storage.store import Store


def reembed(store: Store, domain: str) -> Reembedding:
    """Changes over to this process's embedder. Search uses the old vectors until that is done."""
    embedder = embedder_for(store.settings)
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        vectors.replace_space(tx, found.id, embedder.name if embedder else None)
        rows = queries.ledger_of(tx, found.id)
        ledger.revive(tx, [r.episode_id for r in rows if (r.state, r.stage) == ("failed", "embed")])
        audit.record(tx, found, "reembed")
        to_make = backlog.count(tx, found.id, vectors.KINDS)
    store.broker.wake("embed")
    return Reembedding(embedder.name if embedder else None, to_make)


def reextract(store: Store, domain: str) -> Reextraction:
    """Changes over to this process's extractor, and has it read every episode again."""
    extractor = extractor_for(store.settings).name
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        tx.update("domains", [{"id": found.id, "extractor": extractor}])
        extracted = queries.outdate_extractions(tx, found.id)
        chosen = [
            row.episode_id
            for row in queries.ledger_of(tx, found.id)
            if row.state in ("queued", "running", "done", "failed")
            and (row.stage == "extract" or row.episode_id in extracted)
        ]
        count = ledger.rewind(tx, chosen, "extract", is_bulk=True)
        audit.record(tx, found, "reextract")
    store.broker.wake("extract")
    return Reextraction(extractor, count)
