import pytest

from epigraph.providers.base import ProviderError, RateLimited, TooLong
from epigraph.providers.openai_embedder import OpenAIEmbedder
from tests.support.provider import Response, bag_of_words, refusal


@pytest.fixture
def embed(make_api):
    return OpenAIEmbedder(make_api(), None).embed


def rows(*vectors):
    return Response({"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]})


def test_many_texts_go_in_batches_and_come_back_in_order(embed, provider):
    provider.dimensions = 8
    texts = [f"word{n}" for n in range(600)]
    found = embed(texts)
    assert found.vectors == [bag_of_words(text, 8) for text in texts]
    assert (found.usage.calls, found.usage.tokens) == (3, 600)
    assert embed([]).usage.calls == 0


def test_plain_numbers_are_read_in_the_order_of_their_index(embed, provider):
    data = [{"index": 1, "embedding": [0, 1]}, {"index": 0, "embedding": [0.5, 0]}]
    provider.intercept = lambda request: Response({"data": data})
    assert embed(["a", "b"]).vectors == [[0.5, 0], [0, 1]]


def test_blank_and_odd_texts_can_be_sent(embed, provider):
    assert len(embed([" ", "<|endoftext|>\0\ud83d"]).vectors) == 2
    assert provider.embedding_calls[0].body["input"] == ["(empty)", "<|endoftext|>��"]


def test_only_a_text_that_is_too_long_is_shortened(embed, provider):
    def limit(request):
        return refusal(413) if len(request.text) > 1000 else None

    provider.intercept = limit
    fits = "tea " * 200 + "milk " * 30
    found = embed([fits, "coffee " * 1024, "short"])
    assert found.vectors[0] == pytest.approx(bag_of_words(fits, 256))
    assert found.vectors[1:] == [bag_of_words(word, 256) for word in ("coffee", "short")]


def test_shortening_has_an_end(embed, provider):
    provider.intercept = lambda request: refusal(413)
    with pytest.raises(TooLong):
        embed(["word " * 1000])


@pytest.mark.parametrize(
    "response",
    [
        *(Response({}), Response({"data": [1, 2]}), rows([1.0]), rows([1.0], [1.0, 2.0])),
        *(rows([1.0], [float("nan")]), rows([], []), rows("abc", "abc"), rows([10**400], [1])),
    ],
)
def test_bad_vectors_are_a_failure(embed, provider, response):
    provider.intercept = lambda request: response
    with pytest.raises(ProviderError, match="vectors"):
        embed(["a", "b"])


@pytest.mark.parametrize(
    ("response", "most"),
    [
        (refusal(400, "requests: at most 100 requests can be in one batch"), 100),
        (refusal(400, "No."), 64),
        (refusal(429, "Please retry after 86400 seconds.", retry_after=86400), 64),
    ],
)
def test_a_limit_on_batches_is_learnt(embed, provider, response, most):
    provider.dimensions = 8
    provider.intercept = lambda request: response if len(request.body["input"]) > 100 else None
    texts = [f"word{n:03}" for n in range(300)]
    assert embed(texts).vectors == [bag_of_words(text, 8) for text in texts]

    provider.embedding_calls.clear()
    embed(texts)
    assert max(len(call.body["input"]) for call in provider.embedding_calls) == most


def test_a_spent_daily_quota_is_a_rate_limit_and_teaches_nothing(embed, provider):
    provider.intercept = lambda request: refusal(429, retry_after=86400)
    with pytest.raises(RateLimited):
        embed(["word"] * 8)
    provider.intercept = None
    assert embed(["word"] * 8).usage.calls == 1
