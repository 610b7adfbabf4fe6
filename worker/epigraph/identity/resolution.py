"""Clusters the blocks that a change touched, and moves mentions to where they now belong."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from epigraph.identity import merge_events
from epigraph.identity.blocks import Blocks, cluster_around
from epigraph.identity.queries import entities, references
from epigraph.identity.queries.references import Stored
from epigraph.identity.repeats import find_repeats
from epigraph.identity.rules.clusters import Clustering, Group
from epigraph.storage.change import Change


def recluster(change: Change) -> None:
    if not change.references:
        return
    tx, domains = change.tx, change.domains
    corrections = references.corrections(tx, change.references)
    change.references.update(corrections)
    seeds = references.by_ids(tx, change.references)
    mentioned = references.mentioned(tx, change.references)
    mentioned.update(number for number, is_live in corrections.items() if is_live)
    dead = [s for s in seeds if s.id not in mentioned and (s.entity_id or change.is_thorough)]
    born = [s for s in seeds if s.id in mentioned and (not s.entity_id or change.is_thorough)]
    references.remember_entities(tx, [s.id for s in dead])
    references.unindex(tx, [s.id for s in (seeds if change.is_thorough else dead)])
    references.index(tx, domains, born)
    repeats = {} if change.is_thorough else find_repeats(tx, domains, born, change.references)
    _join_repeats(change, {n: pair for n, pair in repeats.items() if pair.joins})
    seeds = [seed for seed in seeds if seed.id not in repeats]
    blocks = cluster_around(tx, domains, seeds, mentioned)
    for number, pair in repeats.items():
        if not pair.joins:
            # A lone name in a new channel is an entity of its own.
            blocks.live[number] = alone = pair.live[number]
            clustering = blocks.clusterings.setdefault(alone.domain_id, Clustering())
            clustering.groups += [group for group in pair.groups if number in group.members]
    entity_of, successors = _assign_entities(change, blocks, dead)
    updated = [Stored(s.id, s.reference, None, None, None, None, s.domain_id) for s in dead]
    for group in blocks.groups:
        updated += [_resolved(blocks, m, group, entity_of[m]) for m in group.members]
    _write(change, blocks.live | {s.id: s for s in dead}, updated)
    _retire_entities(change, successors)
    # An episode may now tell these entities apart from others, which changes their candidates.
    change.colliding.update(entity_of[seed.id] for seed in seeds if seed.id in entity_of)
    merge_events.record_joins(change, blocks, entity_of)


def _join_repeats(change: Change, pairs: Mapping[int, Blocks]) -> None:
    """The entity's name, aliases and candidates stay as they are, and so are not computed again."""
    joined = []
    for number, pair in pairs.items():
        (original,) = (stored for stored in pair.live.values() if stored.id != number)
        joined.append(replace(original, id=number, reference=pair.live[number].reference))
        merge_events.record_joins(change, pair, dict.fromkeys(pair.live, original.entity_id or 0))
    _store(change, joined, [stored.id for stored in joined])
    # One whose mentions were all placed elsewhere comes back into view with this one.
    if second_tier := {s.entity_id for s in joined if s.entity_id and s.is_second_tier}:
        change.entities.update(
            e.id for e in entities.current(change.tx, second_tier) if e.merged_into
        )


def _resolved(blocks: Blocks, member: int, group: Group, entity_id: int) -> Stored:
    reference, domain_id = blocks.live[member].reference, blocks.live[member].domain_id
    shared = [
        each for each in reference.identifiers if each in blocks.clusterings[domain_id].shared
    ]
    stored = Stored(member, reference, entity_id, group.type, shared, None, domain_id)
    if not group.is_second_tier:
        return stored
    return replace(
        stored, sought_keys=sorted(references.hashed(domain_id, stored.resolved.sought_keys))
    )


def _assign_entities(
    change: Change, blocks: Blocks, dead: Sequence[Stored]
) -> tuple[dict[int, int], dict[int, int | None]]:
    """Returns each reference's entity, and the successor, if any, of each entity that is no more.

    An id goes with its anchor, so a merge that comes apart gives both sides their ids back.
    """
    groups = blocks.groups
    group_of = {member: group for group in groups for member in group.members}
    held: dict[int, list[int]] = defaultdict(list)
    for stored in blocks.live.values():
        if stored.entity_id:
            held[stored.entity_id].append(stored.id)
    former = held.keys() | {stored.entity_id for stored in dead if stored.entity_id}
    rows = entities.anchored(change.tx, former, blocks.live)
    claims: dict[int, list[tuple[bool, int, int]]] = defaultdict(list)
    successors: dict[int, int | None] = {}
    for entity_id, anchor_id, _ in rows:
        anchor = anchor_id if anchor_id in group_of else min(held[entity_id], default=None)
        if anchor is None:
            successors[entity_id] = None
        else:
            # An entity in use outlives one that was merged away, and an older one a younger.
            claim = (not held[entity_id], entity_id, anchor)
            claims[group_of[anchor].members[0]].append(claim)
    unclaimed = [group for group in groups if group.members[0] not in claims]
    unclaimed.sort(key=_oldest)
    created = []
    for group, entity_id in zip(unclaimed, _ids_for(change, unclaimed), strict=True):
        claims[group.members[0]].append((False, entity_id, _oldest(group)))
        oldest = blocks.live[_oldest(group)]
        row = {"id": entity_id, "domain_id": oldest.domain_id, "anchor_id": oldest.id}
        created.append(row | {"name": "", "type": group.type})
    change.tx.insert("entities", created)
    known = {row.id: row for row in rows}
    entity_of, anchored = {}, []
    for group in groups:
        (_, survivor, anchor), *merged = sorted(claims[group.members[0]])
        entity_of.update(dict.fromkeys(group.members, survivor))
        successors.update((i, survivor) for _, i, _ in merged if known[i].merged_into != survivor)
        if survivor in known and known[survivor].anchor_id != anchor:
            anchored.append({"id": survivor, "anchor_id": anchor})
    change.tx.update("entities", anchored)
    return entity_of, successors


def _ids_for(change: Change, groups: Sequence[Group]) -> list[int]:
    """An entity that was forgotten and is restored has its id again."""
    former = references.former_entities(change.tx, [m for group in groups for m in group.members])
    free, kept = set(former.values()), []
    for group in groups:
        kept.append(min(free.intersection(map(former.get, group.members)), default=0))
        free.discard(kept[-1])
    new = iter(change.tx.new_ids("entities", kept.count(0)))
    return [entity_id or next(new) for entity_id in kept]


def _oldest(group: Group) -> int:
    return min(group.members)


def _write(change: Change, before: Mapping[int, Stored], after: Sequence[Stored]) -> None:
    changed = [stored for stored in after if stored != before[stored.id] or change.is_thorough]
    for stored in changed:
        change.entities.update(filter(None, (stored.entity_id, before[stored.id].entity_id)))
        keys = references.collision_keys(change.domains[stored.domain_id], stored.reference)
        change.collision_keys.update((stored.domain_id, key) for key in keys)
        _note_offer(change, before[stored.id])
    moved = [
        stored.id
        for stored in changed
        if change.is_thorough
        or replace(stored, shared=None) != replace(before[stored.id], shared=None)
    ]
    _store(change, changed, moved)


def _note_offer(change: Change, stored: Stored) -> None:
    """Placement looks at first-tier references only."""
    if stored.entity_id and not stored.is_second_tier:
        change.offered_keys |= references.hashed(stored.domain_id, stored.reference.offered_keys)


def _store(change: Change, changed: Sequence[Stored], moved: Sequence[int]) -> None:
    """The mentions of the `moved` references follow them."""
    columns = ("id", "entity_id", "resolved_type", "shared", "sought_keys")
    change.tx.update("entity_references", [{c: getattr(s, c) for c in columns} for s in changed])
    for stored in changed:
        _note_offer(change, stored)
    if not moved:
        return
    change.colliding.update(entities.delete_ambiguities(change.tx, moved))
    episodes = entities.move_mentions(change.tx, moved, change.is_thorough)
    change.episodes.update(episodes)
    change.repointed.update(episodes)


def _retire_entities(change: Change, successors: Mapping[int, int | None]) -> None:
    """Mentions that context placed with a retired entity are placed again."""
    if not successors:
        return
    tx = change.tx
    returned = entities.return_mentions(tx, successors)
    change.repointed.update(row.episode_id for row in returned)
    change.entities.update(row.entity_id for row in returned)
    change.emptied.update(old for old, new in successors.items() if new is None)
    merged = [
        {"id": old, "name": None, "merged_into": new} for old, new in successors.items() if new
    ]
    tx.update("entities", merged)
    change.entities.update(successors)
