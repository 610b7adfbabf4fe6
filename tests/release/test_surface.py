"""What callers of the release cab9d7d rely on is still there. Additions are free."""

import json
import re

import pytest
from celery import Celery

from tests.release import surface
from tests.release.story import DATA, STAGES
from tests.support.waiting import until

RELEASED = json.loads((DATA / "surface.json").read_text())
QUEUE_OF_TASK = {f"epigraph.{stage}": f"epigraph.{stage}" for stage in STAGES} | {
    f"epigraph.{chore}": "epigraph.upkeep" for chore in ("rescue", "sweep", "retention")
}


def check(today, *kinds):
    released = {entry: line for entry, line in RELEASED.items() if entry.split()[0] in kinds}
    assert {entry.split()[0] for entry in released} == set(kinds)
    broken = surface.breaks(released, today)
    assert not broken, "\n".join(broken)


def test_python_names_arguments_and_results():
    check(surface.python(), "python")


def test_commands_and_their_flags():
    check(surface.commands(), "command")


def test_environment_variables():
    check(surface.environment(), "environment")


def test_routes_json_output_domain_settings_and_mcp_tools(upgraded, tmp_path):
    check(surface.running(upgraded, tmp_path), "http", "json", "mcp")


def test_a_worker_takes_each_task_from_its_queue(deployment):
    worker = deployment.start_worker(wait=False)
    with Celery(set_as_current=False, broker=deployment.env["REDIS_URL"]) as celery:
        celery.conf.broker_transport_options = {"priority_steps": [0]}
        # A worker logs a task that it does not know. The last in each queue is one.
        last = {f"last.in.{queue}": queue for queue in QUEUE_OF_TASK.values()}
        for task, queue in (QUEUE_OF_TASK | last).items():
            celery.send_task(task, queue=queue, ignore_result=True)
    deployment.await_worker(worker)

    def unknown():
        return set(re.findall(r"unregistered task of type '(.*?)'", deployment.log.read_text()))

    until(lambda: unknown() >= last.keys(), "every queue to be read", seconds=30)
    assert unknown() == last.keys()


@pytest.mark.parametrize(
    ("today", "is_broken"),
    [
        (lambda a, b=1, d=0, *, c=2, e=0: None, False),
        (lambda a=0, b=1, c=2: None, False),
        (lambda a, b=1: None, True),
        (lambda z, b=1, *, c=2: None, True),
        (lambda a, d=0, b=1, *, c=2: None, True),
        (lambda a, *, b=1, c=2: None, True),
        (lambda a, /, b=1, *, c=2: None, True),
        (lambda a, b=5, *, c=2: None, True),
        (lambda a, b, *, c=2: None, True),
        (lambda a, b=1, *, c=2, d: None, True),
    ],
)
def test_only_a_change_that_breaks_callers_counts(today, is_broken):
    released = {"f": surface.packed(surface.arguments(lambda a, b=1, *, c=2: None))}
    assert bool(surface.breaks(released, {"f": surface.arguments(today)})) == is_broken
