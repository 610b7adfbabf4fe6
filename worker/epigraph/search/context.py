"""The best facts and quotes for a question, within a token budget, ready for a prompt."""

from dataclasses import dataclass, replace

from epigraph.model.dates import format_day
from epigraph.model.text import estimate_tokens
from epigraph.search.filters import NO_FILTERS, Filters, check_range
from epigraph.search.rules.abridgement import Line, clip, dated_fact, leading, sources
from epigraph.search.search import Hit, search
from epigraph.storage.store import Store

MAX_TOKENS = 1_000_000

_HEADINGS = ("Facts:", "Quotes:")
_HEADING_TOKENS = 5
_TOKENS_A_HIT = 15
_SOURCES_A_FACT = 3


@dataclass(frozen=True, slots=True)
class Context:
    text: str
    # Estimated, at four ASCII characters each.
    tokens: int
    episodes: list[str]
    notes: list[str]


def context_for(
    store: Store,
    domain: str,
    question: str,
    *,
    max_tokens: int = 1000,
    filters: Filters = NO_FILTERS,
) -> Context:
    """Facts come best first, and quotes in time order. No model writes any of it."""
    check_range(max_tokens, "max_tokens", 1, MAX_TOKENS)
    limit = min(max(max_tokens // _TOKENS_A_HIT, 10), 300)
    found = search(store, domain, question, kind=("fact", "episode"), limit=limit, filters=filters)
    # An episode with no text would only repeat its facts, ended ones too.
    hits = [hit for hit in found.results if hit.kind == "fact" or hit.quote]
    by_text = {(line.day, line.text): line for line in map(_line, reversed(hits))}
    lines = list(dict.fromkeys(by_text[line.day, line.text] for line in map(_line, hits)))
    room = max_tokens - _HEADING_TOKENS
    # The best hit is worth more cut short than a worse one whole.
    if lines and lines[0].tokens > room:
        first = replace(lines[0], text=clip(lines[0].text, max(room - 6, 0)))
        lines = [first] if first.text else []
    kept = leading(lines, room)
    sections = (
        [line for line in kept if not line.day],
        sorted((line for line in kept if line.day), key=lambda line: line.day),
    )
    text = "\n\n".join(
        "\n".join([heading, *map(str, section)])
        for heading, section in zip(_HEADINGS, sections, strict=True)
        if section
    )
    notes = found.notes
    if hits and not kept:
        notes = [*notes, "Nothing that was found fits so few tokens."]
    return Context(text, estimate_tokens(text), sources(kept), notes)


def _line(hit: Hit) -> Line:
    if hit.kind == "fact" or hit.quote is None:
        text = dated_fact(hit.text, hit.subject or "", hit.valid_at, hit.invalid_at)
        return Line(f"- {text}", tuple(hit.episodes[:_SOURCES_A_FACT]))
    text = f"({hit.title}) {hit.text}" if hit.title else hit.text
    return Line(text, (hit.id,), format_day(hit.quote.at))
