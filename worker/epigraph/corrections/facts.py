"""Withdraws, corrects or adds one fact."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import uuid4

from epigraph.corrections import log, queries
from epigraph.corrections.episodes import Party, known_party, state
from epigraph.corrections.results import Correction
from epigraph.errors import Conflict, InvalidInput, NotFound
from epigraph.identity.lookup import entity_views, find_entities, require_entity
from epigraph.intake.models import open_domain
from epigraph.model.dates import as_period, format_instant
from epigraph.model.text import clean, fold
from epigraph.model.vocabulary import IDENTITY_RELATIONS, UNKNOWN_TYPE, takes_literal
from epigraph.search.facts import fact_views_by_id
from epigraph.search.results import FactView
from epigraph.storage import audit, domains
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store


class _Statement(NamedTuple):
    at: datetime
    ends: tuple[Party, Party | str]
    fact: dict[str, Any]


class _Plan(NamedTuple):
    withdrawn: FactView | None = None
    stated: _Statement | None = None
    ended: FactView | None = None


def withdraw_fact(
    store: Store, domain: str, fact_id: str, *, dry_run: bool = False, actor: str | None = None
) -> Correction:
    """As never true. Its episodes stay, and what it had ended holds again."""

    def plan(tx: Transaction, found: Domain) -> _Plan:
        return _Plan(_require(tx, found, fact_id))

    return _apply(store, domain, "withdraw", plan, dry_run, actor)


def correct_fact(
    store: Store,
    domain: str,
    fact_id: str,
    *,
    target: str | None = None,
    value: str | None = None,
    valid_at: str | None = None,
    invalid_at: str | None = None,
    ended: bool = False,
    dry_run: bool = False,
    actor: str | None = None,
) -> Correction:
    """Replaces the fact by one with these changes. An end alone leaves it true until then."""
    if not (target or value or valid_at or invalid_at or ended):
        raise InvalidInput("give a target, a value or a date, or say that it ended")

    def plan(tx: Transaction, found: Domain) -> _Plan:
        old, now = _require(tx, found, fact_id), datetime.now(UTC)
        was_ended = old.holds_until is not None and old.holds_until <= now
        is_end_alone = not (target or value or valid_at)
        if is_end_alone and was_ended and not invalid_at:
            raise Conflict(f"fact {old.id} has ended already; give the date on which it did")
        end = invalid_at or (format_instant(now) if ended else None)
        source = known_party(tx, found, int(old.source or 0))
        other: Party | str = target or old.literal or ""
        if old.target and target:
            kind = entity_views(tx, [int(old.target)])[int(old.target)].type
            other = _party(tx, found, target, kind)
        elif old.target:
            other = known_party(tx, found, int(old.target))
        fact = {"relation": old.relation, "kind": old.kind, "source_type": old.source_type}
        if is_end_alone and not was_ended and old.invalid_at is None and _is_past(end, old, now):
            # With its start, the ending is sure to join this stint and no other of the pair.
            dates = {"valid_at": old.valid_at, "invalid_at": end, "ended": True}
            if old.kind == "plan":
                dates = {"ended": True}
            ending = fact | dates | {"fact": old.fact, "value": old.value}
            return _Plan(None, _Statement(now, (source, other), ending), old)
        start = valid_at or old.valid_at
        # An end that a rival gave it is worked out again.
        fact |= {"valid_at": start, "invalid_at": end or (None if old.ended_by else old.invalid_at)}
        is_in_literal = bool(old.value and old.value in (old.literal or ""))
        if is_in_literal and value and not target:
            other = (old.literal or "").replace(old.value or "", value)
        fact["value"] = value or (None if is_in_literal and target else old.value)
        if not (valid_at or invalid_at):
            name = target and (other if isinstance(other, str) else other.entity["name"])
            swaps = ((old.target_name or old.literal, name), (old.value, value))
            fact["fact"] = _reworded(old.fact, [(was, new) for was, new in swaps if new])
        # With no start of its own, it takes the old fact's place in the timeline.
        at = now if start and old.kind != "plan" else old.first_said_at or now
        return _Plan(old, _Statement(at, (source, other), fact))

    return _apply(store, domain, "correct", plan, dry_run, actor)


def add_fact(
    store: Store,
    domain: str,
    source: str,
    relation: str,
    target: str,
    *,
    value: str | None = None,
    valid_at: str | None = None,
    invalid_at: str | None = None,
    dry_run: bool = False,
    actor: str | None = None,
) -> Correction:
    """The target is an entity if one has that name or the relation needs one, else a literal."""

    def plan(tx: Transaction, found: Domain) -> _Plan:
        name = found.vocabulary.spelling(relation).relation
        other: Party | str = target
        if kind := found.vocabulary.relation(name).target_type:
            other = _party(tx, found, target, kind)
        elif not takes_literal(name) and value != target:
            named = entity_views(tx, find_entities(tx, found, target)).values()
            if any(fold(view.name) == fold(target) for view in named):
                other = _party(tx, found, target, UNKNOWN_TYPE)
        fact = {
            "relation": relation,
            "value": value,
            "valid_at": valid_at,
            "invalid_at": invalid_at,
        }
        # No other source type makes an identifier an alias.
        fact["source_type"] = "self_disclosed" if name in IDENTITY_RELATIONS else None
        ends = (_party(tx, found, source, UNKNOWN_TYPE), other)
        return _Plan(None, _Statement(datetime.now(UTC), ends, fact))

    return _apply(store, domain, "add", plan, dry_run, actor)


def _apply(
    store: Store,
    domain: str,
    kind: str,
    plan: Callable[[Transaction, Domain], _Plan],
    dry_run: bool,
    actor: str | None,
) -> Correction:
    key = uuid4()
    with store.transaction() as tx:
        opened = open_domain(store, tx, domain) if kind == "add" else domains.require(tx, domain)
        found = domains.lock(tx, opened.id)
        withdrawn, stated, ended = plan(tx, found)
        concerned = (
            {int(e) for e in (withdrawn.source, withdrawn.target) if e} if withdrawn else set()
        )
        if stated:
            concerned |= {p.entity_id for p in stated.ends if isinstance(p, Party) and p.entity_id}
        before = queries.current_facts(tx, concerned)
        row = {"domain_id": found.id, "key": key, "kind": kind, "actor": actor and clean(actor)}
        entry = queries.insert(tx, row)
        assert entry is not None
        if withdrawn:
            log.apply_marks(tx, found, queries.mark_sources(tx, entry.id, int(withdrawn.id or 0)))
        if ended:
            queries.note_sources(tx, entry.id, int(ended.id or 0))
        if stated:
            entry = entry._replace(
                episode_id=state(tx, found, f"correction-{key.hex[:16]}", *stated)
            )
            tx.update("corrections", [{"id": entry.id, "episode_id": entry.episode_id}])
        done = _with_effects(tx, log.described(tx, entry), before, concerned)
        if dry_run:
            tx.connection.rollback()
            return replace(done, id=None, dry_run=True)
        audit.record(tx, found, "correct", [entry.episode_id], actor=actor, kind=kind)
    store.broker.wake("resolve", "embed")
    return done


def _with_effects(
    tx: Transaction, done: Correction, before: set[int], concerned: set[int]
) -> Correction:
    """Adds the facts that ceased to hold because of it, and those that hold again."""
    after = queries.current_facts(tx, concerned)
    ceased = [fact for fact in done.added if int(fact.id or 0) in before - after]
    listed = {int(fact.id or 0) for fact in (*done.removed, *done.added)}

    def views(ids: set[int]) -> list[FactView]:
        return fact_views_by_id(tx, sorted(ids - listed), log.MAX_SOURCES)

    added = [fact for fact in done.added if fact not in ceased] + views(after - before)
    return replace(done, removed=done.removed + ceased + views(before - after), added=added)


def _require(tx: Transaction, domain: Domain, fact_id: str) -> FactView:
    number = re.fullmatch(r"(?:fact:)?([0-9]{1,18})", str(fact_id).strip())
    if not number or not queries.is_fact_of(tx, domain.id, int(number[1])):
        raise NotFound(f"there is no fact {clean(str(fact_id))[:60]!r} in {domain.name!r}")
    (fact,) = fact_views_by_id(tx, [int(number[1])], log.MAX_SOURCES)
    if fact.withdrawn:
        raise Conflict(f"fact {fact.id} is withdrawn already")
    return fact


def _party(tx: Transaction, domain: Domain, name_or_id: str, kind: str) -> Party:
    if find_entities(tx, domain, name_or_id):
        return known_party(tx, domain, require_entity(tx, domain, name_or_id))
    return Party(None, {"name": name_or_id, "type": kind})


def _is_past(end: str | None, fact: FactView, now: datetime) -> bool:
    """Whether the end has come, and lies after the fact was last said to hold."""
    period = as_period(end)
    said = fact.last_said_at or now
    return period is not None and period.start <= now and said < period.end


def _reworded(wording: str, swaps: list[tuple[str | None, str]]) -> str | None:
    """None if the wording does not show what changes, so that a plain one is made."""
    for was, new in swaps:
        if not was or wording.count(was) != 1:
            return None
        wording = wording.replace(was, new)
    return wording
