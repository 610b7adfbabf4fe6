"""What a search returns: each hit with its text, its sources and a quote from one of them."""

from collections.abc import Collection, Sequence

from epigraph.search.queries.graph import EntityRow, Source, source_keys
from epigraph.search.results import Hit, Quote
from epigraph.search.retrieval import FoundFact, Retrieval
from epigraph.search.rules.passages import MAX_QUOTE_LENGTH, Passage
from epigraph.search.rules.words import stems_in
from epigraph.storage.database import Transaction


def best_hits(tx: Transaction, found: Retrieval, kinds: Collection[str], limit: int) -> list[Hit]:
    # An episode scores as its best passage.
    episodes = {each.chunk.version_id: each for each in reversed(found.passages)}
    ranked: list[tuple[float, FoundFact | EntityRow | Passage]] = [
        *((fact.score, fact) for fact in found.facts if "fact" in kinds),
        *((score, row) for row, score in found.entities),
        *((each.score, each) for each in found.passages if episodes[each.chunk.version_id] is each),
    ]
    best = sorted(ranked, key=lambda pair: -pair[0])[:limit]
    facts = [each for _, each in best if isinstance(each, FoundFact)]
    entities = [each for _, each in best if isinstance(each, EntityRow)]
    unquoted = [source for fact in facts for source in fact.sources if not source.quote]
    unquoted += [source for row in entities for source in _with_text(found, row)]
    found.read((each.version_id, each.chunk_id) for each in unquoted if each.chunk_id)
    keys = source_keys(tx, [fact.row.id for fact in facts], [row.id for row in entities])
    hits = []
    for score, each in best:
        if isinstance(each, Passage):
            hits.append(_episode_hit(each))
        elif isinstance(each, FoundFact):
            hits.append(_fact_hit(found, each, keys["fact", each.row.id]))
        else:
            hits.append(_entity_hit(found, each, score, keys["entity", each.id]))
    return hits


def _quote(passage: Passage) -> Quote:
    return Quote(passage.chunk.key, passage.quote, passage.speaker, passage.at, passage.part + 1)


def _episode_hit(passage: Passage) -> Hit:
    chunk = passage.chunk
    quote = None if chunk.id is None else _quote(passage)
    text = quote.line if quote else (passage.text or chunk.title or "")[:MAX_QUOTE_LENGTH]
    about = (chunk.title, chunk.thread, chunk.occurred_at)
    return Hit("episode", chunk.key, text, round(passage.score, 4), [chunk.key], quote, *about)


def _fact_hit(found: Retrieval, fact: FoundFact, keys: list[str]) -> Hit:
    row = fact.row
    source, quote = _stating_source(found, fact)
    return Hit(
        "fact",
        str(row.id),
        row.wording,
        round(fact.score, 4),
        keys,
        quote,
        type=row.relation,
        subject=row.subject,
        valid_at=row.valid_at,
        invalid_at=row.invalid_at,
        holds_until=row.holds_until,
        fact_kind=row.kind,
        value=row.value,
        denied=row.denied,
        withdrawn=row.withdrawn,
        message=source and source.message,
        speaker=source and source.speaker,
        source_type=source and source.source_type,
        said_at=source and source.said_at,
    )


def _stating_source(found: Retrieval, fact: FoundFact) -> tuple[Source | None, Quote | None]:
    """The latest source whose text states the fact; else the latest, with no quote."""
    for source in fact.sources:
        if source.quote:
            return source, Quote(
                source.key, source.quote, source.speaker, source.said_at, source.message
            )
        if passage := found.stating(source.version_id, source.statement(fact.row)):
            return source, _quote(passage)
    return next(iter(fact.sources), None), None


def _with_text(found: Retrieval, entity: EntityRow) -> Sequence[Source]:
    return [source for source in found.mentions.get(entity.id, ()) if source.chunk_id][:1]


def _entity_hit(found: Retrieval, row: EntityRow, score: float, keys: list[str]) -> Hit:
    stems = stems_in(row.name)
    passages = [p for each in _with_text(found, row) for p in found.passages_of(each.version_id)]

    def naming(passage: Passage) -> tuple[int, bool]:
        is_speaker = not stems.isdisjoint(stems_in(passage.who or ""))
        return len(stems & stems_in(passage.text)), is_speaker

    best = max((each for each in passages if each.is_said), key=naming, default=None)
    quote = _quote(best) if best else None
    return Hit("entity", str(row.id), row.name, round(score, 4), keys, quote, type=row.type)
