"""Extraction by a chat model with structured output: one call a chunk."""

import json
import re
from itertools import islice
from typing import Any

from epigraph.extraction.rules import prompt
from epigraph.model.chunks import Chunk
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

    def request(self, chunk: Chunk, vocabulary: Vocabulary) -> dict[str, Any]:
        schema = prompt.reply_schema(chunk, vocabulary)
        return {
            "model": self._model,
            "messages": prompt.messages(chunk, vocabulary),
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "Extraction", "strict": True, "schema": schema},
            },
        }

    def extract(self, chunk: Chunk, vocabulary: Vocabulary) -> Reply:
        body = self.request(chunk, vocabulary)
        tokens = sum(estimate_tokens(message["content"]) for message in body["messages"])
        reply, usage = self._api.post("/chat/completions", body, tokens)
        try:
            return Reply(extraction_in(reply), usage)
        except ProviderError as error:
            error.usage = usage
            raise


def _message(reply: dict[str, Any]) -> dict[str, Any]:
    """The message of a chat completion. Anything short of a whole answer raises."""
    try:
        choice = reply["choices"][0]
        finish, message = choice.get("finish_reason"), dict(choice["message"])
    except (LookupError, TypeError, ValueError, AttributeError):
        raise ProviderError("the provider's answer holds no message") from None
    if finish == "length":
        raise TooLong("the model's reply was cut off by its length limit")
    if finish == "content_filter" or message.get("refusal"):
        raise Rejected("the model declined to answer")
    return message


def _text(content: object) -> str:
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        content = "".join(text for text in texts if isinstance(text, str))
    return content.strip() if isinstance(content, str) else ""


def reply_text(reply: dict[str, Any]) -> str:
    """What the model said in a chat completion. Anything short of a whole answer raises."""
    if content := _text(_message(reply).get("content")):
        return content
    raise ProviderError("the model's reply is empty")


def extraction_in(reply: dict[str, Any]) -> Extraction:
    """Finds the object among any reasoning, prose or code fence around it."""
    message = _message(reply)
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    if reasoning and not _text(message.get("content")):
        # Some servers take the whole answer for reasoning. Drafts may come before it.
        found, is_broken = _objects(reasoning)
        found = (
            found[-1:] if reasoning.endswith(("}", "```")) or any(map(_size, found[-1:])) else []
        )
    else:
        content = reply_text(reply)
        if not content.startswith(("{", "```")):
            thought, closed, answer = content.partition("</think>")
            content = answer if closed or thought.startswith("<think>") else content
        found, is_broken = _objects(content)
    # Prose may show the empty shape before the answer, and that must not pass for "no facts".
    best = max(found, key=_size, default=None)
    if best is None or (is_broken and not _size(best)):
        raise ProviderError("the model's reply is not an extraction in JSON")
    return best


def _size(extraction: Extraction) -> int:
    return len(extraction.entities) + len(extraction.facts)


def _objects(text: str) -> tuple[list[Extraction], bool]:
    """The extractions in a text, and whether another one is there but broken."""
    decoder = json.JSONDecoder(strict=False)
    found: list[Extraction] = []
    is_broken, end = False, 0
    for opening in islice(_OBJECT.finditer(text), _MAX_OBJECTS):
        if opening.start() < end:
            continue
        try:
            value, after = decoder.raw_decode(text, opening.start())
            found.append(Extraction.model_validate(value))
            end = after
        except (ValueError, RecursionError):
            is_broken = is_broken or opening[1] in Extraction.model_fields
    return found, is_broken
