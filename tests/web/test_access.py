import json
import re

import pytest
from starlette.testclient import TestClient

from epigraph.curation import links
from epigraph.domains import keys
from epigraph_api.app import create_app
from tests.web.serving import bearer, ok, refused

NOTE = {"id": "a", "content": "Hello."}
OPEN_PAGES = ("/", "/console/main.js", "/openapi.json")


def routes_of(client, domain):
    """Every documented route in a domain, as `(method, path)`."""
    for path, methods in ok(client.get("/openapi.json"))["paths"].items():
        filled = re.sub(r"{\w+}", "1", path.replace("{domain}", domain))
        yield from ((method, filled) for method in methods if not path.endswith("z"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example:8000"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Origin": "https://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "127.0.0.1"},
    ],
)
def test_with_no_key_foreign_headers_are_refused(api, url, headers):
    assert "keys create" in refused(api.get("/status", headers=headers), 403)["message"]
    refused(api.post("/episodes", json=NOTE, headers=headers), 403)
    refused(api.get("/episodes/a"), 404)
    for page in (*OPEN_PAGES, "/metrics"):
        refused(api.get(url + page, headers=headers), 403)
    ok(api.get(f"{url}/readyz", headers=headers))


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"])
def test_with_no_key_every_name_of_loopback_is_served(api, host):
    ok(api.get("/status", headers={"Host": host, "Origin": f"http://{host}"}))


def test_another_machine_is_served_only_with_a_key(deployment):
    # In this process: the peer's address is only a label.
    client = TestClient(create_app(deployment.store), "http://localhost", client=("192.0.2.7", 1))
    refused(client.get("/v1/domains"), 403)
    refused(client.get("/"), 403)
    ok(client.get("/healthz"))
    key = keys.create(deployment.store)
    refused(client.get("/v1/domains"), 401)
    assert client.get("/").status_code == 200
    ok(client.get("/v1/domains", headers=bearer(key) | {"Host": "memory.example"}))


def test_from_the_first_key_on_every_route_needs_one(deployment, own_api):
    key = keys.create(deployment.store)
    for method, path in routes_of(own_api, "a"):
        response = own_api.request(method, path)
        refused(response, 401)
        assert response.headers["WWW-Authenticate"] == "Bearer"
    for wrong in (key.key, f"Basic {key.key}", f"Bearer {key.key[:-1]}", b"Bearer \xff", "Bearer"):
        refused(own_api.get("/v1/domains", headers={"Authorization": wrong}), 401)
    for page in (*OPEN_PAGES, "/healthz", "/readyz"):
        assert own_api.get(page).status_code == 200
    ok(own_api.post("/v1/domains/a/episodes", json=NOTE, headers=bearer(key)), 202)

    keys.revoke(deployment.store, key.id)
    refused(own_api.get("/v1/domains", headers=bearer(key)), 401)
    refused(own_api.get("/v1/domains"), 401)


def test_a_key_that_may_read_changes_nothing(deployment, own_api):
    deployment.memory.enqueue(NOTE)
    own_api.headers = bearer(keys.create(deployment.store, access="read"))
    for method, path in routes_of(own_api, deployment.memory.domain):
        response = own_api.request(method, path)
        is_for_administrators = path.startswith(("/v1/keys", "/v1/templates"))
        assert (response.status_code == 403) == (method != "get" or is_for_administrators), path


def test_a_key_for_one_domain_learns_nothing_of_another(deployment, own_api):
    store = deployment.store
    for domain in ("ours", "secret"):
        ok(own_api.post(f"/v1/domains/{domain}/episodes", json={**NOTE, "title": domain}), 202)
    links.refer(store, "ours", "a", "secret", "a", "see secret")
    links.refer(store, "secret", "a", "ours", "a", "from secret", bidirectional=True)
    reads = (
        *("/metrics", "/v1/domains", "/v1/caller", "/v1/domains/ours/links?episode=a"),
        *("/v1/domains/ours/episodes/a", "/v1/domains/ours/episode-details/a"),
        *("/v1/domains/ours", "/v1/domains/ours/status", "/v1/domains/ours/search?q=hello"),
    )
    assert [path for path in reads if "secret" in own_api.get(path).text] == [
        "/metrics",
        "/v1/domains",
        "/v1/domains/ours/links?episode=a",
    ]

    own_api.headers = bearer(keys.create(store, domains=["ours"]))
    for path in reads:
        response = own_api.get(path)
        assert response.status_code == 200 and "secret" not in response.text, path

    def refusals(domain):
        reference = {"source": "a", "target_domain": domain, "target": "a"}
        routes = [route for route in routes_of(own_api, domain) if domain in route[1]]
        responses = [
            *(own_api.request(method, path) for method, path in routes),
            own_api.post("/v1/domains", json={"name": domain}),
            own_api.post("/v1/domains/ours/references", json=reference),
            own_api.delete("/v1/domains/ours/links", params=reference),
        ]
        return [refused(response, 403) for response in responses]

    assert refusals("secret") == refusals("absent")


def test_ids_of_another_domain_lead_nowhere(api, story):
    (candidate,) = ok(api.get("/merges?entity=dana@example.com"))["candidates"]
    event = ok(api.post(f"/merges/{candidate['id']}/defer"))
    number = ok(api.get("/episodes/chat-01"))["number"]
    other = story.another()
    other.add(NOTE)
    api.base_url = str(api.base_url).replace(story.domain, other.domain)
    for response in (
        api.get(f"/entities/{candidate['a']}"),
        api.get(f"/facts?entity={candidate['a']}"),
        api.get(f"/merges/{candidate['id']}"),
        api.post(f"/merges/{candidate['id']}/accept"),
        api.post(f"/merges/{event['id']}/undo"),
        api.post("/merges", json={"entity": candidate["a"], "into": candidate["b"]}),
        api.post("/forget", json={"selector": f"memory id:{number}"}),
    ):
        assert story.domain not in refused(response, 404)["message"]


def test_keys_are_made_listed_and_revoked_by_command(deployment, own_api):
    memory = deployment.memory
    secret = memory.cli("keys", "create").stdout.strip()
    limited = memory.json(
        "keys", "create", "crm\x1b[2J", "--domain", "b", "--domain", "a", "--access", "read"
    )
    caller = ok(own_api.get("/v1/caller", headers={"Authorization": f"Bearer {limited['key']}"}))
    assert (caller["access"], caller["domains"]) == ("read", ["a", "b"])

    stored = json.dumps(
        [list(row) for row in memory.sql("SELECT k::text FROM epigraph.api_keys k")]
    )
    listed = memory.cli("keys", "list").stdout
    assert "every domain" in listed and "a, b" in listed and "\x1b" not in listed
    assert secret not in stored + listed
    assert len(memory.json("keys", "list", "--domain", "c")["keys"]) == 1

    assert memory.json("keys", "revoke", secret)["id"] == "1"
    assert memory.json("keys", "revoke", limited["id"])["revoked_at"]
    for args in (("revoke", "99"), ("create", "--domain", "a/b"), ("create", "x" * 101)):
        result = memory.cli("keys", *args)
        assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
