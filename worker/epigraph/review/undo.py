"""Takes back a merge, whoever made it, or a split, rejection, deferral or correction."""

from epigraph.errors import Conflict
from epigraph.graph import decisions
from epigraph.identity import merge_events
from epigraph.identity.lookup import survivors
from epigraph.identity.merge_events import AUTOMATIC, Event
from epigraph.identity.queries import references
from epigraph.model.text import clean
from epigraph.review.candidates import require_candidate
from epigraph.review.history import event_view, require_event
from epigraph.review.merges import DEFAULT_REVIEWER, check_reviewer, locked
from epigraph.review.queries import events
from epigraph.review.queries.candidates import CandidateRow
from epigraph.review.queries.events import EventRow
from epigraph.review.results import MergeEvent
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store


def undo(
    store: Store,
    domain: str,
    event_id: str,
    *,
    reviewer: str = DEFAULT_REVIEWER,
    requeue: bool = False,
) -> MergeEvent:
    """Takes an event's id, or a candidate's for the last decision on it.

    The two sides of a merge stay apart from then on, until a reviewer merges them again. With
    `requeue`, a pair that a reviewer merged is a candidate again instead.
    """
    reviewer = check_reviewer(reviewer)
    wanted = clean(str(event_id)).strip()
    with store.transaction() as tx:
        found = locked(tx, domain)
        is_candidate = wanted.isascii() and wanted.isdigit()
        if is_candidate and requeue:
            candidate = require_candidate(tx, found, wanted)
            if candidate.status in ("rejected", "deferred"):
                return event_view(tx, found, _requeue(Change.of(tx, found), candidate, reviewer))
        event = (_last_decision if is_candidate else require_event)(tx, found, wanted)
        if event.action == "undo":
            raise Conflict(f"m{event.id} is itself an undo; make the decision again instead")
        if event.undone_at is not None:
            raise Conflict(f"m{event.id} is already undone")
        change = Change.of(tx, found)
        decision_id = _part(change, event, reviewer, requeue) if event.action == "merge" else None
        if event.decision_id is not None:
            decisions.retract(change, [event.decision_id])
        decisions.apply(change)
        events.mark_undone(tx, event.id)
        sides = (event.entity_id, event.other_entity_id, event.a, event.b)
        rule = f"takes back the {event.action} m{event.id}"
        undone = Event("undo", reviewer, rule, 1.0, *sides, decision_id)
        return event_view(tx, found, merge_events.record(change, [undone])[0])


def _requeue(change: Change, candidate: CandidateRow, reviewer: str) -> int:
    """Takes back whatever keeps the pair out of the queue, an undone merge's rejection too."""
    tx, ends = change.tx, (candidate.a, candidate.b)
    a, b = ({stored.id for stored in references.of_entities(tx, [end])} for end in ends)
    against = [
        each.id
        for each in references.decisions_on(tx, a)
        if each.verdict != "same" and ((each.a & a and each.b & b) or (each.a & b and each.b & a))
    ]
    events.mark_decisions_undone(tx, against)
    decisions.retract(change, against)
    decisions.apply(change)
    rule = f"puts candidate {candidate.id} back in the queue"
    return merge_events.record(change, [Event("undo", reviewer, rule, 1.0, *ends, a, b)])[0]


def _last_decision(tx: Transaction, domain: Domain, candidate_id: str) -> EventRow:
    candidate = require_candidate(tx, domain, candidate_id)
    event = events.last_between(tx, domain.id, candidate.a, candidate.b)
    if event is None or event.action == "undo":
        raise Conflict(
            f"candidate {candidate.id} is {candidate.status}, with no decision to take back; "
            "give an event's id from the history, such as m12"
        )
    return event


def _indistinguishable(
    tx: Transaction, a: frozenset[int], b: frozenset[int], entity_ids: set[int]
) -> set[int]:
    """The entity's other references that say just what both sides say. They stay with the older."""
    own = references.of_entities(tx, entity_ids)
    said = [{stored.reference.content for stored in own if stored.id in side} for side in (a, b)]
    return {stored.id for stored in own if stored.reference.content in said[0] & said[1]} - b


def _part(change: Change, event: EventRow, reviewer: str, requeue: bool) -> int | None:
    """Parts the two sides of a merge. Returns the decision that keeps them apart, if any."""
    tx = change.tx
    a, b = frozenset(event.a), frozenset(event.b)
    for decision in references.decisions_on(tx, a | b):
        if decision.id == event.decision_id:
            # It has followed its references, if a rebuild changed them.
            a, b = decision.b, decision.a
    live = [{s.entity_id for s in references.by_ids(tx, side) if s.entity_id} for side in (a, b)]
    ends = [set(survivors(tx, change.domain, side).values()) for side in live]
    if event.actor == AUTOMATIC and not ends[0] & ends[1]:
        raise Conflict(f"the two sides of m{event.id} have come apart already")
    if not all(ends):
        raise Conflict(f"m{event.id} has lapsed: the episodes of one side are gone")
    a, b = (frozenset(stored.id for stored in references.by_ids(tx, side)) for side in (a, b))
    if event.actor == AUTOMATIC:
        a |= _indistinguishable(tx, a, b, live[0])
    decisions.leave_merges(change, b, a)
    # Without a rejection, an automatic merge would be made again at once.
    if requeue and event.actor != AUTOMATIC:
        return None
    return decisions.record(change, "apart", reviewer, b, a)
