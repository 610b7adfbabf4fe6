"""The best facts and quotes for a question, within a token budget, ready for a prompt."""

import re
from collections import defaultdict
from datetime import datetime

from epigraph.errors import Unavailable
from epigraph.model.text import estimate_tokens
from epigraph.search.embedding import similarities
from epigraph.search.filters import NO_FILTERS, Filters, check_range
from epigraph.search.queries import graph
from epigraph.search.queries.candidates import Corpus
from epigraph.search.request import Request, prepare
from epigraph.search.results import Context
from epigraph.search.retrieval import FoundFact, Retrieval
from epigraph.search.rules.packing import FactLine, pack
from epigraph.search.rules.passages import Passage
from epigraph.search.rules.wording import attribution
from epigraph.search.rules.words import sentences
from epigraph.settings import Settings
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

MAX_TOKENS = 1_000_000

_TOKENS_A_LINE = 15
_SOURCES_A_FACT = 3
_MAX_INSTRUCTIONS = 10
_RERANKED = 48
_CLAUSE = re.compile(r"[;,] |\b(?:and|but)\b")


def context_for(
    store: Store,
    domain: str,
    question: str,
    *,
    max_tokens: int = 1000,
    filters: Filters = NO_FILTERS,
) -> Context:
    """Facts come best first, and quotes in time order. No model writes any of it.

    The question is a user's raw text, so a quotation mark or a minus in it is no operator.
    """
    check_range(max_tokens, "max_tokens", 1, MAX_TOKENS)
    corpora: list[Corpus] = ["fact", "chunk", "labels"]
    request, notes = prepare(store, domain, question, filters, corpora, operators=False)
    if request is None:
        return Context("", 0, [], notes)
    limit, moment = min(max(max_tokens // _TOKENS_A_LINE, 10), 300), request.criteria.moment
    with store.transaction(snapshot=True) as tx:
        found = Retrieval(tx, request, limit, by_episode=False, instructions=_MAX_INSTRUCTIONS)
        overturned = _overturned(tx, found, moment)
    try:
        passages = _reranked(store.settings, request, found, max_tokens)
    except Unavailable as reason:
        passages = found.passages
        notes = [*notes, f"Messages were ranked by their words: {str(reason).rstrip('.')}."]
    lines = [_line(found, fact, moment) for fact in found.facts if fact.sources]
    instructions = [line for line in lines if line.kind == "instruction"]
    facts = [line for line in lines if line.score]
    text, episodes = pack(instructions, facts, passages, overturned, request.finder, max_tokens)
    # With room for anything, an empty text means that nothing was worth quoting.
    if not text and pack([], facts[:1], passages, {}, request.finder, MAX_TOKENS).text:
        notes = [*notes, "Nothing that was found fits so few tokens."]
    return Context(text, estimate_tokens(text), episodes, notes)


def _reranked(
    settings: Settings, request: Request, found: Retrieval, max_tokens: int
) -> list[Passage]:
    """A chunk's vector blurs its messages, so the best of those are embedded one by one."""
    best = [each for each in found.passages[:_RERANKED] if each.similarity is None and each.is_said]
    lines = [f"{each.who}: {each.text}" if each.who else each.text for each in best]
    all_fit = (
        estimate_tokens("".join(each.text for each in found.passages[:_RERANKED])) < max_tokens / 2
    )
    if request.vector is None or not best or all_fit:
        return found.passages
    for each, similarity in zip(best, similarities(settings, request.vector, lines), strict=True):
        each.similarity = similarity
    return found.ranked_passages()


def _line(found: Retrieval, fact: FoundFact, moment: datetime) -> FactLine:
    latest = fact.sources[0]
    said_by = attribution(latest.speaker, latest.said_at, latest.source_type)
    keys = list(dict.fromkeys(each.key for each in fact.sources))[:_SOURCES_A_FACT]
    stating = found.stating(latest.version_id, latest.statement(fact.row))
    text = f"{fact.row.text.dated(moment)} {said_by}"
    return FactLine(text, keys, fact.score, fact.row.kind, latest.part is not None, stating)


def _overturned(tx: Transaction, found: Retrieval, moment: datetime) -> dict[Passage, list[str]]:
    """A note for each fact that a passage states, and that holds no more."""
    notes = defaultdict(list)
    for each in graph.overturned(tx, found.episode_ids, moment):
        if passage := found.stating(each.version_id, each.statement):
            # A short message needs no word on which of its statements is meant.
            is_whole = len(sentences(passage.text)) == 1 and not _CLAUSE.search(passage.text)
            notes[passage].append(each.text.overturned(is_whole))
    return {passage: list(dict.fromkeys(own)) for passage, own in notes.items()}
