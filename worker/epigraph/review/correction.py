"""Renames or retypes an entity.

A correction is a reviewer's decision that the entity is the same as a reference made for the
purpose, which has the right name and type. So it lasts, travels and lapses as decisions do, and
later mentions under either name find the entity.
"""

from datetime import UTC

from epigraph.errors import InvalidInput
from epigraph.graph import decisions
from epigraph.identity import merge_events
from epigraph.identity.lookup import entity_views, require_entity, survivors
from epigraph.identity.merge_events import Event
from epigraph.identity.queries import references
from epigraph.identity.rules.references import Reference
from epigraph.model.text import clean
from epigraph.model.vocabulary import UNKNOWN_TYPE
from epigraph.review.merges import DEFAULT_REVIEWER, check_reviewer, locked
from epigraph.review.results import EntityCorrection
from epigraph.storage.change import Change
from epigraph.storage.store import Store

_MAX_NAME = 500


def correct_entity(
    store: Store,
    domain: str,
    entity: str,
    *,
    name: str | None = None,
    type: str | None = None,
    dry_run: bool = False,
    actor: str | None = None,
) -> EntityCorrection:
    reviewer = check_reviewer(DEFAULT_REVIEWER if actor is None else actor)
    if name is None and type is None:
        raise InvalidInput("give a new name, a new type or both")
    if name is not None and not 0 < len(name := " ".join(clean(name).split())) <= _MAX_NAME:
        raise InvalidInput(f"use 1 to {_MAX_NAME} characters", "name")
    with store.transaction() as tx:
        found = locked(tx, domain)
        entity_id = require_entity(tx, found, str(entity))
        before = entity_views(tx, [entity_id])[entity_id]
        kind = before.type if type is None else found.vocabulary.entity_type(clean(type))
        if type is not None and kind == UNKNOWN_TYPE:
            raise InvalidInput(f"{clean(type)[:50]!r} is no specific type of this domain", "type")
        if (name or before.name, kind) == (before.name, before.type):
            raise InvalidInput(f"entity {entity_id} has that name and type already")
        made_at = tx.now().astimezone(UTC).isoformat(timespec="microseconds")
        right = Reference(kind, name or before.name, correction=made_at)
        (right_id,) = references.ensure(tx, found.id, [right]).values()
        side = decisions.side_of_entity(tx, entity_id)
        change = Change.of(tx, found)
        (own,) = decisions.pin(change, side)
        decision_id = decisions.record(change, "same", reviewer, own, [right_id])
        decisions.apply(change)
        event = Event(
            "correct", reviewer, "correction", 1.0, entity_id, None, own, [right_id], decision_id
        )
        (number,) = merge_events.record(change, [event])
        (after,) = entity_views(tx, survivors(tx, found, [entity_id]).values()).values()
        if dry_run:
            tx.connection.rollback()
        return EntityCorrection(None if dry_run else f"m{number}", dry_run, before, after)
