"""Many domains share a worker's batches, and none holds up another."""

import threading

import pytest
from prometheus_client.parser import text_string_to_metric_families

from epigraph.domains.catalog import delete_domain
from epigraph.intake import blockers
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.stages import collide, contradict, dedupe, embed, extract, promote, resolve
from epigraph.storage import domains, ledger, vector_indexes
from tests.support import workload
from tests.support.waiting import until


@pytest.fixture
def runtime(deployment, provider):
    provider.intercept = workload.flawless
    runtime = Runtime(deployment.store.settings, ledger.STAGES)
    yield runtime
    runtime.store.close()


def run_stages(runtime):
    for stage in (extract, resolve, promote, dedupe, contradict, embed, collide):
        stage.run(runtime)


def test_one_batch_serves_many_domains_and_keeps_them_apart(deployment, runtime, provider):
    memories = [deployment.memory.another() for _ in range(18)]
    for number, memory in enumerate(memories):
        memory.enqueue({"content": f"Odile Varga works at Fenwick since {2000 + number}-01-01."})
    run_stages(runtime)

    assert (len(provider.chat_calls), len(provider.embedding_calls)) == (18, 1)
    assert all(call.text.count("Odile") == 1 for call in provider.chat_calls)
    for number, memory in enumerate(memories):
        assert memory.facts() == {
            ("Odile Varga", "WORKS_AT", "Fenwick", f"{2000 + number}-01-01", None)
        }
    found = [memory.status() for memory in memories]
    assert {(each.episodes.done, each.vectors_to_make) for each in found} == {(1, 0)}
    assert sum(each.usage.embedding_tokens for each in found) == 18 * 4

    totals = deployment.memory.cli("metrics", "--scope", "fleet").stdout
    assert 'epigraph_episodes{state="done"} 18.0' in totals
    assert "epigraph_model_calls_total 18.0" in totals
    assert "domain=" not in totals
    families = text_string_to_metric_families(deployment.memory.cli("metrics").stdout)
    (episodes,) = (family for family in families if family.name == "epigraph_episodes")
    assert {
        (s.labels["domain"], s.labels["state"], s.value) for s in episodes.samples if s.value
    } == {(memory.domain, "done", 1) for memory in memories}


def test_claims_go_round_the_domains_and_take_one_lane(deployment, runtime):
    large, small = deployment.memory, deployment.memory.another()
    large.enqueue(*workload.episodes(9), is_bulk=True)
    small.enqueue(*workload.episodes(2), is_bulk=True)

    claimed = [[job.domain_id for job in runtime.claim("extract", 4)] for _ in range(4)]
    assert claimed == [[1, 1, 1, 1], [2, 2, 1, 1], [1, 1, 1], []]


def test_episodes_that_lost_their_workers_take_turns_with_other_work(deployment, runtime):
    unlucky, other = deployment.memory, deployment.memory.another()
    unlucky.enqueue(*workload.episodes(3))
    unlucky.sql("UPDATE epigraph.ledger SET losses = %(losses)s", losses=ledger.SUSPECT_LOSSES)
    other.enqueue(*workload.episodes(2))
    runtime.suspected.add("extract")

    claimed = []
    while jobs := runtime.claim("extract", 4):
        claimed.append([job.domain_id for job in jobs])
        runtime.forget(jobs)
    assert claimed == [[1], [2, 2], [1], [1]]


def test_a_locked_domain_holds_up_no_other_and_status_names_the_holder(memory, monkeypatch):
    first, second = workload.episodes(2)
    memory.add(first)
    monkeypatch.setattr(blockers, "_LONG_LOCK_SECONDS", 0)
    with memory.store.transaction() as tx:
        domains.lock(tx, domains.require(tx, memory.domain).id)
        memory.enqueue(second)
        until(lambda: memory.status().stages["promote"])
        memory.another().add(second)
        pid = tx.value("SELECT pg_backend_pid()")
        assert f"locked by epigraph (Postgres pid {pid}, idle in" in memory.cli("status").stdout
    assert memory.settle().episodes.done == 2
    until(lambda: 'lock_seconds_per_episode{stage="contradict"}' in memory.cli("metrics").stdout)


def test_a_domain_deleted_in_mid_call_costs_no_other_its_replies(memory, provider):
    may_answer = threading.Event()
    provider.intercept = lambda request: may_answer.wait() and workload.flawless(request)
    doomed = memory.another()
    try:
        doomed.enqueue(*workload.episodes(3), is_bulk=True)
        memory.enqueue(*workload.episodes(3), is_bulk=True)
        until(lambda: len(provider.chat_calls) == 6)
        delete_domain(memory.store, doomed.domain, confirm=True)
    finally:
        may_answer.set()

    assert memory.settle().episodes.done == 3
    assert len(provider.chat_calls) == 6


def test_vectors_are_stored_while_the_domain_is_locked(deployment, runtime):
    memory = deployment.memory
    first, second = workload.episodes(2)
    memory.enqueue(first)
    run_stages(runtime)
    memory.enqueue(second)
    for stage in (extract, resolve, promote, dedupe, contradict):
        stage.run(runtime)

    with memory.store.transaction() as tx:
        domains.lock(tx, domains.require(tx, memory.domain).id)
        embed.run(runtime)
    assert (memory.status().stages["collide"], memory.status().vectors_to_make) == (1, 0)


def test_vectors_that_wait_for_a_locked_domain_are_paid_for_once(deployment, runtime, provider):
    memory = deployment.memory
    memory.enqueue(*workload.episodes(1))
    for stage in (extract, resolve, promote, dedupe, contradict):
        stage.run(runtime)
    with memory.store.transaction() as tx:
        domains.lock(tx, domains.require(tx, memory.domain).id)
        embed.run(runtime)
        assert memory.status().stages["embed"] == 1

    until(lambda: embed.run(runtime) or memory.status().stages["collide"])
    (call,) = provider.embedding_calls
    assert memory.status().usage.embedding_tokens == len(call.body["input"])


def test_only_the_largest_sets_of_vectors_are_indexed(deployment, runtime, monkeypatch):
    for size in (3, 4, 7, 5):
        firms = [{"name": f"Firm{n}", "type": "Company"} for n in range(size)]
        deployment.memory.another().enqueue({"entities": firms})
    run_stages(runtime)
    monkeypatch.setitem(vector_indexes.INDEX_FROM, "entity", 2)
    monkeypatch.setattr(vector_indexes, "MAX_INDEXES", 1)

    def indexed_after(*space_ids):
        assert vector_indexes.maintain(deployment.store.database, space_ids)
        return deployment.memory.sql("SELECT indexname FROM pg_indexes WHERE indexdef ~ 'hnsw'")

    assert indexed_after(1) == indexed_after(2) == [("embeddings_1_entity",)]
    assert indexed_after(3) == indexed_after(4) == [("embeddings_3_entity",)]
    deployment.memory.sql("DELETE FROM epigraph.embedding_spaces WHERE id = 3")
    assert indexed_after() == []
