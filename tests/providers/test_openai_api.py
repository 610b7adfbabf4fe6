"""Each way in which a call fails is sorted by what should happen next."""

import json
import threading
import time
from unittest import mock

import pytest

from epigraph.providers.base import (
    Overloaded,
    ProviderError,
    RateLimited,
    Rejected,
    ServerError,
    Suspended,
    TimedOut,
    TooLong,
    Usage,
)
from epigraph.providers.openai_api import OpenAIApi
from epigraph.settings import load_settings
from tests.support.provider import KEY, Response, refusal


def post(api):
    return api.post(
        "/chat/completions", {"model": "tiny-1", "messages": [{"content": "Hello"}]}, tokens=7
    )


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
        (refusal(504, "The request took too long"), ServerError, "504"),
        (refusal(500), ServerError, "500"),
        (refusal(408), ServerError, "408"),
        (Response({"detail": "Not ready"}, 503), ServerError, "Not ready"),
        (Response("<h1>Bad gateway</h1>" * 500, 502), ServerError, "Bad gateway"),
        (Response("<html>Sign in</html>"), ServerError, "not a JSON object"),
        (Response("[" * 100_000), ServerError, "not a JSON object"),
        (refusal(200, "Upstream is down"), ServerError, "Upstream is down"),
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


def gemini(status, message, name):
    return Response([{"error": {"code": status, "message": message, "status": name}}], status)


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (
            refusal(403, "Project `p` does not have access to model `m`", "model_not_found"),
            Suspended,
            "does not serve tiny-1",
        ),
        (refusal(429, "Your account is not active", "billing_not_active"), Suspended, "not active"),
        (
            refusal(403, 'm requires moderation on OpenAI. Your input was flagged for "x".', 403),
            Rejected,
            "was flagged",
        ),
        (
            gemini(400, "API key not valid. Please pass a valid API key.", "INVALID_ARGUMENT"),
            Suspended,
            "OPENAI_API_KEY (400: API key not valid",
        ),
        (
            refusal(400, "Your credit balance is too low to access the Anthropic API."),
            Suspended,
            "credit balance",
        ),
        (refusal(400, "You have reached your specified API usage limits."), Suspended, "quota"),
        (refusal(400, "Bad input: API key not valid, she wrote"), Rejected, "she wrote"),
        (
            gemini(429, "Check your plan and billing details. Please retry in 34.5s.", "EXHAUSTED"),
            RateLimited,
            "34.5 s for the provider's rate limit (429: Check your plan",
        ),
        (refusal(429, retry_after=86400), RateLimited, "3600.0 s"),
        (refusal(503, "server busy, please try again."), Overloaded, "server busy"),
        (refusal(200, "Insufficient credits", 402), Suspended, "Insufficient credits"),
        (
            Response({"error": {"message": "Failed", "metadata": {"raw": "prompt too long"}}}, 400),
            TooLong,
            "Failed: prompt too long",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_is_sorted_by_its_meaning_and_keeps_its_reason(
    make_api, provider, response, kind, words
):
    provider.intercept = lambda request: response
    error = failure(make_api())
    assert type(error) is kind
    assert words in str(error)


SCHEMA = {"type": "object", "properties": {"pattern": {"type": "array", "maxItems": 500}}}
WITH_SCHEMA = {
    "messages": [{"role": "system", "content": "Extract."}],
    "response_format": {"type": "json_schema", "json_schema": {"name": "E", "schema": SCHEMA}},
}


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        (
            '"store": false',
            'Invalid JSON payload received. Unknown name "store": Cannot find field.',
        ),
        ("maxItems", "The schema produces a constraint that has too many states for serving."),
        ("maxItems", "Request contains an invalid argument."),
        ("maxItems", "The provided JSON schema contains features not supported by xgrammar."),
        ("json_schema", "This response_format type is unavailable now"),
    ],
)
def test_a_part_that_the_server_refuses_is_left_out_from_then_on(make_api, provider, part, reason):
    provider.intercept = lambda r: refusal(400, reason) if part in json.dumps(r.body) else None
    api = make_api()
    for _ in range(3):
        api.post("/chat/completions", WITH_SCHEMA, 7)

    sent = [json.dumps(call.body) for call in provider.chat_calls]
    assert [part in each for each in sent] == [True, False, False, False]
    assert "pattern" in sent[-1]


def test_a_fallback_that_does_not_help_is_not_kept(make_api, provider):
    api = make_api()
    provider.intercept = lambda request: refusal(400, "Request contains an invalid argument.")
    with pytest.raises(Rejected):
        api.post("/chat/completions", WITH_SCHEMA, 7)
    provider.intercept = None
    api.post("/chat/completions", WITH_SCHEMA, 7)
    assert provider.chat_calls[-1].body == WITH_SCHEMA | {"store": False}


@pytest.mark.parametrize(("status", "kind"), [(200, TimedOut), (500, ServerError)])
def test_a_reply_that_drips_white_space_is_cut_off(make_api, provider, status, kind):
    def drip():
        while True:
            time.sleep(0.02)
            yield " "

    provider.intercept = lambda request: Response(drip(), status)
    assert type(failure(make_api(llm_timeout_seconds=0.2))) is kind


def test_an_empty_base_url_is_no_url(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    api = OpenAIApi(load_settings(openai_api_key=KEY))
    assert api._client.base_url.host == "api.openai.com"
    api.close()
