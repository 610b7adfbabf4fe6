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
from epigraph.storage import threads
from tests.curation.stories import BIRCHGATE, TALLOW, script_homes, stored
from tests.extraction.conversations import answering, background, turn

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


TURNS = st.sampled_from(
    [
        *(turn("Pell", f"Do you live in {town}?") for town in ("Tallow", "Birchgate", "Oxmere")),
        *(turn("Ida Marsh", answer) for answer in ("Yes.", "Yes, I do.", "No, not any more.")),
        {"messages": [{"role": "system", "content": "Do you live in Leeds?"}]},
    ]
)
THREADS = st.sampled_from(["a", "a", "a", "b", None])


class Curation(RuleBasedStateMachine):
    episodes = EPISODES
    changes = bodies() | st.fixed_dictionaries({"occurred_at": TIMES})

    def __init__(self, memory):
        super().__init__()
        self.memory = memory.another()
        self.place = (self.memory.store, self.memory.domain)
        self.first, self.kept, self.hidden = {}, {}, {}

    @initialize(data=st.data())
    def begin(self, data):
        for _ in range(data.draw(st.integers(5, 8))):
            self.add(data)
        self.memory.settle()

    @rule(data=st.data())
    def add(self, data):
        key, episode = f"e{len(self.first)}", data.draw(self.episodes)
        self.first[key] = self.kept[key] = episode | {"id": key}
        self.memory.enqueue(self.kept[key])

    @rule()
    def import_everything_again(self):
        receipts = self.memory.enqueue(*self.first.values())
        assert {each.id for each in receipts if each.outcome != "forgotten"} == self.kept.keys()

    @precondition(lambda self: self.kept)
    @rule(data=st.data())
    def update(self, data):
        key, changes = data.draw(st.sampled_from(sorted(self.kept))), data.draw(self.changes)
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


class Conversations(Curation):
    """Questions and answers in threads, where each answer's fact depends on the turn before."""

    episodes = st.builds(
        lambda said, at, thread: said | {"occurred_at": at, "thread": thread}, TURNS, TIMES, THREADS
    )
    changes = TURNS | st.fixed_dictionaries({"occurred_at": TIMES, "thread": THREADS})


def test_the_graph_is_that_of_a_fresh_ingest_of_what_remains(memory, provider):
    script_homes(provider)
    run(Curation, memory, examples=10)


def test_and_so_it_is_with_thread_context(memory, provider, monkeypatch):
    monkeypatch.setattr(threads, "_LIVE_WAIT_SECONDS", 0)
    provider.intercept = answering
    run(Conversations, memory, examples=2)
    assert any("Do you live" in background(call) for call in provider.chat_calls)


def run(machine, memory, examples):
    """For a longer run, set CURATION_EXAMPLES and CURATION_SEED."""
    run_state_machine_as_test(
        seed(int(os.environ.get("CURATION_SEED", 5)))(lambda: machine(memory)),
        settings=settings(
            max_examples=int(os.environ.get("CURATION_EXAMPLES", examples)),
            stateful_step_count=20,
            deadline=None,
            database=None,
            # The workers' pace differs from run to run, so shrinking would not repeat a failure.
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
