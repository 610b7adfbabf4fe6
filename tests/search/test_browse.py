import pytest

from epigraph.curation.forget import forget
from epigraph.errors import InvalidInput, NotFound
from tests.search.samples import chat, note, stated


def pages(memory, **options):
    cursor = None
    while True:
        page = memory.client.list_episodes(limit=2, cursor=cursor, **options)
        yield [episode.id for episode in page.episodes]
        if (cursor := page.next_cursor) is None:
            return


def test_pages_are_in_time_order_and_hold_still_as_episodes_come_and_go(memory):
    days = {"c": "2024-03-02", "a": "1965-01-01", "d": "2024-03-02", "b": "2024-02-29", "e": "2025"}
    memory.add(*(note(key, "Text.", day) for key, day in days.items()))
    assert list(pages(memory)) == [["e", "d"], ["c", "b"], ["a"]]
    assert list(pages(memory, oldest_first=True)) == [["a", "b"], ["c", "d"], ["e"]]
    assert list(pages(memory, since="2024-03", until="2024")) == [["d", "c"]]
    walk = pages(memory)
    assert next(walk) == ["e", "d"]
    memory.add(note("f", "Text.", "2026"), note("b", "Other text.", days["b"]))
    forget(memory.store, memory.domain, "episode:d")
    assert list(walk) == [["c", "b"], ["a"]]


@pytest.mark.parametrize("cursor", ["x", "n1", "nfffffffffffffff-1", "n1-1\x00", "🙂"])
def test_a_cursor_that_cannot_be_read_is_refused(memory, cursor):
    with pytest.raises(InvalidInput, match="cursor"):
        memory.client.list_episodes(cursor=cursor)


def test_a_thread_is_whole_and_a_list_is_cut(memory):
    long = "word " * 5000 + "end"
    memory.add(
        note("second", long, "2024-03-05", thread="t"),
        chat("first", "Ana: Hi.", "Luis: Hello.", thread="t"),
        note("elsewhere", "No.", thread="u"),
    )
    assert [each.text for each in memory.client.thread("t")] == ["Ana: Hi.\nLuis: Hello.", long]
    assert len(memory.client.list_episodes().episodes[0].text) == 1000
    for unknown in ("v", "", "\x00"):
        with pytest.raises(NotFound, match="no thread"):
            memory.client.thread(unknown)


def test_show_gives_versions_and_what_the_episode_produced(memory):
    memory.add(stated("job", "Ana Ruiz", "WORKS_AT", "Kiln Row"))
    memory.add(stated("job", "Ana Ruiz", "LIVES_IN", "Tallow", title="Moved"))
    shown = memory.client.show("job")
    assert (shown.version, shown.title, shown.state) == (2, "Moved", "done")
    assert [(v.is_live, v.fields.get("title")) for v in shown.versions] == [
        (False, None),
        (True, "Moved"),
    ]
    assert {entity.name for entity in shown.entities} == {"Ana Ruiz", "Tallow"}
    assert [fact.relation for fact in shown.facts] == ["LIVES_IN"]
    assert "Tallow" in shown.text
    forget(memory.store, memory.domain, "episode:job")
    with pytest.raises(NotFound, match="no episode 'job'"):
        memory.client.show("job")


def test_an_entity_has_aliases_a_timeline_and_neighbours_to_a_depth(memory):
    memory.add(
        stated(
            "new", "Ana Ruiz", "WORKS_AT", "Kiln Row", "2023", person={"email": "a@kiln.example"}
        ),
        stated("old", "Ana Ruiz", "WORKS_AT", "Fenwick Looms", "2019"),
        stated("mate", "Pell Anders", "WORKS_AT", "Kiln Row"),
        stated("home", "Pell Anders", "LIVES_IN", "Tallow"),
    )

    def neighbours(**options):
        return {n.name: n.depth for n in memory.client.entity("Ana Ruiz", **options).neighbours}

    ana = memory.client.entity("a@kiln.example")
    assert [alias.value for alias in ana.aliases] == ["a@kiln.example"]
    assert [fact.target_name for fact in ana.timeline] == ["Fenwick Looms", "Kiln Row"]
    assert (ana.episodes, ana.truncated) == (["old", "new"], False)
    assert neighbours(depth=0) == {}
    assert neighbours() == {"Kiln Row": 1}
    assert neighbours(depth=10) == {"Kiln Row": 1, "Pell Anders": 2, "Tallow": 3}
    assert neighbours(as_of="2020") == {"Fenwick Looms": 1}
    assert neighbours(history=True) == {"Fenwick Looms": 1, "Kiln Row": 1}
    cut = memory.client.entity("Ana Ruiz", depth=3, limit=2)
    assert (len(cut.edges), cut.truncated) == (2, True)


def test_names_stay_text_in_a_picture(memory):
    episode = stated("n", "Ana Ruiz", "WORKS_AT", 'K"]; <b>`x`</b> %%{init}')
    episode["facts"].append({"source": "Ana Ruiz", "relation": "BORN_ON", "target": "1990-05-15"})
    memory.add(episode)
    ana = memory.client.entity("Ana Ruiz")
    firm, born = ana.neighbours[0].id, next(fact.id for fact in ana.edges if fact.literal)
    assert set(ana.mermaid().splitlines()) == {
        "flowchart LR",
        f'    e{ana.id}(["Ana Ruiz"])',
        f'    e{firm}["K#34;#93;#59; #60;b#62;#96;x#96;#60;#47;b#62; #37;#37;#123;init#125;"]',
        f'    e{ana.id} -->|"WORKS_AT"| e{firm}',
        f'    e{ana.id} -->|"BORN_ON"| v{born}>"1990-05-15"]',
    }


def test_forgotten_episodes_are_listed_until_they_are_erased(stepped):
    stepped.add(*(stated(key, "Ana Ruiz", "LIVES_IN", "Tallow", content=key * 3) for key in "abcd"))
    stepped.add(stated("a", "Ana Ruiz", "LIVES_IN", "Tallow", content="Edited."))
    for key in "abc":
        forget(stepped.store, stepped.domain, f"episode:{key}")
    assert list(pages(stepped, forgotten=True)) == [["c", "b"], ["a"]]
    assert list(pages(stepped)) == [["d"]]
    forget(stepped.store, stepped.domain, "episode:b", hard=True, confirm=True)
    listed = stepped.json("list", "--forgotten")["episodes"]
    assert [(each["id"], each["text"]) for each in listed] == [("c", "ccc"), ("a", "Edited.")]
    assert all(each["forgotten_at"] for each in listed)


def test_all_sources_of_an_entity_and_of_a_fact_can_be_reached(stepped):
    stepped.add(
        *(stated(key, "Ana Ruiz", "LIVES_IN", "Tallow") for key in "abc"),
        stated("d", "Ana Ruiz", "WORKS_AT", "Kiln Row"),
        stated("e", "Pell Anders", "WORKS_AT", "Kiln Row"),
    )
    (home,) = stepped.client.entity("Tallow").timeline
    assert list(pages(stepped, entity="Ana Ruiz")) == [["d", "c"], ["b", "a"]]
    assert list(pages(stepped, fact=home.id)) == [["c", "b"], ["a"]]
    assert list(pages(stepped.another(), fact=home.id)) == [[]]
    with pytest.raises(InvalidInput, match="fact"):
        stepped.client.list_episodes(fact="home")


def test_an_entitys_home_comes_before_its_many_other_facts_and_all_can_be_reached(stepped):
    lots = stated("lots", "Ana Ruiz", "OWNS", "Pell Anders")
    lots["facts"] = [
        {"source": "Ana Ruiz", "relation": "OWNS", "target": f"lot {n}"} for n in range(9)
    ]
    stepped.add(
        stated("old", "Ana Ruiz", "LIVES_IN", "Eastmere", "2001"),
        stated("home", "Ana Ruiz", "LIVES_IN", "Tallow", "2005"),
        lots,
    )
    found = [stepped.client.entity("Ana Ruiz", limit=4, offset=n) for n in (0, 4, 8)]
    targets = [[fact.target_name or fact.literal for fact in each.timeline] for each in found]
    assert (targets[0][0], targets[2][0]) == ("Tallow", "Eastmere")
    assert len({target for page in targets for target in page}) == 11
    assert (found[0].fact_count, found[0].current_fact_count, found[0].episode_count) == (11, 10, 3)
    assert "--offset 4" in stepped.cli("entity", "Ana Ruiz", "--limit", 4).stderr
