"""Computes a domain's whole projection again, trusting none of it but the ids."""

from epigraph.graph import decisions, publication, sweeps
from epigraph.graph.queries import inventory
from epigraph.identity import promotion
from epigraph.identity.queries import references
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

_EPISODES_PER_STEP = 1000


def rebuild(tx: Transaction, domain: Domain) -> None:
    """The caller holds the domain's lock."""
    change = Change(tx, domain, is_thorough=True, postpones=False)
    episodes = inventory.contents(tx, domain.id).episodes
    change.repointed = set(episodes)
    for start in range(0, len(episodes), _EPISODES_PER_STEP):
        repointed = promotion.promote_again(change, episodes[start : start + _EPISODES_PER_STEP])
        # References change with the domain's region, and reviewers' decisions must survive that.
        decisions.carry(tx, repointed)
    # Promotion may have made references.
    _, reference_ids, entity_ids, crowded_keys = inventory.contents(tx, domain.id)
    change.references, change.entities = set(reference_ids), set(entity_ids)
    change.collision_keys = set(crowded_keys)
    inventory.drop_malformed_pairs(tx, domain.id)
    change.pairs = set(inventory.pairs(tx, domain.id))
    publication.recompute(change)
    references.delete_unmentioned(tx, change.references)
    inventory.queue_all_for_comparison(tx, domain.id)
    sweeps.settle(tx, domain)
