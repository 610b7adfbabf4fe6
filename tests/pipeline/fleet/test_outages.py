"""A model server that is down, or that takes one call at a time."""

import threading
import time

from epigraph.pipeline.status import Failures, list_failures
from tests.support import workload
from tests.support.provider import refusal
from tests.support.waiting import until


def test_an_outage_pauses_says_so_and_costs_no_attempt(memory, provider):
    provider.intercept = lambda request: refusal(500, "down for repairs")
    memory.enqueue(*workload.episodes(60))

    (blocker,) = until(lambda: memory.status().blockers)
    assert ("down for repairs" in blocker.reason, blocker.is_lasting) == (True, False)
    assert "down for repairs" in memory.cli("health").stdout
    assert {each.attempts for each in memory.status().retrying} == {0}
    assert len(provider.chat_calls) < 50

    provider.intercept = workload.flawless
    assert memory.settle().episodes.done == 60
    until(lambda: memory.cli("health").exit_code == 0)


def test_an_outage_does_not_divide_a_batch_to_embed(memory, provider):
    provider.intercept = lambda request: refusal(503)
    memory.enqueue(*({"entities": [{"name": f"Firm {n}", "type": "Company"}]} for n in range(32)))

    until(lambda: memory.status().blockers)
    assert {len(call.body["input"]) for call in provider.embedding_calls} == {32, 1}
    provider.intercept = None
    assert memory.settle().episodes.done == 32


def test_an_episode_that_fails_while_others_succeed_is_retried_from_any_domain(memory, provider):
    provider.intercept = lambda request: refusal(500) if "poison" in request.text else None
    both = [memory, memory.another()]
    for each in both:
        each.enqueue({"id": "bad", "content": "poison"}, {"content": "Tea."})
    for each in both:
        assert [failure.id for failure in each.settle().failures] == ["bad"]

    pages = [list_failures(memory.store, memory.domain, text) for text in ("BAD", "500", "%")]
    assert [(page.total, len(page.failures)) for page in pages] == [(1, 1), (1, 1), (0, 0)]
    assert list_failures(memory.store, memory.domain, offset=1) == Failures(1, [])

    provider.intercept = None
    retried = memory.json("retry", "--all-domains")["domains"]
    assert [retried[each.domain] for each in both] == [["bad"], ["bad"]]
    assert [each.settle().episodes.done for each in both] == [2, 2]


def test_a_server_that_takes_one_call_at_a_time_fails_no_episode(deployment, provider):
    turn = threading.Lock()

    def one_at_a_time(request):
        arrived = time.monotonic()
        with turn:
            # Like Ollama, it drops a queued call whose client has gone.
            time.sleep(0.1 if time.monotonic() - arrived < 1 else 0)
        return workload.flawless(request)

    provider.intercept = one_at_a_time
    deployment.start_worker("extract", llm_timeout_seconds=1, max_attempts=1)
    memory = deployment.memory
    memory.enqueue(*workload.episodes(24))

    until(lambda: not memory.status().stages["extract"])
    assert memory.status().stages["resolve"] == 24
    assert len(provider.chat_calls) < 48
