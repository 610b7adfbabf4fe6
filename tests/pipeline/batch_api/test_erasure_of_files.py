"""An erasure reaches the provider's files, and no reply brings the text back."""

import pytest

from epigraph.curation import redaction, retention
from epigraph.pipeline.batch_api import task
from tests.curation.stories import tables_holding
from tests.pipeline.batch_api.importing import notes

SECRET = "Zarquex"
EPISODES = notes(
    f"Dana {SECRET} lives in Oslo.",
    "Ida Marsh lives in Bergen.",
    "Tom Hale lives in Porto.",
    "Eva Lind lives in Turku.",
    thread="t",
)


def forget(memory):
    memory.client.forget("episode:n0", hard=True, confirm=True)


def redact(memory):
    redaction.redact(memory.store, memory.domain, SECRET, confirm=True)


def retain(memory):
    memory.client.change_domain(memory.domain, retention_episodes=3, retention_erases=True)
    assert retention.apply(memory.store, memory.domain) == 1


def forget_softly_first(memory):
    memory.client.forget("episode:n0")
    forget(memory)


def assert_gone(memory, api, run):
    api.is_held = False
    run.finish()
    assert (api.files, tables_holding(memory, SECRET.lower())) == ({}, set())
    assert {"Bergen", "Porto", "Turku"} <= {fact[2] for fact in memory.facts()}


@pytest.mark.parametrize("erase", [forget, redact, retain, forget_softly_first])
def test_an_erasure_cancels_the_batch_and_deletes_its_files(erase, memory, start, api):
    api.is_held, api.run_when_cancelled = True, 4
    run = start(EPISODES)
    run.poll(2)
    assert api.holds(SECRET)

    erase(memory)
    task.run(run.runtime)  # It is due at once.

    assert api.with_status("cancelling")
    assert not api.holds(SECRET)
    assert_gone(memory, api, run)
    # The last turn was not shown the erased one, so its reply is kept. All four were paid for.
    assert run.show().batch.batches[0].stored == 1
    assert memory.status().usage.batch_input_tokens >= 400


@pytest.mark.parametrize("action", ["upload", "create", "download"])
def test_an_erasure_in_the_middle_of_a_step(action, memory, start, api):
    def erase_once(asked):
        if asked == action:
            api.after = None
            forget(memory)

    api.after = erase_once

    assert_gone(memory, api, start(EPISODES))
    assert api.after is None


def test_a_batch_that_has_the_text_only_as_context_is_recalled(memory, start, api):
    memory.enqueue(EPISODES[0])
    api.is_held = True
    run = start(EPISODES[1:])
    run.work()
    run.poll(2)
    assert api.holds(SECRET)

    forget(memory)
    run.poll()

    assert not api.holds(SECRET)
    assert_gone(memory, api, run)


def test_deleting_the_domain_deletes_the_files_and_then_the_rows(memory, start, api):
    api.is_held, api.run_when_cancelled = True, 2
    run = start(EPISODES, batch_max_requests=2)
    run.poll(3)
    api.finish(next(iter(api.batches)))

    memory.client.delete_domain(memory.domain, confirm=True)
    run.poll(2)

    assert (api.files, len(api.with_status("completed", "cancelled"))) == ({}, 2)
    assert not memory.sql("SELECT id FROM epigraph.batches")
    assert not tables_holding(memory, SECRET.lower())


def test_a_batch_whose_episodes_are_all_forgotten_is_cancelled(memory, start, api):
    api.is_held = True
    run = start(EPISODES)
    run.poll(2)

    memory.client.forget(f"import:{run.id}", confirm=True)
    run.poll(2)

    assert (len(api.with_status("cancelled")), api.files) == (1, {})
