"""Embedding by OpenAI or a compatible server."""

import base64
import math
import re
import time
from array import array
from collections.abc import Sequence
from typing import Any

from epigraph.model.text import clean, estimate_tokens
from epigraph.providers.base import ProviderError, Rejected, TooLong, TooSlow, Usage, Vectors
from epigraph.providers.openai_api import OpenAIApi

DEFAULT_MODEL = "text-embedding-3-small"
_MAX_INPUTS = 256
_MAX_TOKENS = 100_000
_SHORTEST_CUT = 200
# How Gemini, and others that state it, word their limit on a batch.
_STATED_LIMIT = re.compile(
    r"(?:at most|number of inputs is|not be larger than|maximum allowed batch size) (\d+)"
)


class OpenAIEmbedder:
    """Learns how large a batch the server takes from the batches that it refuses."""

    def __init__(self, api: OpenAIApi, model: str | None) -> None:
        self._api = api
        self._model = model or DEFAULT_MODEL
        self.name = f"openai:{self._model}"
        self._max_inputs = _MAX_INPUTS
        self._max_tokens = _MAX_TOKENS
        # How many texts the server finishes in time. Unlike a limit, this may rise again.
        self._timely_inputs = _MAX_INPUTS

    def embed(self, texts: Sequence[str]) -> Vectors:
        replies: list[Vectors] = []
        try:
            self._embed_all([clean(text) for text in texts], replies)
        except ProviderError as error:
            error.usage = sum((reply.usage for reply in replies), error.usage)
            raise
        vectors = [vector for reply in replies for vector in reply.vectors]
        return Vectors(vectors, sum((reply.usage for reply in replies), Usage()))

    def _embed_all(self, texts: list[str], replies: list[Vectors]) -> bool:
        """Appends the replies in order. True if the server refused no request."""
        is_clean = True
        while texts:
            count = self._batch_size(texts)
            batch, texts = texts[:count], texts[count:]
            try:
                replies.append(self._request(batch))
            except (TooLong, Rejected) as error:
                is_clean = False
                self._embed_refused(batch, error, replies)
        return is_clean

    def _batch_size(self, texts: list[str]) -> int:
        tokens = count = 0
        for text in texts[: min(self._max_inputs, self._timely_inputs)]:
            tokens += estimate_tokens(text)
            if count and tokens > self._max_tokens:
                break
            count += 1
        return count

    def _embed_refused(
        self, batch: list[str], error: ProviderError, replies: list[Vectors]
    ) -> None:
        half = (len(batch) + 1) // 2
        stated = _STATED_LIMIT.search(str(error))
        if len(batch) == 1:
            if isinstance(error, Rejected) or len(batch[0]) < 2 * _SHORTEST_CUT:
                raise error
            # A text that is too long for the model is represented by its beginning.
            self._embed_all([batch[0][: len(batch[0]) // 2]], replies)
        elif isinstance(error, TooSlow):
            self._timely_inputs = half
            self._embed_all(batch, replies)
        elif stated and 0 < int(stated[1]) < len(batch):
            self._max_inputs = int(stated[1])
            self._embed_all(batch, replies)
        else:
            halves = batch[:half], batch[half:]
            were_clean = [self._embed_all(each, replies) for each in halves]
            # If both halves pass, the cause was the batch's size and not one of its texts.
            if all(were_clean) and isinstance(error, TooLong):
                largest = max(sum(map(estimate_tokens, each)) for each in halves)
                self._max_tokens = min(self._max_tokens, largest)
            elif all(were_clean):
                self._max_inputs = min(self._max_inputs, half)

    def _request(self, texts: list[str]) -> Vectors:
        inputs = [text if text.strip() else "(empty)" for text in texts]
        body = {"model": self._model, "input": inputs, "encoding_format": "base64"}
        began = time.monotonic()
        reply, usage = self._api.post("/embeddings", body, sum(map(estimate_tokens, inputs)))
        if time.monotonic() - began < self._api.settings.llm_timeout_seconds / 4:
            self._timely_inputs = max(self._timely_inputs, min(2 * len(texts), _MAX_INPUTS))
        try:
            rows = sorted(reply["data"], key=lambda row: row.get("index") or 0)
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
