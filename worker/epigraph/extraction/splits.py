"""A chunk that does not fit the model, or whose reply does not, is read in smaller pieces."""

from collections import Counter

from epigraph.model.chunks import Chunk
from epigraph.model.extraction import Extraction
from epigraph.model.text import fold
from epigraph.model.vocabulary import Vocabulary
from epigraph.providers.base import Extractor, ProviderError, Reply, TooLong

_MAX_HALVINGS = 5


def extract_whole(
    extractor: Extractor,
    chunk: Chunk,
    vocabulary: Vocabulary,
    halvings: int = _MAX_HALVINGS,
) -> Reply:
    try:
        return extractor.extract(chunk, vocabulary)
    except TooLong as error:
        pieces = chunk.halves()
        if halvings == 0 or len(pieces) < 2:
            raise
        usage = error.usage
    whole = Extraction(entities=[], facts=[])
    numbers = {turn.part: number for number, turn in enumerate(chunk.turns, 1)}
    for position, piece in enumerate(pieces):
        try:
            reply = extract_whole(extractor, piece, vocabulary, halvings - 1)
        except ProviderError as error:
            error.usage += usage
            raise
        usage += reply.usage
        renumbered = {n: numbers[turn.part] for n, turn in enumerate(piece.turns, 1)}
        found = _with_own_keys(reply.extraction, position)
        whole.entities += found.entities
        for fact in found.facts:
            number = renumbered.get(1 if len(renumbered) == 1 else fact.message or 0)
            whole.facts.append(fact.model_copy(update={"message": number}))
    return Reply(whole, usage)


def _with_own_keys(found: Extraction, position: int) -> Extraction:
    """Two pieces may use one key for two entities. Only namesakes keep theirs, made distinct."""
    bearers = Counter(fold(entity.name) for entity in found.entities)
    handles: dict[str, str] = {}
    found = found.model_copy(deep=True)
    for entity in found.entities:
        if key := entity.key:
            entity.key = f"{position}.{key}" if bearers[fold(entity.name)] > 1 else None
            handles[fold(key)] = entity.key or entity.name
    for fact in found.facts:
        fact.source = handles.get(fold(fact.source), fact.source)
        fact.target = handles.get(fold(fact.target or ""), fact.target)
    return found
