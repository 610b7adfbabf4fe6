"""Thread context and stored replies, through the whole pipeline."""

import json
import random

import pytest

from epigraph.curation import retention
from epigraph.domains.settings import configure
from epigraph.interchange import loaded
from epigraph.storage import domains, dropped, threads
from tests.curation.stories import tables_holding
from tests.extraction.conversations import answering, background, turn

YES = turn("Ida Marsh", "Yes.")


def at(minute, said, key=None):
    return said | {
        "id": key or f"m{minute}",
        "thread": "t",
        "occurred_at": 1_700_000_000 + minute * 60,
    }


def asks(town):
    return turn("Pell", f"Do you live in {town}?")


def homes(memory):
    memory.settle()
    return [target for _, relation, target, _, _ in memory.facts() if relation == "LIVES_IN"]


@pytest.fixture(autouse=True)
def model(provider, monkeypatch):
    monkeypatch.setattr(threads, "_LIVE_WAIT_SECONDS", 0)
    provider.intercept = answering


def test_an_answer_follows_its_question_through_every_change(memory):
    memory.add(at(9, YES))
    assert homes(memory) == []
    memory.add(at(1, asks("Tallow")))
    assert homes(memory) == ["Tallow"]
    memory.add(at(5, asks("Vrondix")))
    assert homes(memory) == ["Vrondix"]
    assert memory.client.forget("episode:m5").read_again == ["m9"]
    assert homes(memory) == ["Tallow"]
    memory.client.restore("m5")
    assert homes(memory) == ["Vrondix"]
    memory.client.update("m5", thread="another")
    assert homes(memory) == ["Tallow"]
    memory.client.forget("episode:m5", hard=True, confirm=True)
    assert tables_holding(memory, "vrondix") == set()
    assert homes(memory) == ["Tallow"]
    configure(memory.store, memory.domain, {"retention_episodes": 1}, whole=False)
    retention.apply(memory.store, memory.domain)
    assert homes(memory) == []


def test_a_name_taken_from_an_erased_question_goes_at_once(memory, provider):
    memory.add(at(1, asks("Plomvex")), at(2, YES))
    assert {"entities", "extractions"} <= tables_holding(memory, "plomvex")
    memory.client.forget("episode:m2")
    memory.client.forget("episode:m1", hard=True, confirm=True)
    assert tables_holding(memory, "plomvex") == set()


def test_a_question_that_comes_during_the_answers_call(memory, provider):
    def ask_meanwhile(request):
        if request.is_chat and "Yes." in request.text and not background(request):
            memory.add(at(1, asks("Tallow")))
        return answering(request)

    provider.intercept = ask_meanwhile
    memory.add(at(2, YES))
    assert homes(memory) == ["Tallow"]


def test_turns_of_one_time_go_by_the_numbers_in_their_ids(memory, provider):
    undated = [said | {"thread": "undated"} for said in (turn("Bo", "First."), turn("Bo", "Next."))]
    unrelated = [at(1, turn("Bo", key), key) | {"thread": "u"} for key in ("left", "right")]
    memory.add(at(1, YES, "t10"), at(1, asks("Tallow"), "t9"), *undated, *unrelated)
    assert homes(memory) == ["Tallow"]
    shown = {call.text.split()[-1]: background(call).split()[-1:] for call in provider.chat_calls}
    assert (shown["Next."], shown["left"], shown["right"]) == (["First."], [], [])


def test_a_backfill_waits_for_the_rest_and_costs_about_a_call_a_chunk(
    memory, provider, monkeypatch
):
    monkeypatch.setattr(threads, "_BULK_WAIT_SECONDS", 600)
    turns = [at(minute, YES if minute % 2 else asks("Tallow")) for minute in range(30)]
    memory.add(turns.pop())
    for episode in random.Random(1).sample(turns, len(turns)):
        memory.enqueue(episode, is_bulk=True)
    assert len(provider.chat_calls) == 1
    memory.sql("UPDATE epigraph.ledger SET due_at = now() WHERE due_at > now() AND error IS NULL")
    memory.store.broker.wake("extract")
    assert homes(memory) == ["Tallow"]
    assert len(provider.chat_calls) == 31


def test_an_export_needs_no_call_though_an_answer_comes_before_its_question(
    memory, provider, monkeypatch, tmp_path
):
    memory.add(at(2, YES), at(1, asks("Tallow")))
    (tmp_path / "export.json").write_text(json.dumps(memory.export()))
    provider.chat_calls.clear()
    monkeypatch.setattr(loaded, "_BATCH_EPISODES", 1)
    copy = memory.another()
    copy.json("ingest", tmp_path / "export.json", "--domain", copy.domain)
    assert (homes(copy), copy.graph(), provider.chat_calls) == (["Tallow"], memory.graph(), [])
    assert copy.client.forget("episode:m1").read_again == ["m2"]
    assert homes(copy) == []


def test_the_raw_reply_is_kept_and_what_is_dropped_is_listed(memory, provider):
    facts = [("Gus Hale", "LIVES_IN", "Leeds"), ("Zed Quorvex", "KNOWS", "Gus Hale")]
    provider.script("soup", [("Zed Quorvex", "Person"), ("Leeds", "Location")], facts)
    system = {"role": "system", "name": "memory", "content": "Gus Hale lives in Leeds."}
    user = {"role": "user", "name": "Gus Hale", "content": "Any soup ideas?"}
    memory.add({"id": "a", "messages": [system, user]}, {"id": "b", "messages": [system]})
    assert (memory.facts(), len(provider.chat_calls)) == (set(), 1)
    [chunk] = memory.export()["episodes"][0]["stored"]["chunks"]
    assert (len(chunk["extraction"]["facts"]), chunk["dropped"]) == (2, {"names": 2, "facts": 2})

    def counts():
        with memory.store.transaction() as tx:
            return dropped.counts(tx, domains.require(tx, memory.domain).id)

    assert counts() == {"no_evidence": 2, "not_in_text": 1, "unknown_entity": 1}
    configure(
        memory.store, memory.domain, {"trusted_roles": ["system"], "types": ["Soup"]}, whole=False
    )
    assert (homes(memory), len(provider.chat_calls)) == (["Leeds"], 1)
    memory.client.forget("episode:a")
    assert counts() == {}
    memory.client.forget("episode:a", hard=True, confirm=True)
    assert tables_holding(memory, "quorvex") == set()
