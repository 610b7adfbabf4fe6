"""The vector of a query, and how near a text lies to it."""

import math
import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from epigraph.errors import Unavailable
from epigraph.providers.base import Embedder, ProviderError
from epigraph.providers.choice import embedder_for
from epigraph.settings import Settings
from epigraph.storage.vectors import Space

# Someone is waiting, and words alone are a fair answer.
_PATIENCE_SECONDS = 10.0


class QueryVector(NamedTuple):
    space: Space
    values: list[float]


@lru_cache(maxsize=8)
def query_embedder(settings: Settings) -> Embedder | None:
    """Kept, since a local model takes a second to load."""
    seconds = min(settings.llm_timeout_seconds, _PATIENCE_SECONDS)
    return embedder_for(settings.model_copy(update={"llm_timeout_seconds": seconds}))


def embed(settings: Settings, spaces: Sequence[Space], texts: Sequence[str]) -> QueryVector:
    """The mean of the texts' vectors, in the space of this process's embedder.

    Raises Unavailable, with the reason, if there can be none.
    """
    embedder = query_embedder(settings)
    filled = [space for space in spaces if space.dimensions]
    if embedder is None:
        raise Unavailable("EPIGRAPH_EMBEDDER is none")
    if not filled:
        raise Unavailable("the domain has no vectors yet")
    # Of two, the one that is being replaced is the full one.
    space = next((each for each in reversed(filled) if each.embedder == embedder.name), None)
    if space is None:
        raise Unavailable(
            f"the domain's vectors are from {filled[0].embedder}, and this process has "
            f"{embedder.name}"
        )
    try:
        found = embedder.embed(texts).vectors
    except ProviderError as error:
        raise Unavailable(f"the query could not be embedded: {error}") from None
    mean = [sum(values) / len(found) for values in zip(*found, strict=True)]
    if len(mean) != space.dimensions:
        raise Unavailable(
            f"{embedder.name} now gives {len(mean)} dimensions, and the domain's vectors have "
            f"{space.dimensions}"
        )
    # Cosine ignores scale, and half precision keeps no more digits than these.
    largest = max(map(abs, mean)) or 1.0
    return QueryVector(space, [round(value / largest, 4) for value in mean])


def similarities(settings: Settings, query: QueryVector, texts: Sequence[str]) -> list[float]:
    """Embeds the texts, and gives each one's cosine to the query. Raises Unavailable."""
    embedder = query_embedder(settings)
    assert embedder is not None  # It made the query's vector.
    try:
        found = embedder.embed(texts).vectors
    except ProviderError as error:
        raise Unavailable(f"the messages could not be embedded: {error}") from None
    length = math.hypot(*query.values)
    return [
        sum(map(operator.mul, each, query.values)) / (length * math.hypot(*each) or 1.0)
        for each in found
    ]
