"""Workers that die, freeze and are told to stop."""

import json
import signal
import threading

import pytest

from tests.support import workload
from tests.support.deployment import Deployment
from tests.support.provider import refusal, said
from tests.support.waiting import until

JOB = {"id": "job", "content": "Odile Varga works at Fenwick Looms."}
FACT = ("Odile Varga", "WORKS_AT", "Fenwick Looms", None, None)


@pytest.fixture
def may_answer():
    event = threading.Event()
    yield event
    event.set()


def hold_first_call(provider, may_answer, then=workload.flawless):
    def intercept(request):
        if request.is_chat and request is provider.chat_calls[0]:
            may_answer.wait()
            return then(request)
        return workload.flawless(request)

    provider.intercept = intercept


def test_a_live_worker_keeps_its_lease_and_a_dead_one_loses_it(deployment, provider, may_answer):
    memory = deployment.memory
    hold_first_call(provider, may_answer)
    first = deployment.start_worker(lease_seconds=2)
    memory.enqueue(JOB)
    until(lambda: provider.chat_calls)
    deployment.start_worker(lease_seconds=2)
    until(
        lambda: memory.sql(
            "SELECT 1 FROM epigraph.ledger WHERE leased_until < now() - '1.5 s'::interval"
        )
    )
    assert len(provider.chat_calls) == 1

    first.kill()
    assert memory.settle().episodes.done == 1
    assert memory.facts() == {FACT}


def test_a_frozen_worker_cannot_write_late(deployment, provider, may_answer):
    memory = deployment.memory
    late = {"entities": [{"name": "Fenwick", "type": "Pet"}], "facts": []}
    hold_first_call(provider, may_answer, lambda request: said(json.dumps(late)))
    frozen = deployment.start_worker(lease_seconds=1)
    memory.enqueue(JOB)
    until(lambda: provider.chat_calls)
    frozen.send_signal(signal.SIGSTOP)
    deployment.start_worker()
    memory.settle()

    may_answer.set()
    frozen.send_signal(signal.SIGCONT)
    until(lambda: memory.status().usage.calls == 2, "the late reply")
    assert "Pet" not in str(memory.sql("SELECT extraction FROM epigraph.extractions"))
    assert memory.facts() == {FACT}


def test_an_episode_that_kills_its_worker_fails_alone(deployment, provider):
    memory, workers = deployment.memory, []

    def intercept(request):
        if request.is_chat and "poison" in request.text:
            workers[-1].kill()
        return workload.flawless(request)

    def is_settled():
        if not workers or workers[-1].poll() is not None:
            workers.append(deployment.start_worker(wait=False, lease_seconds=1))
        return not memory.status().episodes.unfinished

    provider.intercept = intercept
    memory.enqueue({"id": "bad", "content": "poison"}, *workload.episodes(10))
    until(is_settled, seconds=150)

    status = memory.status()
    assert [failure.id for failure in status.failures] == ["bad"]
    assert "its worker died" in status.failures[0].reason
    assert status.episodes.done == 10


def test_sigterm_finishes_the_calls_in_flight_and_gives_back_the_rest(
    deployment, provider, may_answer
):
    memory = deployment.memory
    provider.intercept = lambda request: may_answer.wait() and workload.flawless(request)
    worker = deployment.start_worker(llm_concurrency=4)
    memory.enqueue(*workload.episodes(20))
    until(lambda: len(provider.chat_calls) == 4)
    worker.terminate()
    until(lambda: "stopping" in deployment.log.read_text())
    may_answer.set()

    assert worker.wait() == 0
    status = memory.status()
    assert (status.episodes.running, status.workers, status.usage.calls) == (0, 0, 4)
    assert (status.stages["extract"], status.stages["resolve"]) == (16, 4)
    assert all(json.loads(line) for line in deployment.log.read_text().splitlines())


def test_attempts_are_bounded(memory, provider):
    provider.intercept = lambda r: refusal(500, "overloaded") if "Odile" in r.text else None
    memory.enqueue(JOB)

    (failure,) = memory.settle().failures
    assert (failure.attempts, sum("Odile" in call.text for call in provider.chat_calls)) == (5, 5)
    assert "500: overloaded" in failure.reason


def test_a_long_episode_outlasts_more_bad_replies_than_it_has_attempts(memory, provider):
    def every_fourth_fails(request):
        is_unlucky = request.is_chat and provider.chat_calls.index(request) % 4 == 3
        return refusal(500) if is_unlucky and request.text not in failed_once(request) else None

    def failed_once(request):
        return [call.text for call in provider.chat_calls if call is not request]

    provider.intercept = every_fourth_fails
    memory.add({"content": " ".join(f"It rained on day {day}." for day in range(30_000))})
    assert len(provider.chat_calls) - len({call.text for call in provider.chat_calls}) > 5


def test_workers_of_one_role_each_and_two_beats_make_a_fleet(deployment, provider):
    memory = deployment.memory
    provider.intercept = workload.flawless
    deployment.start_worker("extract")
    memory.enqueue(*workload.episodes(8, is_tangled=True, people=4))
    until(lambda: memory.status().stages["resolve"] == 8)
    assert "no worker runs the stage resolve" in memory.cli("status").stdout

    beats = [deployment.start("beat", sweep_seconds=1) for _ in range(2)]
    deployment.start_worker("graph", "embed")
    assert memory.settle().episodes.done == 8
    graph = memory.graph()
    memory.sql(
        """INSERT INTO epigraph.backlog (domain_id, kind, target_id)
        SELECT domain_id, 'collision', id FROM epigraph.entities"""
    )
    until(lambda: not memory.sql("SELECT 1 FROM epigraph.backlog"), "a scheduled sweep")
    assert memory.graph() == graph
    assert [beat.poll() for beat in beats] == [None, None]


@pytest.mark.parametrize(
    ("revision", "advice"), [("0001", "epigraph migrate"), ("9999", "upgrade Epigraph")]
)
def test_a_worker_refuses_another_schema(deployment, revision, advice):
    deployment.memory.sql("UPDATE epigraph.alembic_version SET version_num = %(r)s", r=revision)

    assert deployment.start("worker").wait() == 1
    (line,) = deployment.log.read_text().splitlines()
    assert advice in line


def test_an_empty_database_is_migrated_once(servers_home, provider):
    deployment = Deployment(servers_home, provider, redis_number=2, is_migrated=False)
    try:
        memory = deployment.memory
        assert "epigraph migrate" in memory.cli("status").stderr
        assert memory.json("migrate")["before"] is None
        again = memory.json("migrate")
        assert again["before"] == again["revision"]
        assert not memory.sql("SELECT 1 FROM pg_tables WHERE schemaname = 'public'")
    finally:
        deployment.close()
