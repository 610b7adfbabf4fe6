"""Collision detection: keeps the review queue equal to what the collision rules find."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from epigraph.facts.projection import TELLING_RELATIONS
from epigraph.facts.rules.meanings import Pair
from epigraph.identity.queries import candidates as queries
from epigraph.identity.queries import references
from epigraph.identity.queries.decisions import Inserted
from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.collisions import Collision, Leads, Profile
from epigraph.identity.rules.review_weights import judge_weighed
from epigraph.storage import backlog
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

EntityPair = tuple[int, int]

_PLAIN = Leads()
_DECIDED = Collision(0.0, "a reviewer's decision", [], [])


class Revised(NamedTuple):
    raised: list[int]
    withdrawn: int


def note_touched(change: Change) -> None:
    """Queues touched entities, and all holders of a key that became crowded or ceased to be."""
    if change.collision_keys:
        change.colliding.update(queries.update_crowded_keys(change.tx, change.collision_keys))
    backlog.add(change.tx, "collision", change.colliding - change.emptied)


def revise(change: Change, entity_ids: Collection[int], *, skips_queued: bool = False) -> Revised:
    """Rewrites every candidate that has one of these on a side.

    With `skips_queued`, a pair whose other side awaits comparison is left for that side's turn.
    """
    if not entity_ids:
        return Revised([], 0)
    tx, touched = change.tx, set(entity_ids)
    statuses = {
        _ordered(a, b): "rejected" if verdict == "apart" else "deferred"
        for a, b, verdict in queries.decided(tx, touched)
    }
    leads = _leads(tx, change.domains, touched, statuses)
    stored = {(row.a, row.b): row for row in queries.of_entities(tx, touched)}
    pairs = leads.keys() | statuses.keys()
    if skips_queued:
        others = {end for pair in pairs | stored.keys() for end in pair} - touched
        later = queries.queued(tx, others)
        pairs = {pair for pair in pairs if later.isdisjoint(pair)}
        stored = {pair: row for pair, row in stored.items() if later.isdisjoint(pair)}
    known = profiles(tx, {end for pair in pairs for end in pair})
    domain_of = change.domain_ids(known)
    wanted: dict[EntityPair, dict[str, Any]] = {}
    for a, b in pairs:
        if a in known and b in known:
            settings = change.domains[domain_of[a]].settings
            collision = judge_weighed(known[a], known[b], leads.get((a, b), _PLAIN), settings)
            status = statuses.get((a, b), "pending")
            if collision := collision or (_DECIDED if status == "rejected" else None):
                wanted[a, b] = {"status": status, **collision._asdict()}
    created = [
        {"domain_id": domain_of[a], "a": a, "b": b, **wanted[a, b]}
        for a, b in sorted(wanted.keys() - stored.keys())
    ]
    changed, deleted = [], []
    for pair, row in stored.items():
        old = {name: getattr(row, name) for name in ("status", *Collision._fields)}
        new = wanted.get(pair) or (old | {"status": "merged"} if row.is_merged else None)
        if new is None:
            deleted.append(row.id)
        elif new != old:
            changed.append({"id": row.id, **new})
    raised = tx.insert_rows(Inserted, "entity_merge_candidates", created, "RETURNING id")
    tx.update("entity_merge_candidates", changed)
    queries.delete(tx, deleted)
    return Revised([row.id for row in raised], len(deleted))


def _ordered(a: int, b: int) -> EntityPair:
    return (a, b) if a < b else (b, a)


def _leads(
    tx: Transaction,
    domains: Mapping[int, Domain],
    touched: set[int],
    decided: Collection[EntityPair],
) -> dict[EntityPair, Leads]:
    """The pairs worth comparing. Found from values to their holders, so the cost is linear."""
    owners: dict[tuple[int, int, int], set[int]] = defaultdict(set)
    for stored in references.of_entities(tx, touched):
        for key, guard in references.collision_lookups(domains[stored.domain_id], stored.reference):
            owners[stored.domain_id, key, guard].add(stored.entity_id or 0)
    leads: dict[EntityPair, Leads] = {}
    for domain_id, key, guard, holders in queries.holders(tx, owners):
        pairs = (_ordered(a, b) for a in owners[domain_id, key, guard] for b in holders if a != b)
        leads.update(dict.fromkeys(pairs, _PLAIN))
    for a, b, score in queries.ambiguities(tx, touched):
        if a != b:
            leads[_ordered(a, b)] = Leads(ambiguity=score)
    for a, b in queries.lookalikes(tx, touched):
        found = leads.get((a, b), Leads(is_by_vector_alone=(a, b) not in decided))
        leads[a, b] = found._replace(has_similar_vector=True)
    return leads


def profiles(tx: Transaction, entity_ids: Collection[int]) -> dict[int, Profile]:
    """Leaves out entities that were merged away."""
    if not entity_ids:
        return {}
    known: dict[int, Profile] = {}
    for entity_id, kind, pairs in queries.circumstances(tx, entity_ids, TELLING_RELATIONS):
        known[entity_id] = profile = Profile(kind)
        for fact in map(Pair.of, pairs):
            (profile.employers if fact.relation == "WORKS_AT" else profile.homes).add(fact.target)
    of_reference: dict[int, Profile] = {}
    for stored in references.of_entities(tx, known):
        profile, reference = known[stored.entity_id or 0], stored.resolved
        of_reference[stored.id] = profile
        profile.references.append(reference)
        profile.names.update([reference.parsed] if reference.name and not reference.unnamed else [])
        profile.identifiers.update(i for i in reference.identifiers if ids.kind_of(i) != "nickname")
        profile.shared.update(stored.shared or ())
        profile.births.update(reference.births)
    for reference_id, episode_id in queries.told_apart(tx, of_reference):
        of_reference[reference_id].told_apart_in.add(episode_id)
    return known
