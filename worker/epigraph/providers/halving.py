"""A chunk that does not fit the model, or whose reply does not, is read in smaller pieces."""

from collections.abc import Sequence

from epigraph.providers.base import Extractor, ProviderError, Reply, TooLong
from epigraph.rules.chunking import Chunk
from epigraph.rules.extraction import Extraction
from epigraph.rules.vocabulary import Vocabulary

_MAX_HALVINGS = 5


def extract_whole(
    extractor: Extractor,
    chunk: Chunk,
    vocabulary: Vocabulary,
    earlier: Sequence[str] = (),
    halvings: int = _MAX_HALVINGS,
) -> Reply:
    try:
        return extractor.extract(chunk, vocabulary, earlier)
    except TooLong as error:
        pieces = chunk.halves()
        if halvings == 0 or len(pieces) < 2:
            raise
        usage = error.usage
    whole = Extraction(entities=[], facts=[])
    numbers = {turn.part: number for number, turn in enumerate(chunk.turns, 1)}
    for piece in pieces:
        try:
            reply = extract_whole(extractor, piece, vocabulary, earlier, halvings - 1)
        except ProviderError as error:
            error.usage += usage
            raise
        usage += reply.usage
        renumbered = {n: numbers[turn.part] for n, turn in enumerate(piece.turns, 1)}
        whole.entities += reply.extraction.entities
        for fact in reply.extraction.facts:
            number = renumbered.get(fact.message or 0)
            whole.facts.append(fact.model_copy(update={"message": number}))
    return Reply(whole, usage)
