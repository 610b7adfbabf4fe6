"""Computes a domain's whole projection again, a page at a time, trusting none of it but the ids.

How far it has come is stored, so a rebuild that is cut off goes on with the next sweep. Each step
leaves a graph that readers and other writers can use. Every function needs the domain's lock.
"""

from collections.abc import Callable
from typing import NamedTuple

from epigraph.facts import projection
from epigraph.graph import decisions, publication
from epigraph.graph.queries import inventory
from epigraph.graph.queries.inventory import Position
from epigraph.identity import promotion
from epigraph.identity.queries import references
from epigraph.identity.queries.candidates import queue_everything
from epigraph.storage import backlog
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

ROWS_PER_STEP = 500
# No reference has this id. In the backlog, it makes the sweeps visit the domain.
_NO_REFERENCE = 0


def _index(change: Change, reference_ids: list[int]) -> None:
    """Blocks are found by these keys, so all of them are put right before any is clustered."""
    live = [each for each in references.by_ids(change.tx, reference_ids) if each.entity_id]
    references.unindex(change.tx, reference_ids)
    references.index(change.tx, change.domains, live)


def _promote(change: Change, episode_ids: list[int]) -> None:
    inventory.drop_malformed_pairs(change.tx, episode_ids)
    if repointed := promotion.promote_again(change, episode_ids):
        # References change with the domain's region, and reviewers' decisions must survive that.
        decisions.carry(change.tx, repointed)
        publication.recompute(change)


def _cluster(change: Change, reference_ids: list[int]) -> None:
    change.references = set(reference_ids)
    publication.recompute(change)
    references.delete_unmentioned(change.tx, reference_ids)


def _write_missing_facts(change: Change, episode_ids: list[int]) -> None:
    change.pairs = set(inventory.pairs_without_facts(change.tx, episode_ids))
    projection.rewrite(change)


def _rewrite_facts(change: Change, fact_ids: list[int]) -> None:
    change.pairs = set(inventory.pairs_to_rewrite(change.tx, fact_ids, change.vocabulary.exclusive))
    projection.rewrite(change)


def _refresh(change: Change, entity_ids: list[int]) -> None:
    change.entities = set(entity_ids)
    publication.finish(change)


class _Phase(NamedTuple):
    label: str
    # The table whose rows it goes through, in order of id.
    table: str
    repair: Callable[[Change, list[int]], None]


_PHASES = (
    _Phase("Indexing names", "entity_references", _index),
    _Phase("Promoting mentions", "episodes", _promote),
    _Phase("Clustering references", "entity_references", _cluster),
    _Phase("Finding missing facts", "episodes", _write_missing_facts),
    _Phase("Rewriting facts", "relationships", _rewrite_facts),
    _Phase("Naming entities", "entities", _refresh),
)


class Progress(NamedTuple):
    label: str
    done: int
    total: int


def begin(tx: Transaction, domain_id: int) -> None:
    """Starts a rebuild, or starts one that is under way again."""
    inventory.delete_malformed_facts(tx, domain_id)
    _enter(tx, domain_id, 0)
    backlog.add_selected(tx, domain_id, "placement", f"SELECT {_NO_REFERENCE}")


def is_under_way(tx: Transaction, domain_id: int) -> bool:
    return inventory.position(tx, domain_id) is not None


def step(tx: Transaction, domain: Domain) -> Progress | None:
    """Repairs one page. None if no rebuild is under way. A sweep finishes what it leaves."""
    position = inventory.position(tx, domain.id)
    if position is None:
        return None
    phase = _PHASES[position.phase]
    ids = inventory.page(tx, domain.id, phase.table, position.after_id, ROWS_PER_STEP)
    if ids:
        phase.repair(Change.of(tx, domain, is_thorough=True), ids)
    done = position.done + len(ids)
    if len(ids) == ROWS_PER_STEP:
        inventory.set_position(tx, domain.id, position._replace(after_id=ids[-1], done=done))
    elif position.phase + 1 < len(_PHASES):
        _enter(tx, domain.id, position.phase + 1)
    else:
        inventory.clear_position(tx, domain.id)
        crowded = {(domain.id, key) for key in inventory.crowded_keys(tx, domain.id)}
        publication.finish(Change.of(tx, domain, collision_keys=crowded))
        queue_everything(tx, domain.id)
    return Progress(phase.label, done, max(done, position.total))


def _enter(tx: Transaction, domain_id: int, phase: int) -> None:
    total = inventory.count(tx, domain_id, _PHASES[phase].table)
    inventory.set_position(tx, domain_id, Position(phase, 0, 0, total))
