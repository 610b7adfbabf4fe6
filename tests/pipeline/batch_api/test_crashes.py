"""However a step is cut off, no request is run twice, none is charged twice and no file is left."""

import pytest

from tests.pipeline.batch_api.importing import notes, turns, write
from tests.support.batch_api import error
from tests.support.deployment import Deployment
from tests.support.waiting import until

STEPS = ["upload", "create", "retrieve", "download", "delete"]


def assert_once(memory, api, provider, count):
    assert (len(api.batches), len(api.answered), provider.chat_calls) == (1, count, [])
    assert (memory.status().usage.calls, api.files) == (count, {})


@pytest.mark.parametrize("hook", ["before", "after"])
@pytest.mark.parametrize("step", STEPS)
def test_a_request_or_its_answer_is_lost(step, hook, memory, start, api, provider):
    faults = [error(502)]
    setattr(api, hook, lambda action: action == step and faults and faults.pop())

    assert start(notes("a", "b")).finish().episodes.done == 2

    assert not faults
    assert_once(memory, api, provider, 2)


def test_a_batch_is_found_again_beyond_the_first_page(memory, start, api):
    api.page_size = 1
    api.after = lambda action: action == "create" and error(502)
    run = start(notes("a"))
    run.poll()
    [ours] = api.batches.values()
    for key in ("batch_x", "batch_y"):
        api.batches[key] = ours | {"id": key, "input_file_id": "file-x", "metadata": None}

    assert [batch.id for batch in run.finish().batch.batches] == [ours["id"]]


@pytest.mark.parametrize("step", ["upload", "create", "download"])
def test_a_worker_that_thaws_after_another_took_over(step, memory, start, api, provider):
    frozen, other = start(notes("a", "b")), start(notes("a", "b"))

    def take_over(action):
        if action == step:
            api.before = None
            other.finish()

    api.before = take_over
    frozen.finish()

    assert api.before is None
    assert_once(memory, api, provider, 2)


def test_workers_are_killed_at_each_step(servers_home, api, provider, tmp_path):
    settings = {"lease_seconds": 1, "batch_poll_seconds": 0.05, "embedder": "none"}
    deployment = Deployment(servers_home, provider, redis_number=2, **settings)
    memory, steps, fleet = deployment.memory, ["upload", "create", "download", "delete"], []

    def kill(action):
        if steps and action == steps[0]:
            fleet[-1].kill()
            fleet[-1].wait()
            steps.pop(0)

    api.after = kill
    try:
        memory.json("ingest", write(tmp_path, turns(4)), "--batch", "--no-wait")
        while steps:
            fleet.append(deployment.start_worker("extract", wait=False))
            until(lambda: fleet[-1].poll() is not None and len(steps) == 4 - len(fleet), "a kill")
        deployment.start_worker(wait=False)
        assert memory.settle().episodes.done == 4
        until(lambda: memory.client.imports()[0].batch.batches[0].files_deleted)
        assert_once(memory, api, provider, 4)
    finally:
        deployment.close()
