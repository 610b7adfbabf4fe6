"""A worker's calls to a server. A failure counts against an episode only if the server works."""

import threading
import time
from typing import Any

from epigraph.providers.base import (
    Outage,
    Overloaded,
    ProviderError,
    RateLimited,
    Rejected,
    ServerError,
    Suspended,
    TimedOut,
    TooSlow,
    Usage,
)
from epigraph.providers.concurrency import AdaptiveLimit, Flight
from epigraph.providers.fallbacks import Body
from epigraph.providers.openai_api import Gate, OpenAIApi
from epigraph.settings import Settings

PROBE_TEXT = "Hello."
_CROWDED_SECONDS = 0.1


class SupervisedApi(OpenAIApi):
    """After a failure it probes: it sends the same request with none of the episode's text."""

    def __init__(self, settings: Settings, gate: Gate | None, max_calls: int) -> None:
        super().__init__(settings, gate)
        self.concurrency = AdaptiveLimit(max_calls, settings.llm_timeout_seconds)
        # When the latest call that was answered began.
        self._worked_at = 0.0
        self._probing = threading.Lock()
        self._probe_ended_at = 0.0
        self._probe_error: ProviderError | None = None

    def post(self, path: str, body: Body, tokens: int) -> tuple[dict[str, Any], Usage]:
        flight = self.concurrency.begin(time.monotonic())
        try:
            answer = super().post(path, body, tokens)
        except ServerError as error:
            raise self._diagnose(error, flight, path, body) from None
        except Suspended as error:
            # A firewall or a guardrail may forbid one text, in the words used for a bad key.
            if error.refusal and error.refusal.status == 403 and not self._probe(error, path, body):
                rejected = Rejected(f"the provider answered 403: {error.refusal.reason}")
                rejected.usage = error.usage
                raise rejected from None
            raise
        finally:
            self.concurrency.end(flight)
        self.concurrency.answered(flight, time.monotonic())
        self._worked_at = max(self._worked_at, flight.began_at)
        return answer

    def _diagnose(self, error: ServerError, flight: Flight, path: str, body: Body) -> ProviderError:
        limit = self.concurrency
        is_crowded = (isinstance(error, TimedOut) and limit.timed_out(flight)) or (
            isinstance(error, Overloaded) and limit.turned_away(flight)
        )
        # A probe would only join the queue. Calls that are turned away end up alone, and probe.
        is_alive = is_crowded and (limit.answers_during(flight) or isinstance(error, Overloaded))
        verdict: ProviderError = error
        if not is_alive and (cause := self._probe(error, path, body)):
            is_failing = isinstance(cause, ServerError)
            return Outage(f"the model server is down: {cause}") if is_failing else cause
        if is_crowded:
            message = f"{error}; now making {limit.limit} call(s) at once"
            verdict = RateLimited(_CROWDED_SECONDS, message)
        elif isinstance(error, TimedOut) and len(body.get("input", ())) > 1:
            verdict = TooSlow(str(error))
        verdict.usage = error.usage
        return verdict

    def _probe(self, error: ProviderError, path: str, body: Body) -> ProviderError | None:
        """Why the server does not work, or None if it does. Calls that fail together share one."""
        failed_at = time.monotonic()
        with self._probing:
            if max(self._probe_ended_at, self._worked_at) < failed_at:
                self._probe_error = None
                try:
                    error.usage += super().post(path, _without_text(body), 1)[1]
                except (ServerError, Suspended, RateLimited) as cause:
                    self._probe_error = cause
                except ProviderError:
                    pass  # It has read the probe and turned it down, so it is working.
                self._probe_ended_at = time.monotonic()
            return None if self._worked_at >= failed_at else self._probe_error


def _without_text(body: Body) -> Body:
    if "input" in body:
        return {**body, "input": [PROBE_TEXT]}
    system = [each for each in body["messages"][:1] if each.get("role") == "system"]
    return {**body, "messages": [*system, {"role": "user", "content": PROBE_TEXT}]}
