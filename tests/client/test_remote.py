"""The client over HTTP, blocking and with asyncio, against the one that has a database."""

import asyncio
import inspect
import json
import re
import threading
from dataclasses import replace
from datetime import UTC, date, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from epigraph import (
    AsyncClient,
    Client,
    Conflict,
    Episode,
    InvalidInput,
    Misconfigured,
    NotFound,
    Unavailable,
)
from epigraph.client import COMPOSITE
from epigraph.client.routes import ROUTES
from epigraph.client.search import FilterArguments
from epigraph_api.app import create_app
from tests.web.serving import served


def job(key, firm, at, **more):
    entities = [{"name": "Odile Varga", "type": "Person"}, {"name": firm, "type": "Company"}]
    facts = [{"source": "Odile Varga", "relation": "WORKS_AT", "target": firm}]
    content = f"Odile Varga works at {firm}."
    return {
        "id": key,
        "occurred_at": at,
        "content": content,
        "entities": entities,
        "facts": facts,
    } | more


class Awaiting:
    """An AsyncClient that a test calls like a Client."""

    def __init__(self, runner, client):
        self._runner, self._client = runner, client

    def __getattr__(self, name):
        return lambda *args, **kwargs: self._runner.run(
            getattr(self._client, name)(*args, **kwargs)
        )


@pytest.fixture(params=["database", "http", "asyncio"])
def client(request, memory, url):
    if request.param == "database":
        yield memory.client
    elif request.param == "http":
        with Client(url=url, domain=memory.domain) as client:
            yield client
    else:
        with asyncio.Runner() as runner:
            client = Awaiting(runner, AsyncClient(url=url, domain=memory.domain))
            yield client
            client.close()


def test_every_transport_writes_alike_and_reads_the_same_results(client, memory):
    first = job("a/../1 ?#%", "Kiln Row", date(2020, 1, 1), thread="jobs/2020", tags=["x", "y"])
    second = Episode.model_validate(job("..", "Tallow Mill", datetime(2023, 5, 1, tzinfo=UTC)))
    assert client.add(first, wait=30).outcome == "new"
    assert [each.target_name for each in client.facts("Odile Varga").facts] == ["Kiln Row"]
    client.add_many([second], bulk=True)
    assert [each.outcome for each in memory.client.add_many([first, second])] == ["unchanged"] * 2
    assert client.update("..", title="New", tags=None).changed == ["title"]
    assert client.add_record("The kiln", decisions=["Fire it."], id="r").outcome == "new"
    client.link("..", "r", "supports", 0.5)
    assert client.wait(timeout=60).episodes.done == 3
    merged = client.merge("Kiln Row", "Tallow Mill")
    assert client.undo(merged.id).action == "undo"
    assert client.change_domain(memory.domain, "Jobs", retention_days=None).description == "Jobs"
    client.wait()

    for name, args, kwargs in [
        ("episode", [first["id"]], {}),
        ("show", [".."], {}),
        ("thread", ["jobs/2020"], {}),
        ("facts", ["Odile Varga"], {"history": True, "as_of": date(2024, 1, 1)}),
        ("entity", ["Odile Varga"], {"depth": 2, "history": True}),
        ("list_entities", [], {"type": "company", "limit": 1}),
        ("list_facts", [], {"history": True, "relation": "employed by"}),
        ("list_episodes", [], {"tags": ("x", "y"), "until": "2021"}),
        ("context", ["Where does Odile work?"], {"max_tokens": 200}),
        ("traverse", [".."], {"types": ["supports"], "within": (), "min_strength": 0.2}),
        ("candidates", [], {"status": "all", "limit": None}),
        ("merge_history", [], {}),
        ("explain", ["Odile Varga"], {}),
        ("audit_log", [], {"actions": ["add", "link"]}),
        ("forget", ["thread:jobs/2020"], {"dry_run": True}),
        ("sweep", [], {"dry_run": True}),
        ("verify", [], {}),
        ("changes", [], {"limit": 3}),
        ("describe_domain", [], {}),
        ("export", [], {}),
        ("imports", [], {}),
        ("retry", [], {}),
        ("apply_retention", [], {}),
    ]:
        own = getattr(memory.client, name)(*args, **kwargs)
        assert getattr(client, name)(*args, **kwargs) == own, name
    found, own = (each.search("Tallow", kind="episode") for each in (client, memory.client))
    assert replace(found.results[0], score=0) == replace(own.results[0], score=0)
    assert client.status().episodes == memory.client.status().episodes
    assert client.capacity().facts == 2
    assert client.unlink("..", "r") == 1
    client.forget("episode:r")
    client.restore("r")
    assert client.wait("r").episodes.done == 1


def test_every_transport_raises_the_same_errors(client, memory):
    memory.enqueue(job("a", "Kiln Row", "2020"), job("b", "Kiln Row", "2021"))
    for kind, name, args, kwargs in [
        (InvalidInput, "add", [{"content": "Hi", "occurred_at": "soon"}], {}),
        (InvalidInput, "add_many", [[{"content": "Hi"}, {"contnet": "Hi"}]], {}),
        (InvalidInput, "facts", ["Odile Varga"], {"as_of": "soon"}),
        (NotFound, "show", ["nothing"], {}),
        (Conflict, "forget", ["before:2030"], {}),
        (Conflict, "create_domain", [memory.domain], {}),
    ]:
        with pytest.raises(kind) as own:
            getattr(memory.client, name)(*args, **kwargs)
        with pytest.raises(kind) as raised:
            getattr(client, name)(*args, **kwargs)
        assert (str(raised.value), vars(raised.value)) == (str(own.value), vars(own.value))
    with pytest.raises(TypeError, match="tag"):
        client.search("kiln", tag="x")


def test_an_administrator_sets_up_users_with_only_a_url(deployment):
    with served(deployment.store) as url, Client(url=url) as local:
        secret = local.create_key("root", access="admin").key
        with pytest.raises(Misconfigured, match="Bearer"):
            local.list_domains()
        with Client(url=url, key=secret) as admin:
            admin.set_template({"types": ["Ship"], "token_budget": 5000})
            admin.set_template({"retention_days": 30}, prefix="auth0|")
            made = admin.create_key(domains=["auth0|5f7c"])
            with Client(url=url, key=made.key, domain="auth0|5f7c") as user:
                user.add({"content": "Hello."})
                assert user.describe_domain().settings["retention_days"] == 30
                assert user.change_domain("auth0|5f7c", types=["Boat"]).settings["types"] == [
                    "Boat"
                ]
                for refused in (user.list_keys, user.templates, lambda: user.status(domain="x")):
                    with pytest.raises(Misconfigured):
                        refused()
            settings = admin.create_domain("o'hara+x@example.com").settings
            assert (settings["types"], settings["retention_days"]) == (["Ship"], None)
            with pytest.raises(InvalidInput, match="domains"):
                admin.create_key(domains=[])
            assert admin.revoke_key(made.id).revoked_at


def test_only_what_is_safe_to_repeat_is_sent_again():
    seen = []

    class Failing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append(self.path.partition("?")[0].rpartition("/")[2])
            receipt = {"id": "a", "version": 1, "state": "queued", "outcome": "new"}
            self.send_response(202 if len(seen) == 3 else 502)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(receipt).encode() if len(seen) == 3 else b"<html>")

        def log_message(self, *args):
            """Keeps the test's output clean."""

    with HTTPServer(("127.0.0.1", 0), Failing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            with Client(url=f"http://127.0.0.1:{server.server_port}") as client:
                assert client.add({"content": "Hi"}).id == "a"
                with pytest.raises(Unavailable, match="502"):
                    client.forget("oldest")
        finally:
            server.shutdown()
    assert seen == ["episodes", "episodes", "episodes", "forget"]


def test_each_method_has_a_route_that_takes_all_of_its_arguments(stepped):
    document = create_app(stepped.store).openapi()
    operations = {
        (verb.upper(), re.sub(r"\{\w+\}", "{}", path)): operation
        for path, verbs in document["paths"].items()
        for verb, operation in verbs.items()
    }
    methods = {name for name, _ in inspect.getmembers(Client, inspect.isfunction) if name[0] != "_"}
    assert methods - {*ROUTES, *COMPOSITE} == {"close", "iter_changes"}
    for name, route in ROUTES.items():
        path = re.sub(r"\{\w+\}", "{}", route.path.replace("t_id}/undo", "t_id}/{choice}"))
        operation = operations[route.verb, path]
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        models = re.findall(r"schemas/([\w-]+)", json.dumps(body))
        if body and not models:
            continue  # It takes any field.
        taken = {each["name"] for each in operation.get("parameters", ())}
        taken |= {
            field
            for each in models
            for field in document["components"]["schemas"][each]["properties"]
        }
        given = set(inspect.signature(getattr(Client, name)).parameters)
        given |= FilterArguments.__optional_keys__ if "filters" in given else set()
        given -= {"self", "filters", "policy", "reviewer", *re.findall(r"\{(\w+)\}", route.path)}
        assert {route.renamed.get(each, each) for each in given} <= taken, name
