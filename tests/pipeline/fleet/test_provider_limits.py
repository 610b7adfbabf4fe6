"""Rate limits, spent quotas and budgets."""

import threading
import time

import pytest

from epigraph.storage.rate_gate import RateGate
from tests.support import workload
from tests.support.provider import refusal
from tests.support.waiting import until


def test_every_worker_obeys_one_retry_after_and_no_attempt_is_used(deployment, provider):
    memory, times = deployment.memory, []

    def intercept(request):
        if request.is_chat:
            times.append(time.monotonic())
        return refusal(429, retry_after=3) if len(times) == 1 else workload.flawless(request)

    provider.intercept = intercept
    workers = [deployment.start_worker(wait=False, max_attempts=1) for _ in range(3)]
    for worker in workers:
        deployment.await_worker(worker)
    first, *others = workload.episodes(60)
    memory.enqueue(first)
    until(lambda: len(times) > 1 or "rate limit" in str(memory.status().retrying))
    memory.enqueue(*others)

    assert memory.settle().episodes.done == 60
    assert len(times) == 61
    assert times[1] - times[0] >= 3


@pytest.mark.parametrize(
    ("limits", "tokens"), [({"requests_per_minute": 1}, 1), ({"tokens_per_minute": 1000}, 1000)]
)
def test_limits_are_shared_through_redis(deployment, limits, tokens):
    one, other = (
        RateGate(deployment.store.broker, "chat", threading.Event(), **limits) for _ in range(2)
    )
    assert one.admit(tokens) == 0
    assert 30 < other.admit(tokens) <= 60


def test_a_worker_keeps_to_its_requests_a_minute(deployment, provider):
    deployment.start_worker(requests_per_minute=2)
    deployment.memory.enqueue(*workload.episodes(5))

    until(lambda: len(deployment.memory.status().retrying) >= 1 and provider.chat_calls)
    assert "rate limit" in deployment.memory.cli("status").stdout
    assert len(provider.chat_calls) == 1


def test_a_spent_quota_pauses_loudly_and_fails_no_episode(deployment, provider):
    memory = deployment.memory
    assert memory.cli("health").exit_code == 1
    provider.intercept = lambda request: refusal(429, code="credit_balance_exhausted")
    deployment.start_worker(max_attempts=1)
    assert memory.cli("health").exit_code == 0
    memory.enqueue(*workload.episodes(40))

    (blocker,) = until(lambda: memory.status().blockers)
    assert "quota is spent" in blocker.reason
    assert "quota is spent" in memory.cli("health").stdout
    assert 'epigraph_paused_workers{stage="extract"} 1.0' in memory.cli("metrics").stdout
    assert '"level": "error"' in deployment.log.read_text()

    provider.intercept = workload.flawless
    assert memory.settle().episodes.done == 40
    until(lambda: memory.cli("health").exit_code == 0)


def test_a_budget_stops_extraction_until_it_is_raised(memory, provider):
    first, second = workload.episodes(2)
    memory.json("configure", "--token-budget", "100")
    memory.add(first)
    memory.enqueue(second)
    memory.another().add(second)

    assert "budget of 100 tokens is spent" in memory.cli("status").stdout
    assert (memory.status().episodes.queued, len(provider.chat_calls)) == (1, 2)
    memory.json("configure", "--token-budget", "none")
    assert memory.settle().episodes.done == 2


def test_logs_name_episodes_and_hold_no_text_or_secret(deployment, provider):
    provider.intercept = lambda request: refusal(400, f"bad input {request.text} for sk-hush")
    deployment.start_worker(openai_api_key="sk-hush")
    deployment.memory.enqueue({"id": "note-7", "content": "The password is marmalade."})

    (failure,) = deployment.memory.settle().failures
    log = until(lambda: "note-7" in deployment.log.read_text() and deployment.log.read_text())
    assert "marmalade" not in log
    assert "sk-hush" not in log + failure.reason
