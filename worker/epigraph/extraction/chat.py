"""Extraction by a chat model with structured output: one call a chunk."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from epigraph.extraction.rules import prompt
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.extraction import Extraction
from epigraph.model.text import estimate_tokens
from epigraph.model.vocabulary import Vocabulary
from epigraph.providers.base import ProviderError, Rejected, Reply, TooLong
from epigraph.providers.openai_api import OpenAIApi

_OBJECT = re.compile(r'\{\s*"(\w*)')
_MAX_OBJECTS = 200


class OpenAIExtractor:
    prompt_version = prompt.PROMPT_VERSION

    def __init__(self, api: OpenAIApi, model: str) -> None:
        self.name = f"openai:{model}"
        self._api = api
        self._model = model

    def extract(self, chunk: Chunk, vocabulary: Vocabulary, earlier: Sequence[str] = ()) -> Reply:
        if earlier:
            chunk = replace(chunk, earlier=tuple(Turn(t, chunk.turns[0].at) for t in earlier))
        messages = prompt.messages(chunk, vocabulary)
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
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        content = "".join(text for text in texts if isinstance(text, str))
    if not isinstance(content, str) or not content.strip():
        raise ProviderError("the model's reply is empty")
    return content


def _read(content: str) -> Extraction:
    """Finds the object among any reasoning, prose or code fence around it."""
    if not content.lstrip().startswith(("{", "```")):
        thought, closed, answer = content.partition("</think>")
        content = answer if closed or thought.lstrip().startswith("<think>") else content
    decoder = json.JSONDecoder(strict=False)
    found: list[Extraction] = []
    is_broken, end = False, 0
    for opening in islice(_OBJECT.finditer(content), _MAX_OBJECTS):
        if opening.start() < end:
            continue
        try:
            value, after = decoder.raw_decode(content, opening.start())
            found.append(Extraction.model_validate(value))
            end = after
        except (ValueError, RecursionError):
            is_broken = is_broken or opening[1] in Extraction.model_fields
    # Prose may show the empty shape before the answer, and that must not pass for "no facts".
    best = max(found, key=lambda each: len(each.entities) + len(each.facts), default=None)
    if best is None or (is_broken and not best.entities and not best.facts):
        raise ProviderError("the model's reply is not an extraction in JSON")
    return best
