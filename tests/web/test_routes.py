import json

import pytest

from tests.support.provider import refusal
from tests.web.serving import ok, refused


def test_reads_answer_as_the_command_line_does(api, story):
    found = ok(api.get("/search?q=glaze+room&kind=episode&limit=2"))
    assert found["results"][0]["episodes"] == ["mail-60"]
    printed = story.json("search", "glaze room", "--kind", "episode", "--limit", 2)
    for each in printed["results"]:
        each["score"] = pytest.approx(each["score"], abs=1e-3)
    assert found == printed
    facts = ok(api.get("/facts?entity=dana@example.com&as_of=2020"))
    assert {each["target_name"] for each in facts["facts"]} == {"Portland", "Brightwater Analytics"}
    assert facts == story.json("facts", "dana@example.com", "--as-of", "2020")
    assert ok(api.get("/merges")) == story.json("merges", "list")
    assert ok(api.get("/status"))["episodes"] == story.json("status")["episodes"]

    assert "Kiln Row" in ok(api.get("/context?q=Who+runs+the+glaze+room"))["text"]
    entity = ok(api.get("/entities/dana@example.com"))
    assert [n["name"] for n in entity["neighbours"]] == ["Marcus Okafor", "Norvale Labs", "Seattle"]
    assert "several entities" in refused(api.get("/entities/Dana Whitfield"), 422)["message"]


def test_empty_parameters_count_as_not_given(api, story):
    assert ok(api.get("/search?q=glaze&kind=&limit=&as_of=&since=&tag="))["results"]


def test_a_merge_is_reviewed_and_undone(api, story):
    def entities():
        return len(ok(api.get("/facts?entity=Dana+Whitfield"))["entities"])

    (candidate,) = ok(api.get("/merges?entity=dana@example.com"))["candidates"]
    path = f"/merges/{candidate['id']}"
    assert [each["kind"] for each in ok(api.get(path))["conflicts"]] == ["email"]
    ok(api.post(f"{path}/defer"))
    assert ok(api.get("/merges?status=deferred"))["total"] == 1
    event = ok(api.post(f"{path}/accept"))
    assert (event["actor"], entities()) == ("local", 1)
    refused(api.post(f"{path}/reject"), 409)
    ok(api.post(f"/merges/{event['id']}/undo"))
    assert entities() == 2
    ok(api.post("/merges", json={"entity": candidate["a"], "into": candidate["b"]}))
    actions = [each["action"] for each in ok(api.get("/merges/history"))["events"]]
    assert (actions, entities()) == (["merge", "undo", "merge", "defer"], 1)


def test_a_failure_shows_in_status_and_metrics_and_is_retried(api, url, memory, provider):
    provider.intercept = lambda request: refusal(400, "no good") if request.is_chat else None
    ok(api.post("/episodes", json=[{"id": i, "content": f"Note {i}."} for i in "ab"]), 202)
    memory.settle()
    assert [each["id"] for each in ok(api.get("/status"))["failures"]] == ["a", "b"]
    assert "no good" in ok(api.get("/episodes/a"))["error"]
    metrics = api.get(f"{url}/metrics").text
    assert f'epigraph_episodes{{domain="{memory.domain}",state="failed"}} 2.0' in metrics

    provider.intercept = None
    assert ok(api.post("/retry", json={"ids": ["b"]}), 202) == {"retried": 1, "ids": ["b"]}
    assert ok(api.post("/retry"), 202)["ids"] == ["a"]
    assert memory.settle().episodes.done == 2


def test_a_domain_is_made_changed_and_deleted(own_api):
    new = {"name": "équipe 1", "description": "Ours", "retention_days": 30}
    ok(own_api.post("/v1/domains", json=new), 201)
    refused(own_api.post("/v1/domains", json=new), 409)
    path = "/v1/domains/équipe 1"
    changed = ok(own_api.patch(path, json={"retention_days": None}))
    assert (changed["description"], changed["settings"]["retention_days"]) == ("Ours", None)
    assert ok(own_api.get("/v1/domains")) == {"domains": [changed]}
    assert refused(own_api.patch(path, json={"curatd": True}), 422)["field"] == "curatd"
    assert refused(own_api.post("/v1/domains", json={"name": "a/b"}), 422)["field"] == "name"
    refused(own_api.delete(path), 409)
    ok(own_api.delete(f"{path}?confirm=true"))
    refused(own_api.get(path), 404)


def test_links_are_made_followed_and_removed(api):
    ok(api.post("/episodes", json=[{"id": i, "content": "Hi."} for i in "ab"]), 202)
    ok(api.post("/links", json={"source": "a", "target": "b", "strength": 0.5}))
    assert [each["id"] for each in ok(api.get("/links?episode=a"))["episodes"]] == ["a", "b"]
    assert ok(api.delete("/links?source=a&target=b")) == {"removed": 1}
    assert ok(api.get("/links?episode=a"))["links"] == []


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/search", "q"),
        ("/search?q=a&limit=0", "limit"),
        ("/search?q=a&limit=many", "limit"),
        ("/search?q=a&kind=person", "kind"),
        ("/search?q=a&since=soon", "since"),
        ("/facts?entity=a&known_at=soon", "known_at"),
        ("/merges?status=open", "status"),
        ("%00/status", "domain"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(api, path, field):
    ok(api.post("/episodes", json={"content": "Hi."}), 202)
    address = str(api.base_url).removesuffix("/") + path
    assert refused(api.get(address), 422)["field"] == field


def test_odd_characters_never_fail_a_request(api, story):
    odd, encoded = "a\0\ud83d", "a%00%ED%A0%BD"
    reads = [
        *("/episodes/{0}", "/episode-details/{0}", "/entities/{0}", "/merges/{0}"),
        *("/episodes?thread={0}&tag={0}&path={0}", "/episodes?cursor={0}", "/facts?entity={0}"),
        *("/search?q={0}&type={0}", "/context?q={0}", "/links?episode={0}", "/merges?entity={0}"),
    ]
    for path in reads:
        assert api.get(path.format(encoded)).status_code in (200, 404, 422), path
    writes = [
        ("POST", "/forget", {"selector": f"thread:{odd}"}),
        ("POST", "/forget", {odd: odd, "selector": odd}),
        ("POST", "/retry", {"ids": [odd]}),
        ("POST", "/merges", {"entity": odd, "into": odd}),
        ("POST", "/links", {"source": "chat-01", "target": "chat-07", "type": odd}),
        ("PATCH", "/episodes/chat-01", {"title": odd, odd: {odd: odd}}),
    ]
    for method, path, body in writes:
        response = api.request(method, path, content=json.dumps(body))
        assert response.status_code in (200, 202, 404, 422), path


def test_unknown_routes_and_methods_have_the_error_shape(api):
    assert refused(api.get("/nothing"), 404)["code"] == "not_found"
    response = api.put("/episodes")
    refused(response, 405)
    assert response.headers["Allow"] == "GET, POST"


def test_a_fault_is_a_500_that_quotes_nothing(deployment, own_api, caplog):
    deployment.memory.sql("ALTER TABLE epigraph.chunks ADD CHECK (text = '')")
    response = own_api.post("/v1/domains/a/episodes", json={"content": "zebrawood"})
    assert refused(response, 500)["code"] == "internal"
    assert "IntegrityError" in caplog.text
    assert "zebrawood" not in response.text + caplog.text
