"""What other settings would merge and split, with nothing changed."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from epigraph.graph.queries.trials import forbid_other_writes
from epigraph.graph.trials import trial
from epigraph.graph.verification import rebuild_in
from epigraph.identity.lookup import EntityView, entity_views
from epigraph.model.domain_settings import DomainSettings
from epigraph.review.queries import mentions
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store


@dataclass(frozen=True, slots=True)
class Preview:
    # Each list holds entities of today that would be one.
    merges: list[list[EntityView]]
    # Entities of today that would be several.
    splits: list[EntityView]


def preview(store: Store, domain: str, settings: DomainSettings) -> Preview:
    """Works on a copy of the graph, so no one waits for it."""
    with trial(store, domain) as (tx, found):
        forbid_other_writes(tx)
        before = mentions.entities_by_reference(tx, found.id)
        rebuild_in(tx, replace(found, settings=settings))
        after = mentions.entities_by_reference(tx, found.id)
        # The stored entities, at the same moment.
        return _compared(Transaction(tx.connection), before, after)


def _compared(tx: Transaction, before: Mapping[int, int], after: Mapping[int, int]) -> Preview:
    sources, targets = defaultdict(set), defaultdict(set)
    for reference_id in before.keys() & after.keys():
        sources[after[reference_id]].add(before[reference_id])
        targets[before[reference_id]].add(after[reference_id])
    merged = sorted(sorted(olds) for olds in sources.values() if len(olds) > 1)
    divided = sorted(old for old, news in targets.items() if len(news) > 1)
    views = entity_views(tx, {*divided, *(old for olds in merged for old in olds)})
    return Preview([[views[old] for old in olds] for olds in merged], [views[i] for i in divided])
