"""Places unnamed mentions ("Ana Holt's daughter") by the entity that their owner turned out to be.

No other mention's place depends on an unnamed one's, so one pass settles them all.
"""

from collections.abc import Collection

from epigraph.identity.placement import ruled_out_entities
from epigraph.identity.queries import references
from epigraph.identity.queries import unnamed as queries
from epigraph.identity.queries.promotion import with_decisions
from epigraph.identity.rules.clusters import grouped
from epigraph.identity.rules.placement import Context
from epigraph.identity.rules.unnamed import entities_of
from epigraph.model.mention import THIS_EPISODE, Description
from epigraph.model.text import digest
from epigraph.storage.change import Change


def note_retired(change: Change, episode_ids: Collection[int]) -> None:
    change.description_keys.update(queries.delete_of_episodes(change.tx, episode_ids))


def place(change: Change) -> None:
    """Call it before the facts follow the mentions that have moved."""
    tx = change.tx
    if not (change.repointed or change.description_keys or change.references):
        return
    reviewed = queries.episodes_under_review(tx, change.entities) if change.entities else ()
    keys = change.description_keys | _file(change, change.repointed.union(reviewed))
    change.description_keys = set()
    if not keys:
        return
    described = queries.described(tx, keys)
    ruled_out = {}
    if with_decisions(tx, change.domains):
        ids = {each.reference_id for each in described if each.role == "unnamed"}
        ruled_out = ruled_out_entities(tx, references.by_ids(tx, ids))
    moves = []
    for group in grouped(described, lambda each: [each.key]).values():
        for each, entity_id in entities_of(group, ruled_out).items():
            score = None if entity_id == each.home_id else Context(is_described=True).score
            if (entity_id, score) != (each.entity_id, each.placed_by):
                moves.append({"id": each.mention_id, "entity_id": entity_id, "placed_by": score})
                change.mentions_moved += entity_id != each.entity_id
                change.repointed.add(each.episode_id)
                change.entities.add(each.home_id)
    tx.update("episode_entity_mentions", moves)


def _file(change: Change, episode_ids: set[int]) -> set[str]:
    """Files these episodes' descriptions anew. Returns the keys, old and new."""
    mentions = queries.mentions_with_descriptions(change.tx, episode_ids) if episode_ids else []
    if not mentions:
        return set()
    old = queries.delete_of_episodes(change.tx, {each.episode_id for each in mentions})
    entity_in = {(each.episode_id, each.slot): each.entity_id for each in mentions}
    rows = []
    for mention in mentions:
        for owner, noun, role, scope in map(Description._make, mention.descriptions or ()):
            if owner is not None:
                episode = mention.episode_id if scope.startswith(THIS_EPISODE) else None
                key = digest([entity_in[mention.episode_id, owner], noun, scope, episode])
                rows.append({"mention_id": mention.id, "key": key, "role": role})
    change.tx.insert("descriptions", rows, "ON CONFLICT DO NOTHING")
    return {*old, *(str(row["key"]) for row in rows)}
