"""A domain whose graph stages run when the test says, and short ways to write its episodes."""

from epigraph.pipeline.stages.contradict import contradict
from epigraph.pipeline.stages.dedupe import dedupe
from epigraph.pipeline.stages.promote import promote
from epigraph.pipeline.stages.resolve import resolve
from epigraph.review.sweep import sweep
from epigraph.storage import domains
from epigraph.storage.ledger import Job
from tests.support.memory import Memory


class SteppedMemory(Memory):
    def another(self):
        self._others.append(SteppedMemory(self.store))
        return self._others[-1]

    def add(self, *episodes):
        self.publish(*episodes)
        sweep(self.store, self.domain)

    def publish(self, *episodes):
        """All that is queued, as one batch, with no sweep."""
        self.enqueue(*episodes)
        self.run(resolve, promote, dedupe, contradict)

    def run(self, *stages):
        with self.store.transaction() as tx:
            domain = domains.lock(tx, domains.require(tx, self.domain).id)
            queued = "domain_id = %(id)s AND state = 'queued'"
            rows = tx.mapping(
                f"SELECT episode_id, version_id FROM epigraph.ledger WHERE {queued}", id=domain.id
            )
            jobs = [Job(e, "", v, domain.id, "resolve", "", False, False) for e, v in rows.items()]
            for stage in stages:
                stage(tx, {domain.id: domain}, jobs)
            if contradict in stages:
                done = "SET state = 'done', stage = 'collide'"
                tx.run(f"UPDATE epigraph.ledger {done} WHERE {queued}", id=domain.id)


def person(key, name, *, at="2024-03-01", channel=None, kind="Person", **facts):
    """An episode about one entity. `works_at="Kiln Row"` is a fact; `email=` is an identifier."""
    given = {k: facts.pop(k) for k in ("email", "phone", "handle") if k in facts}
    types = {"works_at": "Company", "lives_in": "Location", "knows": "Person"}
    entities = [{"name": name, "type": kind, **given}]
    entities += [{"name": facts[r], "type": types[r]} for r in facts if r in types]
    stated = [{"source": name, "relation": r, "target": target} for r, target in facts.items()]
    return {"id": key, "occurred_at": at, "channel": channel, "entities": entities, "facts": stated}


def people(memory):
    """Each person's episodes, as one word: ["ab", "c"] is one in a and b, and another in c."""
    found = [each for each in memory.export()["entities"] if each["type"] == "Person"]
    return sorted("".join(sorted(each["episodes"])) for each in found)


def entity_in(memory, episode):
    """The id of the one person in the episode."""
    entities = memory.export()["entities"]
    (found,) = [e["id"] for e in entities if e["type"] == "Person" and episode in e["episodes"]]
    return found
