"""Verifying blocks no one, and a rebuild goes in steps that can be cut off."""

import pytest

from epigraph.domains.settings import configure, try_out
from epigraph.graph import reconstruction
from epigraph.graph.verification import rebuild, verify
from epigraph.review.sweep import sweep
from epigraph.storage import domains
from tests.identity.test_people_convergence import History
from tests.support.stepped import person

OWN = "domain_id = (SELECT id FROM epigraph.domains WHERE name = %(name)s)"


class CutOff(Exception):
    pass


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(reconstruction, "ROWS_PER_STEP", 5)


def test_a_suspended_verify_stalls_no_writer_and_sees_one_moment(stepped):
    stepped.add(person("a", "Odile Varga", works_at="Kiln Row"))
    stepped.sql(f"UPDATE epigraph.relationships SET wording = '' WHERE {OWN}", name=stepped.domain)
    feed = f"SELECT count(*) FROM epigraph.changes WHERE {OWN}"
    told = []

    def write_meanwhile(label, done, total):
        if label == "Naming entities":
            with stepped.store.transaction(lock_seconds=1) as tx:
                domains.lock(tx, domains.require(tx, stepped.domain).id)
            stepped.add(person("b", "Odile Varga", at="2024-06-01", works_at="Fenwick Looms"))
            told.extend(stepped.sql(feed, name=stepped.domain))

    result = verify(stepped.store, stepped.domain, write_meanwhile)

    assert (result.facts, [each.table for each in result.differences]) == (1, ["relationships"])
    assert len(stepped.facts()) == 2
    assert stepped.sql(feed, name=stepped.domain) == told


@pytest.mark.usefixtures("small_steps")
def test_a_rebuild_in_many_steps_mends_damage_and_changes_nothing_else(stepped):
    life = History(stepped, 5)
    life.wander([life.add, life.review, life.update])
    whole = stepped.graph()
    assert verify(*life.where).differences == []

    stepped.sql(f"DELETE FROM epigraph.relationships WHERE {OWN}", name=stepped.domain)
    stepped.sql(
        f"UPDATE epigraph.entities SET name = 'x' WHERE {OWN} AND name <> ''", name=stepped.domain
    )
    assert not rebuild(*life.where).ok
    assert stepped.graph() == whole


@pytest.mark.usefixtures("small_steps")
@pytest.mark.parametrize("damage", ["holds_until = NULL", "relation = 'LIVES_IN'"])
def test_a_rebuild_mends_a_late_page_of_a_long_timeline(stepped, damage):
    stepped.add(person("home", "Odile Varga", lives_in="Tallow"))
    stepped.add(
        *(person(f"e{n}", "Odile Varga", at=f"{2000 + n}", works_at=f"Mill {n}") for n in range(12))
    )
    whole = stepped.graph()
    stepped.sql(
        f"UPDATE epigraph.relationships SET {damage} WHERE {OWN} AND holds_from > '2009-06-01'",
        name=stepped.domain,
    )
    assert not rebuild(stepped.store, stepped.domain).ok
    assert stepped.graph() == whole


@pytest.mark.usefixtures("small_steps")
def test_a_sweep_finishes_a_change_of_settings_that_was_cut_off(stepped):
    life, calm = History(stepped, 6), History(stepped.another(), 6)
    for each in (life, calm):
        each.wander([each.add])
    settings = {"owner": "Ivo Tarn", "matching": "rules"}

    def cut_off(label, done, total):
        if label == "Promoting mentions" and done < total:
            raise CutOff

    with pytest.raises(CutOff):
        configure(*life.where, settings, whole=False, on_progress=cut_off)
    configure(*calm.where, settings, whole=False)
    assert stepped.graph() != calm.memory.graph()
    for each in (life, calm):
        each.add()
        sweep(*each.where)
    assert stepped.graph() == calm.memory.graph()


def test_a_dry_run_needs_no_lock(stepped):
    stepped.add(*(person(key, "Odile Varga", email=f"{key}@kiln.example") for key in "ab"))
    before = stepped.graph()
    with stepped.store.transaction() as tx:
        domains.lock(tx, domains.require(tx, stepped.domain).id)
        tried = try_out(stepped.store, stepped.domain, {"matching": "rules"}, whole=False)
    assert [each.name for each in tried.splits] == ["Odile Varga"]
    assert stepped.graph() == before
