import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from epigraph.domains.catalog import create_domain
from epigraph.errors import Conflict, InvalidInput
from tests.curation.stories import (
    BIRCHGATE,
    TALLOW,
    assert_refused,
    call_held,
    note,
    states,
    stored,
    tables_holding,
)

TITLE, CONTENT = "How we deploy", "We deploy on Tuesdays, once the whole of the suite has passed."


def article(key, **fields):
    return {"id": key, "title": f"{TITLE} {key}", "content": f"{CONTENT} {key}", **fields}


@pytest.fixture
def curated(memory):
    memory.json("domains", "create", memory.domain, "--curated")
    return memory


def test_create_list_and_describe(memory):
    memory.json("domains", "create", memory.domain, "--description", "Work \x1b[2J notes")
    assert_refused(memory.cli("domains", "create", memory.domain), "already")
    memory.add(note("a"), note("b"))
    listed = {each["name"]: each for each in memory.json("domains", "list")["domains"]}
    assert listed[memory.domain] == memory.json("domains", "describe")
    assert listed[memory.domain]["episodes"] == 2
    assert f"*  {memory.domain}" in memory.cli("domains", "list").stdout
    assert "Work \\x1b[2J notes" in memory.cli("domains", "describe").stdout
    changed = memory.json("domains", "set", "--curated")
    assert (changed["settings"]["curated"], changed["description"]) == (True, "Work \x1b[2J notes")


def test_a_domain_keeps_what_another_store_said_of_it(memory):
    extra, at = (
        {"z": None, "lastAccess": "2024-01-02T03:04:05.000Z"},
        datetime(2020, 1, 1, tzinfo=UTC),
    )
    view = create_domain(memory.store, memory.domain, created_at=at, extra=extra)
    assert (list(view.extra.items()), view.created_at) == (list(extra.items()), at)


def test_the_selection_is_remembered_for_this_user_alone(memory, tmp_path):
    mine = {"EPIGRAPH_HOME": str(tmp_path / "mine"), "EPIGRAPH_DOMAIN": ""}

    def in_use(**changes):
        listed = memory.cli("domains", "list", "--json", env=mine | changes)
        return json.loads(listed.stdout)["current"]

    memory.add(note("a"))
    assert in_use() == "general"
    assert memory.cli("domains", "select", memory.domain, env=mine).exit_code == 0
    assert_refused(memory.cli("domains", "select", "nowhere", env=mine), "no domain")
    assert in_use() == memory.domain
    assert in_use(EPIGRAPH_DOMAIN="named") == "named"
    assert in_use(EPIGRAPH_HOME=str(tmp_path / "theirs")) == "general"
    assert memory.cli("domains", "delete", memory.domain, "--yes", env=mine).exit_code == 0
    assert in_use() == "general"


def test_deleting_takes_all_of_it_and_nothing_else(memory, provider):
    other = memory.another()
    other.add(states("a", TALLOW))
    before = other.export()
    memory.add(states("a", TALLOW), states("b", ("Ida Marsh", "LIVES_IN", "Quilvox"), "2025-01-01"))
    other.client.refer("a", memory.domain, "b", "quilvox")
    assert_refused(memory.cli("domains", "delete", memory.domain), "2 episodes", "--yes")
    with pytest.raises(Conflict):
        memory.client.delete_domain(memory.domain)
    with call_held(provider, "quilvox") as await_call:
        memory.enqueue(note("quilvox"))
        await_call()
        assert memory.json("domains", "delete", memory.domain, "--yes")["episodes"] == 3
    assert [each.action for each in memory.client.audit_log()] == ["delete-domain"]
    memory.add(states("a", BIRCHGATE), note("c"))
    assert (tables_holding(memory, "quilvox"), other.export()) == (set(), before)
    assert memory.client.describe_domain().episodes == 2


def test_bad_domains(memory):
    for command in ("create", "describe", "select", "delete"):
        for name in ("", "a/b", "x" * 101, "\x00"):
            assert_refused(memory.cli("domains", command, name), "domain")
    assert_refused(memory.cli("domains", "delete", "nowhere", "--yes"), "no domain")
    assert_refused(memory.cli("domains", "set"), "nothing to change")
    assert memory.cli("domains", "delete", "--yes").exit_code == 2
    for policy in (
        {"region": "Britain"},
        {"regoin": "GB"},
        {"retention_days": 0},
        {"curated": "maybe"},
    ):
        with pytest.raises(InvalidInput):
            memory.client.create_domain(memory.domain, **policy)
    assert memory.domain not in {each.name for each in memory.client.list_domains()}


def test_curated_lengths(curated):
    curated.add(article("a"))
    for field, least, most in (("title", 10, 100), ("content", 50, 5000)):
        for length in (least, most):
            curated.client.update("a", **{field: "é" * length})
        for text in ("x" * (least - 1), "x" * (most + 1), "x".center(least), ""):
            with pytest.raises(InvalidInput, match=field):
                curated.client.update("a", **{field: text})
            with pytest.raises(InvalidInput, match=field):
                curated.enqueue(article("b", **{field: text}))
    curated.add({"id": "record", "topic": "Short"})
    assert list(stored(curated)) == ["a", "record"]


def test_curated_repeats_within_a_scope(curated):
    curated.add(article("a", path="/ops"), article("b", path="/ops"))
    repeats = (["-t", f" {TITLE.upper()}  a"], ["-c", f"{CONTENT} a"])
    for repeat in repeats:
        assert_refused(curated.cli("update", "--id", "b", *repeat), "episode 'a'", "'/ops'")
    curated.add(article("a") | {"id": "twin", "path": "/dev"})
    assert_refused(curated.cli("update", "--id", "twin", "-s", "/ops"), "episode 'a'")
    assert curated.add(article("a", path="/ops"))[0].outcome == "unchanged"
    with pytest.raises(InvalidInput, match="in episode 'd'"):
        curated.enqueue(article("c"), article("c") | {"id": "d"})

    curated.client.update("a", title="A title of its own")
    curated.client.update("b", title=f"{TITLE} a")
    curated.client.forget("episode:a")
    curated.client.update("b", content=f"{CONTENT} a")
    assert_refused(curated.cli("restore", "a"), "episode 'b'")


def test_episodes_from_before_the_mark(memory):
    memory.add(note("short"), article("a"))
    memory.client.change_domain(memory.domain, curated=True)
    memory.client.update("short", tags=["still fine"])
    with pytest.raises(InvalidInput, match="episode 'a'"):
        memory.enqueue(article("a") | {"id": "b"})


def test_of_repeats_that_come_at_once_one_is_taken(curated):
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(curated.enqueue, article("a") | {"id": f"e{n}"}) for n in range(6)]
    assert sum(isinstance(each.exception(), InvalidInput) for each in tries) == 5
    assert len(stored(curated)) == 1


def test_a_refused_episode_does_not_stop_its_file(curated, tmp_path):
    lines = [article("a"), note("short"), article("a") | {"id": "twin"}, article("b")]
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = curated.cli("ingest", tmp_path / "all.jsonl")
    assert result.exit_code == 1
    assert "50 to 5,000" in result.output and "episode 'a'" in result.output
    assert list(stored(curated)) == ["a", "b"]


def test_domains_are_listed_a_page_at_a_time(memory):
    names = [f"zz-page-{letter}" for letter in "abc"]
    for name in reversed(names):
        memory.client.create_domain(name)

    first = memory.client.list_domains(after="zz-page-", limit=2)
    rest = memory.json("domains", "list", "--after", first[-1].name, "--limit", 1)["domains"]

    assert [each.name for each in first] + [each["name"] for each in rest] == names
