import json
import os
import signal
import subprocess
import sys

import psutil

from epigraph.embedded import servers
from epigraph.settings import load_settings
from epigraph.storage import schema
from epigraph.storage.store import Store
from epigraph_api.server import listen
from tests.support.deployment import Deployment
from tests.support.waiting import until
from tests.web.serving import client_of, ok, refused, served


def test_it_starts_while_postgres_is_down(tmp_path):
    settings = load_settings(
        database_url=f"postgresql://someone@/none?host={tmp_path}",
        redis_url=f"unix://{tmp_path}/none.sock",
    )
    with Store(settings) as store, served(store) as url, client_of(url) as api:
        ok(api.get("/healthz"))
        assert api.head("/healthz").status_code == 200
        assert refused(api.get("/readyz"), 503)["message"] == "cannot use Postgres"
        response = api.post("/v1/domains/a/episodes", json={"content": "Hello."})
        refused(response, 503)
        assert "Retry-After" in response.headers
        ok(api.get("/openapi.json"))


def test_it_is_ready_once_the_schema_is(servers_home, provider):
    deployment = Deployment(servers_home, provider, redis_number=2, is_migrated=False)
    try:
        with served(deployment.store) as url, client_of(url) as api:
            assert "epigraph migrate" in refused(api.get("/readyz"), 503)["message"]
            refused(api.get("/v1/domains"), 503)
            schema.migrate(deployment.store.database)
            ok(api.get("/readyz"))
    finally:
        deployment.close()


def test_it_accepts_episodes_while_redis_is_down(deployment, tmp_path):
    settings = load_settings(
        database_url=deployment.store.database_url, redis_url=f"unix://{tmp_path}/none.sock"
    )
    with Store(settings) as store, served(store) as url, client_of(url, "a") as api:
        ok(api.get(f"{url}/readyz"))
        ok(api.post("/episodes", json={"id": "a", "content": "Hello."}), 202)
        assert ok(api.get("/episodes/a"))["state"] == "queued"


def test_a_port_in_use_is_one_line(deployment):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        result = deployment.memory.cli("api", "--port", port)
    assert result.exit_code == 1
    assert result.stderr == (
        f"epigraph: cannot listen on 127.0.0.1 port {port}: Address already in use\n"
    )


def test_embedded_it_runs_a_worker_and_stops_it(tmp_path, provider):
    home = tmp_path / "home"
    env = os.environ | {"EPIGRAPH_HOME": str(home), "OPENAI_BASE_URL": provider.url}
    command = [sys.executable, "-m", "epigraph", "api", "--port", "0", "--json"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            with client_of(json.loads(process.stdout.readline())["url"], "general") as api:
                ok(api.post("/episodes", json={"id": "a", "content": "Hello."}), 202)
                until(lambda: ok(api.get("/episodes/a"))["state"] == "done")
            children = psutil.Process(process.pid).children()
            (worker,) = [child for child in children if "worker" in child.cmdline()]
            process.send_signal(signal.SIGTERM)
            assert process.wait() == 0
            until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
        finally:
            process.kill()
            servers.down(home)
