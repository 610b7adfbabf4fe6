"""Works off what was left for later: a rebuild, placements that were too large, and collisions."""

import threading
from dataclasses import dataclass, field

from epigraph.graph import publication, reconstruction
from epigraph.identity import candidates, placement
from epigraph.storage import backlog, domains
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

_REFERENCES_PER_STEP = 100
_ENTITIES_PER_STEP = 500
# For each of the domains that share a step.
_LEAST_SHARE = 50


@dataclass
class Swept:
    mentions_moved: int = 0
    entities_compared: int = 0
    merge_events: list[int] = field(default_factory=list)
    # Candidates.
    raised: list[int] = field(default_factory=list)
    withdrawn: int = 0


def step(tx: Transaction, domain: Domain, swept: Swept) -> bool:
    """Does a bounded amount under the domain's lock. False once there is nothing left."""
    if reconstruction.step(tx, domain):
        return True
    if doubtful := backlog.take(tx, [domain.id], "placement", _REFERENCES_PER_STEP):
        change = Change.of(tx, domain)
        placement.revise(change, doubtful)
        publication.finish(change)
        swept.mentions_moved += change.mentions_moved
        swept.merge_events += change.events
        return True
    return compare_some(Change.of(tx, domain), swept)


def compare_some(change: Change, swept: Swept) -> bool:
    share = max(_ENTITIES_PER_STEP // len(change.domains), _LEAST_SHARE)
    colliding = backlog.take(change.tx, change.domains, "collision", share)
    swept.entities_compared += len(colliding)
    revised = candidates.revise(change, colliding, skips_queued=True)
    swept.raised += revised.raised
    swept.withdrawn += revised.withdrawn
    return bool(colliding)


def settle(tx: Transaction, domain: Domain) -> Swept:
    """All of it, in the caller's transaction."""
    swept = Swept()
    while step(tx, domain, swept):
        pass
    return swept


def sweep(store: Store, domain_id: int, stopping: threading.Event | None = None) -> Swept:
    """All of it, a short transaction at a time: it can be cut off, and run beside anything."""
    swept = Swept()
    has_more = True
    while has_more and not (stopping and stopping.is_set()):
        with store.transaction() as tx:
            has_more = step(tx, domains.lock(tx, domain_id), swept)
    return swept
