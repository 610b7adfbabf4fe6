"""The one way in which the graph changes: change the evidence, then recompute what it touched.

Every function here needs the domain's lock, and does all of its work in the caller's transaction.
"""

from collections.abc import Collection, Mapping

from epigraph.facts import projection
from epigraph.graph.queries import versions
from epigraph.identity import (
    candidates,
    entities,
    placement,
    promotion_votes,
    resolution,
    unnamed,
)
from epigraph.identity.queries import references
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


def publish(tx: Transaction, domains: Mapping[int, Domain], version_of: Mapping[int, int]) -> None:
    """Makes each episode's staged mentions and assertions live, in place of those it had.

    The episodes' domains must have the same vocabulary.
    """
    change = Change(tx, domains)
    episode_ids, version_ids = set(version_of), set(version_of.values())
    if was_published := versions.published_before(tx, episode_ids):
        _retire(change, set(was_published))
    # A version that is read again replaces its earlier reading; other versions' are history.
    orphans = versions.delete_mentions(tx, episode_ids, retired_from=version_ids)
    for mention in versions.make_live(tx, episode_ids, version_ids):
        if mention.entity_id is None or mention.may_recluster:
            change.references.add(mention.reference_id)
        # Context placed the entity's earlier mentions elsewhere. This one may bring it back.
        if mention.entity_id and mention.is_absorbed:
            change.entities.add(mention.entity_id)
    change.episodes |= episode_ids
    change.repointed |= episode_ids
    recompute(change)
    references.delete_unmentioned(tx, orphans)


def withdraw(tx: Transaction, domain: Domain, episode_ids: Collection[int], *, erase: bool) -> None:
    """Leaves the graph as it would be without these episodes. Halt them in the ledger first.

    With `erase`, their mentions and assertions are deleted, as are references that only they had.
    """
    change = Change.of(tx, domain)
    _retire(change, set(episode_ids))
    orphans = versions.delete_mentions(tx, episode_ids) if erase else []
    recompute(change)
    references.delete_unmentioned(tx, orphans)


def recompute(change: Change) -> None:
    left = promotion_votes.recount(change)
    resolution.recluster(change)
    unnamed.place(change)
    # Placement asks who is related to whom, so the first tier's facts are written before it.
    projection.repoint(change)
    projection.rewrite(change)
    placement.revise_touched(change)
    finish(change)
    references.delete_unmentioned(change.tx, left)


def finish(change: Change) -> None:
    """What follows once mentions are with their entities."""
    unnamed.place(change)
    projection.repoint(change)
    projection.rewrite(change)
    entities.refresh(change)
    entities.delete_emptied(change)
    candidates.note_touched(change)


def _retire(change: Change, episode_ids: set[int]) -> None:
    tx = change.tx
    promotion_votes.note_retired(change, episode_ids)
    unnamed.note_retired(change, episode_ids)
    if versions.retire_versions(tx, episode_ids):
        projection.retire(change, episode_ids)
    mentions = versions.retire_mentions(tx, episode_ids)
    change.mentioned.update(mention.entity_id for mention in mentions if mention.entity_id)
    change.references.update(mention.reference_id for mention in mentions if mention.may_recluster)
    for reference in versions.reference_states(tx, {mention.reference_id for mention in mentions}):
        if not reference.is_mentioned:
            change.references.add(reference.id)
        if reference.is_doubtful and reference.entity_id:
            change.entities.add(reference.entity_id)
