"""Sorts a server's errors by what they mean, and so by what should happen next."""

import json
import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from epigraph.model.text import clean
from epigraph.providers.base import (
    Overloaded,
    ProviderError,
    RateLimited,
    Refusal,
    Rejected,
    ServerError,
    Suspended,
    TooLong,
)

_DEFAULT_WAIT_SECONDS = 2.0
_MAX_WAIT_SECONDS = 3600.0
_ANY_STATUS = range(1000)
_WAIT_IN_WORDS = re.compile(r"(?:retry|try again) (?:in|after) (\d+(?:\.\d+)?) ?s", re.IGNORECASE)

_KEY = "the provider refused the key, so check OPENAI_API_KEY"
_QUOTA = "the provider's quota is spent, or its billing is not set up"
_MODEL = (
    "the provider does not serve {model}, so check the model's name, and that OPENAI_BASE_URL is "
    "whole: most end in /v1"
)


class _Case(NamedTuple):
    """Applies to these statuses; with `codes` or `words`, only if one of those matches too."""

    kind: type[ProviderError]
    statuses: Collection[int] = _ANY_STATUS
    codes: Collection[str] = ()
    words: str = ""
    meaning: str = ""

    def matches(self, refusal: Refusal) -> bool:
        if refusal.status not in self.statuses:
            return False
        if self.words and re.search(self.words, refusal.reason, re.IGNORECASE):
            return True
        return not refusal.codes.isdisjoint(self.codes) or not (self.codes or self.words)


# The first that matches decides. Words that pause a stage must open the reason, since a server
# may quote the episode further on.
_CASES = (
    # OpenRouter's moderation, and Azure's content filter.
    _Case(Rejected, (400, 403), ("content_filter",), "requires moderation|was flagged"),
    # OpenAI's codes, and Anthropic's words. Gemini speaks of billing in every rate limit.
    _Case(
        Suspended,
        codes=(
            *("insufficient_quota", "credit_balance_exhausted", "billing_not_active"),
            *("billing_hard_limit_reached", "project_spend_limit_exceeded"),
            *("organization_spend_limit_exceeded", "organization_usage_limit_exceeded"),
        ),
        words=r"^(your credit balance is too low|you have reached your specified \w* ?API usage)",
        meaning=_QUOTA,
    ),
    _Case(Suspended, (402,), meaning=_QUOTA),
    _Case(
        Suspended,
        codes=("model_not_found", "DeploymentNotFound"),
        words=r"^(\S+ is not a valid model|invalid model)",
        meaning=_MODEL,
    ),
    _Case(Suspended, (404,), meaning=_MODEL),
    # Gemini sends these with status 400.
    _Case(
        Suspended,
        codes=("invalid_api_key", "API_KEY_INVALID"),
        words="^(API key (not valid|expired)|(please pass a valid|incorrect|invalid) API key)",
        meaning=_KEY,
    ),
    _Case(Suspended, (400,), ("FAILED_PRECONDITION",), meaning="the provider refuses this account"),
    _Case(Suspended, (401, 403), meaning=_KEY),
    _Case(TooLong, (429,), words="request too large"),
    _Case(RateLimited, (429,)),
    _Case(TooLong, (413,)),
    # llama.cpp sends this with status 500.
    _Case(
        TooLong,
        range(400, 501),
        ("context_length_exceeded", "exceed_context_size_error"),
        "context.(length|size|window)|too (long|large)|too many tokens|maximum .*tokens",
    ),
    _Case(Overloaded, (503, 529), words="busy|overloaded"),
    _Case(ServerError, (408, 409, *range(500, 1000))),
    _Case(Rejected),
)


def read_refusal(status: int, body: str, headers: Mapping[str, str], key: str) -> Refusal:
    """`key` is kept out of the reason."""
    error = _error_in(body)
    fields = error if isinstance(error, dict) else {"message": error}
    reason = str(fields.get("message") or fields.get("detail") or "no reason given")
    # OpenRouter says only "Provider returned error", and has the reason here.
    if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
        inner = _error_in(str(metadata["raw"]))
        reason += f": {inner.get('message') if isinstance(inner, dict) else inner}"
    if status < 300:  # A gateway reports a failure behind it with status 200.
        code = fields.get("code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 502
    line = " ".join("".join(c if c.isprintable() else " " for c in clean(reason[:5000])).split())
    # A local server's key may be "x", which is no secret and is in many words.
    line = line.replace(key, "[key]") if len(key) >= 6 else line
    codes = frozenset(str(fields[name]) for name in ("code", "type", "status") if fields.get(name))
    return Refusal(status, codes, line[:300], body[:20_000], _retry_after(headers, line))


def _error_in(body: str) -> Any:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if isinstance(found, list) and found:  # Gemini wraps it in a list.
        found = found[0]
    return found.get("error") or found if isinstance(found, dict) else found


def _retry_after(headers: Mapping[str, str], reason: str) -> float | None:
    for name, read in (
        ("retry-after-ms", lambda value: float(value) / 1000),
        ("retry-after", float),
        ("retry-after", lambda value: parsedate_to_datetime(value).timestamp() - time.time()),
    ):
        with suppress(KeyError, ValueError, OverflowError):
            return max(0.05, read(headers[name]))
    said = _WAIT_IN_WORDS.search(reason)
    return max(0.05, float(said[1])) if said else None


def error_for(refusal: Refusal, model: object, inputs: int) -> ProviderError:
    """`inputs` is how many texts the request asked to embed."""
    case = next(case for case in _CASES if case.matches(refusal))
    kind, wait = case.kind, refusal.retry_after
    if refusal.status == 503 and wait is not None:
        kind = RateLimited
    # Azure answers a batch that is above the quota with a day's wait, and then refuses it again.
    if kind is RateLimited and inputs > 1 and (wait or 0) > _MAX_WAIT_SECONDS:
        kind = TooLong
    said = f"{refusal.status}: {refusal.reason}"
    error: ProviderError
    if kind is RateLimited:
        wait = min(wait or _DEFAULT_WAIT_SECONDS, _MAX_WAIT_SECONDS)
        error = RateLimited(wait, f"{RateLimited(wait)} ({said})")
    elif case.meaning:
        error = kind(f"{case.meaning.format(model=model)} ({said})")
    else:
        error = kind(f"the provider answered {said}")
    error.refusal = refusal
    return error
