"""`epigraph ingest`, as a user runs it."""

import json

import pytest

from epigraph import InvalidInput
from tests.support import workload
from tests.support.provider import refusal

JOB = {"id": "job", "content": "Odile Varga works at Fenwick Looms."}


@pytest.fixture(autouse=True)
def _flawless(provider):
    provider.intercept = workload.flawless


def lines(*episodes):
    return "".join(f"{e if isinstance(e, str) else json.dumps(e)}\n" for e in episodes)


@pytest.fixture
def file_of(tmp_path):
    def write(*episodes):
        (tmp_path / "in.jsonl").write_text(lines(*episodes))
        return tmp_path / "in.jsonl"

    return write


def test_the_summary_has_counts_and_tokens(memory, file_of):
    summary = memory.json("ingest", file_of(*workload.episodes(5)))

    assert (summary["new"], summary["episodes"]["done"]) == (5, 5)
    assert summary["usage"]["calls"] == 5
    assert summary["usage"]["input_tokens"] == 500
    assert memory.client.episode("e0")["usage"]["output_tokens"] == 20
    assert memory.json("status")["episodes"] == {"queued": 0, "running": 0, "done": 5, "failed": 0}


def test_a_second_run_changes_nothing_and_calls_no_model(memory, provider, file_of):
    path = file_of(JOB, {"content": "Odile Varga lives in Tallow."})
    memory.json("ingest", path)
    before = memory.export(), len(provider.chat_calls), len(provider.embedding_calls)

    summary = memory.json("ingest", path)
    assert (summary["new"], summary["unchanged"], summary["import"]) == (0, 2, None)
    assert (memory.export(), len(provider.chat_calls), len(provider.embedding_calls)) == before
    assert len(memory.json("imports", "list")["imports"]) == 1


def test_a_repeated_import_never_reverts_an_update(memory, file_of):
    memory.json("ingest", file_of(JOB))
    memory.add({"id": "job", "content": "Odile Varga works at Kiln Row."})

    assert memory.json("ingest", file_of(JOB))["unchanged"] == 1
    assert memory.facts() == {("Odile Varga", "WORKS_AT", "Kiln Row", None, None)}


def test_bad_records_are_named_and_the_others_go_in(memory, file_of):
    result = memory.cli("ingest", file_of(JOB, "{broken", {"content": "x", "occurred_at": "soon"}))

    assert result.exit_code == 1
    assert "in.jsonl:2" in result.stderr
    assert "in.jsonl:3: occurred_at" in result.stderr
    assert "1 new, 2 refused" in result.stdout
    assert memory.status().episodes.done == 1


@pytest.mark.parametrize("text", [lines(JOB), json.dumps([JOB], indent=1), JOB["content"]])
def test_standard_input(memory, text):
    assert memory.cli("ingest", "-", input=text).exit_code == 0
    assert memory.facts() == {("Odile Varga", "WORKS_AT", "Fenwick Looms", None, None)}


def test_a_missing_file_and_a_wrong_flag(memory):
    missing = memory.cli("ingest", "nowhere.jsonl")
    assert missing.exit_code == 1
    assert "nowhere.jsonl" in missing.stderr
    assert memory.cli("ingest", "-", "--date-order", "dym").exit_code == 2


def test_a_dry_run_estimates_and_stores_nothing(memory, provider, file_of):
    memory.add(JOB)
    supplied = {"entities": [{"name": "Kiln Row"}]}
    long = {"content": "Nothing much happened on that day. " * 500}

    estimate = memory.json("ingest", file_of(JOB, supplied, long), "--dry-run")
    assert (estimate["episodes"], estimate["unchanged"], estimate["calls"]) == (2, 1, 3)
    assert estimate["input_tokens"] > estimate["embedding_tokens"] > 4000
    assert (memory.status().episodes.total, len(provider.chat_calls)) == (1, 1)


def test_a_refusing_provider_fails_loudly_and_a_retry_works(memory, provider, file_of):
    provider.intercept = lambda request: refusal(400, "unknown parameter")
    result = memory.cli("ingest", file_of(JOB))

    assert result.exit_code == 1
    assert "400: unknown parameter" in result.stdout
    assert "400: unknown parameter" in memory.cli("status").stdout
    metric = f'epigraph_failed_episodes{{domain="{memory.domain}",stage="extract"}} 1.0'
    assert metric in memory.cli("metrics").stdout
    assert memory.client.episode("job")["content"] == JOB["content"]

    provider.intercept = workload.flawless
    assert memory.json("retry", "--wait")["ids"] == ["job"]
    assert memory.client.episode("job")["state"] == "done"
    assert memory.cli("retry", "no-such-episode").exit_code == 1


def test_a_long_episode_is_read_in_chunks_and_is_whole_again(memory, provider):
    filler = " ".join(f"Nothing at all happened on day {day}." for day in range(12_000))
    content = f"Odile Varga works at Fenwick Looms. {filler} Odile Varga lives in Tallow."
    memory.add({"id": "long", "content": content})

    assert len({call.text for call in provider.chat_calls}) == len(provider.chat_calls) > 50
    assert max(len(call.text) for call in provider.chat_calls) < 8200
    assert {fact[2] for fact in memory.facts()} == {"Fenwick Looms", "Tallow"}
    assert memory.client.episode("long")["content"] == content


def test_a_list_is_accepted_whole_or_not_at_all(memory):
    with pytest.raises(InvalidInput, match=r"\[1\]\.tags"):
        memory.client.add_many([JOB, {"content": "x", "tags": 3}])
    assert memory.status().episodes.total == 0


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"DATABASE_URL": "postgresql://u:secret@/db?host=/no/such/folder"}, "cannot use Postgres"),
        ({"DATABASE_URL": "mysql://db"}, "DATABASE_URL must look like"),
        ({"REDIS_URL": ""}, "REDIS_URL is missing"),
        ({"EPIGRAPH_EXTRACTOR": "magic"}, "EPIGRAPH_EXTRACTOR"),
    ],
)
def test_a_wrong_setting_gives_one_clear_line(memory, file_of, env, cause):
    result = memory.cli("ingest", file_of(JOB), env=env)

    assert result.exit_code == 1
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert "secret" not in result.stderr


def test_with_redis_down_an_episode_is_accepted_and_runs_later(memory, file_of, tmp_path):
    env = {"REDIS_URL": f"unix://{tmp_path}/none.sock"}
    assert memory.cli("ingest", file_of(JOB), "--no-wait", env=env).exit_code == 0
    assert memory.settle().episodes.done == 1


def test_text_cannot_steer_the_terminal(memory):
    name = "Eve \x1b[2J[bold]Marsh"
    memory.add({"facts": [{"source": name, "relation": "LIKES", "target": "\x1b]0;tea\x07"}]})

    shown = memory.cli("facts", name).stdout
    assert "[bold]Marsh" in shown
    assert "\x1b" not in shown
