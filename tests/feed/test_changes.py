import asyncio
import json
import random
from dataclasses import astuple

import pytest

from epigraph import AsyncClient, CursorExpired, InvalidInput
from epigraph.feed.changes import prune
from tests.support.stepped import person


def types_of(page):
    return [change.type for change in page.changes]


def bare(fact):
    """A restatement adds a source, which is no change."""
    return astuple(fact)[: fact.__match_args__.index("episodes")], fact.value, fact.withdrawn


@pytest.mark.parametrize("seed", range(2))
def test_a_consumer_that_replays_the_feed_arrives_at_the_facts(stepped, seed):
    rng, client = random.Random(seed), stepped.client
    names = ["Odile Varga", "O. Varga", "Odile M. Varga", "Tam Rusk"]
    copy, cursor, live = {}, None, set()
    for step in range(25):
        key = f"e{rng.randrange(8)}"
        if key in live and rng.random() < 0.4:
            client.forget(f"episode:{key}", hard=rng.random() < 0.5, confirm=True)
            live.remove(key)
        else:
            name, firm = rng.choice(names), rng.choice(["Kiln Row", "Tallow Mill", "Brask"])
            at, email = f"20{10 + step}", f"{name[0]}@example.com"
            stepped.add(person(key, name, at=at, email=email, works_at=firm))
            live.add(key)
        has_more = step == 24 or rng.random() < 0.5
        while has_more:
            page = client.changes(cursor, limit=rng.choice([1, 3, 100]))
            copy |= {each.fact_id: each.fact for each in page.changes if each.fact_id}
            cursor, has_more = page.cursor, page.has_more

    facts = {fact.id: bare(fact) for fact in client.list_facts(history=True).facts}
    assert facts and {id: bare(fact) for id, fact in copy.items() if fact} == facts


def test_it_tells_what_happened_in_order_and_keeps_no_erased_word(stepped):
    client = stepped.client
    stepped.add(person("first", "Odile Varga", at="2020", works_at="Kiln Row"))
    page = client.changes()
    assert types_of(page) == ["fact.began", "episode.done"]
    stepped.add(person("quilvox", "Odile Varga", at="2022", works_at="Quilvox"))
    later = client.changes(page.cursor)
    assert {"fact.began", "fact.ended"} <= set(types_of(later))
    client.merge("Kiln Row", "Quilvox")
    assert "entity.merged" in types_of(client.changes(later.cursor))

    client.forget("episode:quilvox", hard=True, confirm=True)
    printed = stepped.cli("changes", "--json").stdout
    assert "fact.went" in {json.loads(line)["type"] for line in printed.splitlines()}
    assert "quilvox" not in printed.lower()
    assert "Kiln Row" in stepped.cli("changes").stdout


def test_a_change_that_commits_late_is_not_skipped(stepped):
    other = stepped.another()
    stepped.add(person("a", "Odile Varga", works_at="Kiln Row"))
    start = stepped.client.all_changes("now").cursor
    with stepped.store.transaction() as slow:
        query = "UPDATE epigraph.relationships SET confidence = 0.1 WHERE id = %(id)s"
        slow.run(query, id=int(stepped.client.list_facts().facts[0].id))
        other.add(person("b", "Tam Rusk", works_at="Brask"))
        early = stepped.client.all_changes(start)
    late = stepped.client.all_changes(early.cursor)

    assert {each.domain for each in early.changes} == {other.domain}
    assert [(each.domain, each.type) for each in late.changes] == [(stepped.domain, "fact.changed")]


@pytest.mark.parametrize("was_read", [True, False])
def test_a_cursor_is_too_old_only_if_it_missed_something(stepped, was_read):
    client = stepped.client
    behind = client.changes("now").cursor
    stepped.add(person("a", "Odile Varga", works_at="Kiln Row"))
    level = client.changes().cursor if was_read else None
    stepped.sql("UPDATE epigraph.changes SET at = at - interval '31 days'")
    prune(stepped.store)

    with pytest.raises(CursorExpired, match="after=now"):
        client.changes(behind)
    fresh = client.changes(level)
    assert fresh.changes == client.changes(fresh.cursor).changes == []
    with pytest.raises(InvalidInput, match="no cursor"):
        client.changes("99999999.0")


def test_a_follower_waits_for_news(memory, url):
    async def follow():
        async with AsyncClient(url=url, domain=memory.domain) as client:
            changes = client.iter_changes(follow=True)
            first = asyncio.ensure_future(anext(changes))
            await client.add(person("a", "Odile Varga", works_at="Kiln Row"))
            seen = [await first, await anext(changes)]
            await changes.aclose()
            return seen

    began, done = asyncio.run(follow())
    assert (began.fact.target_name, done.type, done.episode) == ("Kiln Row", "episode.done", "a")
