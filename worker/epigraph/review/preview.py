"""What other settings would merge and split, with nothing changed."""

from collections import defaultdict

from epigraph.graph.verification import rebuild_in
from epigraph.identity.lookup import entity_views
from epigraph.review.queries import mentions
from epigraph.review.results import Preview
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


def preview(tx: Transaction, domain: Domain) -> Preview:
    """`domain` carries the settings to try. It is locked, or else `tx` works on a copy of it."""
    before = mentions.entities_by_reference(tx, domain.id)
    trial = tx.connection.begin_nested()
    rebuild_in(tx, domain)
    after = mentions.entities_by_reference(tx, domain.id)
    trial.rollback()
    sources, targets = defaultdict(set), defaultdict(set)
    for reference_id in before.keys() & after.keys():
        sources[after[reference_id]].add(before[reference_id])
        targets[before[reference_id]].add(after[reference_id])
    merged = sorted(sorted(olds) for olds in sources.values() if len(olds) > 1)
    divided = sorted(old for old, news in targets.items() if len(news) > 1)
    views = entity_views(tx, {*divided, *(old for olds in merged for old in olds)})
    return Preview([[views[old] for old in olds] for olds in merged], [views[i] for i in divided])
