"""Whatever the order, batches, repeats and decisions, the graph is the one its evidence gives.

EPIGRAPH_TEST_SEEDS=500 runs more histories.
"""

import os
import random
from contextlib import suppress

import pytest

from epigraph.curation.forget import forget
from epigraph.domains.settings import configure
from epigraph.errors import Conflict, InvalidInput, NotFound
from epigraph.graph.verification import verify
from epigraph.identity.queries import references
from epigraph.identity.queries.decisions import Inserted
from epigraph.review import merges
from epigraph.review.candidates import CandidateFilter, list_candidates
from epigraph.review.correction import correct_entity
from epigraph.review.explain import explain
from epigraph.review.history import history
from epigraph.review.sweep import sweep
from epigraph.review.undo import undo
from epigraph.storage import domains

SEEDS = range(int(os.environ.get("EPIGRAPH_TEST_SEEDS", "6")))
NAMES = [
    *("Tyler", "Tyler", "Tyler", "Tyler Brandt", "Tyler Brandt", "Tyler Brant", "Tyler Moss"),
    *("T. Brandt", "Sam Idris", "Sam Idris", "Sam", "Bob Hale", "Robert Hale", "Robert Vane"),
    *("Ana Ruiz", "Luis Ruiz", "tbrandt77", "David Smith", "David Smith", "Tyler K. Brandt"),
]
TARGETS = {
    "WORKS_AT": ("Company", ["Kiln Row", "Kiln Row Ltd", "Fenwick Looms"]),
    "LIVES_IN": ("Location", ["Tallow", "Birchgate"]),
}


def tangled_episode(rng, key):
    entities, facts = [], []
    for n in range(rng.choice([1, 1, 2, 3])):
        who = {"key": f"p{n}", "name": rng.choice(NAMES), "type": "Person"}
        who |= {"type": "Entity"} if rng.random() < 0.05 else {}
        who |= {"email": f"{rng.choice('abcd')}@example.com"} if rng.random() < 0.3 else {}
        who |= {"email": f"tbrandt77@{rng.choice('xy')}.example"} if rng.random() < 0.05 else {}
        who |= {"phone": f"+1415555010{rng.randrange(3)}"} if rng.random() < 0.25 else {}
        entities.append(who)
        if rng.random() < 0.2:
            day = rng.choice(["1990-05-15", "1990-05-15", "1961-02-03"])
            facts.append({"source": who["key"], "relation": "BORN_ON", "target": day})
        for relation, (kind, names) in TARGETS.items():
            if rng.random() < 0.35:
                entities.append({"name": (target := rng.choice(names)), "type": kind})
                facts.append({"source": who["key"], "relation": relation, "target": target})
        if n and rng.random() < 0.5:
            relation = rng.choice(["KNOWS", "SPOUSE_OF"])
            facts.append({"source": who["key"], "relation": relation, "target": "p0"})
    episode = {"id": key, "entities": entities, "facts": facts}
    if rng.random() < 0.2:
        speaker = {k: v for k, v in entities[0].items() if k in ("name", "email")}
        episode["messages"] = [{"speaker": speaker, "text": "Hello."}]
    when = f"2024-{rng.randint(1, 4):02}-{rng.randint(1, 28):02}T{rng.randrange(24):02}:00:00Z"
    return episode | {"occurred_at": when, "channel": rng.choice([None, "eng", "eng", "ops"])}


def elsewhere(episode, key):
    """The same people in a new channel, whose references are settled without their blocks."""
    return episode | {"id": key, "channel": key, "facts": []}


class History:
    def __init__(self, memory, seed):
        self.memory, self.rng = memory, random.Random(seed)
        self.where = memory.store, memory.domain
        self.live = {}
        self._count = 0
        # Odd seeds try the rules, and even ones the weights.
        self.settings = {"matching": ("weights", "rules")[seed % 2]}
        configure(*self.where, self.settings, whole=False)

    def add(self):
        keys = [f"e{self._count + n}" for n in range(self.rng.choice([1, 1, 2, 5]))]
        self._count += len(keys)
        repeats = self.rng.sample(list(self.live.values()), min(len(self.live), 2))
        self.live |= {key: tangled_episode(self.rng, key) for key in keys}
        self.memory.publish(*(self.live[key] for key in keys), *repeats)

    def repeat(self):
        episode = self.rng.choice(list(self.live.values()))
        for _ in range(3):
            self._count += 1
            key = f"r{self._count}"
            self.live[key] = elsewhere(episode, key)
            self.memory.publish(self.live[key])

    def update(self):
        key = self.rng.choice(list(self.live))
        self.live[key] = tangled_episode(self.rng, key)
        self.memory.publish(self.live[key])

    def forget(self):
        key = self.rng.choice(list(self.live))
        del self.live[key]
        forget(*self.where, f"episode:{key}", hard=self.rng.random() < 0.5, confirm=True)

    def sweep(self):
        sweep(*self.where, full=self.rng.random() < 0.3)

    def decide(self):
        if found := list_candidates(*self.where, CandidateFilter("all")).candidates:
            choice = self.rng.choice(["accept", "reject", "defer"])
            with suppress(Conflict):
                merges.decide(*self.where, self.rng.choice(found).id, choice)

    def merge(self):
        entities = self.memory.export()["entities"]
        chosen = [each for each in entities if each["type"] == "Person" or self.rng.random() < 0.2]
        if len(chosen) < 2:
            return None
        return merges.merge(*self.where, *(each["id"] for each in self.rng.sample(chosen, 2)))

    def split(self):
        entities = self.memory.export()["entities"]
        if several := [each for each in entities if len(each["episodes"]) > 1]:
            entity = self.rng.choice(several)
            episodes = self.rng.sample(entity["episodes"], len(entity["episodes"]) // 2)
            with suppress(InvalidInput):
                event = merges.split(*self.where, entity["id"], episodes=episodes)
                assert event.a != event.b

    def correct(self):
        entity = self.rng.choice(self.memory.export()["entities"])
        given = self.rng.choice([{"name": self.rng.choice(NAMES)}, {"type": "Pet"}])
        with suppress(InvalidInput):
            correct_entity(*self.where, entity["id"], **given)

    def undo(self):
        if events := history(*self.where):
            with suppress(Conflict, NotFound):
                undo(*self.where, self.rng.choice(events).id)

    def wander(self, steps):
        while len(self.live) < 8:
            self.add()
        moves = [self.add, self.decide] * 3 + [self.merge, self.split, self.undo] * 2
        for _ in range(steps):
            self.rng.choice(
                [
                    *moves,
                    self.repeat,
                    self.correct,
                    self.update,
                    self.sweep,
                    self.sweep,
                    self.forget,
                ]
            )()
        sweep(*self.where)

    def from_scratch(self):
        """Another domain, given the decisions first and then all live episodes in one batch."""
        scratch = self.memory.another()
        configure(scratch.store, scratch.domain, self.settings, whole=False)
        with scratch.store.transaction() as tx:
            source, target = (
                domains.require(tx, self.memory.domain),
                domains.ensure(tx, scratch.domain),
            )
            query = "SELECT id FROM epigraph.entity_references WHERE domain_id = %(id)s"
            stored = {
                s.id: s.reference for s in references.by_ids(tx, tx.column(query, id=source.id))
            }
            for decision in sorted(references.decisions_on(tx, list(stored))):
                row = {"domain_id": target.id, "verdict": decision.verdict, "reviewer": "copy"}
                (copy,) = tx.insert_rows(Inserted, "decisions", [row], "RETURNING id")
                for side, members in (("a", decision.a), ("b", decision.b)):
                    ids = references.ensure(tx, target.id, (stored[m] for m in members)).values()
                    named = [{"decision_id": copy.id, "reference_id": i, "side": side} for i in ids]
                    tx.insert("decision_references", named)
        scratch.add(*self.rng.sample(list(self.live.values()), len(self.live)))
        return scratch


def without_review(graph):
    """An undo is a rejection too, which marks what both hold as shared and decides a candidate."""

    def plain(entity):
        return entity if isinstance(entity, str) else (*entity[:3], [a[:2] for a in entity[3]])

    facts = [(plain(s), relation, plain(t), *rest) for s, relation, t, *rest in graph["facts"]]
    return sorted(map(plain, graph["entities"])), sorted(facts, key=repr)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_settles_to_the_graph_from_scratch(stepped, seed):
    life = History(stepped, seed)
    life.wander(25)

    assert verify(*life.where).differences == []
    assert stepped.graph() == life.from_scratch().graph()
    for entity in stepped.export()["entities"][:6]:
        explained = explain(*life.where, entity["id"], limit=None)
        assert {mention.episode for mention in explained.mentions} == set(entity["episodes"])


@pytest.mark.parametrize("seed", SEEDS)
def test_merge_then_undo_restores_the_graph_and_its_ids(stepped, seed):
    life = History(stepped, 1000 + seed)
    life.wander(8)
    before, entities = stepped.graph(), stepped.export()["entities"]

    event = life.merge()
    assert stepped.graph() != before
    undo(*life.where, event.id)
    sweep(*life.where, full=True)

    assert without_review(stepped.graph()) == without_review(before)
    assert {e["id"] for e in stepped.export()["entities"]} == {e["id"] for e in entities}


@pytest.mark.parametrize("seed", SEEDS)
def test_an_undo_after_more_episodes_is_as_if_the_two_had_been_kept_apart(stepped, seed):
    merged, parted = History(stepped, 2000 + seed), History(stepped.another(), 2000 + seed)
    events = []
    for life in (merged, parted):
        while len(life.live) < 10:
            life.add()
        people = [e for e in life.memory.export()["entities"] if e["type"] == "Person"]
        people.sort(key=lambda e: (e["name"], sorted(e["episodes"]), repr(e["aliases"])))
        events.append(merges.merge(*life.where, people[0]["id"], people[-1]["id"]))

    undo(*parted.where, events[1].id)
    for life in (merged, parted):
        for _ in range(3):
            life.add()
    undo(*merged.where, events[0].id)

    for life in (merged, parted):
        sweep(*life.where)
    assert merged.memory.graph() == parted.memory.graph()
