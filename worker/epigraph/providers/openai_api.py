"""Calls to OpenAI or a compatible server."""

import json
import weakref
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_random

from epigraph.providers.base import (
    ProviderError,
    RateLimited,
    Rejected,
    ServerError,
    Suspended,
    TimedOut,
    TooLong,
    Usage,
)
from epigraph.providers.deadline import Deadline, watch_response
from epigraph.providers.fallbacks import FALLBACKS, Body, Fallback, fallback_for
from epigraph.providers.refusals import error_for, read_refusal
from epigraph.settings import Settings

if TYPE_CHECKING:
    import openai

_OPENAI_URL = "https://api.openai.com/v1"
_CONNECT_SECONDS = 5.0


class Gate(Protocol):
    """Decides when a request may go."""

    def admit(self, tokens: int) -> float:
        """0 if it may go now, else the seconds after which to ask again."""

    def settle(self, estimated: int, used: int) -> None: ...

    def hold(self, seconds: float) -> None: ...


class _Dropped(ServerError):
    """The connection failed, often only because it had lain idle."""


class OpenAIApi:
    def __init__(self, settings: Settings, gate: Gate | None = None) -> None:
        self.settings = settings
        self._gate = gate
        key = settings.openai_api_key
        self._key = key.get_secret_value().strip() if key else ""
        # Those that this server has turned out to need.
        self.fallbacks: frozenset[Fallback] = frozenset()

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        key, url = self._key, (self.settings.openai_base_url or "").strip()
        if not key and not url:
            raise Suspended("the openai provider needs OPENAI_API_KEY or OPENAI_BASE_URL")
        if not (key.isascii() and key.isprintable()):
            raise Suspended("OPENAI_API_KEY holds a character that no key has")
        if url and not _is_web_address(url):
            raise Suspended("OPENAI_BASE_URL must be an address like http://localhost:11434/v1")
        seconds = self.settings.llm_timeout_seconds
        client = openai.OpenAI(
            # The SDK insists on a key, and local servers take any.
            api_key=key or "none",
            # Given None, the SDK reads OPENAI_BASE_URL itself, even an empty one.
            base_url=url or _OPENAI_URL,
            timeout=openai.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [watch_response]}),
            max_retries=0,
        )
        weakref.finalize(self, client.close)
        return client

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()

    def as_sent(self, body: Body) -> Body:
        """The request in the form that this server is known to take."""
        if "messages" in body:
            body = {**body, "store": False}
        for known in filter(self.fallbacks.__contains__, FALLBACKS):
            body = known.simplify(body)
        return body

    def post(self, path: str, body: Body, tokens: int) -> tuple[dict[str, Any], Usage]:
        """A request that the server refuses for its form is sent again in a plainer one."""
        body = self.as_sent(body)
        tried: list[Fallback] = []
        while True:
            try:
                reply = self._post_with_retry(path, body, tokens)
                break
            except (Rejected, TooLong, ServerError) as error:
                is_mendable = error.refusal and error.refusal.status in (400, 422, 500)
                found = error.refusal and is_mendable and fallback_for(error.refusal.body, body)
                if not found:
                    raise
                tried.append(found)
                body = found.simplify(body)
        # A fallback is kept only once it has helped.
        self.fallbacks |= set(tried)
        usage = read_usage(reply.get("usage"), tokens)
        if self._gate:
            self._gate.settle(tokens, usage.tokens)
        return reply, usage

    def _post_with_retry(self, path: str, body: Body, tokens: int) -> dict[str, Any]:
        """One quick retry is made here. Longer waits are the ledger's, and hold no thread."""
        retrying = Retrying(
            retry=retry_if_exception_type(_Dropped),
            stop=stop_after_attempt(2),
            wait=wait_random(0, 0.2),
            reraise=True,
        )
        return retrying(self._post_once, path, body, tokens)

    def _post_once(self, path: str, body: Body, tokens: int) -> dict[str, Any]:
        import openai

        client, seconds = self._client, self.settings.llm_timeout_seconds
        if self._gate and (wait := self._gate.admit(tokens)):
            raise RateLimited(wait)
        timed_out = TimedOut(f"the provider gave no answer in {seconds:g} s")
        try:
            with Deadline(seconds) as deadline:
                # The typed methods cost several times the CPU, and break on replies we can read.
                text = client.post(path, body=body, cast_to=str)
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            is_late = isinstance(error, openai.APITimeoutError)
            if deadline.was_exceeded or (is_late and type(cause).__name__ != "ConnectTimeout"):
                raise timed_out from None
            host = client.base_url.host
            raise _Dropped(f"cannot reach the provider at {host}: {cause}") from None
        except openai.APIStatusError as error:
            response = error.response
            said = json.dumps(error.body) if isinstance(error.body, dict | list) else error.body
            raise self._refused(body, response.status_code, said, response.headers) from None
        try:
            reply = json.loads(text)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            # A body with no stated length ends without an error when it is cut off.
            unreadable = ServerError("the provider's answer is not a JSON object")
            raise timed_out if deadline.was_exceeded else unreadable
        if reply.get("error") and not (reply.get("choices") or reply.get("data")):
            raise self._refused(body, 200, text, {})
        return reply

    def _refused(self, body: Body, status: int, said: object, headers: Any) -> ProviderError:
        refusal = read_refusal(status, str(said or ""), headers, self._key)
        error = error_for(refusal, body.get("model"), len(body.get("input", ())))
        if self._gate and isinstance(error, RateLimited):
            self._gate.hold(error.seconds)
        return error


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_whole) and url.isprintable()


def read_usage(reported: object, estimated: int) -> Usage:
    """Where a server reports no usage the estimate stands in, so that budgets still bind."""
    counts = reported if isinstance(reported, dict) else {}
    sent = _count(counts.get("prompt_tokens"), estimated)
    details = counts.get("prompt_tokens_details")
    cached = _count(details.get("cached_tokens"), 0) if isinstance(details, dict) else 0
    return Usage(1, sent, _count(counts.get("completion_tokens"), 0), min(cached, sent))


def _count(reported: object, otherwise: int) -> int:
    return reported if isinstance(reported, int) and 0 <= reported < 10**9 else otherwise
