"""Timelines from end to end: what is stored, what is asked, and that order plays no part."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from epigraph.curation.forget import forget
from epigraph.model.dates import parse_instant
from epigraph.model.supplied import ends_before_it_starts
from tests.facts.rules.histories import PERIODS, SAID, SOURCES

DANA = "Dana Whitfield"
_TYPES = {"WORKS_AT": "Company", "LIVES_IN": "Location", "LOCATED_IN": "Location"}


def told(at, source, relation, target, **fields):
    source_type = "Location" if relation == "LOCATED_IN" else "Person"
    return {
        "occurred_at": str(at),
        "entities": [
            {"name": source, "type": source_type},
            {"name": target, "type": _TYPES.get(relation, "Person")},
        ],
        "facts": [{"source": source, "relation": relation, "target": target, **fields}],
    }


def job(at, employer, **fields):
    return told(at, DANA, "WORKS_AT", employer, **fields)


def held(memory, name=DANA, **when):
    facts = memory.client.facts(name, **when).facts
    return sorted(f.source_name if f.target_name == name else f.target_name for f in facts)


def test_as_of_asks_what_was_true(memory):
    memory.add(
        job("2024-06-01", "Cinder", valid_at="2999-01"),
        job("2024-06-01", "Brask", valid_at="2022-05"),
        job("2024-06-01", "Alder", valid_at="2019"),
        job("2024-07-01", "Dray", ended=True),
    )
    times = ("2018", "2019-01-01", "2022-04", "2022", "2998", "2999")
    assert [held(memory, as_of=time) for time in times] == [
        [name] for name in ("Dray", "Alder", "Alder", "Brask", "Brask", "Cinder")
    ]
    assert held(memory) == ["Brask"]
    _, alder, brask, cinder = memory.client.facts(DANA, history=True).facts
    assert (alder.ended_by, brask.ended_by, cinder.ended_by) == (brask.id, cinder.id, None)


def test_known_at_asks_what_had_been_ingested(memory):
    memory.add(job("2020-01-01", "Alder", valid_at="2019"))
    then = datetime.now(UTC)
    memory.add(job("2020-01-01", "Brask", valid_at="2019-12-05"), job("2021-01-01", "Cinder"))
    assert held(memory, known_at=then) == held(memory, known_at=then, as_of="2022") == ["Alder"]
    assert held(memory, "Alder", known_at=then) == [DANA]
    assert held(memory, known_at=datetime.now(UTC)) == held(memory) == ["Cinder"]
    assert held(memory, known_at="2022") == held(memory, "Alder") == []


def test_a_marriage_is_one_fact_and_exclusive_for_both(memory):
    memory.add(told("2010", DANA, "MARRIED_TO", "Ivo Brandt"))
    memory.add(told("2011", "Ivo Brandt", "SPOUSE_OF", DANA))
    memory.add(told("2020", "Pell Anders", "SPOUSE_OF", "Ivo Brandt", valid_at="2018"))
    assert memory.facts() == {
        (DANA, "SPOUSE_OF", "Ivo Brandt", None, "2018"),
        ("Pell Anders", "SPOUSE_OF", "Ivo Brandt", "2018", None),
    }


def test_a_place_stops_being_a_rival_once_it_is_known_to_contain_the_other(memory):
    memory.add(told("2020", DANA, "LIVES_IN", "Tallow"), told("2021", DANA, "LIVES_IN", "Orvia"))
    memory.add(told("2022", "Tallow", "LOCATED_IN", "Eastshire"))
    assert held(memory) == ["Orvia"]
    (link,) = memory.add(told("2023", "Eastshire", "LOCATED_IN", "Orvia"))
    assert held(memory) == ["Orvia", "Tallow"]
    forget(memory.store, memory.domain, f"episode:{link.id}")
    assert held(memory) == ["Orvia"]


def test_a_long_run_is_folded_and_a_late_rival_still_splits_it(memory):
    memory.add(*(job(f"2020-01-{day:02}", "Alder") for day in range(1, 31)))
    count = """SELECT count(*) FROM epigraph.episode_relationship_mentions WHERE NOT is_folded
        AND fact_id = %(fact)s::bigint"""
    (fact,) = memory.client.facts(DANA).facts
    assert (len(fact.episodes), memory.sql(count, fact=fact.id)[0][0]) == (30, 2)
    memory.add(job("2020-01-10T12:00:00Z", "Brask"))
    history = memory.client.facts(DANA, history=True).facts
    assert [(f.target_name, f.invalid_at, len(f.episodes)) for f in history] == [
        ("Alder", "2020-01-10", 10),
        ("Brask", "2020-01-11", 1),
        ("Alder", None, 20),
    ]


PEOPLE = (DANA, "Ivo Brandt", "Pell Anders", "Nadia Ferro", "Odile Varga")
PLACES = ("Tallow", "Birchgate", "Eastshire", "Orvia")
TARGETS = {
    "WORKS_AT": ("Alder", "Brask", "Cinder"),
    "LIVES_IN": PLACES,
    "SPOUSE_OF": PEOPLE,
    "LOCATED_IN": PLACES,
}


def tangle(rng, claims):
    """Claims with clashing dates, some of them made again and again."""
    episodes = []
    for _ in range(claims):
        relation = rng.choices(list(TARGETS), (5, 4, 3, 1))[0]
        source = rng.choice({"LOCATED_IN": PLACES, "SPOUSE_OF": PEOPLE}.get(relation, PEOPLE[:3]))
        triple = source, relation, rng.choice(TARGETS[relation])
        since, until = (rng.choice(PERIODS) if rng.random() < p else None for p in (0.4, 0.2))
        until = None if ends_before_it_starts(since, until) else until
        dates = {"valid_at": since, "invalid_at": until, "ended": rng.random() < 0.15}
        first, gap = parse_instant(rng.choice(SAID)), timedelta(hours=rng.choice((1, 24, 400)))
        for n in range(rng.choice((1, 1, 1, 2, 20))):
            episode = told(first + gap * n, *triple, **dates, source_type=rng.choice(SOURCES))
            episodes.append({"id": f"e{len(episodes)}", **episode})
    return episodes


def whole_graph(memory):
    """With what an export leaves out."""
    facts = {
        fact.id: fact
        for entity in memory.export()["entities"]
        for fact in memory.client.facts(entity["id"], history=True).facts
    }

    def outline(fact):
        return fact.fact, fact.holds_from, fact.holds_until, fact.confidence, sorted(fact.episodes)

    details = (
        repr((outline(f), f.ended_by and outline(facts[f.ended_by]))) for f in facts.values()
    )
    return memory.graph(), sorted(details)


@pytest.mark.parametrize("seed", range(2))
def test_any_order_and_batching_gives_one_graph_and_forgetting_is_exact(memory, seed):
    rng = random.Random(seed)
    episodes = tangle(rng, claims=36)
    # Long runs must often be folded before the episodes that fall among them arrive.
    claims = {str(episode["entities"]): rng.random() for episode in episodes}
    arrivals = sorted(episodes, key=lambda e: claims[str(e["entities"])] + rng.random() / 3)
    while arrivals:
        size = rng.choice((2, 15, 45))
        memory.add(*arrivals[:size])
        del arrivals[:size]
    at_once = memory.another()
    at_once.add(*episodes)
    assert whole_graph(memory) == whole_graph(at_once)

    gone = rng.sample(episodes, 12)
    for episode in gone:
        forget(memory.store, memory.domain, f"episode:{episode['id']}")
    memory.settle()
    without = memory.another()
    without.add(*(episode for episode in episodes if episode not in gone))
    assert whole_graph(memory) == whole_graph(without)
