"""Vectors: made once, never mixed, and replaced in the background."""

import threading

from tests.support import workload
from tests.support.provider import refusal
from tests.support.waiting import until


def job(key, name="Odile Varga"):
    return {
        "id": key,
        "content": f"{name} weaves.",
        "entities": [{"name": name, "type": "Person"}, {"name": "Fenwick", "type": "Company"}],
        "facts": [{"source": name, "relation": "WORKS_AT", "target": "Fenwick"}],
    }


def spaces(memory):
    return memory.sql(
        """SELECT s.embedder, s.dimensions,
            (SELECT count(*) FROM epigraph.embeddings WHERE space_id = s.id)
        FROM epigraph.embedding_spaces s JOIN epigraph.domains d ON d.id = s.domain_id
        WHERE d.name = %(domain)s ORDER BY s.id""",
        domain=memory.domain,
    )


def test_a_text_is_embedded_once_and_in_a_batch(memory, provider):
    memory.add(job("a"))
    memory.add(job("b"), job("a") | {"title": "Another title"})

    (call,) = provider.embedding_calls
    assert sorted(call.body["input"]) == [
        *("Fenwick", "Odile Varga", "Odile Varga weaves.", "Odile Varga works at Fenwick")
    ]


def test_facts_stand_while_embedding_fails(memory, provider):
    provider.intercept = lambda request: refusal(500) if "Odile" in request.text else None
    memory.enqueue(job("a"))

    assert [failure.stage for failure in memory.settle().failures] == ["embed"]
    assert memory.facts() == {("Odile Varga", "WORKS_AT", "Fenwick", None, None)}
    provider.intercept = None
    memory.client.retry()
    assert memory.settle().episodes.done == 1


def test_another_dimension_is_refused_until_reembedding(memory, provider):
    memory.add(job("a"))
    provider.dimensions = 3072
    memory.enqueue(job("b", "Pell Anders"))

    (failure,) = memory.settle().failures
    assert "3072 dimensions" in failure.reason
    assert "epigraph reembed" in failure.reason
    memory.json("reembed", "--wait")
    assert memory.settle().episodes.done == 2
    assert spaces(memory) == [("openai:text-embedding-3-small", 3072, 7)]
    assert memory.json("search", "Pell Anders")["results"]


def test_another_model_waits_for_reembedding_and_search_works_throughout(deployment, provider):
    memory, newer = deployment.memory, {"EPIGRAPH_EMBEDDING_MODEL": "newer"}
    first = deployment.start_worker()
    memory.add(job("a"))
    first.terminate()
    assert first.wait() == 0
    deployment.start_worker(embedding_model="newer")

    memory.enqueue(job("b", "Pell Anders"))
    until(lambda: memory.status().stages["embed"])
    assert "epigraph reembed" in memory.cli("status").stdout

    may_go_on = threading.Event()
    provider.intercept = lambda request: None if request.text == "Odile" or may_go_on.wait() else 0
    try:
        assert memory.cli("reembed", env=newer).exit_code == 0
        assert len(spaces(memory)) == 2
        assert memory.json("search", "Odile")["results"]
    finally:
        may_go_on.set()
    until(lambda: len(spaces(memory)) == 1 and memory.status().episodes.done == 2)
    assert spaces(memory) == [("openai:newer", 256, 7)]


def test_a_large_space_is_indexed(memory, provider):
    people = [e["content"].partition(" works")[0] for e in workload.episodes(4000, people=1500)]
    provider.dimensions = 32
    memory.add({"entities": [{"name": name, "type": "Person"} for name in sorted(set(people))]})
    memory.add(job("a"))

    query = "SELECT 1 FROM pg_indexes WHERE indexdef LIKE '%%hnsw%%halfvec(32)%%'"
    assert until(lambda: memory.sql(query))
