"""`epigraph eval`, against the scripted provider and with the local extractor."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from epigraph.cli.main import app
from tests.support.provider import refusal

DATA = Path(__file__).parents[2] / "benchmarks/data"
JOB = {"sentence": "Ann joined Acme.", "relation": "WORKS_AT", "pairs": [["Ann", "Acme"]]}
HOME = {"sentence": "Bo is in Oslo.", "relation": "LIVES_IN", "pairs": [["Bo", "Oslo"]]}


@pytest.fixture
def run(tmp_path, provider):
    provider.script("Ann joined", [("Ann", "Person")], [("Ann", "EMPLOYED_BY", "Acme")])

    def run(rows, *flags):
        path = tmp_path / "labels.jsonl"
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        env = {"OPENAI_BASE_URL": provider.url, "EPIGRAPH_MODEL": "tiny"}
        return CliRunner().invoke(app, ["eval", str(path), *flags], env=env, catch_exceptions=False)

    return run


def test_it_prints_scores_by_relation_with_tokens_and_mistakes(run):
    result = run([JOB, HOME], "--mistakes")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "Line  Mistake  Fact",
        "2     missed   Bo LIVES_IN Oslo",
        "",
        "Relation  Precision   Recall",
        "LIVES_IN  -           0.00 (0/1)",
        "WORKS_AT  1.00 (1/1)  1.00 (1/1)",
        "all       1.00 (1/1)  0.50 (1/2)",
        "",
        "openai:tiny on 2 examples: 2 model calls, 200 tokens in, 40 out.",
    ]


def test_json_has_the_same_figures(run):
    report = json.loads(run([JOB, HOME], "--json").stdout)
    assert (report["precision"], report["recall"]) == (1, 0.5)
    assert report["relations"]["LIVES_IN"]["precision"] is None
    assert report["usage"] == {
        "calls": 2,
        "input_tokens": 200,
        "output_tokens": 40,
        "cached_tokens": 0,
    }
    assert [(each["line"], each["kind"]) for each in report["mistakes"]] == [(2, "missed")]


def test_a_limit_samples_the_whole_file(run):
    report = json.loads(run([JOB] * 5 + [HOME] * 5, "--limit", "2", "--json").stdout)
    assert (report["examples"], list(report["relations"])) == (2, ["LIVES_IN", "WORKS_AT"])


def test_a_bad_row_is_named_and_the_rest_is_scored(run):
    result = run([JOB, {"sentence": "No labels."}], "--json")
    assert (result.exit_code, json.loads(result.stdout)["recall"]) == (1, 1)
    assert "labels.jsonl:2: relation" in result.stderr


def test_an_example_with_no_reply_is_named(run, provider):
    provider.intercept = lambda request: refusal(400) if "Oslo" in request.text else None
    result = run([JOB, HOME])
    assert result.exit_code == 1
    assert "labels.jsonl:2: the provider answered 400" in result.stderr


@pytest.mark.parametrize(("status", "cause"), [(400, "no example got a reply"), (401, "the key")])
def test_no_reply_at_all_is_an_error_and_not_a_score(run, provider, status, cause):
    provider.intercept = lambda request: refusal(status)
    result = run([JOB, HOME])
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_waiting_for_a_rate_limit_uses_no_attempt(run, provider):
    limits = [refusal(429, retry_after_ms=1)] * 5
    provider.intercept = lambda request: limits.pop() if limits else None
    assert json.loads(run([JOB], "--json").stdout)["recall"] == 1


def test_an_empty_file_is_an_error(run):
    result = run([])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "labels.jsonl" in result.stderr


def test_a_domains_instructions_reach_the_model(memory, provider, tmp_path):
    memory.add({"entities": [{"name": "Ann"}]})
    memory.sql(
        "UPDATE epigraph.domains SET settings = %(settings)s WHERE name = %(name)s",
        settings=json.dumps({"instructions": "Ships are entities."}),
        name=memory.domain,
    )
    (tmp_path / "labels.jsonl").write_text(json.dumps(JOB))
    memory.cli("eval", str(tmp_path / "labels.jsonl"))
    assert "Ships are entities." in provider.chat_calls[0].body["messages"][0]["content"]


def test_the_local_extractor_keeps_its_accuracy_on_chat():
    result = CliRunner().invoke(app, ["eval", str(DATA / "chat_tuning.jsonl"), "--json"])
    report = json.loads(result.stdout)
    assert (report["extractor"], report["usage"]["calls"]) == ("local", 0)
    assert min(report["precision"], report["recall"]) >= 0.95
