"""Each way in which a call fails is sorted by what should happen next."""

import threading
from unittest import mock

import pytest

from epigraph.providers.base import ProviderError, RateLimited, Rejected, Suspended, TooLong, Usage
from tests.support.provider import KEY, Response, refusal


def post(api):
    return api.post("/chat/completions", {"messages": [{"content": "Hello"}]}, tokens=7)


def failure(api):
    with pytest.raises(ProviderError) as raised:
        post(api)
    return raised.value


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (refusal(400, "Unknown\nparameter \0"), Rejected, "400: Unknown parameter �"),
        (refusal(422, code=["odd"]), Rejected, "422"),
        (refusal(400, f"{KEY} is odd"), Rejected, "[key] is odd"),
        (refusal(401, f"Wrong key {KEY}"), Suspended, "OPENAI_API_KEY"),
        (refusal(403), Suspended, "OPENAI_API_KEY"),
        (refusal(402), Suspended, "quota"),
        (refusal(429, code="insufficient_quota"), Suspended, "quota"),
        (refusal(429, code="credit_balance_exhausted"), Suspended, "quota"),
        (refusal(404), Suspended, "model's name"),
        (refusal(400, code="model_not_found"), Suspended, "model's name"),
        (refusal(429, code="rate_limit_exceeded"), RateLimited, "2.0 s"),
        (refusal(429, retry_after=5), RateLimited, "5.0 s"),
        (refusal(429, retry_after=5, retry_after_ms=300), RateLimited, "0.3 s"),
        (refusal(429, retry_after="Fri, 01 Jan 2900 00:00:00 GMT"), RateLimited, "3600.0 s"),
        (refusal(429, retry_after="soon"), RateLimited, "2.0 s"),
        (refusal(503, retry_after=9), RateLimited, "9.0 s"),
        (refusal(429, "Request too large for this model"), TooLong, "too large"),
        (refusal(400, code="context_length_exceeded"), TooLong, "400"),
        (refusal(413), TooLong, "413"),
        (refusal(500, "input is too large to process"), TooLong, "500"),
        (refusal(504, "The request took too long"), ProviderError, "504"),
        (refusal(500), ProviderError, "500"),
        (refusal(408), ProviderError, "408"),
        (Response({"detail": "Not ready"}, 503), ProviderError, "Not ready"),
        (Response("<h1>Bad gateway</h1>" * 500, 502), ProviderError, "Bad gateway"),
        (Response("<html>Sign in</html>"), ProviderError, "not a JSON object"),
        (Response("[" * 100_000), ProviderError, "not a JSON object"),
        (refusal(200, "Upstream is down"), ProviderError, "Upstream is down"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_costs_one_request_and_is_one_line(make_api, provider, response, kind, words):
    provider.intercept = lambda request: response
    error = failure(make_api())
    assert type(error) is kind
    assert words in str(error)
    assert str(error).isprintable() and len(str(error)) < 400 and KEY not in str(error)
    assert len(provider.chat_calls) == 1


@pytest.mark.parametrize("drops", [1, 2])
def test_a_dropped_connection_is_tried_once_more(make_api, provider, drops):
    def drop(request):
        if len(provider.chat_calls) <= drops:
            raise ConnectionError

    provider.intercept = drop
    if drops == 1:
        assert post(make_api())[1] == Usage(1, 100, 20)
    else:
        assert "cannot reach the provider at 127.0.0.1" in str(failure(make_api()))
    assert len(provider.chat_calls) == 2


def test_a_provider_that_hangs_is_given_up(make_api, provider):
    released = threading.Event()
    provider.intercept = lambda request: released.wait() and None
    try:
        assert "no answer in 0.2 s" in str(failure(make_api(llm_timeout_seconds=0.2)))
    finally:
        released.set()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"openai_api_key": None, "openai_base_url": None}, "needs OPENAI_API_KEY"),
        ({"openai_api_key": "sk-“pasted”"}, "OPENAI_API_KEY holds"),
        ({"openai_base_url": "127.0.0.1/v1"}, "OPENAI_BASE_URL must"),
        ({"openai_base_url": "http://127.0.0.1:port/v1"}, "OPENAI_BASE_URL must"),
    ],
)
def test_bad_settings_are_named_before_any_request(make_api, settings, words):
    error = failure(make_api(**settings))
    assert isinstance(error, Suspended) and words in str(error)


@pytest.mark.parametrize("key", [None, f"{KEY}\n"])
def test_no_key_or_one_read_from_a_file_works(make_api, key):
    assert post(make_api(openai_api_key=key))[1].calls == 1


@pytest.mark.parametrize(
    "usage", [None, "many", {"prompt_tokens": -1, "completion_tokens": 10**12}]
)
def test_the_estimate_stands_in_for_usage_that_is_not_reported(make_api, provider, usage):
    provider.intercept = lambda request: Response({"choices": [], "usage": usage})
    assert post(make_api())[1] == Usage(1, 7, 0)


def test_the_gate_is_asked_first_and_told_what_happened(make_api, provider):
    gate = mock.Mock(**{"admit.side_effect": [3.0, 0, 0]})
    api = make_api(gate)
    assert (failure(api).seconds, provider.chat_calls) == (3.0, [])
    post(api)
    gate.settle.assert_called_once_with(7, 120)
    provider.intercept = lambda request: refusal(429, retry_after=5)
    failure(api)
    gate.hold.assert_called_once_with(5.0)
