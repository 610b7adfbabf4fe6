"""Faults that users of similar products have met: repeats, facts, replies and odd characters."""

import json

import pytest

from tests.support.provider import said

ODILE = {"id": "note", "content": "Odile Varga works at Fenwick Looms"}
ODILES_JOB = {("Odile Varga", "WORKS_AT", "Fenwick Looms", None, None)}


@pytest.fixture
def odile(provider):
    entities = [("Odile Varga", "Person"), ("Fenwick Looms", "Company")]
    provider.script(ODILE["content"], entities, [("Odile Varga", "EMPLOYED_BY", "Fenwick Looms")])


def says(speaker, text, at):
    return {"id": at, "occurred_at": at, "messages": [{"speaker": speaker, "text": text}]}


def test_an_import_that_is_run_twice_changes_nothing(memory, provider, odile):
    memory.add(ODILE)
    before = memory.export()
    memory.add(ODILE)
    assert memory.export() == before
    assert (len(before["episodes"]), memory.facts()) == (1, ODILES_JOB)
    assert len(provider.chat_calls) == 1


def test_the_same_words_under_another_id_are_more_evidence(memory, odile):
    memory.add(ODILE, {**ODILE, "id": "again"})
    assert [sorted(fact["episodes"]) for fact in memory.export()["facts"]] == [["again", "note"]]


def test_a_repeated_import_does_not_revert_an_update(memory, odile):
    memory.add(ODILE)
    memory.add({"id": "note", "content": "Nothing is known of her."})
    (receipt,) = memory.add(ODILE)
    assert (receipt.version, memory.facts()) == (2, set())


def test_no_text_or_supplied_facts_mean_no_call(memory, provider):
    memory.add({"content": " "}, {**ODILE, "entities": [{"name": "Odile Varga"}]})
    assert provider.chat_calls == []
    assert [entity["name"] for entity in memory.export()["entities"]] == ["Odile Varga"]


def test_unrelated_facts_do_not_end_each_other(memory, provider):
    row = [("Kiln Row", "Company")]
    provider.script("I work at Kiln Row", row, [("I", "WORKS_AT", "Kiln Row")])
    provider.script("book club", row, [("I", "RUNS_BOOK_CLUB_AT", "Kiln Row")])
    memory.add(
        says("Nadia Ferro", "I work at Kiln Row.", "2022-01-01"),
        says("Nadia Ferro", "I run the book club at Kiln Row.", "2023-01-01"),
    )
    held = memory.client.facts("Nadia Ferro").facts
    assert {fact.relation for fact in held} == {"WORKS_AT", "RUNS_BOOK_CLUB_AT"}


def test_history_is_not_dated_to_the_import(memory, provider):
    provider.script("Eastmere", [("Eastmere", "Location")], [("I", "LIVES_IN", "Eastmere")])
    provider.script("Dunhollow", facts=[("I", "MOVED_TO", "Dunhollow", "2021-03-09")])
    memory.add(says("Ivo Brandt", "I live in Eastmere.", "2024-05-01"))
    memory.add(says("Ivo Brandt", "I moved to Dunhollow yesterday.", "2021-03-10"))
    assert "2021-03-10" in provider.chat_calls[-1].text
    assert memory.facts() == {
        ("Ivo Brandt", "LIVES_IN", "Dunhollow", "2021-03-09", "2024-05-01"),
        ("Ivo Brandt", "LIVES_IN", "Eastmere", None, None),
    }


def test_moving_back_in_the_same_words_is_three_stints(memory, provider):
    for town in ("Tallow", "Birchgate"):
        provider.script(town, [(town, "Location")], [("I", "LIVES_IN", town)])
    for town, year in (("Tallow", 2022), ("Tallow", 2020), ("Birchgate", 2021)):
        memory.add(says("Ivo Brandt", f"I live in {town}.", f"{year}-06-01"))
    history = memory.client.facts("Ivo Brandt", history=True).facts
    assert [(fact.target_name, fact.invalid_at, fact.episodes) for fact in history] == [
        ("Tallow", "2021-06-01", ["2020-06-01"]),
        ("Birchgate", "2022-06-01", ["2021-06-01"]),
        ("Tallow", None, ["2022-06-01"]),
    ]


@pytest.mark.parametrize(
    ("spoil", "calls"),
    [
        (lambda reply: f"Here it is:\n```json\n{reply}\n```", 1),
        (lambda reply: reply[:-20], 2),
        (lambda reply: "", 2),
    ],
    ids=["fenced", "cut off", "empty"],
)
def test_bad_json_is_never_read_as_no_facts(memory, provider, odile, spoil, calls):
    def first_reply(request):
        if request.is_chat and len(provider.chat_calls) == 1:
            return said(
                spoil(provider.usual_answer(request).body["choices"][0]["message"]["content"])
            )
        return None

    provider.intercept = first_reply
    memory.add(ODILE)
    assert (memory.facts(), len(provider.chat_calls)) == (ODILES_JOB, calls)


def test_a_valid_empty_list_is_done_and_not_extracted_again(memory, provider):
    memory.add(ODILE)
    assert memory.client.retry() == []
    memory.add(ODILE)
    assert (memory.client.episode("note")["state"], len(provider.chat_calls)) == ("done", 1)


def test_a_reply_that_is_cut_off_by_length_is_asked_for_in_pieces(memory, provider, odile):
    def only_short(request):
        return said("{", "length") if request.is_chat and len(request.text) > 500 else None

    provider.intercept = only_short
    memory.add({"content": "It rained all day. " * 60 + ODILE["content"]})
    assert memory.facts() == ODILES_JOB


def test_a_long_episode_costs_a_call_a_chunk_and_is_whole_again(memory, provider, odile):
    text = f"{ODILE['content']}. {'It rained all day. ' * 900}{ODILE['content']}."
    memory.add({"id": "long", "content": text})
    assert (len(provider.chat_calls), memory.facts()) == (3, ODILES_JOB)
    assert memory.client.episode("long")["content"] == text


def test_invented_facts_are_not_stored(memory, provider):
    entities = [{"name": "Zed Orr", "type": "Person", "email": "zed@example.com"}]
    facts = [("Zed Orr", "WORKS_AT", "Acme"), ("I", "LIKES", "coffee")]
    provider.script("ok, thanks", entities, facts)
    memory.add({"content": "ok, thanks"})
    assert memory.graph() == {"entities": [], "facts": [], "candidates": []}


def test_odd_characters_go_in_and_are_found(memory, provider):
    odd = "<|endoftext|> \0 \ud83d %s |"
    claim = {"source": "Ivo\0", "relation": f"likes {odd}", "target": f"tea {odd}", "fact": odd}
    provider.script("marzipan", [("Ivo\0", "Person")], [claim])
    memory.add({"id": "odd", "content": f"Ivo\0 likes tea {odd} and marzipan", "tags": [odd]})
    assert len(provider.chat_calls) == 1
    assert memory.facts() == {
        ("Ivo�", "LIKES_ENDOFTEXT_S", "tea <|endoftext|> � � %s |", None, None)
    }
    found = memory.client.search(f"marzipan {odd}", kind="episode")
    assert "odd" in json.dumps([each.episodes for each in found.results])
