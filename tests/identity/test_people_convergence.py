"""Conversations and mail give one graph, whatever their order, updates and forgetting.

EPIGRAPH_TEST_SEEDS=500 runs more histories.
"""

import os
import random
from contextlib import suppress

import pytest

from epigraph.curation.forget import forget
from epigraph.errors import Conflict, InvalidInput
from epigraph.graph.verification import verify
from epigraph.review import merges
from epigraph.review.sweep import sweep
from tests.support.talks import ANA, publish, said

SEEDS = range(int(os.environ.get("EPIGRAPH_TEST_SEEDS", "3")))
SPEAKERS = [ANA, ANA, "Ana", "Ana Holt", ANA | {"email": "ana@looms.example"}, "user", "user"]
LIST = {"name": "Potters", "email": "potters@kiln.example"}


def random_turn(rng, key):
    owner = rng.choice(["my", "my", "Ana's", "Ana Holt's"])
    noun = rng.choice(["daughter", "daughter", "dog", "friend"])
    name, thing = rng.choice(["Mia", "Mia", "Mia Holt", "Max"]), rng.choice(["tea", "chess"])
    phrase, kind = f"{owner} {noun}", rng.choice(["Person", "Pet", "Entity"])
    own = rng.choice(["Ana Holt", "Ana", "Ivo Tarn"])
    place, where = rng.choice([("Warszawie", "w"), ("Warszawy", "do"), ("Warszawa", "to")])
    text, facts, entities = rng.choice(
        [
            *[(f"{phrase} likes {thing}.", [(phrase, "LIKES", thing)], [])] * 3,
            (f"{phrase} {name} likes tea.", [(name, "LIKES", "tea")], [(name, kind, phrase)]),
            (f"{name} likes {thing}.", [(name, "LIKES", thing)], [(name, kind)]),
            (
                f"I have a dog, {name}.",
                [("I", "HAS_PET", name, {"ended": rng.random() < 0.4})],
                [(name, "Pet")],
            ),
            (f"My name is {own}.", [], [(own, "Person")]),
            (f"Dom {where} {place}.", [("I", "LIVES_IN", place)], [(place, "Location")]),
        ]
    )
    episode = said(
        key,
        rng.choice(SPEAKERS),
        text,
        *facts,
        entities=entities,
        at=f"2024-03-{rng.randint(1, 3):02}T{rng.randrange(24):02}:00:00Z",
        channel=rng.choice([None, "slack:eng", "slack:eng"]),
        thread=rng.choice([None, "t", "t"]),
    )
    if rng.random() < 0.25:
        episode["messages"][0]["to"] = [rng.choice([LIST, LIST | {"kind": "list"}, "Mia Holt"])]
    return episode


class History:
    def __init__(self, memory, seed):
        self.memory, self.rng = memory, random.Random(seed)
        self.where = memory.store, memory.domain
        self.live = {}
        self._keys = (f"e{n}" for n in range(1000))

    def add(self):
        keys = [next(self._keys) for _ in range(self.rng.choice([1, 2, 4]))]
        self.live |= {key: random_turn(self.rng, key) for key in keys}
        publish(self.memory, *(self.live[key] for key in keys))

    def update(self):
        key = self.rng.choice(list(self.live))
        episode = random_turn(self.rng, key)
        # A stored reply is used again for the same words, so each version has its own.
        episode["messages"][0]["text"] += f" {self.rng.random()}"
        self.live[key] = episode
        publish(self.memory, episode)

    def forget(self):
        key = self.rng.choice(list(self.live))
        del self.live[key]
        forget(*self.where, f"episode:{key}", hard=self.rng.random() < 0.5, confirm=True)

    def review(self):
        a, b = self.rng.sample(self.memory.export()["entities"], 2)
        with suppress(InvalidInput, Conflict):
            if len(a["episodes"]) > 1 and self.rng.random() < 0.6:
                merges.split(*self.where, a["id"], episodes=[min(a["episodes"])])
            else:
                merges.merge(*self.where, a["id"], b["id"])

    def wander(self, moves):
        while len(self.live) < 12:
            self.add()
        for _ in range(10):
            self.rng.choice(moves)()
        sweep(*self.where)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_settles_to_the_graph_from_scratch(stepped, seed):
    life, scratch = History(stepped, seed), stepped.another()
    if seed % 3 == 2:
        for each in (stepped, scratch):
            each.enqueue()
            assert each.cli("configure", "--owner", "Ana Holt").exit_code == 0
    life.wander([life.add, life.add, life.update, life.forget])
    publish(scratch, *life.rng.sample(list(life.live.values()), len(life.live)))
    sweep(scratch.store, scratch.domain)

    assert verify(*life.where).differences == []
    assert stepped.graph() == scratch.graph()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_reviewed_history_is_the_graph_that_its_evidence_gives(stepped, seed):
    life = History(stepped, 1000 + seed)
    life.wander([life.add, life.review, life.review, life.update, life.forget])
    assert verify(*life.where).differences == []
