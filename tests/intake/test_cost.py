"""Cached tokens, and money where prices are given."""

import json

import pytest

from epigraph.intake.cost import cost_of
from epigraph.providers.base import Usage
from epigraph.providers.openai_api import read_usage
from epigraph.settings import load_settings
from epigraph.storage.results import Spending

PRICES = {"input_price": 2, "cached_input_price": 0.5, "output_price": 10, "embedding_price": 0.1}
MILLION = 1_000_000


@pytest.mark.parametrize(
    ("prices", "cost"),
    [
        ({}, None),
        (PRICES, (2 * 2 + 2 * 0.5 + 2 * 10) * 0.75 + 0.1),
        (PRICES | {"batch_discount": 0}, 2 * 2 + 2 * 0.5 + 2 * 10 + 0.1),
        ({"input_price": 2}, 4 * 2 * 0.75),
    ],
)
def test_cached_and_batched_tokens_have_their_own_prices(prices, cost):
    half_batched = Spending(2, *(MILLION * count for count in (4, 2, 1, 2, 2, 1, 1)))
    assert cost_of(half_batched, load_settings(**prices)) == pytest.approx(cost)


@pytest.mark.parametrize(
    ("details", "cached"),
    [({"cached_tokens": 64}, 64), ({"cached_tokens": 999}, 100), ({}, 0), (None, 0), ("all", 0)],
)
def test_cached_tokens_are_a_part_of_the_input(details, cached):
    reported = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": details}
    assert read_usage(reported, 7) == Usage(1, 100, 20, cached)


def test_an_import_shows_its_cached_tokens_and_its_cost(memory, provider, tmp_path):
    def cached(request):
        response = provider.usual_answer(request)
        response.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 60}
        return response

    provider.intercept = cached
    file = tmp_path / "note.jsonl"
    file.write_text(json.dumps({"id": "a", "content": "Dana Whitfield likes tea."}))
    prices = {"EPIGRAPH_INPUT_PRICE": "10000", "EPIGRAPH_CACHED_INPUT_PRICE": "1000"}

    assert "That would cost about " in memory.cli("ingest", file, "--dry-run", env=prices).stdout
    summary = memory.json("ingest", file)

    assert (summary["usage"]["cached_tokens"], summary["cost"]) == (60, None)
    assert memory.client.episode("a")["usage"]["cached_tokens"] == 60
    for command in (["status"], ["imports", "show", summary["import"]]):
        shown = memory.cli(*command, env=prices).stdout
        assert "100 in (60 cached) and 20 out" in shown
        assert "Cost: 0.4600." in shown
