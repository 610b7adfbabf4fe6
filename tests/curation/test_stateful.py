"""Whatever was added, updated, forgotten, restored or erased, the graph is that of what remains.

Steps do not wait for the workers, so they meet episodes at every stage of the pipeline.
"""

import os

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from epigraph.curation.forget import forget, restore
from epigraph.curation.update import update
from tests.curation.stories import BIRCHGATE, TALLOW, script_homes, stored

# Few enough that they collide: nicknames, namesakes, lone names and shared identifiers.
PEOPLE = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["Robert Hale", "Bob Hale", "Bob", "Ana Hale", "Ida Marsh"]),
        "type": st.just("Person"),
    },
    optional={
        "email": st.sampled_from(["hale@example.com", "other@example.com"]),
        "phone": st.just("+14155550134"),
    },
)
OBJECTS = [
    ("LIVES_IN", "Tallow", "Location"),
    ("LIVES_IN", "Birchgate", "Location"),
    ("WORKS_AT", "Kiln Row", "Company"),
    ("WORKS_AT", "Fenwick Looms", "Company"),
    ("SPOUSE_OF", "Noor Vane", "Person"),
    ("BORN_ON", "1990-05-15", None),
]
TIMES = st.sampled_from(["2020-01-01", "2021-06-01", "2021-06-20", "2024-03-01"])


@st.composite
def bodies(draw):
    if draw(st.integers(0, 5)) == 5:
        place = draw(st.sampled_from([TALLOW, BIRCHGATE]))[2]
        return {"content": f"Ida Marsh lives in {place}.", "entities": None, "facts": None}
    person = draw(PEOPLE)
    relation, target, kind = draw(st.sampled_from(OBJECTS))
    dates = draw(st.sampled_from([{}, {"valid_at": "2019"}, {"invalid_at": "2022"}]))
    return {
        "content": None,
        "entities": [person, {"name": target, "type": kind}] if kind else [person],
        "facts": [{"source": person["name"], "relation": relation, "target": target, **dates}],
    }


EPISODES = st.builds(
    lambda body, at, channel: body | {"occurred_at": at, "channel": channel},
    bodies(),
    TIMES,
    st.sampled_from([None, "chat"]),
)


class Curation(RuleBasedStateMachine):
    def __init__(self, memory):
        super().__init__()
        self.memory = memory.another()
        self.place = (self.memory.store, self.memory.domain)
        self.first, self.kept, self.hidden = {}, {}, {}

    @initialize(episodes=st.lists(EPISODES, min_size=5, max_size=8))
    def begin(self, episodes):
        for episode in episodes:
            self.add(episode)
        self.memory.settle()

    @rule(episode=EPISODES)
    def add(self, episode):
        key = f"e{len(self.first)}"
        self.first[key] = self.kept[key] = episode | {"id": key}
        self.memory.enqueue(self.kept[key])

    @rule()
    def import_everything_again(self):
        receipts = self.memory.enqueue(*self.first.values())
        assert {each.id for each in receipts if each.outcome != "forgotten"} == self.kept.keys()

    @precondition(lambda self: self.kept)
    @rule(data=st.data(), changes=bodies() | st.fixed_dictionaries({"occurred_at": TIMES}))
    def update(self, data, changes):
        key = data.draw(st.sampled_from(sorted(self.kept)))
        update(*self.place, key, changes)
        self.kept[key] = self.kept[key] | changes

    @precondition(lambda self: self.kept)
    @rule(data=st.data())
    def forget(self, data):
        key = data.draw(st.sampled_from(sorted(self.kept)))
        self.hidden[key] = self.kept.pop(key)
        assert forget(*self.place, f"episode:{key}").remaining == len(self.kept)

    @precondition(lambda self: self.hidden)
    @rule(data=st.data())
    def restore(self, data):
        key = data.draw(st.sampled_from(sorted(self.hidden)))
        self.kept[key] = self.hidden.pop(key)
        assert restore(*self.place, key).remaining == len(self.kept)

    @precondition(lambda self: self.kept or self.hidden)
    @rule(data=st.data())
    def erase(self, data):
        key = data.draw(st.sampled_from(sorted(self.kept | self.hidden)))
        del (self.kept if key in self.kept else self.hidden)[key]
        erased = forget(*self.place, f"episode:{key}", hard=True, confirm=True)
        assert erased.remaining == len(self.kept)

    @rule()
    def let_the_workers_finish(self):
        assert not self.memory.settle().failures

    def teardown(self):
        if not self.first:
            return
        fresh = self.memory.another()
        fresh.add(*self.kept.values())
        self.let_the_workers_finish()
        assert stored(self.memory).keys() == self.kept.keys()
        assert self.memory.graph() == fresh.graph()
        forget(*self.place, "before:2999", hard=True, confirm=True)
        for table in ("episodes", "entities", "entity_references", "relationships"):
            query = f"""SELECT t::text FROM epigraph.{table} t
                WHERE domain_id = (SELECT id FROM epigraph.domains WHERE name = %(name)s)"""
            assert self.memory.sql(query, name=self.memory.domain) == []


def test_the_graph_is_that_of_a_fresh_ingest_of_what_remains(memory, provider):
    """For a longer run, set CURATION_EXAMPLES and CURATION_SEED."""
    script_homes(provider)
    run_state_machine_as_test(
        seed(int(os.environ.get("CURATION_SEED", 5)))(lambda: Curation(memory)),
        settings=settings(
            max_examples=int(os.environ.get("CURATION_EXAMPLES", 10)),
            stateful_step_count=20,
            deadline=None,
            database=None,
            # The workers' pace differs from run to run, so shrinking would not repeat a failure.
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
