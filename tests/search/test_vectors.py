"""What vectors add, what happens without them, and that nothing starves a large search."""

import pytest

from epigraph.curation.forget import forget
from epigraph.search import request, scans
from epigraph.search.rules import terms
from epigraph.search.search import Filters, search
from epigraph.storage import vector_indexes, vectors
from tests.search.samples import ids, note
from tests.support.provider import Request, refusal
from tests.support.stepped import person


@pytest.fixture
def synonyms(provider):
    """The provider's vectors know that a hound is a dog."""

    def intercept(request):
        if request.is_chat:
            return None
        inputs = [text.replace("hound", "dog") for text in request.body["input"]]
        return provider.usual_answer(Request(request.path, {"input": inputs}))

    provider.intercept = intercept


def test_meaning_finds_what_words_do_not(memory, synonyms):
    memory.add(note("dog", "my dog sleeps"), note("tax", "taxes are due"))
    assert ids(memory, "hound") == ["dog"]
    assert memory.client.search("hound").notes == []
    assert [memory.client.search(word).words_matched for word in ("hound", "dog")] == [False, True]
    assert "No word of the query matched" in memory.cli("search", "hound").stderr


@pytest.mark.parametrize(
    ("env", "reason"),
    [
        ({"EPIGRAPH_EMBEDDER": "none"}, "EPIGRAPH_EMBEDDER is none"),
        ({"EPIGRAPH_EMBEDDING_MODEL": "other"}, "this process has openai:other"),
    ],
)
def test_without_the_domains_embedder_words_serve(memory, env, reason):
    memory.add(note("dog", "my dog sleeps"))
    result = memory.cli("search", "dog", env=env)
    assert "my dog sleeps" in result.stdout
    assert "words and the graph only" in result.stderr
    assert reason in result.stderr


def test_when_the_embedder_fails_or_changes_words_serve(memory, provider):
    memory.add(note("dog", "my dog sleeps"))
    provider.dimensions = 8
    found = memory.client.search("dog")
    assert (found.results[0].id, "now gives 8 dimensions" in found.notes[0]) == ("dog", True)
    provider.intercept = lambda request: refusal(500, "out of order")
    found = memory.client.search("dog")
    assert (found.results[0].id, "out of order" in found.notes[0]) == ("dog", True)


def test_the_old_space_serves_while_a_new_one_fills(memory, synonyms):
    memory.add(note("dog", "my dog sleeps"))
    # With nothing left to embed, a worker would drop the old space.
    memory.sql(
        """WITH old AS (UPDATE epigraph.embedding_spaces SET is_current = false
            WHERE domain_id = (SELECT id FROM epigraph.domains WHERE name = %(name)s)
            RETURNING domain_id),
        lacking AS (INSERT INTO epigraph.backlog (domain_id, kind, target_id)
            SELECT domain_id, 'chunk', id FROM epigraph.chunks JOIN old USING (domain_id))
        INSERT INTO epigraph.embedding_spaces (domain_id, embedder, dimensions)
        SELECT domain_id, 'openai:next', 256 FROM old RETURNING id""",
        name=memory.domain,
    )
    assert ids(memory, "hound") == ["dog"]


def test_filters_and_deletes_starve_no_index(memory, synonyms, monkeypatch):
    near = [note(f"near-{n}", f"dog dog dog n{n}", thread="near") for n in range(300)]
    far = [note(f"far-{n}", f"a dog with f{n} too", thread="far") for n in range(12)]
    memory.add(*near, *far)
    monkeypatch.setitem(vector_indexes.INDEX_FROM, "chunk", 100)
    with memory.store.transaction() as tx:
        domain_id = tx.value("SELECT id FROM epigraph.domains WHERE name = %(n)s", n=memory.domain)
        (space,) = vectors.spaces(tx, domain_id)
    vector_indexes.maintain(memory.store.database, [space.id])
    assert memory.sql(f"SELECT to_regclass('epigraph.embeddings_{space.id}_chunk')")[0][0]

    def threads(query, **filters):
        return [each.partition("-")[0] for each in ids(memory, query, **filters)]

    assert threads("hound", thread="far") == ["far"] * 10
    # As in a domain so large that every shortcut is taken.
    monkeypatch.setattr(request, "FEW_ROWS", 5)
    monkeypatch.setattr(terms, "EXPECTED_ROWS", 20)
    monkeypatch.setattr(scans, "MAX_SCORED", 50)
    assert threads("hound", thread="far") == ["far"] * 10
    assert threads('"dog"', thread="far") == ["far"] * 10
    assert ids(memory, '"dog" n299')[0] == "near-299"
    forget(memory.store, memory.domain, "thread:near", confirm=True)
    assert threads("hound") == threads('"dog"') == ["far"] * 10


def test_one_long_episode_takes_one_place(memory, synonyms):
    long = note("long", "dog dog dog. " * 600 * 110)
    memory.add(long, *(note(f"short-{n}", f"a dog with s{n} too") for n in range(3)))
    assert len(ids(memory, "hound")) == len(ids(memory, '"dog"')) == 4


@pytest.mark.parametrize("kind", ["fact", "entity"])
def test_a_wide_filter_finds_by_meaning_what_a_narrow_one_does(memory, synonyms, monkeypatch, kind):
    memory.add(
        person("a", "Ines Marlow", channel="yard", works_at="Dog"),
        person("b", "Odile Varga", channel="quay", works_at="Dog Works"),
    )

    def sources():
        filters = Filters(channel="yard")
        found = search(memory.store, memory.domain, "hound", kind=kind, filters=filters)
        return [hit.episodes for hit in found.results]

    narrow = sources()
    monkeypatch.setattr(request, "FEW_ROWS", 0)
    assert sources() == narrow
    assert {key for keys in narrow for key in keys} == {"a"}
