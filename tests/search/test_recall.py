"""What a context and a hit hold for real conversations."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event

from epigraph.search import counts
from epigraph.search.context import context_for
from tests.search.samples import chat, hits, ids, note, stated
from tests.support.talks import ANA, said, tell


def context(memory, question, **options):
    return context_for(memory.store, memory.domain, question, **options).text


def add_chat(memory, lines, unit):
    """As one episode, or as a thread with an episode a message."""
    turns = [chat(f"t{n}", line, thread="t") for n, line in enumerate(lines)]
    tell(memory, *(turns if unit == "turn" else [chat("all", *lines)]))


@pytest.mark.parametrize("unit", ["turn", "sitting"])
def test_an_answer_is_quoted_beside_its_question_and_greetings_are_not(stepped, unit):
    lines = [
        "Ana: Hi there!",
        "assistant: Hello Ana! What's your husband's name?",
        "Ana: Tom.",
        "assistant: Thanks!",
        "Ana: My husband builds boats.",
    ]
    add_chat(stepped, lines, unit)
    assert context(stepped, "What is Ana's husband called?").splitlines() == [
        "Quotes:",
        "[2024-03-04] assistant: What's your husband's name?",
        "Ana: Tom.",
        "[2024-03-04] Ana: My husband builds boats.",
    ]


@pytest.mark.parametrize("unit", ["turn", "sitting"])
def test_quotation_marks_and_hyphens_are_only_text_in_a_question(stepped, unit):
    add_chat(stepped, ['Luis: Have you read "Salt Roads"?', "Ana: It dragged, frankly."], unit)
    for question in ('What did she think of "Salt Roads"?', "Salt Roads -frankly"):
        assert "Ana: It dragged, frankly." in context(stepped, question)


def test_a_quote_that_was_overturned_says_so(stepped):
    job, firm = ("I", "WORKS_AT", "Stripe"), [("Stripe", "Company")]
    over = (*job, {"ended": True, "invalid_at": "2024-05", "message": 2})
    reply = said("b", ANA, "No, not since May.", over, entities=firm, at="2024-08-01")
    reply["messages"].insert(0, {"role": "assistant", "content": "Still at Stripe?"})
    tell(stepped, said("a", ANA, "I work at Stripe.", job, entities=firm), reply)
    assert [fact[-1] for fact in stepped.facts()] == ["2024-05"]
    assert context(stepped, "Does Ana work at Stripe?").splitlines() == [
        "Quotes:",
        "[2024-03-01] Ana Holt: I work at Stripe. [no longer true, ended 2024-05]",
        "[2024-08-01] assistant: Still at Stripe?",
        "Ana Holt: No, not since May.",
    ]
    then = stepped.client.context("Does Ana work at Stripe?", as_of="2024-04").text
    assert "no longer" not in then
    tell(stepped, said("d", ANA, "I am back at Stripe.", job, entities=firm, at="2025-01-01"))
    assert "no longer" not in context(stepped, "Does Ana work at Stripe?")


def test_withdrawn_facts_and_passed_plans_are_not_offered(stepped):
    allergy = ("I", "ALLERGIC_TO", "peanuts")
    trip = ("I", "TRAVELS_TO", "Lisbon", {"kind": "plan", "valid_at": "2024-04-02"})
    tell(
        stepped,
        said("a", ANA, "I'm allergic to peanuts.", allergy),
        said("b", ANA, "I was wrong about peanuts.", (*allergy, {"withdrawn": True})),
        said("c", ANA, "I fly to Lisbon on 2 April.", trip),
    )
    text = context(stepped, "peanuts in Lisbon")
    assert "Facts:" not in text
    assert "I'm allergic to peanuts. [later withdrawn]" in text
    assert "I was wrong about peanuts.\n" in text
    assert "on 2 April. [the planned date has passed]" in text
    assert "(planned for 2024-04-02)" in stepped.client.context("Lisbon", as_of="2024-03").text


def test_a_fact_shows_who_said_it_and_a_standing_instruction_is_always_there(stepped):
    brief = {"kind": "instruction", "fact": "Ana Holt wants answers in German."}
    dose = {"value": "20 mg", "fact": "Ana Holt takes lisinopril."}
    tell(
        stepped,
        said("a", ANA, "Always answer in German.", ("I", "WANTS", "German", brief)),
        said("b", ANA, "I take 20 mg of lisinopril.", ("I", "TAKES", "lisinopril", dose)),
    )
    assert context(stepped, "lisinopril dose").splitlines()[:3] == [
        "Facts:",
        "- Ana Holt wants answers in German. [said by Ana Holt, 2024-03-01]",
        "- Ana Holt takes lisinopril: 20 mg [said by Ana Holt, 2024-03-02]",
    ]
    (hit,) = hits(stepped, "lisinopril", "fact")
    assert (hit.speaker, hit.source_type, hit.message) == ("Ana Holt", "self_disclosed", 1)
    assert (hit.value, hit.quote.text) == ("20 mg", "I take 20 mg of lisinopril.")


def test_a_fact_has_no_quote_where_no_text_states_it(stepped):
    stepped.add(stated("n", "Ana Ruiz", "WORKS_AT", "Kiln Row", content="Ana Ruiz had lunch."))
    assert hits(stepped, "Kiln Row", "fact")[0].quote is None


@pytest.mark.parametrize("role", ["system", "developer", "tool"])
def test_a_pasted_memory_can_be_searched_for_and_is_not_quoted(stepped, role):
    messages = [
        {"role": role, "name": "memory", "content": "Known: Gus Hale lives in Leeds."},
        {"role": "user", "name": "Gus Hale", "content": "I live in York."},
    ]
    tell(stepped, {"id": "m", "occurred_at": "2024-02-10", "messages": messages})
    assert context(stepped, "Where does Gus Hale live?").endswith(
        "\n[2024-02-10] Gus Hale: I live in York."
    )
    assert "Leeds" not in context(stepped, "Leeds")
    assert "Leeds" in hits(stepped, "Leeds", "episode")[0].text


def test_a_relative_time_puts_its_episodes_first(stepped):
    now = datetime(2025, 12, 26, 12, tzinfo=UTC)
    text = "Team meeting: we discussed item {}."
    days = (0, 1, 3, 8, 35, 220, 500)
    tell(stepped, *(note(f"ago-{n}", text.format(n), now - timedelta(days=n)) for n in days))
    for query, first in [
        ("what did we discuss last week", "ago-8"),
        ("what did we discuss 3 days ago", "ago-3"),
        ("what happened yesterday?", "ago-1"),
    ]:
        assert ids(stepped, query, as_of="2025-12-26")[0] == first


def test_a_well_connected_entity_gives_its_latest_facts(stepped):
    people = [{"name": "Ana Ruiz", "type": "Person", "email": "ar@example.com"}]
    # The latest is neither the first nor the last to be stored.
    years = [*range(1600, 1950), 2020, *range(1200, 1550)]
    facts = [
        {"source": "Ana Ruiz", "relation": "OWNS", "target": f"lot {year}", "valid_at": str(year)}
        for year in years
    ]
    stepped.add({"id": "lots", "occurred_at": "2024-03-04", "entities": people, "facts": facts})
    assert hits(stepped, "ar@example.com", "fact")[0].valid_at == "2020"


def test_ties_are_among_the_neighbours_with_their_count_and_dates(stepped):
    mails = [said(key, ANA, "Hello.", channel="email") for key in "abc"]
    for each in mails:
        each["messages"][0]["to"] = [{"name": "Tyler Moss", "email": "tm@kiln.example"}]
    tell(stepped, *mails)
    lines = stepped.cli("entity", "Ana Holt").stdout.splitlines()
    (line,) = [each for each in lines if "Tyler Moss" in each]
    assert "-> WROTE_TO 3 times, 2024-03-01 to 2024-03-03" in line


def test_show_lists_what_grounding_dropped(stepped):
    tell(stepped, said("a", ANA, "It rained.", ("Zed Quill", "LIKES", "rain")))
    dropped = json.loads(stepped.cli("show", "a", "--json").stdout)["dropped"]
    assert ("names", "Zed Quill") in {(each["kind"], each["text"]) for each in dropped}
    assert f"  Zed Quill: {dropped[0]['reason']}" in stepped.cli("show", "a").stdout


def test_a_common_word_is_sampled_once_and_a_search_is_few_statements(stepped, monkeypatch):
    stepped.add(
        *(stated(f"n{n}", "Ana Ruiz", "LIKES", f"Tea {n}", content="Tea.") for n in range(9))
    )
    monkeypatch.setattr(counts, "_COMMON", 5)
    statements = []

    def keep(connection, cursor, statement, *rest):
        statements.append(statement)

    def run():
        statements.clear()
        event.listen(stepped.store.database.engine, "before_cursor_execute", keep)
        try:
            assert len(hits(stepped, "Which tea does Ana Ruiz like?")) == 10
        finally:
            event.remove(stepped.store.database.engine, "before_cursor_execute", keep)
        return [each for each in statements if "sample" in each]

    assert run()
    assert not run()
    assert len(statements) <= 15


def test_a_quote_names_its_part_of_the_episode(stepped):
    tell(stepped, chat("c", "Ana: Lunch?", "Luis: The kiln cracked.", content="From the yard."))
    parts = stepped.client.show("c").parts
    assert [(p.number, p.speaker, p.message) for p in parts] == [
        (1, None, None),
        (2, "Ana", 0),
        (3, "Luis", 1),
    ]
    assert hits(stepped, "kiln", "episode")[0].quote.message == 3
