"""Live before bulk, no domain starved, and imports that can be steered."""

import json
import threading

import pytest

from tests.support import workload
from tests.support.waiting import until


def calls_for(memory, provider):
    """Calls that an earlier test's import had already begun are not counted."""
    return sum(f"{memory.domain}." in call.text for call in provider.chat_calls)


@pytest.fixture
def backfill(memory, provider, tmp_path):
    """An import of 600 episodes, on a provider that takes its time until it is hurried."""
    hurried = threading.Event()

    def dawdle(request):
        hurried.wait(0.5 if request.is_chat else 0)

    provider.intercept = dawdle
    file = tmp_path / "backfill.jsonl"
    days = ({"content": f"Day {day} in {memory.domain}."} for day in range(600))
    file.write_text("\n".join(map(json.dumps, days)))
    import_id = memory.json("ingest", file, "--no-wait")["import"]
    until(lambda: calls_for(memory, provider))
    yield import_id, hurried
    memory.cli("imports", "cancel", import_id)
    hurried.set()


def test_a_live_episode_overtakes_a_backfill(memory, backfill):
    memory.add({"content": "This just in."})
    assert memory.status().stages["extract"] > 300


def test_a_backfill_does_not_starve_another_domain(memory, backfill):
    other = memory.another()
    other.enqueue(*workload.episodes(3), is_bulk=True)

    assert other.settle().episodes.done == 3
    assert memory.status().stages["extract"] > 100


def test_an_import_is_paused_and_resumed(memory, provider, backfill):
    import_id, hurried = backfill
    until(lambda: memory.json("imports", "show", import_id)["seconds_left"])
    assert memory.json("imports", "pause", import_id)["state"] == "paused"
    hurried.set()
    until(lambda: not any(memory.status().stages.values()))

    paused = memory.json("imports", "show", import_id)
    assert paused["paused"] > 300
    extracted = memory.sql(
        """SELECT FROM epigraph.ledger l JOIN epigraph.domains d ON d.id = l.domain_id
        WHERE d.name = %(name)s AND stage <> 'extract'""",
        name=memory.domain,
    )
    assert paused["usage"]["calls"] == calls_for(memory, provider) == len(extracted) < 300
    assert "paused" in memory.cli("status").stdout
    resumed = memory.json("imports", "resume", import_id, "--wait")
    assert (resumed["state"], resumed["episodes"]["done"]) == ("done", 600)
    assert calls_for(memory, provider) == 600


def test_a_cancelled_import_leaves_the_queue(memory, backfill):
    import_id, _ = backfill
    cancelled = memory.json("imports", "cancel", import_id)

    assert cancelled["cancelled"] > 300
    assert memory.settle().episodes.done == 600 - cancelled["cancelled"]
    assert "cancelled" in memory.cli("imports", "list").stdout
    assert memory.cli("imports", "pause", import_id).exit_code == 1


@pytest.mark.parametrize("import_id", ["0", "first", "9" * 30])
def test_an_unknown_import(memory, import_id):
    result = memory.cli("imports", "show", import_id)
    assert result.exit_code == 1
    assert "there is no import" in result.stderr
