from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epigraph.model.chunks import Turn
from epigraph.model.text import estimate_tokens
from epigraph.search.rules.packing import FactLine, pack
from epigraph.search.rules.passages import FoundChunk, Statement, add_passages, passage_stating
from epigraph.search.rules.small_talk import is_small_talk
from epigraph.search.rules.words import TermFinder

AT = datetime(2024, 3, 4, tzinfo=UTC)
KILN = TermFinder([("kiln",)], "kiln")


def passages_of(*lines):
    chunk = FoundChunk(1, 0, 1, 1, "chat", None, "t", AT)
    add_passages(chunk, [Turn("\n".join(lines), AT)])
    for each in chunk.passages:
        each.score = 1.0
    return chunk.passages


@pytest.mark.parametrize(
    "text", ["Hey Mel!", "Thanks so much, Ana.", "How are you?", "Good to hear from you!", "👍"]
)
def test_greetings_are_small_talk(text):
    assert is_small_talk(text, frozenset({"melanie", "ana"}))


@pytest.mark.parametrize("text", ["No.", "Not great.", "Tom.", "I did.", "Hi, I moved.", "Ok, 5."])
def test_short_statements_are_not(text):
    assert not is_small_talk(text, frozenset({"melanie", "ana"}))


@pytest.mark.parametrize("reply", ["Yes!", "Great, thanks.", "No, not since May."])
def test_a_question_comes_with_its_answer_or_not_at_all(reply):
    asked, *_ = passages_of("Ana: Hi! Is the kiln working?", f"Luis: {reply}", "Ana: Bye!")
    expected = f"Quotes:\n[2024-03-04] Ana: Is the kiln working?\nLuis: {reply}"
    assert pack([], [], [asked], {}, KILN, 100).text == expected
    assert pack([], [], [asked], {}, KILN, estimate_tokens(expected) - 1).text == ""


def test_a_tight_budget_keeps_what_is_told_and_a_wide_one_the_whole_message():
    said = "The kiln cracked. You must be tired. A new one costs 900."
    passages = passages_of(f"Ana: Hello! {said}", "Ana: Bye!")
    assert pack([], [], passages, {}, KILN, 100).text == f"Quotes:\n[2024-03-04] Ana: {said}"
    assert pack([], [], passages, {}, KILN, 18).text.endswith("cracked. ... A new one costs 900.")


def test_ties_take_no_other_facts_place():
    ties = [FactLine(f"Ana wrote to Person {n}", ["mail"], 1.0, "tie") for n in range(30)]
    job = FactLine("Ana works at Kiln Row", ["job"], 0.1, "state")
    assert pack([], [*ties, job], [], {}, KILN, 12).episodes == ["job"]
    assert pack([], [*ties, job], [], {}, KILN, 1000).text.count("wrote to") == 2


def test_a_supplied_fact_is_quoted_only_by_text_that_holds_its_target():
    passages = passages_of("Ana: I hold 200 shares.", "Luis: 350 shares?", "Ana: Nice weather.")
    assert passage_stating(Statement(None, None, "Ana owns", "200 shares"), passages) is passages[0]
    assert passage_stating(Statement(None, None, "Ana owns", "350 shares"), passages) is None


TEXTS = st.lists(st.text() | st.text("kiln é茶🙂 .?\n", min_size=30), max_size=6)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(TEXTS, TEXTS, st.integers(1, 90))
def test_no_context_passes_its_budget(said, stated, budget):
    passages = passages_of(*(f"{'AB'[n % 2]}ë: {text}" for n, text in enumerate(said)))
    facts = [FactLine(text, ["id"], 1.0, "state") for text in stated]
    notes = {each: ["[later withdrawn]"] for each in passages[::2]}
    assert estimate_tokens(pack(facts[:1], facts, passages, notes, KILN, budget).text) <= budget
