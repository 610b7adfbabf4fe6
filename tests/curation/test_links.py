import pytest

from epigraph.curation import links
from epigraph.curation.queries.links import links_in, references_in
from epigraph.errors import InvalidInput
from epigraph.storage import domains
from tests.curation.stories import assert_refused, note


@pytest.fixture
def linked(memory):
    memory.add(*map(note, "abcd"))
    for link in (("a", "b", "cites", 0.2), ("c", "a", "follows", 0.9), ("c", "d", "cites", 0.5)):
        memory.client.link(*link)
    return memory


def reached(memory, start, **options):
    return "".join(each.id for each in memory.client.traverse(start, **options).episodes)


def test_traversal_goes_both_ways_nearest_and_strongest_first(linked):
    linked.client.link("d", "b", "closes the ring", 0)
    assert reached(linked, "a", depth=20) == "acbd"
    assert reached(linked, "a", depth=1) == "acb"
    assert reached(linked, "a", depth=0) == "a"
    assert reached(linked, "a", types=["cites"]) == "ab"
    assert reached(linked, "a", min_strength=0.5) == "acd"
    cut = linked.client.traverse("a", limit=2)
    assert (len(cut.episodes), len(cut.links), cut.truncated) == (2, 1, True)
    assert len(linked.json("traverse", "a")["links"]) == 4
    assert "c -[follows 0.9]-> a" in linked.cli("traverse", "a").stdout


def test_linking_again_sets_the_strength(linked):
    linked.json("link", "a", "b", "--type", "cites", "--strength", "0")
    linked.json("link", "a", "b")
    found = linked.client.traverse("b", depth=1).links
    assert [(each.type, each.strength) for each in found] == [("relates_to", 1), ("cites", 0)]
    assert linked.json("unlink", "a", "b", "--type", "cites") == {"removed": 1}
    assert linked.client.unlink("a", "b") == 1
    assert reached(linked, "b") == "b"


def test_references_lead_one_way_or_both(linked):
    other = linked.another()
    other.add(note("x"), note("y"))
    other.client.link("x", "y")
    linked.json("link", "b", "x", "--target-domain", other.domain, "--description", "why")
    assert (reached(linked, "b"), reached(other, "x")) == ("baxyc", "xy")
    assert reached(linked, "b", within=[]) == "bac"
    both = linked.client.refer("b", other.domain, "x", bidirectional=True)
    assert (both.description, reached(other, "x")) == ("why", "xyba")
    assert linked.domain not in str(other.client.traverse("x", within=[]))
    other.client.unlink("x", "b", target_domain=linked.domain)
    assert reached(linked, "b") == "bac"


def test_links_follow_updates_and_forgetting(linked):
    linked.client.update("c", title="Renamed")
    assert reached(linked, "a") == "acbd"
    linked.client.forget("episode:c")
    assert reached(linked, "a") == "ab"
    linked.client.restore("c")
    assert reached(linked, "a") == "acbd"
    linked.client.forget("episode:c", hard=True, confirm=True)
    linked.add(note("c", title="Another episode"))
    assert reached(linked, "c") == "c"


def test_another_stores_links_are_kept_as_they_came(memory):
    memory.add(note("a"))
    extra = {"z": [1, None], "timestamp": "2024-01-02T03:04:05.000Z"}
    shared = {"source": "a", "target": "later", "created_at": extra["timestamp"], "extra": extra}
    given = [shared | {"type": "Odd type", "strength": 0.1}], [shared | {"target_domain": "absent"}]
    assert [links.load_links(memory.store, memory.domain, *given) for _ in range(2)] == [2, 0]
    with memory.store.transaction() as tx:
        domain = domains.require(tx, memory.domain)
        [link], [reference] = (
            list(links_in(tx, domain)),
            list(references_in(tx, domain)),
        )
    assert list(link.extra.items()) == list(reference.extra.items()) == list(extra.items())
    assert (link.type, link.strength, link.created_at.year) == ("Odd type", 0.1, 2024)
    assert reached(memory, "a") == "a"
    memory.add(note("later"))
    assert reached(memory, "a") == "alater"
    with pytest.raises(InvalidInput, match="strength"):
        links.load_links(memory.store, memory.domain, [shared | {"strength": 2}])


def test_bad_links_change_nothing(linked):
    before = linked.client.audit_log()
    for arguments, reason in [
        (["link", "a", "nope"], "no episode 'nope'"),
        (["link", "a", "\ud800"], "no episode"),
        (["link", "a", "a"], "itself"),
        *((["link", "a", "b", "--strength", bad], "strength") for bad in ("1.1", "-1", "nan")),
        *((["link", "a", "b", "--type", bad], "type") for bad in ("", " ", "x" * 101)),
        (["link", "a", "b", "--target-domain", "nowhere"], "no domain"),
        (["unlink", "a", "d"], "no such link"),
        (["traverse", "nope"], "no episode"),
        (["traverse", "a", "--depth", "-1"], "depth"),
        (["traverse", "a", "--limit", "0"], "limit"),
        (["traverse", "a", "--min-strength", "nan"], "min_strength"),
    ]:
        assert_refused(linked.cli(*arguments), reason)
    assert linked.client.audit_log() == before
