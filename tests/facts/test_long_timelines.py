"""A change reads only part of a long timeline, and gives what reading all of it would.

EPIGRAPH_TEST_SEEDS=500 runs more histories.
"""

import os
import random
from datetime import date, timedelta

import pytest

from epigraph.curation.forget import forget
from epigraph.facts import loading, projection
from epigraph.facts.queries import assertions, relationships
from epigraph.storage import domains
from epigraph.storage.change import Change
from tests.facts.test_timelines import DANA, held, job, tangle, told
from tests.support.workload import word

SEEDS = range(int(os.environ.get("EPIGRAPH_TEST_SEEDS", "3")))
NAMES = [word(random.Random(number), 4) for number in range(120)]


def day(number):
    return str(date(2000, 1, 1) + timedelta(days=number))


@pytest.fixture
def reads(monkeypatch):
    """How many assertions each rewrite has read."""
    counts = []

    def counted(change, touched):
        loaded = loading.load(change, touched)
        counts.append(len(loaded.rows))
        return loaded

    monkeypatch.setattr(projection, "load", counted)
    return counts


def assert_as_if_read_whole(memory):
    with memory.store.transaction() as tx:
        domain = domains.require(tx, memory.domain)
        query = "SELECT pair FROM epigraph.relationships WHERE domain_id = %(id)s"
        pairs = set(tx.column(query, id=domain.id))

        def facts_and_sources():
            said = assertions.of_pairs(tx, pairs, with_folded=True)
            return sorted(relationships.of_pairs(tx, pairs)), {a.id: a.fact_id for a in said}

        stored = facts_and_sources()
        projection.rewrite(Change.of(tx, domain, pairs=set(pairs), is_thorough=True))
        assert facts_and_sources() == stored
        tx.connection.rollback()


@pytest.mark.parametrize("is_dated", [False, True])
def test_a_change_reads_a_few_facts_wherever_it_falls(stepped, reads, is_dated):
    def hired(number, name):
        return job(day(number), name, valid_at=day(number) if is_dated else None) | {"id": name}

    stepped.publish(*(hired(10 * n, name) for n, name in enumerate(NAMES[:100])))
    reads.clear()
    stepped.publish(hired(2000, "Alder"))
    stepped.publish(hired(505, "Brask"))
    forget(stepped.store, stepped.domain, f"episode:{NAMES[0]}")
    forget(stepped.store, stepped.domain, f"episode:{NAMES[20]}")

    assert len(reads) == 4
    assert max(reads) < 12
    asked = {5: [], 15: [NAMES[1]], 205: [NAMES[19]], 504: [NAMES[50]], 506: ["Brask"]}
    assert {n: held(stepped, as_of=day(n)) for n in asked} == asked
    assert held(stepped) == ["Alder"]
    assert_as_if_read_whole(stepped)


def test_a_country_outlasts_the_towns_in_it_at_the_head_of_a_long_timeline(stepped):
    moves = [told(day(10 * n), DANA, "LIVES_IN", name) for n, name in enumerate(NAMES[:40])]
    stepped.publish(*moves, *(told("1990", town, "LOCATED_IN", "Orvia") for town in NAMES[:2]))
    stepped.publish(told("1999", DANA, "LIVES_IN", "Orvia"))
    assert held(stepped, as_of=day(15)) == sorted([NAMES[1], "Orvia"])
    assert held(stepped, as_of=day(25)) == [NAMES[2]]


def test_what_refers_to_the_middle_of_a_long_timeline_still_orders_its_end(stepped):
    jobs = [job(day(10 * n), name) for n, name in enumerate(NAMES[:40])]
    leaving = job("2010-08-01", NAMES[20])
    leaving["facts"][0]["relation"] = "QUIT"
    stepped.publish(*jobs, leaving)
    stepped.publish(job("2011", "Alder", valid_at="2010"), job("2012", "Brask", valid_at="2010-06"))
    assert_as_if_read_whole(stepped)


def upset(rng, relation, names):
    """An episode that may bear on any part of the timeline."""
    at, target = rng.randrange(-20, 20 * len(names) + 20), rng.choice([*names, *NAMES[-25:]])
    near = day(at + rng.choice([-300, -45, -15, -3, 0, 0, 10, 60]))
    start = near[: rng.choice([4, 7, 10, 10])]
    end = day(at + rng.choice([60, 70, 200]))
    fields = rng.choice(
        [
            *[{}] * 4,
            *[{"valid_at": start}] * 3,
            {"ended": True},
            {"valid_at": start, "ended": True},
            {"invalid_at": start},
            {"valid_at": start, "invalid_at": end},
            {"withdrawn": True},
            {"denied": True},
            {"kind": rng.choice(["plan", "event"]), "valid_at": start},
            {"value": f"{rng.randrange(3)} days a week"},
        ]
    )
    if rng.random() < 0.1 and (other := rng.choice(names)) != target:
        return told(day(at), target, "LOCATED_IN", other)
    episode = told(day(at), DANA, relation, target, **fields)
    if rng.random() < 0.15:
        episode["facts"][0]["relation"] = rng.choice(["QUIT", "LEFT", "HATES", "VISITED"])
    return episode


@pytest.mark.parametrize("seed", SEEDS)
def test_any_change_gives_what_reading_it_all_would(stepped, reads, monkeypatch, seed):
    monkeypatch.setattr(loading, "MANY_RIVALS", 1)
    rng = random.Random(seed)
    relation, names = rng.choice(["WORKS_AT", "LIVES_IN"]), NAMES[:50]
    history = [
        told(day(20 * n + late), DANA, relation, name, valid_at=rng.choice([None, day(20 * n)]))
        for n, name in enumerate(names)
        for late in range(rng.choice([1, 1, 1, 1, 2, 9]))
    ]
    stepped.publish(*(each | {"id": f"h{n}"} for n, each in enumerate(history)))
    calm, upsets = [f"h{n}" for n in range(len(history))], []
    for number in range(16):
        if rng.random() < 0.4:
            keys = upsets if upsets and rng.random() < 0.75 else calm
            forget(stepped.store, stepped.domain, f"episode:{keys.pop(rng.randrange(len(keys)))}")
        else:
            keys = [f"u{number}.{n}" for n in range(rng.choice([1, 1, 2]))]
            stepped.publish(*(upset(rng, relation, names) | {"id": key} for key in keys))
            upsets += keys
        assert_as_if_read_whole(stepped)
    assert any(2 < count < len(history) * 0.6 for count in reads), "no shortcut was taken"


@pytest.mark.parametrize("since", [None, "1999"])
def test_forgetting_either_end_of_a_run_reads_a_few_of_its_restatements(stepped, reads, since):
    stepped.publish(*(job(day(n), "Alder", valid_at=since) | {"id": f"e{n}"} for n in range(40)))
    reads.clear()
    for number in (0, 1, 39):
        forget(stepped.store, stepped.domain, f"episode:e{number}")
    assert reads == [2, 2, 2]
    assert held(stepped, as_of=day(1)) == (["Alder"] if since else [])

    stepped.publish(job(day(20) + "T12:00:00Z", "Brask"))
    assert held(stepped) == (["Brask"] if since else ["Alder"])
    assert_as_if_read_whole(stepped)


@pytest.mark.parametrize("seed", SEEDS)
def test_forgetting_what_stands_for_folded_restatements_is_exact(stepped, seed):
    rng = random.Random(seed)
    episodes = tangle(rng, claims=24)
    late = rng.sample(episodes, 6)
    stepped.publish(*(each for each in episodes if each not in late))
    standing = """SELECT e.key FROM epigraph.episode_relationship_mentions a
        JOIN epigraph.episodes e ON e.id = a.episode_id JOIN epigraph.domains d ON d.id = domain_id
        WHERE d.name = %(name)s AND NOT is_folded AND pair IS NOT NULL
        ORDER BY pair IN (
            SELECT pair FROM epigraph.episode_relationship_mentions WHERE is_folded) DESC,
            md5(e.key || %(salt)s) LIMIT 1"""
    for number in range(24):
        if number % 4 == 3:
            stepped.publish(late.pop())
        else:
            for (key,) in stepped.sql(standing, name=stepped.domain, salt=str(number)):
                forget(stepped.store, stepped.domain, f"episode:{key}")
        assert_as_if_read_whole(stepped)
