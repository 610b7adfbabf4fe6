"""Summaries of a thread, a time range or an entity: by the LLM if there is one, else extractive."""

from dataclasses import astuple, dataclass, replace
from functools import lru_cache

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity.lookup import require_entity
from epigraph.model.dates import format_day
from epigraph.model.text import clean, digest, estimate_tokens
from epigraph.providers.base import ProviderError, Suspended, Usage
from epigraph.providers.openai_api import OpenAIApi
from epigraph.search.facts import fact_views_by_id
from epigraph.search.filters import Criteria, Filters, Time, check_range
from epigraph.search.queries import summaries as queries
from epigraph.search.queries.browsing import main_facts
from epigraph.search.results import Summary
from epigraph.search.rules.abridgement import Line, abridge, clip, joined, leading, sources
from epigraph.search.rules.passages import SPEAKING_ROLES
from epigraph.search.rules.wording import FactText
from epigraph.search.rules.words import name_words
from epigraph.search.summarizer import write_summary
from epigraph.settings import Settings
from epigraph.storage import domains, ledger
from epigraph.storage.chunks import read_chunk
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.results import Spending
from epigraph.storage.store import Store

MAX_TOKENS = 100_000

_MAX_CHUNKS = 5000
_MAX_CHARACTERS = 2_000_000
_MAX_FACTS = 500
_SOURCES_A_FACT = 10
# One call is enough: more than this is first cut down to its most telling sentences.
_MODEL_INPUT_TOKENS = 12_000


@dataclass(frozen=True, slots=True)
class _Subject:
    filters: Filters
    entity: str | None


@dataclass(frozen=True, slots=True)
class _Material:
    facts: list[Line]
    said: list[Line]
    episode_ids: set[int]
    is_cut: bool

    def within(self, max_tokens: int) -> list[Line]:
        facts = leading(self.facts, max_tokens)
        room = max_tokens - sum(line.tokens for line in facts)
        if facts:
            return [*facts, *abridge(self.said, room)] if room > 20 else facts
        return abridge([*self.facts, *self.said], max_tokens)


def summarize(
    store: Store,
    domain: str,
    *,
    thread: str | None = None,
    since: Time | None = None,
    until: Time | None = None,
    entity: str | None = None,
    max_tokens: int = 300,
) -> Summary:
    """Of a thread or an entity, a time range, or either within a range."""
    check_range(max_tokens, "max_tokens", 1, MAX_TOKENS)
    if thread and entity:
        raise InvalidInput("summarise a thread or an entity, not both")
    subject = _Subject(Filters(since, until, thread), entity or None)
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        material = _gather(tx, found, subject)
    if not material.facts and not material.said:
        if thread and not (since or until):
            raise NotFound(f"there is no thread {clean(thread)!r} in the domain {domain!r}")
        return Summary("", 0, [], "extractive", ["There is nothing to summarise."])
    notes = ["There was too much to read: this covers the latest part."] if material.is_cut else []
    if store.settings.chosen_extractor == "openai":
        try:
            return replace(_by_model(store, found, subject, material, max_tokens), notes=notes)
        except ProviderError as error:
            notes.append(f"The model wrote no summary: {error}.")
        with store.transaction(snapshot=True) as tx:
            material = _gather(tx, found, subject)
    lines = material.within(max_tokens)
    text = joined(lines)
    return Summary(text, estimate_tokens(text), sources(lines), "extractive", notes)


def _gather(tx: Transaction, domain: Domain, subject: _Subject) -> _Material:
    criteria = Criteria(domain, subject.filters)
    if subject.entity is None:
        if not criteria.shape.filters_sources:
            raise InvalidInput("say what to summarise: a thread, a time range or an entity")
        return _said(tx, criteria)
    entity_id = require_entity(tx, domain, subject.entity)
    material = _said(tx, criteria, entity_id)
    spellings = name_words(" ".join(queries.names_of(tx, entity_id)))
    said = [line for line in material.said if spellings & name_words(str(line))]
    return replace(material, facts=_facts(tx, criteria, entity_id), said=said or material.said)


def _said(tx: Transaction, criteria: Criteria, entity_id: int | None = None) -> _Material:
    """In time order; of too much, the latest."""
    rows = queries.latest_said(tx, criteria, entity_id, _MAX_CHUNKS, _MAX_CHARACTERS)
    lines = []
    for row in reversed(rows):
        day = format_day(row.occurred_at)
        if row.title and not row.position:
            lines.append(Line(row.title, (row.key,), day))
        if row.position is not None:
            lines += [
                Line(turn.text, (row.key,), format_day(turn.at), turn.speaker_label)
                for turn in read_chunk(row).turns
                if turn.role in SPEAKING_ROLES
            ]
        elif entity_id is None:
            lines += [Line(text, (row.key,), day) for text in row.text.splitlines()]
    is_cut = len(rows) == _MAX_CHUNKS or bool(rows and rows[-1].so_far >= _MAX_CHARACTERS)
    return _Material([], lines, {row.episode_id for row in rows}, is_cut)


def _facts(tx: Transaction, criteria: Criteria, entity_id: int) -> list[Line]:
    """Those that held within the range; the ones that still do come first."""
    since, until = criteria.since, criteria.until
    ever = Criteria(criteria.domain, Filters(history=True))
    rows = [
        row
        for row in main_facts(tx, ever, {entity_id}, _MAX_FACTS)
        if not (since and row.holds_until and row.holds_until <= since)
        and not (until and row.holds_from and row.holds_from >= until)
    ]
    rows.sort(key=lambda row: (row.holds_until is not None, row.source_id != entity_id))
    lines = []
    for fact in fact_views_by_id(tx, [row.id for row in rows], _SOURCES_A_FACT):
        dates = (fact.valid_at, fact.invalid_at, fact.withdrawn, fact.holds_until)
        text = FactText(fact.fact, fact.source_name, fact.kind, fact.value, *dates)
        lines.append(Line(text.dated(criteria.moment), tuple(fact.episodes)))
    return lines


@lru_cache(maxsize=8)
def _api(settings: Settings) -> OpenAIApi:
    return OpenAIApi(settings)


def _by_model(
    store: Store, domain: Domain, subject: _Subject, material: _Material, max_tokens: int
) -> Summary:
    model = store.settings.model
    lines = material.within(_MODEL_INPUT_TOKENS)
    shown = joined(lines)
    key = queries.SummaryKey(
        domain.id, digest([str(astuple(subject)), max_tokens]), digest([model, shown])
    )
    with store.transaction(snapshot=True) as tx:
        text = queries.stored_text(tx, key)
        if text is None:
            _require_budget(tx, domain)
    if text is None:
        text = clip(_ask(store, domain, shown, max_tokens), max_tokens)
        with store.transaction() as tx:
            # A source may have been forgotten during the call, and then nothing of it may be kept.
            now = _gather(tx, domains.lock(tx, domain.id, shared=True), subject)
            if not now.is_cut and not material.episode_ids <= now.episode_ids:
                raise ProviderError("a source was forgotten while it wrote")
            if now == material:
                ids = None if subject.entity else material.episode_ids
                queries.store(tx, key, text, ids)
    return Summary(text, estimate_tokens(text), sources(lines), "llm", [])


def _ask(store: Store, domain: Domain, shown: str, max_tokens: int) -> str:
    usage = Usage()
    try:
        text, usage = write_summary(_api(store.settings), store.settings.model, shown, max_tokens)
    except ProviderError as error:
        usage = error.usage
        raise
    finally:
        spent = Spending(
            usage.calls, usage.input_tokens, usage.output_tokens, cached_tokens=usage.cached_tokens
        )
        with store.transaction() as tx:
            ledger.charge(tx, domain.id, spent)
    return text


def _require_budget(tx: Transaction, domain: Domain) -> None:
    budget = domain.settings.token_budget
    if budget is not None and queries.tokens_spent(tx, domain.id) >= budget:
        raise Suspended("the domain's token budget is spent")
