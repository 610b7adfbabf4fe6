"""Sweeps, and checks of the graph against its evidence."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from epigraph.review.sweep import sweep
from epigraph.storage import domains
from tests.support import workload
from tests.support.stepped import person
from tests.support.waiting import until

TYLERS = [person("a", "Tyler Brandt"), person("b", "Tyler Brant")]


def test_a_dry_run_shows_what_a_sweep_then_does(stepped):
    stepped.publish(*TYLERS)
    assert stepped.json("sweep", "--dry-run")["candidates_raised"] == 1
    assert stepped.export()["merge_candidates"] == []
    assert stepped.json("sweep")["candidates_raised"] == 1


@pytest.mark.parametrize("full", [False, True])
def test_a_dry_run_needs_no_lock(stepped, full):
    stepped.add(person("c", "Odile Varga"))
    stepped.publish(*TYLERS)
    with stepped.store.transaction() as tx:
        domains.lock(tx, domains.require(tx, stepped.domain).id)
        tried = sweep(stepped.store, stepped.domain, full=full, dry_run=True)
    done = sweep(stepped.store, stepped.domain, full=full)

    assert (tried.entities_compared, done.entities_compared) == ((3, 3) if full else (2, 2))
    [foreseen], [raised] = tried.raised, done.raised
    assert replace(foreseen, id=raised.id) == raised


def test_a_sweep_is_incremental_unless_asked(stepped):
    stepped.add(*TYLERS)
    assert stepped.json("sweep")["entities_compared"] == 0
    assert stepped.json("sweep", "--full")["entities_compared"] == 2


def test_sweeps_are_safe_beside_ingestion_and_each_other(memory, provider):
    provider.intercept = workload.flawless
    episodes = workload.episodes(80, people=12, is_tangled=True)
    calm = memory.another()
    calm.add(*episodes)

    memory.add(episodes[0])
    with ThreadPoolExecutor(2) as pool:
        for start in range(0, len(episodes), 10):
            memory.enqueue(*episodes[start : start + 10])
            list(pool.map(lambda _: sweep(memory.store, memory.domain, full=True), range(2)))
    memory.settle()
    assert memory.graph() == calm.graph()


def test_beat_sweeps_and_a_second_beat_does_no_harm(deployment):
    memory = deployment.memory
    deployment.start_worker()
    memory.add(*TYLERS)
    settled = memory.graph()
    memory.sql("DELETE FROM epigraph.entity_merge_candidates")
    memory.sql(
        """INSERT INTO epigraph.backlog (domain_id, kind, target_id)
        SELECT domain_id, 'collision', id FROM epigraph.entities"""
    )
    for _ in range(2):
        deployment.start("beat", sweep_seconds=1)
    until(lambda: memory.graph() == settled, "a scheduled sweep")


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE epigraph.entities SET name = 'Wrong' WHERE {own}",
        "UPDATE epigraph.relationships SET wording = 'Wrong' WHERE {own}",
        "DELETE FROM epigraph.relationships WHERE {own}",
        "DELETE FROM epigraph.entity_merge_candidates WHERE {own}",
        """DELETE FROM epigraph.entity_aliases
        WHERE entity_id IN (SELECT id FROM epigraph.entities WHERE {own})""",
    ],
)
def test_verify_reports_damage_and_rebuild_mends_it(stepped, provider, damage):
    stepped.add(*TYLERS, person("c", "Odile Varga", email="o@example.com", works_at="Kiln Row"))
    whole = stepped.graph()
    assert stepped.json("verify")["ok"]

    own = "domain_id = (SELECT id FROM epigraph.domains WHERE name = %(name)s)"
    assert stepped.sql(damage.format(own=own), name=stepped.domain)
    damaged = stepped.graph()
    assert stepped.cli("verify").exit_code == 1
    assert stepped.graph() == damaged != whole

    assert stepped.json("rebuild")["differences"]
    assert stepped.graph() == whole
    assert stepped.json("verify")["ok"]
    assert not provider.chat_calls
