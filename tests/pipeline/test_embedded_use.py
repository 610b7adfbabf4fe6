"""The command with no settings at all: its own servers, workers and local models."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from epigraph.embedded import servers
from tests.support import workload
from tests.support.provider import refusal
from tests.support.waiting import until

EXAMPLE = Path(__file__).parents[2] / "examples" / "chat.jsonl"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("embedded") / "home"
    yield home
    servers.down(home)


def start(home, *args, **env):
    return subprocess.Popen(
        [sys.executable, "-m", "epigraph", *map(str, args)],
        env=os.environ | {"EPIGRAPH_HOME": str(home)} | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell that runs the tests in the background has them ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def run(home, *args, **env):
    process = start(home, *args, **env)
    stdout, stderr = process.communicate()
    return process.returncode, stdout, stderr


@pytest.mark.timeout(600)
def test_the_example_goes_in_with_local_models(home):
    code, stdout, stderr = run(home, "ingest", EXAMPLE)
    assert code == 0, stderr
    assert "Extractor: local" in stderr

    _, stdout, _ = run(home, "facts", "Dana Whitfield", "--history", "--json")
    jobs = [fact for fact in json.loads(stdout)["facts"] if fact["relation"] == "WORKS_AT"]
    assert [job["invalid_at"] is None for job in jobs] == [False, False, True]
    names = [line.partition("=")[0] for line in run(home, "env")[1].splitlines()]
    assert names == ["DATABASE_URL", "REDIS_URL"]


def test_a_bad_key_ends_the_command_with_the_reason_and_fails_nothing(home, provider):
    provider.intercept = lambda request: refusal(401)
    env = {"OPENAI_BASE_URL": provider.url, "EPIGRAPH_DOMAIN": "bad-key"}
    code, stdout, stderr = run(home, "ingest", EXAMPLE, "--json", **env)

    assert code == 1
    assert "OPENAI_API_KEY" in stderr
    assert json.loads(stdout)["episodes"]["failed"] == 0
    assert run(home, "domains", "delete", "bad-key", "--yes")[0] == 0


def test_ctrl_c_loses_nothing_and_leaves_no_worker(home, provider, tmp_path):
    file = tmp_path / "in.jsonl"
    file.write_text("\n".join(map(json.dumps, workload.episodes(150))))
    provider.intercept = workload.flawless
    env = {"OPENAI_BASE_URL": provider.url, "EPIGRAPH_DOMAIN": "interrupted"}
    process = start(home, "ingest", file, **env)
    until(lambda: provider.chat_calls)
    workers = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGINT)

    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert workers
    until(lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers))
    assert run(home, "ingest", file, **env)[0] == 0
    assert json.loads(run(home, "status", "--json", **env)[1])["episodes"]["done"] == 150
    assert len(provider.chat_calls) == 150
