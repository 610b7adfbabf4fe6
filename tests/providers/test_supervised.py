"""Whose fault a failed call is, and how many calls a server bears."""

import pytest

from epigraph.providers.base import Outage, ProviderError, Rejected, ServerError, Suspended
from epigraph.providers.concurrency import AdaptiveLimit
from epigraph.providers.supervised import SupervisedApi
from epigraph.settings import load_settings
from tests.support.provider import refusal


@pytest.mark.parametrize(
    ("status", "refused", "kind"),
    [
        (500, "", Outage),
        (500, "secret", ServerError),
        (403, "", Suspended),
        (403, "secret", Rejected),
    ],
)
def test_a_probe_tells_the_servers_fault_from_the_texts(provider, status, refused, kind):
    provider.intercept = lambda request: refusal(status) if refused in request.text else None
    api = SupervisedApi(load_settings(openai_base_url=provider.url), None, 4)
    turns = [("system", "Extract."), ("user", "An earlier secret"), ("user", "A secret")]
    body = {"messages": [{"role": role, "content": text} for role, text in turns]}
    with pytest.raises(ProviderError) as raised:
        api.post("/chat/completions", body, 7)
    api.close()

    assert type(raised.value) is kind
    assert ["secret" in str(call.body) for call in provider.chat_calls] == [True, False]


def answer(limit, calls, seconds):
    for flight in [limit.begin(0) for _ in range(calls)]:
        limit.answered(flight, seconds)
        limit.end(flight)


def test_the_limit_drops_to_what_was_served_and_climbs_while_calls_are_quick():
    limit = AdaptiveLimit(16, timeout_seconds=120)
    queued = [limit.begin(0) for _ in range(10)]
    answer(limit, 6, 100)
    assert all(limit.timed_out(flight) for flight in queued)
    for flight in queued:
        limit.end(flight)
    assert limit.limit == 3

    for _ in range(10):
        answer(limit, 3, 60)
    assert limit.limit == 3
    for _ in range(20):
        answer(limit, limit.limit, 5)
    assert limit.limit == 16


def test_one_call_that_hangs_among_many_lowers_nothing():
    limit = AdaptiveLimit(16, timeout_seconds=120)
    hanging = limit.begin(0)
    for _ in range(5):
        answer(limit, 15, 5)
    assert not limit.timed_out(hanging)
    assert limit.limit == 16
