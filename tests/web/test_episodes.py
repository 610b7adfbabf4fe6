import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from epigraph.errors import InvalidInput
from epigraph_api.batches import Batcher
from epigraph_api.guard import MAX_BODY_BYTES
from epigraph_api.intake import MAX_LIST, Intake
from tests.support.deployment import Deployment
from tests.web.serving import client_of, ok, refused, served
from tests.web.story import STORY


def test_a_posted_episode_reaches_the_graph(api, memory, provider):
    text = "Odile Varga works at Fenwick Looms."
    provider.script(
        text,
        [("Odile Varga", "Person"), ("Fenwick Looms", "Company")],
        [("Odile Varga", "WORKS_AT", "Fenwick Looms")],
    )
    receipt = ok(api.post("/episodes", json={"id": "a", "content": text}), 202)
    assert receipt == {"id": "a", "version": 1, "state": "queued", "outcome": "new"}
    memory.settle()
    assert memory.facts() == {("Odile Varga", "WORKS_AT", "Fenwick Looms", None, None)}
    found = ok(api.get("/episodes/a"))
    assert (found["state"], found["content"]) == ("done", text)

    again = ok(api.post("/episodes", json={"id": "a", "content": text}), 202)
    assert (again["version"], again["outcome"], len(provider.chat_calls)) == (1, "unchanged", 1)


def test_a_list_is_all_or_nothing(api):
    good = [{"id": "a", "content": "One."}, {"id": "b", "content": "Two."}]
    error = refused(api.post("/episodes", json=[*good, {"content": "x", "tags": "y"}]), 422)
    assert error["field"] == "[2].tags"
    refused(api.get("/episodes/a"), 404)
    assert [each["id"] for each in ok(api.post("/episodes", json=good), 202)] == ["a", "b"]
    assert ok(api.post("/episodes", json=[]), 202) == []


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (b"", "body"),
        (b"{", "body"),
        (b"\xff\xfe\xfd", "body"),
        (b"7", "body"),
        (b"null", "body"),
        pytest.param(b"[" * 100_000, "body", id="deep"),
        pytest.param(b'{"content": ' + b"1" * 5000 + b"}", "body", id="long number"),
        (b"{}", "content"),
        (b"[7]", "[0]"),
        (b'[{"content": []}]', "[0].content"),
        (b'{"content": "x", "occurred_at": "soon"}', "occurred_at"),
        (b'{"content": "x", "occured_at": "2024"}', "occured_at"),
        (b'{"content": "x", "metadata": {"n": NaN}}', "metadata.n"),
        (b'{"messages": [{"speaker": "Ann"}]}', "messages[0].text"),
    ],
)
def test_a_bad_episode_is_refused_by_its_field(api, body, field):
    assert refused(api.post("/episodes", content=body), 422)["field"] == field


def test_the_body_is_json_whatever_it_is_called(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    ok(api.post("/episodes", content='\ufeff{"id": "a", "content": "é"}', headers=form), 202)
    ok(api.patch("/episodes/a", content='{"title": "T"}', headers=form), 202)
    found = ok(api.get("/episodes/a"))
    assert (found["content"], found["title"]) == ("é", "T")


@pytest.mark.parametrize(
    "id", ["notes/2024/a.md", "/a//b/", "a/restore", "a?b#c%2F d+", "two\nlines\n", "林/é", " a "]
)
def test_any_id_can_be_read_changed_forgotten_and_restored(api, id):
    path = f"/episodes/{quote(id, safe='')}"
    ok(api.post("/episodes", json=[{"id": i, "content": "Hello."} for i in (id, "a")]), 202)
    assert ok(api.patch(path, json={"title": "T"}), 202)["id"] == id
    assert [each["id"] for each in ok(api.delete(path))["episodes"]] == [id]
    refused(api.get(path), 404)
    assert ok(api.post(f"{path}/restore"), 202)["restored"]
    assert ok(api.get(f"/episodes/{quote(id)}"))["title"] == "T"
    assert ok(api.get(f"/episode-details/{quote(id)}"))["id"] == id


def test_odd_characters_are_ingested_and_found(api, memory):
    episode = {"id": "a\0", "content": "quartz \0 \ud83d <|endoftext|>", "metadata": {"\ud83d": 1}}
    ok(api.post("/episodes", content=json.dumps(episode)), 202)
    memory.settle()
    assert ok(api.get("/episodes/a%00"))["state"] == "done"
    found = ok(api.get("/search?q=quartz%00%ED%A0%BD"))
    assert found["results"][0]["episodes"] == ["a\ufffd"]


def test_posts_at_one_moment_each_get_their_own_answer(api, memory):
    def post(number):
        time = "never" if number % 5 == 0 else "2024"
        return api.post("/episodes", json={"id": f"e{number}", "entities": [], "occurred_at": time})

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(post, range(80)))
    for number, response in enumerate(answers):
        if number % 5 == 0:
            assert refused(response, 422)["field"] == "occurred_at"
        else:
            assert ok(response, 202)["id"] == f"e{number}"
    assert memory.status().episodes.total == 64


def test_a_bad_episode_does_not_spoil_the_commit_that_it_shares(memory):
    async def post_together():
        intake = Intake(memory.store)
        bodies = [b'{"id": "a", "content": "x"}', b"{}", b'{"id": "a", "content": "y"}']
        posts = (intake.take(memory.domain, body) for body in bodies)
        return await asyncio.gather(*posts, return_exceptions=True)

    first, bad, second = asyncio.run(post_together())
    assert (first.version, second.version) == (1, 2)
    assert isinstance(bad, InvalidInput) and bad.field == "content"


def test_a_stuck_batch_does_not_hold_up_the_next():
    begun, released = threading.Event(), threading.Event()

    def work(group, items):
        if items == ["stuck"]:
            begun.set()
            released.wait()
        return [items] * len(items)

    async def submit():
        batcher = Batcher(work)
        stuck = asyncio.create_task(batcher.submit(None, "stuck"))
        await asyncio.to_thread(begun.wait)
        later = await asyncio.gather(batcher.submit(None, "a"), batcher.submit(None, "b"))
        released.set()
        return await stuck, later

    assert asyncio.run(submit()) == (["stuck"], [["a", "b"], ["a", "b"]])


def test_too_much_gets_413(api):
    piece = b" " * (1 << 20)
    pieces = [piece] * (MAX_BODY_BYTES // len(piece)) + [b"[]"]
    refused(api.post("/episodes", content=b"".join(pieces)), 413)
    refused(api.post("/episodes", content=iter(pieces)), 413)
    refused(api.patch("/episodes/a", content=iter(pieces)), 413)
    refused(api.post("/episodes", json=[{}] * (MAX_LIST + 1)), 413)
    assert ok(api.post("/episodes", content=b"".join(pieces)[2:]), 202) == []


def test_a_deep_live_backlog_gets_429_until_it_drains(servers_home, provider):
    deployment = Deployment(servers_home, provider, redis_number=2, max_backlog=3)
    memory = deployment.memory
    try:
        with served(deployment.store) as url, client_of(url, memory.domain) as api:
            memory.enqueue(*({"content": f"bulk {n}"} for n in range(5)), is_bulk=True)
            for number in range(3):
                ok(api.post("/episodes", json={"content": f"live {number}"}), 202)
            late = {"id": "late", "content": "One too many."}
            for body in (late, [late]):
                response = api.post("/episodes", json=body)
                assert refused(response, 429)["code"] == "backlog_full"
                assert int(response.headers["Retry-After"]) > 0
            refused(api.get("/episodes/late"), 404)
            ok(api.post(f"{url}/v1/domains/other/episodes", json=late), 202)

            ok(api.post("/forget", json={"selector": "before:2999", "confirm": True}))
            ok(api.post("/episodes", json=late), 202)
    finally:
        deployment.close()


def test_episodes_are_listed_by_page_and_filter(api, story):
    ids, query = [], {"limit": 3, "oldest_first": True}
    while query.get("cursor", True):
        page = ok(api.get("/episodes", params=query))
        ids += [each["id"] for each in page["episodes"]]
        query["cursor"] = page["next_cursor"]
    assert ids == [each["id"] for each in STORY]
    page = ok(api.get("/episodes?channel=mail:work&until=2023"))
    assert [each["id"] for each in page["episodes"]] == ["mail-31"]
    assert refused(api.get("/episodes?cursor=x"), 422)["field"] == "cursor"


def test_forgetting_and_restoring_move_the_graph(api, story):
    before = story.graph()
    assert ok(api.delete("/episodes/chat-12?dry_run=true"))["dry_run"]
    assert story.graph() == before
    ok(api.delete("/episodes/chat-12"))
    assert ("Dana Whitfield", "LIVES_IN", "Portland", "2019-02", None) in story.facts()
    ok(api.post("/episodes/chat-12/restore"), 202)
    story.settle()
    assert story.graph() == before

    refused(api.post("/forget", json={"selector": "before:2022"}), 409)
    assert refused(api.post("/forget", json={"selector": "all"}), 422)["field"] == "selector"
    assert ok(api.delete("/episodes/chat-12?hard=true"))["hard"]
    refused(api.post("/episodes/chat-12/restore"), 404)


def test_a_patch_changes_only_what_it_names(api):
    ok(api.post("/episodes", json={"id": "a", "content": "Hi.", "tags": ["x"], "title": "T"}), 202)
    updated = ok(api.patch("/episodes/a", json={"tags": ["y"], "title": None}), 202)
    assert (updated["version"], sorted(updated["changed"])) == (2, ["tags", "title"])
    found = ok(api.get("/episodes/a"))
    assert (found["content"], found["tags"], "title" in found) == ("Hi.", ["y"], False)
    refused(api.patch("/episodes/a", json={}), 422)
    assert refused(api.patch("/episodes/a", json={"tags": 5}), 422)["field"] == "tags"
    assert refused(api.patch("/episodes/a", content=b"{"), 422)["field"] == "body"
    refused(api.patch("/episodes/nope", json={"title": "T"}), 404)
