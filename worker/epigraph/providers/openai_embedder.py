"""Embedding by OpenAI or a compatible server."""

import base64
import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from epigraph.model.text import clean, estimate_tokens
from epigraph.providers.base import ProviderError, TooLong, Usage, Vectors
from epigraph.providers.openai_api import OpenAIApi

DEFAULT_MODEL = "text-embedding-3-small"
_MAX_INPUTS = 256
_MAX_TOKENS = 100_000
_SHORTEST_CUT = 200


class OpenAIEmbedder:
    def __init__(self, api: OpenAIApi, model: str | None) -> None:
        self._api = api
        self._model = model or DEFAULT_MODEL
        self.name = f"openai:{self._model}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._each(_batches([clean(text) for text in texts]))

    def _each(self, batches: Iterable[list[str]]) -> Vectors:
        vectors: list[list[float]] = []
        usage = Usage()
        for batch in batches:
            try:
                reply = self._embed_or_shorten(batch)
            except ProviderError as error:
                error.usage += usage
                raise
            vectors += reply.vectors
            usage += reply.usage
        return Vectors(vectors, usage)

    def _embed_or_shorten(self, texts: list[str]) -> Vectors:
        """A text that is too long for the model is represented by its beginning."""
        try:
            return self._request(texts)
        except TooLong:
            if len(texts) > 1:
                return self._each((texts[: len(texts) // 2], texts[len(texts) // 2 :]))
            if len(texts[0]) < 2 * _SHORTEST_CUT:
                raise
            return self._embed_or_shorten([texts[0][: len(texts[0]) // 2]])

    def _request(self, texts: list[str]) -> Vectors:
        inputs = [text if text.strip() else "(empty)" for text in texts]
        body = {"model": self._model, "input": inputs, "encoding_format": "base64"}
        reply, usage = self._api.post("/embeddings", body, sum(map(estimate_tokens, inputs)))
        try:
            rows = sorted(reply["data"], key=lambda row: row.get("index", 0))
            vectors = [_decode(row["embedding"]) for row in rows]
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise ProviderError("the provider's answer holds no readable vectors") from None
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) != 1:
            raise ProviderError("the provider's vectors do not match the texts sent")
        return Vectors(vectors, usage)


def _decode(embedding: Any) -> list[float]:
    vector = array("f", base64.b64decode(embedding) if isinstance(embedding, str) else embedding)
    if not vector or not math.isfinite(sum(vector)):
        raise ValueError("not a vector")
    return vector.tolist()


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    tokens = 0
    for text in texts:
        size = estimate_tokens(text)
        if batch and (len(batch) == _MAX_INPUTS or tokens + size > _MAX_TOKENS):
            yield batch
            batch, tokens = [], 0
        batch.append(text)
        tokens += size
    if batch:
        yield batch
