"""Each stage has the effect of one run: repeated, late, or on two threads at once."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from epigraph.pipeline import batches
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.stages import collide, contradict, dedupe, embed, extract, promote, resolve
from epigraph.storage import claims, ledger
from tests.support import workload

EPISODES = workload.episodes(8, seed=3, people=4, is_tangled=True)
STAGES = list(ledger.STAGES)


@pytest.fixture
def runtime(deployment, provider):
    provider.intercept = workload.flawless
    runtime = Runtime(deployment.store.settings, STAGES)
    yield runtime
    runtime.store.close()


def work_of(runtime, stage):
    transaction = partial(batches.across_domains, runtime)
    return {
        "resolve": transaction(resolve.resolve, "none"),
        "promote": transaction(promote.promote, "shared"),
        "dedupe": transaction(dedupe.dedupe, "none"),
        "contradict": transaction(contradict.contradict, "exclusive"),
        "embed": partial(embed.embed, runtime),
        "collide": transaction(collide.collide, "exclusive"),
    }[stage]


def run_stages(runtime, *stages):
    for stage in stages:
        if stage == "extract":
            extract.run(runtime)
        else:
            batches.drain(runtime, stage, work_of(runtime, stage))


def everything(memory):
    memory.settle()
    (counts,) = memory.sql(
        """WITH own AS (SELECT e.id FROM epigraph.episodes e
            JOIN epigraph.domains d ON d.id = e.domain_id WHERE d.name = %(domain)s)
        SELECT (SELECT sum(count) FROM epigraph.episode_entity_mentions
                WHERE episode_id IN (TABLE own) AND state <> 'retired'),
            (SELECT count(*) FROM epigraph.episode_relationship_mentions
                WHERE episode_id IN (TABLE own))""",
        domain=memory.domain,
    )
    return memory.graph(), tuple(counts), memory.status().usage.calls


def test_repeats_change_nothing(deployment, runtime):
    deployment.memory.enqueue(*EPISODES)
    run_stages(runtime, *STAGES)
    clean = everything(deployment.memory)
    assert clean[0]["facts"]
    step = st.tuples(
        st.sampled_from(["run", "run", "twice at once", "late", "rewind"]), st.integers(0, 99)
    )

    @settings(
        max_examples=12,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.permutations(EPISODES), st.lists(step, min_size=15, max_size=40))
    def check(episodes, steps):
        memory = deployment.memory.another()
        memory.enqueue(*episodes)
        finished = []
        for action, number in steps:
            with memory.store.transaction() as tx:
                due = sorted(claims.due_stages(tx))
            if action == "late" and finished:
                jobs = finished[number % len(finished)]
                work_of(runtime, jobs[0].stage)(jobs)
            elif action == "rewind" and finished:
                ids = [job.episode_id for job in finished[number % len(finished)]]
                with memory.store.transaction() as tx:
                    ledger.rewind(tx, ids, STAGES[number % 2], is_bulk=False)
            elif due and (stage := due[number % len(due)]) == "extract":
                extract.run(runtime)
            elif due:
                finished.append(runtime.claim(stage, 1 + number % 8))
                copies = [finished[-1]] * (2 if action == "twice at once" else 1)
                with runtime.holding(finished[-1]), ThreadPoolExecutor(2) as pool:
                    list(pool.map(work_of(runtime, stage), copies))
        run_stages(runtime, *STAGES)
        embed.run(runtime)
        assert everything(memory) == clean

    check()


def test_readers_see_nothing_of_an_episode_until_it_is_published(deployment, runtime):
    memory = deployment.memory
    memory.enqueue(*EPISODES)
    run_stages(runtime, "extract", "resolve", "promote", "dedupe")
    assert memory.graph() == {"entities": [], "facts": [], "candidates": []}

    run_stages(runtime, "contradict")
    assert memory.facts()


def test_a_new_version_ends_the_lease_on_the_old(deployment, runtime):
    memory = deployment.memory
    memory.enqueue({"id": "a", "content": "Odile Varga works at Fenwick Looms."})
    run_stages(runtime, "extract", "resolve", "promote", "dedupe")
    overtaken = runtime.claim("contradict", 1)
    memory.enqueue({"id": "a", "content": "Odile Varga works at Kiln Row."})

    work_of(runtime, "contradict")(overtaken)
    assert memory.facts() == set()
    run_stages(runtime, *STAGES)
    assert memory.facts() == {("Odile Varga", "WORKS_AT", "Kiln Row", None, None)}


def test_one_episode_that_breaks_a_stage_does_not_fail_its_batch(deployment, runtime):
    memory = deployment.memory
    memory.enqueue(*EPISODES)
    run_stages(runtime, "extract")
    memory.sql(
        """UPDATE epigraph.extractions SET extraction = '{}'
        WHERE episode_id = (SELECT id FROM epigraph.episodes WHERE key = 'e3')"""
    )

    run_stages(runtime, *STAGES)
    status = memory.status()
    assert status.episodes.done == len(EPISODES) - 1
    assert [(each.id, each.stage) for each in status.retrying + status.failures] == [
        ("e3", "resolve")
    ]
