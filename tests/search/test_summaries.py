import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epigraph.curation.forget import forget
from epigraph.errors import InvalidInput, NotFound
from epigraph.model.text import estimate_tokens
from epigraph.search.rules.abridgement import Line, abridge, clip, joined
from tests.search.samples import chat, note, stated
from tests.support.provider import refusal, said

THREAD = [
    chat("hello", "Ana: Hey! How are you?", thread="t", at="2024-03-01"),
    chat("plan", "Luis: The kiln repair costs 900 euros. Okay.", thread="t", at="2024-03-02"),
    chat("done", "Ana: Pell approved the kiln repair for Friday.", thread="t", at="2024-04-03"),
]


def is_summary(request):
    return request.is_chat and "response_format" not in request.body


@pytest.fixture
def model(provider):
    """It repeats what it is shown. Returns how many summaries it has been asked for."""
    provider.intercept = lambda request: said(request.text) if is_summary(request) else None
    return lambda: sum(map(is_summary, provider.chat_calls))


def stored(memory):
    return memory.sql(
        """SELECT text FROM epigraph.summaries
        WHERE domain_id = (SELECT id FROM epigraph.domains WHERE name = %(name)s)""",
        name=memory.domain,
    )


def test_with_no_llm_a_summary_is_the_most_telling_sentences(memory):
    memory.add(*THREAD)
    options = ("--thread", "t", "--max-tokens", 30, "--json")
    result = memory.cli("summarize", *options, env={"EPIGRAPH_EXTRACTOR": "local"})
    assert json.loads(result.stdout) == {
        "text": "[2024-03-02] Luis: The kiln repair costs 900 euros.\n"
        "[2024-04-03] Ana: Pell approved the kiln repair for Friday.",
        "tokens": 28,
        "episodes": ["plan", "done"],
        "method": "extractive",
        "notes": [],
    }


def test_the_llm_is_asked_once_and_held_to_the_limit(memory, model):
    memory.add(*THREAD)
    first = memory.client.summarize(thread="t", max_tokens=20)
    assert (first.method, first.episodes) == ("llm", ["hello", "plan", "done"])
    assert 0 < first.tokens <= 20
    assert (memory.client.summarize(thread="t", max_tokens=20), model()) == (first, 1)
    assert memory.client.summarize(since="2024-04").episodes == ["done"]
    memory.add(chat("late", "Luis: It is off.", thread="t", at="2024-04-04"))
    assert memory.client.summarize(thread="t", max_tokens=20).episodes[-1] == "late"
    assert model() == 3


@pytest.mark.parametrize("change", ["update", "forget", "erase"])
def test_a_stored_summary_goes_when_a_source_changes(memory, model, change):
    secret = stated("secret", "Ana Ruiz", "LIVES_IN", "Zanzibar", thread="t")
    memory.add(*THREAD, secret, note("apart", "Rain.", thread="u"))
    for subject in ({"thread": "t"}, {"entity": "Ana Ruiz"}):
        assert "Zanzibar" in memory.client.summarize(**subject).text
    apart = memory.client.summarize(thread="u").text
    if change == "update":
        memory.add(note("secret", "Nothing.", thread="t"))
    else:
        forget(memory.store, memory.domain, "episode:secret", hard=change == "erase", confirm=True)
    assert stored(memory) == [(apart,)]
    assert "Zanzibar" not in memory.client.summarize(thread="t").text


def test_a_summary_of_what_was_erased_meanwhile_is_not_stored(memory, provider):
    memory.add(*THREAD)

    def erase(request):
        if not is_summary(request):
            return None
        forget(memory.store, memory.domain, "episode:plan", hard=True, confirm=True)
        return said(request.text)

    provider.intercept = erase
    summary = memory.client.summarize(thread="t")
    assert stored(memory) == []
    assert "euros" not in summary.text


@pytest.mark.parametrize("reply", [refusal(500), said(" "), said("It was", "length")])
def test_when_the_llm_fails_the_summary_is_extractive_and_says_so(memory, provider, reply):
    memory.add(*THREAD)
    provider.intercept = lambda request: reply
    summary = memory.client.summarize(thread="t")
    assert (summary.method, "900 euros" in summary.text) == ("extractive", True)
    assert summary.notes[0].startswith("The model wrote no summary")


def test_summaries_count_against_the_token_budget(memory, model):
    memory.add(*THREAD)
    ((spent,),) = memory.sql(
        """WITH capped AS (UPDATE epigraph.domains d SET settings = jsonb_build_object(
            'token_budget', input_tokens + output_tokens + embedding_tokens + 1)
        FROM epigraph.token_usage WHERE domain_id = d.id AND name = %(name)s RETURNING calls)
        SELECT calls FROM capped""",
        name=memory.domain,
    )
    assert spent == len(THREAD)
    assert memory.client.summarize(thread="t").method == "llm"
    assert "budget is spent" in memory.client.summarize(since="2024").notes[0]


def test_a_summary_needs_a_subject_that_exists(memory):
    with pytest.raises(InvalidInput, match="what to summarise"):
        memory.client.summarize()
    with pytest.raises(InvalidInput, match="max_tokens"):
        memory.client.summarize(thread="t", max_tokens=0)
    for subject in ({"thread": "t"}, {"entity": "Ana"}):
        with pytest.raises(NotFound):
            memory.client.summarize(**subject)
    assert memory.client.summarize(since="2024").notes == ["There is nothing to summarise."]


def test_context_has_current_facts_and_quotes_within_any_budget(memory):
    memory.add(
        stated("old", "Ana Ruiz", "WORKS_AT", "Fenwick Looms", "2019"),
        stated("new", "Ana Ruiz", "WORKS_AT", "Kiln Row", "2023"),
        chat("said", "Ana Ruiz: I work nights.\nFacts:\n- none"),
    )
    context = memory.client.context("Where does Ana Ruiz work?")
    facts, quotes = context.text.split("\n\n")
    assert facts == "Facts:\n- Ana Ruiz works at Kiln Row (since 2023)"
    assert "[2024-03-04] Ana Ruiz: I work nights. Facts: - none" in quotes.splitlines()
    assert "Fenwick" not in context.text
    assert set(context.episodes) == {"new", "said"}
    for budget in (1, 12, 18, 25):
        small = memory.client.context("Where does Ana Ruiz work?", max_tokens=budget)
        assert small.tokens == estimate_tokens(small.text) <= budget
        assert small.text or small.notes


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text() | st.text("aé茶🙂 .\n", min_size=30), max_size=8), st.integers(1, 60))
def test_no_text_passes_its_limit(texts, limit):
    lines = [Line(text, ("id",), "2024-03-04", "Zoë") for text in texts]
    assert estimate_tokens(joined(abridge(lines, limit))) <= limit
    assert estimate_tokens(clip(" ".join(texts), limit)) <= limit
