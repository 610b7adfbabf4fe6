"""Keeps entities' names, types and aliases equal to what their references say."""

from collections import defaultdict
from collections.abc import Sequence

from epigraph.identity import merge_events
from epigraph.identity.queries import entities, references
from epigraph.identity.queries.references import Stored
from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.names import best_name
from epigraph.identity.rules.records import without_pronouns
from epigraph.storage import vectors
from epigraph.storage.change import Change


def refresh(change: Change) -> None:
    tx = change.tx
    touched = change.entities - change.emptied
    if not touched:
        return
    held: dict[int | None, list[Stored]] = defaultdict(list)
    for stored in references.of_entities(tx, touched):
        held[stored.entity_id].append(stored)
    rows, renamed, aliases, absorbed = [], set(), [], {}
    for entity in entities.current(tx, touched):
        own = held[entity.id]
        if not own:
            renamed.add(entity.id)
            if entity.merged_into is None:
                change.emptied.add(entity.id)
            continue
        kind = own[0].resolved.type
        name = None if entity.absorbed_by else name_of(own, kind)
        settings = change.domains[own[0].domain_id].settings
        if name and kind == "Person" and settings.matching == "weights":
            name = without_pronouns(name)
        if (name, kind, entity.absorbed_by) != (entity.name, entity.type, entity.merged_into):
            rows.append(
                {"id": entity.id, "name": name, "type": kind, "merged_into": entity.absorbed_by}
            )
        if entity.absorbed_by and not entity.merged_into:
            absorbed[entity.id] = entity.absorbed_by
        if name != entity.name:
            renamed.add(entity.id)
        shared = {each for stored in own for each in stored.shared or ()}
        aliases += [
            {
                "entity_id": entity.id,
                "type": ids.kind_of(each),
                "value": ids.value_of(each),
                "is_shared": each in shared,
            }
            for each in {each for stored in own for each in stored.reference.identifiers}
            if name is not None
        ]
    tx.update("entities", rows)
    merge_events.record_placements(change, absorbed)
    entities.delete_aliases(tx, touched)
    tx.insert("entity_aliases", aliases)
    _forget_old_names(change, renamed)
    change.colliding |= touched


def name_of(own: Sequence[Stored], entity_type: str) -> str:
    if corrected := [
        (s.reference.correction, s.reference.name) for s in own if s.reference.correction
    ]:
        return max(corrected)[1]
    named = [stored for stored in own if not stored.reference.unnamed] or own
    names = {stored.reference.name for stored in named} - {""}
    return best_name(names, entity_type) if names else min(s.reference.label for s in own)


def _forget_old_names(change: Change, renamed: set[int]) -> None:
    if renamed:
        vectors.invalidate(change.tx, "entity", renamed)
        entities.delete_lookalikes(change.tx, renamed)


def delete_emptied(change: Change) -> None:
    if change.emptied:
        entities.delete(change.tx, change.emptied)
