import pytest

from epigraph.cli import confirmation
from epigraph.curation import removal
from epigraph.curation.forget import forget
from epigraph.errors import Conflict
from tests.curation.stories import (
    BIRCHGATE,
    TALLOW,
    assert_refused,
    call_held,
    current,
    note,
    script_homes,
    show_context,
    states,
    stored,
    tables_holding,
)

either_way = pytest.mark.parametrize("how", [[], ["--hard", "--yes"]], ids=["soft", "hard"])


def would_go(memory, *arguments):
    return [each["id"] for each in memory.json("forget", *arguments, "--dry-run")["episodes"]]


@either_way
def test_a_fact_that_it_ended_holds_again(memory, how):
    memory.add(states("a", TALLOW, "2021-03-10"))
    before = memory.graph()
    memory.add(states("b", BIRCHGATE, "2024-05-01"))
    assert current(memory) == {BIRCHGATE}
    assert memory.json("forget", "episode:b", *how)["remaining"] == 1
    assert (current(memory), memory.graph()) == ({TALLOW}, before)


@either_way
def test_a_fact_that_another_episode_states_stays(memory, how):
    memory.add(states("a", TALLOW), states("b", TALLOW, "2024-02-01"))
    memory.json("forget", "episode:a", *how)
    assert [fact["episodes"] for fact in memory.export()["facts"]] == [["b"]]


@either_way
def test_a_merge_that_it_caused_comes_apart(memory, how):
    def hale(key, name, **identifiers):
        return {"id": key, "entities": [{"name": name, "type": "Person", **identifiers}]}

    email, phone = {"email": "hale@example.com"}, {"phone": "+14155550134"}
    memory.add(hale("a", "Bob Hale", **email), hale("b", "Robert Hale", **phone))
    apart = memory.graph()
    memory.add(hale("bridge", "Robert Hale", **email, **phone))
    assert (len(apart["entities"]), len(memory.graph()["entities"])) == (2, 1)
    memory.json("forget", "episode:bridge", *how)
    assert memory.graph() == apart


def test_a_reviewers_merge_is_hidden_with_it_and_comes_back(memory):
    memory.add(states("a", TALLOW), states("b", ("Orla Penn", "LIVES_IN", "Tallow")))
    memory.client.merge("Ida Marsh", "Orla Penn")
    merged = memory.graph()
    assert "Orla" in memory.cli("merges", "history").stdout
    memory.client.forget("episode:b")
    for read in (["merges", "history"], ["merges", "list"], ["entity", "Ida Marsh"], ["export"]):
        assert "Orla" not in str(memory.json(*read)), read
    assert memory.cli("verify").exit_code == 0
    memory.json("restore", "b")
    assert memory.graph() == merged
    memory.client.forget("episode:b", hard=True, confirm=True)
    assert tables_holding(memory, "Orla Penn") == set()


def test_soft_hides_it_from_every_read_until_it_is_restored(memory, provider):
    script_homes(provider)
    episode = note("a", content="Ida Marsh lives in Tallow.", thread="t", title="Tallow")
    memory.add(episode, note("b", thread="t"))
    memory.client.link("b", "a")
    before = memory.graph()
    reads = [
        *(["search", "lives", "--kind", kind] for kind in ("episode", "fact")),
        ["search", "Tallow", "--kind", "entity"],
        ["export"],
        ["list"],
        ["show", "a"],
        ["thread", "t"],
        ["context", "Where does Ida Marsh live?"],
        ["facts", "Ida Marsh", "--history"],
        ["facts", "Ida Marsh", "--known-at", "2999"],
        ["traverse", "b"],
    ]

    def showing():
        return [read for read in reads if "Tallow" in memory.cli(*read).stdout]

    assert showing() == reads
    calls = len(provider.chat_calls)
    memory.json("forget", "episode:a")
    assert memory.add(episode)[0].outcome == "forgotten"
    assert showing() == []
    assert memory.status().episodes.done == 1
    assert "Tallow" not in memory.cli("forget", "forgotten", "--hard", "--dry-run").stdout
    assert memory.json("restore", "a") == {"restored": ["a"], "not_forgotten": [], "remaining": 2}
    assert (showing(), memory.graph(), len(provider.chat_calls)) == (reads, before, calls)


@either_way
def test_another_payload_under_a_forgotten_id_comes_in(memory, how):
    memory.add(states("a", TALLOW))
    memory.json("forget", "episode:a", *how)
    memory.add(states("a", BIRCHGATE))
    memory.add(states("a", TALLOW))
    assert memory.facts() == {(*BIRCHGATE, None, None)}
    assert memory.client.capacity().episodes == 1


@either_way
def test_forgetting_during_the_model_call(memory, provider, how):
    script_homes(provider)
    with call_held(provider, "Tallow") as await_call:
        memory.enqueue(note("a", content="Ida Marsh lives in Tallow."))
        await_call()
        memory.json("forget", "episode:a", *how)
    memory.add(note("b", content="Ida Marsh lives in Birchgate."))
    assert (memory.facts(), list(stored(memory))) == ({(*BIRCHGATE, None, None)}, ["b"])


@either_way
def test_an_episode_that_saw_it_is_read_again(memory, provider, how):
    show_context(memory)
    memory.add(note("a", thread="t"), note("b", "2024-01-02", thread="t"), note("c"))
    assert sum("called a" in str(call.body) for call in provider.chat_calls) == 2
    provider.chat_calls.clear()
    assert memory.json("forget", "episode:a", *how)["read_again"] == ["b"]
    [again] = provider.chat_calls
    assert "called b" in again.text and "called a" not in str(again.body)
    assert stored(memory)["b"]["state"] == "done"


def test_selectors(memory, tmp_path):
    memory.add(
        states("new", TALLOW, "2024-06-01", thread="t: 1"),
        note("old", "2019-01-01", thread="t: 1"),
        states("mid", BIRCHGATE, "2024-01-01"),
        note("as old", "2019-01-01"),
    )
    (tmp_path / "more.jsonl").write_text('{"id": "filed", "content": "From a file."}\n')
    memory.json("ingest", tmp_path / "more.jsonl")
    [(import_id,)] = memory.sql("SELECT max(id) FROM epigraph.imports")
    number = memory.json("forget", "episode:mid", "--dry-run")["episodes"][0]["number"]
    tallow = next(e["id"] for e in memory.export()["entities"] if e["name"] == "Tallow")
    for selector, expected in {
        "episode:as old": ["as old"],
        f"memory id:{number}": ["mid"],
        "thread:t: 1": ["new", "old"],
        f"import:{import_id}": ["filed"],
        "before:2024": ["old", "as old"],
        "before:2024-01-01T00:00:01Z": ["old", "mid", "as old"],
        "before:1900": [],
        "oldest": ["old"],
        f"entity:{tallow}": ["new"],
        "entity:Ida Marsh": ["new", "mid"],
    }.items():
        assert would_go(memory, selector) == expected, selector
    assert would_go(memory, "memory", f"id:{number}") == ["mid"]
    assert len(stored(memory)) == 5

    elsewhere = memory.another()
    elsewhere.add(note("x"))
    for selector in (f"memory id:{number}", f"import:{import_id}", f"entity:{tallow}"):
        assert_refused(elsewhere.cli("forget", selector, "--yes"), "there is no")

    memory.json("forget", "oldest")
    assert would_go(memory, "oldest", "--hard") == ["as old"]
    assert would_go(memory, "thread:t: 1") == ["new"]
    assert would_go(memory, "thread:t: 1", "--hard") == ["new", "old"]
    assert would_go(memory, "forgotten", "--hard") == ["old"]
    assert "Nothing to forget" in memory.cli("forget", "episode:old").stdout


def test_erasing_an_entity_takes_earlier_versions_and_hidden_episodes(memory):
    memory.add(states("a", TALLOW), states("b", TALLOW), states("c", TALLOW))
    memory.add(states("a", BIRCHGATE))
    memory.client.forget("episode:b")
    assert would_go(memory, "entity:Tallow") == ["c"]
    assert would_go(memory, "entity:Tallow", "--hard") == ["a", "b", "c"]


def test_several_or_hard_need_confirming(memory, monkeypatch):
    memory.add(note("a", thread="t"), note("b", thread="t"))
    assert_refused(memory.cli("forget", "thread:t"), "2 episodes", "--yes")
    assert_refused(memory.cli("forget", "episode:a", "--hard"), "for good", "--yes")
    with pytest.raises(Conflict):
        memory.client.forget("thread:t")
    monkeypatch.setattr(confirmation, "_has_terminal", lambda: True)
    assert memory.cli("forget", "thread:t", input="n\n").exit_code == 1
    assert len(stored(memory)) == 2
    result = memory.cli("forget", "thread:t", input="y\n")
    assert "Forgot 2 episodes" in result.stdout and "now has 0 episodes" in result.stdout


def test_only_what_was_shown_is_confirmed(memory):
    memory.add(note("a", thread="t"), note("b", thread="t"))
    shown = [each.number for each in memory.client.forget("thread:t", dry_run=True).episodes]
    memory.add(note("c", thread="t"))
    forget(memory.store, memory.domain, "thread:t", confirm=True, among=shown)
    assert list(stored(memory)) == ["c"]


@either_way
def test_a_selection_larger_than_a_batch(memory, monkeypatch, how):
    monkeypatch.setattr(removal, "BATCH", 2)
    memory.add(*(states(f"e{n}", TALLOW, f"202{n}-01-01") for n in range(6)))
    result = memory.json("forget", "before:2025", "--yes", *how)
    assert (len(result["episodes"]), result["remaining"]) == (5, 1)
    assert [fact["episodes"] for fact in memory.export()["facts"]] == [["e5"]]


def test_with_soft_delete_off_it_erases(memory):
    memory.add(note("a"))
    memory.json("domains", "set", "--no-soft-delete")
    assert_refused(memory.cli("forget", "episode:a"), "for good")
    assert memory.json("forget", "episode:a", "--yes")["hard"] is True
    assert_refused(memory.cli("restore", "a"), "no episode")


def test_bad_selectors_and_ids_change_nothing(memory):
    memory.add(note("a"), note("hidden"))
    memory.client.forget("episode:hidden")
    before = memory.export(), memory.client.audit_log()
    for selector in [
        *("", " ", ":", "a", "all", "*", "oldest:2", "episode:", "episode:nope", "episode:%"),
        *("thread:", "thread:%", "memory id:x", "memory id:-1", "memory id:²", "memory id:0"),
        *(f"memory id:{'9' * 30}", "import:1.5", "import:0", "entity:0", "entity:Nobody"),
        *("before:", "before:soon", "before:2024-13", "before:99999", "before:5", "forgotten"),
        *("episode:\x00", "thread:\ud800", "entity:\x00", "episode:" + "x" * 10_000),
    ]:
        result = memory.cli("forget", selector, "--yes")
        assert_refused(result)
        assert len(result.stderr) < 300, selector
    assert memory.cli("forget", "episode:a", "episode:b").exit_code == 2
    assert_refused(memory.cli("forget", "episode:a", "--domain", "nowhere"), "no episode")
    for ids in (["nope"], ["hidden", "nope"], ["memory id:x"], ["\x00"]):
        assert_refused(memory.cli("restore", *ids))
    assert memory.json("restore", "a")["not_forgotten"] == ["a"]
    assert (memory.export(), memory.client.audit_log()) == before
