"""Extraction by a chat model with structured output: one call a chunk."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from epigraph.providers import prompt
from epigraph.providers.base import ProviderError, Rejected, Reply, TooLong
from epigraph.providers.openai_api import OpenAIApi
from epigraph.rules.chunking import Chunk
from epigraph.rules.extraction import Extraction
from epigraph.rules.text import estimate_tokens
from epigraph.rules.vocabulary import Vocabulary


class OpenAIExtractor:
    prompt_version = prompt.PROMPT_VERSION

    def __init__(self, api: OpenAIApi, model: str) -> None:
        self.name = f"openai:{model}"
        self._api = api
        self._model = model

    def extract(self, chunk: Chunk, vocabulary: Vocabulary, earlier: Sequence[str] = ()) -> Reply:
        messages = prompt.messages(chunk, vocabulary, earlier)
        schema = prompt.reply_schema(chunk, vocabulary)
        body = {
            "model": self._model,
            "messages": messages,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "Extraction", "strict": True, "schema": schema},
            },
        }
        tokens = sum(estimate_tokens(message["content"]) for message in messages)
        reply, usage = self._api.post("/chat/completions", body, tokens)
        try:
            return Reply(_read(reply_text(reply)), usage)
        except ProviderError as error:
            error.usage = usage
            raise


def reply_text(reply: dict[str, Any]) -> str:
    """What the model said in a chat completion. Anything short of a whole answer raises."""
    try:
        choice = reply["choices"][0]
        finish, message = choice.get("finish_reason"), choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
    except (LookupError, TypeError, AttributeError):
        raise ProviderError("the provider's answer holds no message") from None
    if finish == "length":
        raise TooLong("the model's reply was cut off by its length limit")
    if finish == "content_filter" or refusal:
        raise Rejected("the model declined to answer")
    if not isinstance(content, str) or not content.strip():
        raise ProviderError("the model's reply is empty")
    return content


def _read(content: str) -> Extraction:
    """Finds the object among any prose or code fence around it."""
    content = content.rpartition("</think>")[2]
    decoder = json.JSONDecoder(strict=False)
    start = -1
    for _ in range(20):
        start = content.find("{", start + 1)
        if start < 0:
            break
        try:
            return Extraction.model_validate(decoder.raw_decode(content, start)[0])
        except (ValueError, ValidationError, RecursionError):
            continue
    raise ProviderError("the model's reply is not an extraction in JSON")
