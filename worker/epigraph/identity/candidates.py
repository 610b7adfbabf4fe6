"""Collision detection: keeps the review queue equal to what the collision rules find."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from epigraph.facts.projection import TELLING_RELATIONS
from epigraph.facts.timelines import Key
from epigraph.identity import references
from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.collisions import MAX_HOLDERS, Collision, Leads, Profile, judge
from epigraph.storage import backlog
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction

EntityPair = tuple[int, int]

_HOLDERS = """SELECT (SELECT entity_id FROM epigraph.entity_references WHERE id = reference_id)
    FROM epigraph.reference_keys WHERE key"""
_PLAIN = Leads()
_DECIDED = Collision(0.0, "a reviewer's decision", [], [])


class Revised(NamedTuple):
    raised: list[int]
    withdrawn: int


def note_touched(change: Change) -> None:
    """Queues touched entities, and all holders of a key that became crowded or ceased to be."""
    tx, domain_id = change.tx, change.domain.id
    if change.collision_keys:
        flipped = tx.column(
            f"""WITH counted AS MATERIALIZED (
                SELECT touched.key, (SELECT count(*) FROM (
                    SELECT DISTINCT * FROM ({_HOLDERS} = touched.key) held
                ) holders) > {MAX_HOLDERS} AS is_crowded
                FROM unnest(%(keys)s::bigint[]) touched (key)
            ), emptied AS (
                DELETE FROM epigraph.crowded_keys WHERE domain_id = %(domain)s
                AND key = ANY(ARRAY(SELECT key FROM counted WHERE NOT is_crowded)) RETURNING key
            ), filled AS (
                INSERT INTO epigraph.crowded_keys SELECT %(domain)s, key FROM counted
                WHERE is_crowded ON CONFLICT DO NOTHING RETURNING key
            ) SELECT key FROM emptied UNION ALL SELECT key FROM filled""",
            domain=domain_id,
            keys=change.collision_keys,
        )
        if flipped:
            change.colliding.update(
                tx.column(f"{_HOLDERS} = ANY(%(keys)s::bigint[])", keys=flipped)
            )
    backlog.add(tx, domain_id, "collision", change.colliding - change.emptied)


def revise(tx: Transaction, domain_id: int, entity_ids: Collection[int]) -> Revised:
    """Rewrites every candidate that has one of these on a side."""
    if not entity_ids:
        return Revised([], 0)
    touched = set(entity_ids)
    statuses = _decided(tx, touched)
    leads = _leads(tx, domain_id, touched, statuses)
    stored = {
        (row.a, row.b): row
        for row in tx.all(
            """SELECT id, a, b, status, confidence, reason, matches, conflicts,
                (SELECT count(DISTINCT coalesce(merged_into, id)) = 1 FROM epigraph.entities e
                 WHERE e.id IN (c.a, c.b)) AS is_merged
            FROM epigraph.entity_merge_candidates c
            WHERE a = ANY(%(ids)s::bigint[]) OR b = ANY(%(ids)s::bigint[])""",
            ids=touched,
        )
    }
    known = _profiles(tx, {end for pair in leads.keys() | statuses.keys() for end in pair})
    wanted: dict[EntityPair, dict[str, Any]] = {}
    for a, b in leads.keys() | statuses.keys():
        if a in known and b in known:
            collision = judge(known[a], known[b], leads.get((a, b), Leads()))
            status = statuses.get((a, b), "pending")
            if collision := collision or (_DECIDED if status == "rejected" else None):
                wanted[a, b] = {"status": status, **collision._asdict()}
    created = [
        {"domain_id": domain_id, "a": a, "b": b, **wanted[a, b]}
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
    raised = tx.insert("entity_merge_candidates", created, "RETURNING id")
    tx.update("entity_merge_candidates", changed)
    if deleted:
        query = "DELETE FROM epigraph.entity_merge_candidates WHERE id = ANY(%(ids)s::bigint[])"
        tx.run(query, ids=deleted)
    return Revised([row.id for row in raised], len(deleted))


def _ordered(a: int, b: int) -> EntityPair:
    return (a, b) if a < b else (b, a)


def _leads(
    tx: Transaction, domain_id: int, touched: set[int], decided: Collection[EntityPair]
) -> dict[EntityPair, Leads]:
    """The pairs worth comparing. Found from values to their holders, so the cost is linear."""
    owners: dict[tuple[int, int], set[int]] = defaultdict(set)
    for stored in references.of_entities(tx, touched):
        for lookup in references.collision_lookups(domain_id, stored.reference):
            owners[lookup].add(stored.entity_id or 0)
    leads: dict[EntityPair, Leads] = {}
    for key, guard, holders in tx.all(
        f"""SELECT own.key, own.guard, ARRAY({_HOLDERS} = own.key)
        FROM unnest(%(keys)s::bigint[], %(guards)s::bigint[]) own (key, guard)
        WHERE (SELECT true FROM epigraph.crowded_keys
               WHERE domain_id = %(domain)s AND key = own.guard) IS NULL""",
        domain=domain_id,
        keys=[key for key, _ in owners],
        guards=[guard for _, guard in owners],
    ):
        pairs = (_ordered(a, b) for a in owners[key, guard] for b in holders if a != b)
        leads.update(dict.fromkeys(pairs, _PLAIN))
    for a, b, score in tx.all(
        """SELECT r.entity_id, d.entity_id, d.score FROM epigraph.entity_references r, LATERAL (
            SELECT entity_id, score FROM epigraph.ambiguities WHERE reference_id = r.id OFFSET 0) d
        WHERE r.entity_id = ANY(%(ids)s::bigint[])
        UNION SELECT (SELECT entity_id FROM epigraph.entity_references WHERE id = reference_id),
            entity_id, score
        FROM epigraph.ambiguities WHERE entity_id = ANY(%(ids)s::bigint[]) ORDER BY score""",
        ids=touched,
    ):
        if a != b:
            leads[_ordered(a, b)] = Leads(ambiguity=score)
    for a, b in tx.all(
        """SELECT a, b FROM epigraph.lookalikes
        WHERE a = ANY(%(ids)s::bigint[]) OR b = ANY(%(ids)s::bigint[])""",
        ids=touched,
    ):
        found = leads.get((a, b), Leads(is_by_vector_alone=(a, b) not in decided))
        leads[a, b] = found._replace(has_similar_vector=True)
    return leads


def _decided(tx: Transaction, touched: set[int]) -> dict[EntityPair, str]:
    rows = tx.all(
        """SELECT own.entity_id, there.entity_id, there.verdict FROM epigraph.entity_references own,
        LATERAL (
            SELECT d.verdict, (SELECT entity_id FROM epigraph.entity_references
                               WHERE id = other.reference_id)
            FROM epigraph.decision_references here
            JOIN epigraph.decisions d ON d.id = here.decision_id AND d.verdict <> 'same'
            JOIN epigraph.decision_references other
                ON other.decision_id = here.decision_id AND other.side <> here.side
            WHERE here.reference_id = own.id OFFSET 0) there
        WHERE own.entity_id = ANY(%(ids)s::bigint[]) AND own.entity_id <> there.entity_id
        ORDER BY there.verdict = 'apart'""",
        ids=touched,
    )
    return {_ordered(a, b): "rejected" if v == "apart" else "deferred" for a, b, v in rows}


def _profiles(tx: Transaction, entity_ids: Collection[int]) -> dict[int, Profile]:
    """Of those that are not merged away."""
    if not entity_ids:
        return {}
    known: dict[int, Profile] = {}
    for entity_id, kind, pairs in tx.all(
        """SELECT id, type, ARRAY(
            SELECT pair FROM epigraph.relationships
            WHERE source_id = e.id AND relation = ANY(%(relations)s) AND holds_until IS NULL)
        FROM epigraph.entities e WHERE id = ANY(%(ids)s::bigint[]) AND merged_into IS NULL""",
        ids=set(entity_ids),
        relations=list(TELLING_RELATIONS),
    ):
        known[entity_id] = profile = Profile(kind)
        for key in map(Key.of, pairs):
            (profile.employers if key.relation == "WORKS_AT" else profile.homes).add(key.pair[1])
    of_reference: dict[int, Profile] = {}
    for stored in references.of_entities(tx, known):
        profile, reference = known[stored.entity_id or 0], stored.resolved
        of_reference[stored.id] = profile
        profile.names.update([reference.parsed] if reference.name else [])
        profile.identifiers.update(i for i in reference.identifiers if ids.kind_of(i) != "nickname")
        profile.shared.update(stored.shared or ())
        profile.births.update(reference.births)
    for reference_id, episode_id in tx.all(
        """SELECT reference_id, episode_id FROM epigraph.episode_entity_mentions
        WHERE told_apart AND state = 'live' AND reference_id = ANY(%(ids)s::bigint[])""",
        ids=list(of_reference),
    ):
        of_reference[reference_id].told_apart_in.add(episode_id)
    return known
