"""What becomes of an import's episodes, for each way in which a batch can go."""

import json

import pytest
from openai.types import Batch, FileObject

from epigraph.pipeline.batch_api.pacing import MAX_FAILURES
from tests.pipeline.batch_api.importing import notes, turns, write
from tests.support import workload
from tests.support.batch_api import error
from tests.support.provider import refusal, said


def sizes(api):
    return [len(requests) for requests in api.requests.values()]


def test_the_requests_and_the_graph_are_those_of_ordinary_calls(memory, start, api, provider):
    episodes = turns(6)
    run = start(episodes, input_price=1000)
    run.work()
    run.poll(2)

    shown = memory.cli("imports", "show", run.id).stdout
    assert "Waiting for the Batch API, which can take a day: 6 episodes." in shown
    assert "in_progress" in shown
    for kind, objects in ((Batch, api.batches), (FileObject, api.files)):
        assert [kind.model_validate(each, strict=True) for each in objects.values()]

    view = run.finish()
    assert (view.state, view.episodes.done, provider.chat_calls) == ("done", 6, [])
    assert (view.usage.calls, view.usage.batch_input_tokens) == (6, 600)
    [batch] = view.batch.batches
    assert (batch.status, batch.stored, batch.files_deleted) == ("completed", 6, True)
    assert not api.files
    assert "Cost: 0.3000." in memory.cli("status", env={"EPIGRAPH_INPUT_PRICE": "1000"}).stdout

    calm = memory.another()
    calm.enqueue(*episodes)
    run.work()
    batched = sorted(json.dumps(each["body"]) for each in api.answered)
    assert batched == sorted(json.dumps(call.body) for call in provider.chat_calls)
    assert memory.graph()["facts"]
    assert memory.graph() == calm.graph()


def test_a_reply_whose_context_has_changed_is_not_used(memory, start, provider):
    last, middle, first = turns(3)
    run = start([last, first])
    run.poll()
    memory.enqueue(middle)

    run.finish()

    read = {call.text.partition("[1] ")[2] for call in provider.chat_calls}
    assert read == {middle["content"], last["content"]}


def test_an_episode_that_is_updated_meanwhile_keeps_its_new_reading(memory, start, api):
    run = start(notes("Dana Reyes lives in Oslo.", "Ida Marsh lives in Bergen."))
    run.poll()
    memory.enqueue(*notes("Dana Reyes lives in Porto."))
    run.work()

    assert run.finish().batch.batches[0].stored == 1
    assert {fact[2] for fact in memory.facts()} == {"Porto", "Bergen"}


def test_requests_that_fail_or_expire_fall_back_to_ordinary_calls(start, api, provider):
    faults = {
        "one": refusal(500),
        "two": said("As a language model, {"),
        "three": said('{"entities": [', "length"),
        "four": said('{"entities": [{"name": "A\\u0000\\ud800", "type": "Person"}], "facts": []}'),
    }
    provider.intercept = lambda r: faults.get(r.text.split()[-1]) if r.is_batched else None
    run = start(notes(*(f"Note {word}" for word in (*faults, "five", "six"))))
    run.poll()
    api.finish(*api.batches, "expired", run=5)
    [output] = (key for key, file in api.files.items() if "output.jsonl" in file["filename"])
    api.contents[output] += api.contents[output] + '[]\n{"custom_id": "99"}\n{"custom_'

    view = run.finish()

    again = sorted(call.text.split()[-1] for call in provider.chat_calls)
    assert (again, view.episodes.done) == (["one", "six", "three", "two"], 6)
    assert (view.usage.batch_input_tokens, view.usage.input_tokens) == (400, 800)
    assert (view.batch.batches[0].status, api.files) == ("expired", {})


@pytest.mark.parametrize("fate", ["invalid", "lost", "cancelled by another", "results gone"])
def test_a_batch_that_brings_nothing_falls_back_to_ordinary_calls(fate, start, api, provider):
    run = start(turns(2))
    run.poll()
    [key] = api.batches
    if fate == "invalid":
        api.fail(key, "model_not_found")
    elif fate == "lost":
        del api.batches[key]
    elif fate == "cancelled by another":
        api.finish(key, "cancelled", run=0)
    else:
        api.before = lambda action: action == "download" and error(404)

    view = run.finish()

    assert (view.episodes.done, len(provider.chat_calls), sizes(api)) == (2, 2, [2])
    assert not api.files
    assert fate != "invalid" or view.batch.batches[0].error == "model_not_found"


@pytest.mark.parametrize(
    ("action", "answer", "tries", "reason"),
    [
        ("list_batches", error(404), 1, "has no Batch API"),
        ("list_batches", (200, "<html>"), 1, "has no Batch API"),
        ("upload", error(403), 1, "may not use the Batch API"),
        ("create", error(400, "Dana Reyes is no JSON"), 1, "answered 400"),
        ("list_batches", error(500), MAX_FAILURES, "answered 500"),
    ],
)
def test_a_server_that_takes_no_batches_gets_ordinary_calls(
    action, answer, tries, reason, start, api
):
    seen = []
    api.before = lambda asked: asked == action and (seen.append(asked) or answer)

    view = start(turns(2)).finish()

    assert (view.episodes.done, len(seen), api.files, view.batch.batches) == (2, tries, {}, [])
    assert reason in view.batch.error
    assert "Dana" not in view.batch.error


def test_a_refused_key_keeps_the_episodes_for_the_batch_api(start, api, provider):
    api.before = lambda action: error(401, code="invalid_api_key")
    run = start(turns(2))
    run.poll(MAX_FAILURES + 1)
    assert "OPENAI_API_KEY" in run.runtime.pauses.notices["batch"]

    api.before = None
    assert (run.finish().episodes.done, provider.chat_calls) == (2, [])
    assert not run.runtime.pauses.notices


def test_a_batch_that_never_ends_is_given_up_after_two_days(memory, start, api, provider):
    api.is_held = True
    run = start(turns(2))
    run.poll(2)
    memory.sql("UPDATE epigraph.batches SET created_at = now() - interval '49 hours'")

    assert run.finish().batch.batches[0].status == "cancelled"
    assert (len(provider.chat_calls), api.files) == (2, {})


def test_batches_keep_to_the_limit_on_requests_even_within_an_episode(memory, start, api, provider):
    memory.client.create_domain(memory.domain, chunk_tokens=100)
    long = " ".join(each["content"] for each in workload.episodes(14))
    api.max_requests = 3

    view = start(notes("One", "Two", "Three", "Four", long), batch_max_requests=3).finish()

    assert sizes(api)[:3] == [3, 1, 3]
    assert sum(sizes(api)) == view.usage.calls > 7
    assert (view.episodes.done, provider.chat_calls) == (5, [])


def test_files_keep_to_the_limit_on_bytes(start, api, provider):
    probe = start(notes("Zero"))
    probe.poll()
    api.max_bytes = 2 * next(iter(api.files.values()))["bytes"] + 100
    probe.finish()
    episodes = notes("Zero", "One", "Two", "Three")

    start(episodes, batch_max_bytes=api.max_bytes).finish()
    assert (sizes(api), provider.chat_calls) == ([1, 2, 1], [])

    start(notes("No file can hold this."), batch_max_bytes=100).finish()
    assert (sizes(api), len(provider.chat_calls)) == ([1, 2, 1], 1)


def test_a_batch_that_is_over_the_queues_limit_is_sent_again_in_parts(start, api, provider):
    run = start(turns(8))
    run.poll()
    api.max_enqueued_tokens = api.tokens_of(*api.batches) * 0.4

    view = run.finish()

    assert view.batch.batches[0].error == "token_limit_exceeded"
    assert (len(api.answered), provider.chat_calls, api.files) == (8, [], {})


def test_a_batch_waits_while_the_imports_others_fill_the_queue(start, api, provider):
    api.is_held = True
    run = start(notes(*"abcd"), batch_max_requests=2)
    run.poll()
    api.max_enqueued_tokens = api.tokens_of(*api.batches) * 1.5
    run.poll(5)
    assert [batch["status"] for batch in api.batches.values()] == ["in_progress", "failed"]

    api.is_held = False
    assert (run.finish().episodes.done, provider.chat_calls) == (4, [])


def test_a_budget_limits_what_is_sent_and_is_set_aside_meanwhile(memory, start, api, provider):
    memory.client.create_domain(memory.domain, token_budget=200)
    run = start(notes(*"abcd"))
    run.poll(2)
    memory.enqueue({"id": "live", "content": "Hello"})
    run.work()
    assert (sizes(api), provider.chat_calls) == ([1], [])
    assert "set aside" in " ".join(each.reason for each in memory.status().blockers)

    run.poll(6)
    run.work()
    assert (sizes(api), memory.status().usage.tokens, run.show().episodes.done) == ([1, 1], 240, 2)

    memory.client.change_domain(memory.domain, token_budget=None)
    assert (run.finish().episodes.done, sizes(api)) == (4, [1, 1, 2])


def test_a_paused_import_keeps_the_replies_in_flight_and_sends_no_more(memory, start, api):
    run = start(notes(*"abc"), batch_max_requests=2)
    run.poll()
    memory.json("imports", "pause", run.id)

    view = run.finish()
    assert (view.paused, view.usage.calls, sizes(api)) == (3, 2, [2])

    memory.json("imports", "resume", run.id, "--no-wait")
    assert (run.finish().usage.batch_input_tokens, sizes(api)) == (300, [2, 1])


def test_cancelling_cancels_the_batch_and_keeps_what_was_paid_for(memory, start, api, provider):
    api.is_held, api.run_when_cancelled = True, 1
    run = start(notes(*"abc"))
    run.poll(2)
    memory.json("imports", "cancel", run.id)

    view = run.finish()
    assert (view.cancelled, view.batch.batches[0].status, api.files) == (3, "cancelled", {})

    api.is_held = False
    memory.json("imports", "resume", run.id, "--no-wait")
    assert (run.finish().episodes.done, sizes(api), provider.chat_calls) == (3, [3, 2], [])


def test_importing_again_sends_nothing_twice(memory, start, api, provider, tmp_path):
    first = start(turns(3))
    first.poll()
    memory.json("ingest", write(tmp_path, turns(3)), "--no-wait")

    start(turns(3)).finish()

    assert (sizes(api), provider.chat_calls) == ([3], [])


def test_a_cancelled_import_can_be_taken_up_with_ordinary_calls(memory, start, provider, tmp_path):
    run = start(turns(2))
    run.poll()
    memory.json("imports", "cancel", run.id)
    memory.json("ingest", write(tmp_path, turns(2)), "--no-wait")

    run.work()

    assert (run.show().episodes.done, len(provider.chat_calls)) == (2, 2)


def test_a_worker_with_the_local_extractor_hands_the_episodes_back(start):
    run = start(turns(2), extractor="local")
    run.poll()

    view = run.show()
    assert (view.awaiting_batch, view.stages["extract"]) == (0, 2)
    assert "local extractor" in view.batch.error
