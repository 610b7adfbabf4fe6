"""Domains that share batches get the graphs that each would get alone."""

import random

import pytest

from epigraph.domains.settings import configure
from epigraph.graph.verification import verify
from epigraph.pipeline import batches
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.stages import collide, contradict, dedupe, embed, promote, resolve
from epigraph.storage import ledger
from tests.identity.test_convergence import elsewhere, tangled_episode
from tests.support import workload

SETTINGS = [
    {},
    {},
    {"matching": "rules"},
    {"expected_people": 10, "region": "GB"},
    {"owner": "Sam Idris"},
    {"relations": {"KNOWS": {"exclusive": True}}},
]


@pytest.fixture
def drain(deployment, provider, monkeypatch):
    """Runs all that is queued, and returns the most domains that one transaction published."""
    provider.intercept = workload.flawless
    monkeypatch.setattr(batches, "_GATHER_SECONDS", 0)
    runtime = Runtime(deployment.store.settings, list(ledger.STAGES))

    def drain():
        sizes = []

        def publish(tx, domains, jobs):
            sizes.append(len(domains))
            contradict.contradict(tx, domains, jobs)

        for stage in (resolve, promote, dedupe):
            stage.run(runtime)
        batches.drain_locked(runtime, "contradict", publish, "exclusive")
        embed.run(runtime)
        collide.run(runtime)
        return max(sizes)

    yield drain
    runtime.store.close()


def rounds(rng):
    """Every domain draws on the same few names, addresses, channels and episode ids."""
    first = [tangled_episode(rng, f"e{n}") for n in range(12)]
    repeats = [elsewhere(episode, f"r{n}") for n, episode in enumerate(first[:4])]
    updated = [tangled_episode(rng, f"e{n}") for n in range(8, 16)]
    return first, repeats, updated


def test_domains_with_the_same_names_stay_apart(deployment, drain):
    rng = random.Random(1)
    histories = [rounds(rng) for _ in SETTINGS]
    together, alone = ([deployment.memory.another() for _ in SETTINGS] for _ in range(2))
    for memory, settings in zip(together + alone, SETTINGS * 2, strict=True):
        configure(memory.store, memory.domain, settings, whole=False)

    for turn in zip(*histories, strict=True):
        for memory, episodes in zip(together, turn, strict=True):
            memory.enqueue(*episodes)
        assert drain() == len(SETTINGS)

    for shared, lone, history in zip(together, alone, histories, strict=True):
        lone.enqueue(*{episode["id"]: episode for turn in history for episode in turn}.values())
        assert drain() == 1
        assert not shared.settle().failures
        lone.settle()
        assert shared.graph()["facts"]
        assert shared.graph() == lone.graph()
        assert verify(shared.store, shared.domain).differences == []
    strays = deployment.memory.sql(
        """SELECT id FROM epigraph.entities e WHERE domain_id <> ANY(
            SELECT domain_id FROM epigraph.entity_references WHERE entity_id = e.id
            UNION SELECT domain_id FROM epigraph.relationships WHERE e.id IN (source_id, target_id)
            UNION SELECT domain_id FROM epigraph.entity_merge_candidates WHERE e.id IN (a, b)
            UNION SELECT domain_id FROM epigraph.entity_merge_events WHERE entity_id = e.id)"""
    )
    assert strays == []
