"""An import that uses the Batch API, and a worker's batch task that runs when the test says."""

import json

from epigraph.pipeline.batch_api import task
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.stages import collide, contradict, dedupe, embed, extract, promote, resolve
from epigraph.storage.ledger import STAGES
from tests.support import workload
from tests.support.waiting import until


def turns(count):
    """A thread, the last turn first, so that each one's context comes later in the file."""
    return [each | {"thread": "t"} for each in reversed(workload.episodes(count, people=6))]


def notes(*texts, **fields):
    return [
        {"id": f"n{number}", "occurred_at": f"2024-01-{number + 1:02}", "content": text, **fields}
        for number, text in enumerate(texts)
    ]


def write(folder, episodes):
    file = folder / "episodes.jsonl"
    file.write_text("".join(f"{json.dumps(each)}\n" for each in episodes))
    return file


class Import:
    """Its worker is in this process, and has no heartbeat."""

    def __init__(self, memory, folder, episodes, **settings):
        self.memory = memory
        self.id = memory.json("ingest", write(folder, episodes), "--batch", "--no-wait")["import"]
        self.runtime = Runtime(memory.store.settings.model_copy(update=settings), STAGES)

    def poll(self, times=1):
        """Each time, all that is waiting for its time has one turn."""
        for _ in range(times):
            self.memory.sql("UPDATE epigraph.batches SET due_at = now()")
            self.memory.sql("UPDATE epigraph.batch_imports SET due_at = now() WHERE due_at > now()")
            task.run(self.runtime)

    def work(self):
        for stage in (extract, resolve, promote, dedupe, contradict, embed, collide):
            stage.run(self.runtime)

    def finish(self):
        """Returns the import as `imports show` has it, once all is done and no batch is open."""

        def is_done():
            self.poll()
            self.work()
            return not self.memory.sql(
                """SELECT 1 FROM epigraph.ledger WHERE state = 'queued'
                UNION ALL SELECT 1 FROM epigraph.batches WHERE state <> 'closed'"""
            )

        until(is_done, "the import", 30)
        return self.show()

    def show(self):
        return self.memory.client.imports()[-1]
