"""Builds a profile from the facts that hold now. No model is called."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity.lookup import entity_views, require_entity
from epigraph.identity.owner import owner_entity
from epigraph.model.text import estimate_tokens
from epigraph.profile import queries, rules
from epigraph.profile.results import UserProfile
from epigraph.search.context import context_for
from epigraph.search.facts import fact_views_by_id
from epigraph.search.filters import NO_FILTERS, Filters, check_range
from epigraph.search.results import Context, FactView
from epigraph.search.rules.wording import FactText
from epigraph.storage import audit, domains
from epigraph.storage.store import Store

MAX_TOKENS = 100_000

_FEWEST_TOKENS_A_LINE = 6
_MAX_SOURCES = 3
_SHARE_OF_CONTEXT = 0.4


def profile_of(
    store: Store, domain: str, entity: str | None = None, *, max_tokens: int = 500
) -> UserProfile:
    """Of the domain's owner, or of an entity. The text changes only when a fact in it does."""
    check_range(max_tokens, "max_tokens", 1, MAX_TOKENS)
    now = datetime.now(UTC)
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        owner = owner_entity(tx, found)
        number = owner if entity is None else require_entity(tx, found, entity)
        if number is None:
            return UserProfile(None, "", 0, {})
        view = entity_views(tx, [number])[number]
        subject = queries.Subject(number, view.name, number == owner)
        offered: dict[str, list[rules.Line]] = defaultdict(list)
        for row in queries.offered(tx, found.id, subject, now, max_tokens // _FEWEST_TOKENS_A_LINE):
            said = FactText(*row[2:])
            # The heading names the subject already, so no line need begin with that name.
            said = said._replace(subject="") if row.subject.startswith(view.name) else said
            text = " ".join(said.dated(now).split())
            offered[row.section].append(rules.Line(row.section, row.id, text))
        lines = rules.fit(view.name, offered, max_tokens)
        facts = fact_views_by_id(tx, [line.fact_id for line in lines], _MAX_SOURCES)
    sections: dict[str, list[FactView]] = {}
    for line, fact in zip(lines, facts, strict=True):
        sections.setdefault(line.section, []).append(fact)
    text = rules.as_text(view.name, lines)
    return UserProfile(view, text, estimate_tokens(text), sections)


def context_with_profile(
    store: Store,
    domain: str,
    question: str,
    *,
    max_tokens: int = 1000,
    filters: Filters = NO_FILTERS,
) -> Context:
    """The owner's profile comes first, so that the start of a prompt can be cached."""
    if filters.as_of is not None:
        raise InvalidInput("a profile holds only what is true now, so it takes no as_of", "profile")
    share = min(max(int(max_tokens * _SHARE_OF_CONTEXT), 1), MAX_TOKENS)
    profile = profile_of(store, domain, max_tokens=share)
    left = max_tokens - (profile.tokens + 1 if profile.text else 0)
    context = context_for(store, domain, question, max_tokens=left, filters=filters)
    text = "\n\n".join(filter(None, (profile.text, context.text)))
    sources = [key for facts in profile.sections.values() for f in facts for key in f.episodes]
    episodes = list(dict.fromkeys([*context.episodes, *sources]))
    return replace(context, text=text, tokens=estimate_tokens(text), episodes=episodes)


def set_pinned(
    store: Store, domain: str, fact_id: str, is_pinned: bool, *, actor: str | None = None
) -> FactView:
    """A pinned fact comes first in a profile, for as long as it holds."""
    written = str(fact_id).removeprefix("fact:")
    number = int(written) if written.isascii() and written.isdecimal() and len(written) < 19 else 0
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        if not queries.is_fact_of(tx, found.id, number):
            raise NotFound(f"there is no fact {written[:40]!r} in domain {domain!r}")
        (queries.pin if is_pinned else queries.unpin)(tx, found.id, number)
        audit.record(tx, found, "pin" if is_pinned else "unpin", actor=actor, fact=str(number))
        return fact_views_by_id(tx, [number], _MAX_SOURCES)[0]
