"""Calls to OpenAI or a compatible server, with every failure sorted by what should happen next."""

import json
import re
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_random

from epigraph.model.text import clean
from epigraph.providers.base import ProviderError, RateLimited, Rejected, Suspended, TooLong, Usage
from epigraph.settings import Settings

if TYPE_CHECKING:
    import openai

_BILLING_CODES = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
}
_TOO_LONG = re.compile(
    r"context.(length|size|window)|too (long|large)|too many tokens|maximum .*tokens", re.IGNORECASE
)
_DEFAULT_WAIT_SECONDS = 2.0
_MAX_WAIT_SECONDS = 3600.0


class Gate(Protocol):
    """Decides when a request may go."""

    def admit(self, tokens: int) -> float:
        """0 if it may go now, else the seconds after which to ask again."""

    def settle(self, estimated: int, used: int) -> None: ...

    def hold(self, seconds: float) -> None: ...


class _Dropped(ProviderError):
    """The connection failed, often only because it had lain idle."""


class OpenAIApi:
    def __init__(self, settings: Settings, gate: Gate | None = None) -> None:
        self._settings = settings
        self._gate = gate
        key = settings.openai_api_key
        self._key = key.get_secret_value().strip() if key else ""

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        key, url = self._key, self._settings.openai_base_url
        if not key and url is None:
            raise Suspended("the openai provider needs OPENAI_API_KEY or OPENAI_BASE_URL")
        if not (key.isascii() and key.isprintable()):
            raise Suspended("OPENAI_API_KEY holds a character that no key has")
        if url is not None and not _is_web_address(url.strip()):
            raise Suspended("OPENAI_BASE_URL must be an address like http://localhost:11434/v1")
        client = openai.OpenAI(
            # The SDK insists on a key, and local servers take any.
            api_key=key or "none",
            base_url=url and url.strip(),
            timeout=self._settings.llm_timeout_seconds,
            max_retries=0,
        )
        weakref.finalize(self, client.close)
        return client

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()

    def post(self, path: str, body: Mapping[str, Any], tokens: int) -> tuple[dict[str, Any], Usage]:
        """One quick retry is made here. Longer waits are the ledger's, and hold no thread."""
        retrying = Retrying(
            retry=retry_if_exception_type(_Dropped),
            stop=stop_after_attempt(2),
            wait=wait_random(0, 0.2),
            reraise=True,
        )
        reply = retrying(self._post_once, path, body, tokens)
        usage = _usage(reply.get("usage"), tokens)
        if self._gate:
            self._gate.settle(tokens, usage.tokens)
        return reply, usage

    def _post_once(self, path: str, body: Mapping[str, Any], tokens: int) -> dict[str, Any]:
        import openai

        client = self._client
        if self._gate and (wait := self._gate.admit(tokens)):
            raise RateLimited(wait)
        try:
            # The typed methods cost several times the CPU, and break on replies that we can read.
            text = client.post(path, body=body, cast_to=str)
        except openai.APITimeoutError:
            seconds = self._settings.llm_timeout_seconds
            raise ProviderError(f"the provider gave no answer in {seconds:g} s") from None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            raise _Dropped(
                f"cannot reach the provider at {client.base_url.host}: {cause}"
            ) from None
        except openai.APIStatusError as error:
            failure = self._classify(error)
            if self._gate and isinstance(failure, RateLimited):
                self._gate.hold(failure.seconds)
            raise failure from None
        try:
            reply = json.loads(text)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise ProviderError("the provider's answer is not a JSON object")
        if reply.get("error") and not (reply.get("choices") or reply.get("data")):
            # Gateways report a failure behind them with status 200.
            raise ProviderError(f"the provider reports an error: {self._detail(reply['error'])}")
        return reply

    def _detail(self, body: object) -> str:
        detail = (body.get("message") or body.get("detail")) if isinstance(body, dict) else body
        line = " ".join(clean(str(detail or "no reason given")).split())
        # A local server's key may be "x", which is no secret and is in many words.
        return (line.replace(self._key, "[key]") if len(self._key) >= 6 else line)[:300]

    def _classify(self, error: "openai.APIStatusError") -> ProviderError:
        status = error.status_code
        detail = self._detail(error.body)
        message = f"the provider answered {status}: {detail}"
        if status in (401, 403):
            return Suspended(f"the provider refused the key ({status}); check OPENAI_API_KEY")
        if status == 402 or _BILLING_CODES & {str(error.code), str(error.type)}:
            return Suspended(f"the provider's quota is spent ({error.code or status})")
        if status == 404 or error.code == "model_not_found":
            return Suspended(f"{message} (check the model's name and OPENAI_BASE_URL)")
        wait = _retry_after(error.response.headers)
        if status == 429 and "request too large" not in detail.lower():
            return RateLimited(_DEFAULT_WAIT_SECONDS if wait is None else wait)
        if status == 413 or (status <= 500 and _TOO_LONG.search(f"{error.code} {detail}")):
            return TooLong(message)
        if status == 503 and wait is not None:
            return RateLimited(wait)
        return (
            ProviderError(message) if status >= 500 or status in (408, 409) else Rejected(message)
        )


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_whole) and url.isprintable()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, read in (
        ("retry-after-ms", lambda value: float(value) / 1000),
        ("retry-after", float),
        ("retry-after", lambda value: parsedate_to_datetime(value).timestamp() - time.time()),
    ):
        with suppress(KeyError, ValueError, OverflowError):
            return min(_MAX_WAIT_SECONDS, max(0.05, read(headers[name])))
    return None


def _usage(reported: object, estimated: int) -> Usage:
    """Where a server reports no usage the estimate stands in, so that budgets still bind."""
    counts = reported if isinstance(reported, dict) else {}
    sent, received = counts.get("prompt_tokens"), counts.get("completion_tokens")
    return Usage(
        1,
        sent if isinstance(sent, int) and 0 <= sent < 10**9 else estimated,
        received if isinstance(received, int) and 0 <= received < 10**9 else 0,
    )
