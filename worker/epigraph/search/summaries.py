"""Summaries of a thread, a time range or an entity: by the LLM if there is one, else extractive."""

from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from typing import Literal

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity.lookup import require_entity
from epigraph.model.dates import format_day
from epigraph.model.text import clean, digest, estimate_tokens
from epigraph.providers.base import ProviderError, Suspended, Usage
from epigraph.providers.openai_api import OpenAIApi
from epigraph.search.facts import fact_views
from epigraph.search.filters import Filters, Scope, Time, check_range
from epigraph.search.profiles import latest_facts
from epigraph.search.retrieval.hits import SUPPLIED_TEXT
from epigraph.search.rules.abridgement import (
    Line,
    abridge,
    clip,
    dated_fact,
    joined,
    leading,
    sources,
)
from epigraph.search.rules.query import name_words
from epigraph.search.summarizer import write_summary
from epigraph.settings import Settings
from epigraph.storage import domains, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.episodes import read_chunk
from epigraph.storage.store import Store

MAX_TOKENS = 100_000

_MAX_CHUNKS = 5000
_MAX_CHARACTERS = 2_000_000
_MAX_FACTS = 500
_SOURCES_A_FACT = 10
# One call is enough: more than this is first cut down to its most telling sentences.
_MODEL_INPUT_TOKENS = 12_000
_STORE = """INSERT INTO epigraph.summaries (domain_id, subject, input_hash, text, episode_ids)
    VALUES (%(domain)s, %(subject)s, %(input_hash)s, %(text)s, %(ids)s)
    ON CONFLICT (domain_id, subject) DO UPDATE SET (input_hash, text, episode_ids)
        = (excluded.input_hash, excluded.text, excluded.episode_ids)"""


@dataclass(frozen=True, slots=True)
class Summary:
    text: str
    # Estimated, at four ASCII characters each.
    tokens: int
    # Those that it was made from.
    episodes: list[str]
    method: Literal["llm", "extractive"]
    notes: list[str]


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
    scope = Scope(domain, subject.filters)
    if subject.entity is None:
        if not scope.of_source:
            raise InvalidInput("say what to summarise: a thread, a time range or an entity")
        return _said(tx, scope, scope.among_versions)
    entity_id = require_entity(tx, domain, subject.entity)
    mentions = f"epigraph.episode_entity_mentions WHERE entity_id = {entity_id} AND state = 'live'"
    material = _said(tx, scope, f"v.id = ANY(ARRAY(SELECT version_id FROM {mentions}))", False)
    spellings = name_words(" ".join(tx.column(f"SELECT name FROM {mentions} LIMIT 1000")))
    said = [line for line in material.said if spellings & name_words(str(line))]
    return replace(material, facts=_facts(tx, scope, entity_id), said=said or material.said)


def _said(tx: Transaction, scope: Scope, among: str, with_supplied: bool = True) -> _Material:
    """In time order; of too much, the latest."""
    rows = tx.all(
        f"""SELECT * FROM (
            SELECT *, sum(length(text)) OVER (ROWS UNBOUNDED PRECEDING) AS so_far FROM (
                SELECT (SELECT key FROM epigraph.episodes WHERE id = v.episode_id), v.episode_id,
                    v.occurred_at, v.title, c.position, c.turns,
                    coalesce(c.text, {SUPPLIED_TEXT}) AS text
                FROM epigraph.episode_versions v LEFT JOIN LATERAL (
                    SELECT * FROM epigraph.chunks WHERE version_id = v.id OFFSET 0) c ON true
                WHERE {among} AND {scope.of_episode}
                ORDER BY v.occurred_at DESC, v.episode_id DESC, c.position DESC
                LIMIT {_MAX_CHUNKS}) latest) counted
        WHERE so_far - length(text) < {_MAX_CHARACTERS}""",
        **scope.parameters,
    )
    lines = []
    for row in reversed(rows):
        day = format_day(row.occurred_at)
        if row.title and not row.position:
            lines.append(Line(row.title, (row.key,), day))
        if row.turns is not None:
            for turn in read_chunk(row).turns:
                lines.append(Line(turn.text, (row.key,), format_day(turn.at), turn.speaker_label))
        elif with_supplied:
            lines += [Line(text, (row.key,), day) for text in row.text.splitlines()]
    is_cut = len(rows) == _MAX_CHUNKS or bool(rows and rows[-1].so_far >= _MAX_CHARACTERS)
    return _Material([], lines, {row.episode_id for row in rows}, is_cut)


def _facts(tx: Transaction, scope: Scope, entity_id: int) -> list[Line]:
    """Those that held within the range; the ones that still do come first."""
    since, until = scope.parameters["since"], scope.parameters["until"]
    ever = Scope(scope.domain, Filters(history=True))
    rows = [
        row
        for row in latest_facts(tx, ever, {entity_id}, _MAX_FACTS)
        if not (since and row.holds_until and row.holds_until <= since)
        and not (until and row.holds_from and row.holds_from >= until)
    ]
    rows.sort(key=lambda row: (row.holds_until is not None, row.source_id != entity_id))
    return [
        Line(dated_fact(f.fact, f.source_name, f.valid_at, f.invalid_at), tuple(f.episodes))
        for f in fact_views(tx, rows, _SOURCES_A_FACT)
    ]


@lru_cache(maxsize=8)
def _api(settings: Settings) -> OpenAIApi:
    return OpenAIApi(settings)


def _by_model(
    store: Store, domain: Domain, subject: _Subject, material: _Material, max_tokens: int
) -> Summary:
    model = store.settings.model
    lines = material.within(_MODEL_INPUT_TOKENS)
    shown = joined(lines)
    row = {
        "domain": domain.id,
        "subject": digest([str(astuple(subject)), max_tokens]),
        "input_hash": digest([model, shown]),
    }
    with store.transaction(snapshot=True) as tx:
        text = tx.value(
            """SELECT text FROM epigraph.summaries
            WHERE domain_id = %(domain)s AND subject = %(subject)s
            AND input_hash = %(input_hash)s""",
            **row,
        )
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
                tx.run(_STORE, **row, text=text, ids=ids)
    return Summary(text, estimate_tokens(text), sources(lines), "llm", [])


def _ask(store: Store, domain: Domain, shown: str, max_tokens: int) -> str:
    usage = Usage()
    try:
        text, usage = write_summary(_api(store.settings), store.settings.model, shown, max_tokens)
    except ProviderError as error:
        usage = error.usage
        raise
    finally:
        spent = ledger.Spending(usage.calls, usage.input_tokens, usage.output_tokens)
        with store.transaction() as tx:
            ledger.charge(tx, domain.id, spent)
    return text


def _require_budget(tx: Transaction, domain: Domain) -> None:
    spent = tx.value(
        """SELECT input_tokens + output_tokens + embedding_tokens FROM epigraph.token_usage
        WHERE domain_id = %(domain)s""",
        domain=domain.id,
    )
    if domain.settings.token_budget is not None and (spent or 0) >= domain.settings.token_budget:
        raise Suspended("the domain's token budget is spent")
