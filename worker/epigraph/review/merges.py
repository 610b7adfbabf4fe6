"""What a reviewer does: decide candidates, merge any two entities, and split one."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

from epigraph.errors import Conflict, InvalidInput, NotFound
from epigraph.graph import decisions
from epigraph.graph.decisions import Side
from epigraph.identity import merge_events
from epigraph.identity.lookup import find_entities, require_entity, survivors
from epigraph.identity.merge_events import AUTOMATIC, Action, Event
from epigraph.identity.queries import references
from epigraph.identity.queries.decisions import oldest_entity
from epigraph.identity.rules.clusters import Verdict
from epigraph.model.text import clean, fold
from epigraph.review.candidates import CandidateFilter, candidate_views, require_candidate, select
from epigraph.review.history import event_view
from epigraph.review.queries import events, mentions
from epigraph.review.queries.candidates import CandidateRow, between
from epigraph.review.results import Candidate, MergeEvent
from epigraph.storage import domains
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

Choice = Literal["accept", "reject", "defer"]

DEFAULT_REVIEWER = "reviewer"
_OPEN = ("pending", "deferred")
_ACTIONS: dict[Choice, Action] = {"accept": "merge", "reject": "reject", "defer": "defer"}
_VERDICTS: dict[Action, Verdict] = {"merge": "same", "defer": "defer"}


@dataclass(frozen=True, slots=True)
class Outcome:
    candidate: Candidate
    # Why it was passed over, if it was.
    skipped: str | None
    # None in a dry run too.
    event: str | None


@dataclass(frozen=True, slots=True)
class Decided:
    choice: str
    dry_run: bool
    decided: int
    skipped: int
    outcomes: list[Outcome]


def decide(
    store: Store,
    domain: str,
    candidate_id: str,
    choice: Choice,
    *,
    reviewer: str = DEFAULT_REVIEWER,
    dry_run: bool = False,
    version: str | None = None,
) -> MergeEvent:
    """With the candidate's `version`, refuses if either side has changed since it was shown."""
    _check_choice(choice)
    reviewer = check_reviewer(reviewer)
    with store.transaction() as tx:
        found = locked(tx, domain)
        row = require_candidate(tx, found, candidate_id)
        if row.status not in _OPEN or (row.status, choice) == ("deferred", "defer"):
            raise Conflict(f"candidate {row.id} is already {row.status}")
        if set(survivors(tx, found, [row.a, row.b]).values()) != {row.a, row.b}:
            raise Conflict(f"candidate {row.id} is out of date: one of its sides has been merged")
        if version is not None and version != candidate_views(tx, found, [row])[0].version:
            raise Conflict(f"a side of candidate {row.id} has changed since; look at it again")
        event = event_view(tx, found, _decide(tx, found, row, choice, reviewer))
        if dry_run:
            tx.connection.rollback()
        return event


def decide_all(
    store: Store,
    domain: str,
    chosen: CandidateFilter,
    choice: Choice,
    *,
    reviewer: str = DEFAULT_REVIEWER,
    dry_run: bool = False,
) -> Decided:
    """Every candidate that passes the filter, most confident first, in one transaction."""
    _check_choice(choice)
    reviewer = check_reviewer(reviewer)
    if chosen.status not in _OPEN:
        raise InvalidInput("only pending or deferred candidates can be decided", "status")
    with store.transaction() as tx:
        found = locked(tx, domain)
        rows = select(tx, found, chosen, order="confidence")
        outcomes = []
        for row, view in zip(rows, candidate_views(tx, found, rows), strict=True):
            current = _as_it_stands(tx, found, row, choice)
            if isinstance(current, str):
                outcomes.append(Outcome(view, current, None))
            else:
                number = _decide(tx, found, current, choice, reviewer)
                outcomes.append(Outcome(view, None, None if dry_run else f"m{number}"))
        if dry_run:
            tx.connection.rollback()
    skipped = sum(outcome.skipped is not None for outcome in outcomes)
    return Decided(choice, dry_run, len(outcomes) - skipped, skipped, outcomes)


def _as_it_stands(
    tx: Transaction, domain: Domain, row: CandidateRow, choice: Choice
) -> CandidateRow | str:
    """The candidate after the decisions before it, or why it is passed over.

    A ~ B and B ~ C must not join an A and a C that conflict, or that a reviewer set apart.
    """
    ends = survivors(tx, domain, [row.a, row.b])
    if len(set(ends.values())) == 1:
        return "already one entity"
    current = between(tx, domain.id, *ends.values()) if len(ends) == 2 else None
    if current is None:
        return "no longer a candidate"
    if current.status not in _OPEN or (current.status, choice) == ("deferred", "defer"):
        return f"already {current.status}"
    if choice == "accept" and (added := sorted(set(current.conflicts) - set(row.conflicts))):
        return f"would join entities that conflict: {', '.join(added)}"
    return current


def _decide(
    tx: Transaction, domain: Domain, row: CandidateRow, choice: Choice, reviewer: str
) -> int:
    action = _ACTIONS[choice]
    sides = [_side(tx, entity_id, action) for entity_id in (row.b, row.a)]
    return _apply_decision(
        Change.of(tx, domain), action, reviewer, row.reason, row.confidence, *sides
    )


def _side(tx: Transaction, entity_id: int, action: Action) -> Side:
    if action == "defer":
        return Side(frozenset(stored.id for stored in references.of_entities(tx, [entity_id])))
    return decisions.side_of_entity(tx, entity_id)


def merge(
    store: Store, domain: str, entity: str, into: str, *, reviewer: str = DEFAULT_REVIEWER
) -> MergeEvent:
    """Merges any two entities, each a name or an id. If their types differ, `into` gives its."""
    reviewer = check_reviewer(reviewer)
    with store.transaction() as tx:
        found = locked(tx, domain)
        for given in (entity, into):
            if not find_entities(tx, found, str(given)):
                raise NotFound(
                    f"there is no entity {clean(str(given))[:100]!r} in the domain {found.name!r}, "
                    "and nothing merges across domains"
                )
        a, b = require_entity(tx, found, str(entity)), require_entity(tx, found, str(into))
        if a == b:
            raise InvalidInput(f"both are entity {a}, which cannot be merged with itself")
        sides = decisions.side_of_entity(tx, a), decisions.side_of_entity(tx, b)
        number = _apply_decision(Change.of(tx, found), "merge", reviewer, "reviewer", 1.0, *sides)
        return event_view(tx, found, number)


def split(
    store: Store,
    domain: str,
    entity: str,
    *,
    episodes: Collection[str] = (),
    names: Collection[str] = (),
    reviewer: str = DEFAULT_REVIEWER,
) -> MergeEvent:
    """Makes another entity of its mentions in these episodes, under these names, or both."""
    reviewer = check_reviewer(reviewer)
    if isinstance(episodes, str) or isinstance(names, str):
        raise InvalidInput("episodes and names are lists")
    if not episodes and not names:
        raise InvalidInput("say which mentions leave, by their episodes or by their names")
    with store.transaction() as tx:
        found = locked(tx, domain)
        entity_id = require_entity(tx, found, str(entity))
        leaving = decisions.side_of_mentions(tx, _mentions(tx, entity_id, episodes, names))
        rest = decisions.side_of_entity(tx, entity_id)
        staying = Side(rest.references - leaving.references, rest.mentions - leaving.mentions)
        if not any(staying):
            raise InvalidInput(
                f"that would leave entity {entity_id} only names that say too little"
            )
        number = _apply_decision(
            Change.of(tx, found), "split", reviewer, "reviewer", 1.0, leaving, staying
        )
        _gather(tx, found, number, reviewer)
        return event_view(tx, found, number)


def _mentions(
    tx: Transaction, entity_id: int, episodes: Collection[str], names: Collection[str]
) -> list[int]:
    rows = mentions.named(tx, entity_id)
    keys, folded = set(episodes), set(map(fold, names))
    if unknown := sorted(keys - {row.episode for row in rows}):
        raise NotFound(f"entity {entity_id} is in no episode {clean(unknown[0])[:100]!r}")
    if unknown := sorted(folded - {fold(row.name) for row in rows}):
        raise NotFound(f"entity {entity_id} is nowhere named {clean(unknown[0])[:100]!r}")
    chosen = [
        row.id
        for row in rows
        if (not keys or row.episode in keys) and (not folded or fold(row.name) in folded)
    ]
    if not chosen:
        raise NotFound(f"entity {entity_id} has none of those names in those episodes")
    if len(chosen) == len(rows):
        raise InvalidInput(f"those are all the mentions of entity {entity_id}, so none would stay")
    return chosen


def _gather(tx: Transaction, domain: Domain, split_number: int, reviewer: str) -> None:
    """What was split off is one entity, even where no rule would hold it together."""
    parted = references.by_ids(tx, events.by_ids(tx, domain.id, [split_number])[0].b)
    home = min(stored.entity_id or 0 for stored in parted)
    if strays := frozenset(stored.id for stored in parted if stored.entity_id != home):
        rest = frozenset(stored.id for stored in parted) - strays
        _apply_decision(
            Change.of(tx, domain), "merge", reviewer, "reviewer", 1.0, Side(strays), Side(rest)
        )


def _apply_decision(
    change: Change,
    action: Action,
    reviewer: str,
    rule: str,
    confidence: float,
    *sides: Side,
) -> int:
    """Records a decision on a side that joins or leaves, and one that stays. Returns its event."""
    tx = change.tx
    before = [oldest_entity(tx, *side) for side in sides]
    moving, staying = decisions.pin(change, *sides)
    if action == "split":
        decisions.leave_corrections(change, moving)
    verdict = _VERDICTS.get(action, "apart")
    decision_id = decisions.record(change, verdict, reviewer, moving, staying)
    decisions.apply(change)
    other = oldest_entity(tx, moving, ()) if action == "split" else before[0]
    event = Event(
        action, reviewer, rule, confidence, before[1], other, staying, moving, decision_id
    )
    return merge_events.record(change, [event])[0]


def locked(tx: Transaction, domain: str) -> Domain:
    found = domains.find_or_empty(tx, domain)
    return domains.lock(tx, found.id) if found.id else found


def check_reviewer(reviewer: str) -> str:
    name = clean(reviewer).strip()
    if not 1 <= len(name) <= 200 or name == AUTOMATIC:
        raise InvalidInput(f"use 1 to 200 characters, and not {AUTOMATIC!r}", "reviewer")
    return name


def _check_choice(choice: str) -> None:
    if choice not in get_args(Choice):
        raise InvalidInput("must be accept, reject or defer", "choice")
