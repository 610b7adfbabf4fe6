"""After an erasure its words are nowhere. They are made up, and stemming leaves them alone."""

import json

import pytest

from epigraph.errors import Unavailable
from epigraph.storage import episodes
from tests.curation.stories import call_held, note, show_context, stored, tables_holding
from tests.support.provider import said


def test_an_erased_word_is_in_no_table_queue_or_log(memory, provider, shared_deployment, tmp_path):
    word, person = "zarquex", "Dana Zarquex Whitfield"
    job = {"source": person, "relation": "WORKS_AT", "target": "Norvale Labs", "fact": word}
    provider.script(
        f"{word} plan",
        [(person, "Person"), ("Norvale Labs", "Company"), ("Zarquex", "Project")],
        [job, (person, "ALSO_KNOWN_AS", "Zarquex Dee"), (person, "LIKES", f"{word} tea")],
    )
    dana = {"name": "Dana Whitfield", "type": "Person", "email": "dana@example.com"}
    other = {"source": "Dana Whitfield", "relation": "WORKS_AT", "target": "Norvale Labs"}
    entities = [dana, {"name": "Norvale Labs", "type": "Company"}]
    memory.add(note("kept", "2024-06-01", thread="t", entities=entities, facts=[other]))
    before = memory.graph()

    speaker = {"name": person, "email": "dana@example.com", "handle": word}
    text = f"The {word} plan: I am Zarquex Dee of Norvale Labs, and I like {word} tea."
    secret = {
        "id": f"{word}-1",
        **dict.fromkeys(("title", "channel", "path", word), word),
        "thread": "t",
        "tags": [word],
        "metadata": {word: word},
        "messages": [{"speaker": speaker, "text": text, "at": "2024-01-01"}],
    }
    file = tmp_path / f"{word}.jsonl"
    file.write_text(json.dumps(secret))
    memory.json("ingest", file)
    memory.json("update", "--id", secret["id"], "-t", f"More of {word}")
    memory.client.change_domain(memory.domain, curated=True)
    memory.json("update", "--id", "kept", "--tags", "marked")
    elsewhere = memory.another()
    elsewhere.add(note("far"))
    memory.client.link("kept", secret["id"], word)
    memory.client.refer(secret["id"], elsewhere.domain, "far", word)
    elsewhere.client.refer("far", memory.domain, secret["id"], word)
    provider.intercept = lambda request: said(f"About {word}.") if request.is_chat else None
    memory.client.summarize(thread="t")
    memory.client.summarize(entity="dana@example.com")
    memory.client.forget(f"episode:{secret['id']}", dry_run=True)

    assert tables_holding(memory, word) >= {
        *("episodes", "episode_versions", "chunks", "extractions", "imports", "summaries"),
        *("entities", "entity_aliases", "entity_references", "episode_entity_mentions"),
        *("relationships", "episode_relationship_mentions", "episode_links", "cross_references"),
    }
    vectors = memory.sql(
        """SELECT text_hash FROM epigraph.embeddings
        WHERE chunk_id IN (SELECT id FROM epigraph.chunks WHERE text ILIKE %(word)s)
        OR entity_id IN (SELECT id FROM epigraph.entities WHERE name ILIKE %(word)s)
        OR fact_id IN (SELECT id FROM epigraph.relationships WHERE wording ILIKE %(word)s)""",
        word=f"%{word}%",
    )
    assert len(vectors) >= 3

    memory.json("forget", f"episode:{secret['id']}", "--hard", "--yes")
    assert tables_holding(memory, word) == set()
    query = "SELECT FROM epigraph.embeddings WHERE text_hash = ANY(%(hashes)s)"
    assert not memory.sql(query, hashes=[text_hash for (text_hash,) in vectors])
    assert memory.graph() == before
    redis = memory.store.broker.redis
    assert not any(word.encode() in key + (redis.dump(key) or b"") for key in redis.scan_iter())
    # Logs name episodes by their ids.
    assert word not in shared_deployment.log.read_text().replace(secret["id"], "").lower()

    memory.json("ingest", file.rename(tmp_path / "again.jsonl"))
    assert (tables_holding(memory, word), list(stored(memory))) == (set(), ["kept"])


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_word_quoted_from_context_goes_at_once(memory, provider, is_hidden):
    show_context(memory)
    quoting = {"source": "Ida Marsh", "relation": "LIKES", "target": "tea", "fact": "vrondix tea"}
    provider.script("Ida Marsh likes that tea", [("Ida Marsh", "Person")], [quoting])
    memory.add(
        note("a", thread="t", content="Try the vrondix tea."),
        note("b", "2024-01-02", thread="t", content="Ida Marsh likes that tea."),
    )
    assert "relationships" in tables_holding(memory, "vrondix")
    if is_hidden:
        memory.client.forget("episode:b")
    provider.script("Ida Marsh likes that tea", [("Ida Marsh", "Person")])
    with call_held(provider, "Ida Marsh"):
        memory.client.forget("episode:a", hard=True, confirm=True)
        assert tables_holding(memory, "vrondix") == set()
    memory.json("restore", "b")
    memory.settle()
    assert [entity["name"] for entity in memory.export()["entities"]] == ["Ida Marsh"]


def test_a_reply_that_was_written_with_it_in_view_is_dropped(memory, provider):
    show_context(memory)
    memory.add(note("a", thread="t", content="Try the plomvex tea."))
    quoting = {"source": "Ida Marsh", "relation": "LIKES", "target": "tea", "fact": "plomvex tea"}

    def erase_meanwhile(request):
        if "plomvex" in str(request.body):
            memory.client.forget("episode:a", hard=True, confirm=True)
            return said(json.dumps({"entities": [{"name": "Ida Marsh"}], "facts": [quoting]}))
        return None

    provider.intercept = erase_meanwhile
    memory.add(note("b", "2024-01-02", thread="t", content="Ida Marsh likes that tea."))
    assert (list(stored(memory)), tables_holding(memory, "plomvex")) == (["b"], set())


def test_an_import_that_races_the_erasure_does_not_bring_it_back(memory, monkeypatch):
    memory.add(note("a"))
    look_up = episodes._erased

    def erase_just_after(*arguments):
        found = look_up(*arguments)
        memory.client.forget("episode:a", hard=True, confirm=True)
        return found

    monkeypatch.setattr(episodes, "_erased", erase_just_after)
    with pytest.raises(Unavailable, match="erased"):
        memory.enqueue(note("a"))
    assert stored(memory) == {}
