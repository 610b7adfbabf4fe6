"""Retention, the capacity report and the audit log."""

from datetime import UTC, datetime, timedelta

import pytest

from epigraph.curation import removal, retention
from epigraph.model.text import estimate_tokens
from tests.curation.stories import BIRCHGATE, TALLOW, assert_refused, current, note, states, stored
from tests.support.waiting import until


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


@pytest.fixture
def aged(memory):
    memory.add(*(note(f"d{days}", days_ago(days)) for days in (5, 400, 1, 40)))
    yield memory
    memory.json("retention", "--off")


def test_retention_is_off_by_default(aged):
    retention.apply_everywhere(aged.store)
    assert len(stored(aged)) == 4
    assert aged.cli("retention").stdout == "Retention: off.\n"


def test_by_age_softly_and_then_for_good(aged):
    assert aged.json("retention", "--days", "30", "--now")["forgotten"] == 2
    assert (list(stored(aged)), aged.client.apply_retention()) == (["d5", "d1"], 0)
    assert aged.json("retention", "--hard", "--now")["forgotten"] == 2
    report = aged.client.capacity()
    assert (report.episodes, report.soft_deleted, report.hard_deleted) == (2, 0, 2)
    assert {each.actor for each in aged.client.audit_log(actions=["erase"])} == {"retention"}


def test_by_count_keeps_the_newest(aged, monkeypatch):
    monkeypatch.setattr(removal, "BATCH", 2)
    aged.client.change_domain(aged.domain, retention_episodes=1)
    assert (aged.client.apply_retention(), list(stored(aged))) == (3, ["d1"])


def test_bad_limits(aged):
    for limit in (["--days", "0"], ["--episodes", "-1"], ["--days", "9" * 20]):
        assert_refused(aged.cli("retention", *limit), "retention_")
    assert aged.cli("retention", "--off", "--days", "3").exit_code == 2
    assert aged.json("retention")["days"] is None


def test_beat_applies_it(deployment):
    memory = deployment.memory
    memory.enqueue(states("old", TALLOW, days_ago(400)), states("new", BIRCHGATE, days_ago(1)))
    memory.client.change_domain(memory.domain, retention_days=30)
    deployment.start("beat", sweep_seconds=1)
    deployment.start_worker()
    until(lambda: list(stored(memory)) == ["new"], "retention")
    memory.settle()
    assert current(memory) == {BIRCHGATE}


def test_capacity(memory):
    assert memory.json("capacity")["episodes"] == 0
    text = "林晓岚负责采购, and more."
    memory.add(states("a", TALLOW), note("b"), note("soft"), note("hard"))
    memory.json("update", "--id", "b", "-c", text)
    memory.client.forget("episode:soft")
    before = memory.client.capacity().bytes
    memory.client.forget("episode:hard", hard=True, confirm=True)
    report = memory.json("capacity")
    expected = {"episodes": 2, "entities": 2, "facts": 1, "tokens": estimate_tokens(text)}
    expected |= {"versions": 4, "soft_deleted": 1, "hard_deleted": 1}
    assert expected.items() <= report.items()
    assert 0 < report["bytes"] < before < report["database_bytes"]
    assert "Hard deletes  1" in memory.cli("capacity").stdout


def test_the_audit_log_has_every_change_and_outlives_an_erasure(memory):
    client = memory.client
    memory.add(note("a"))
    memory.add(note("b"))
    client.update("a", title="Secret title")
    client.link("a", "b", "secret type")
    client.unlink("a", "b")
    client.forget("episode:a")
    client.restore("a")
    client.change_domain(memory.domain, soft_delete=False)
    assert len(client.audit_log(id="a")) == 6
    client.forget("episode:a", confirm=True)
    entries = memory.json("audit")["entries"][::-1]
    assert [each["action"] for each in entries] == [
        *("create-domain", "add", "add", "update", "link", "unlink"),
        *("forget", "restore", "configure", "erase"),
    ]
    assert {each["episode"] for each in entries} == {None, "b"}
    assert "secret" not in str(entries).lower()
    assert memory.json("audit", "--action", "erase")["entries"] == entries[-1:]
    assert len(client.audit_log(since=entries[-2]["at"])) == len(client.audit_log(limit=2)) == 2
    assert client.audit_log(until="2020") == []
    assert "(erased)" in memory.cli("audit").stdout
    for bad in (["--action", "x"], ["--since", "soon"], ["--limit", "0"], ["--id", "nope"]):
        assert_refused(memory.cli("audit", *bad))


def test_merges_are_in_the_audit_log(memory):
    for name in ("Bob Hale", "Robert Hale"):
        memory.add({"entities": [{"name": name, "type": "Person", "email": "hale@example.com"}]})
    [merge] = memory.client.audit_log(actions=["merge"])
    assert merge.actor == "automatic" and "hale" not in str(merge).lower()
