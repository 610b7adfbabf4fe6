"""A redacted phrase is nowhere, stays out, and takes nothing else with it."""

import json

import pytest

from epigraph.curation.redaction import erase_messages, redact
from epigraph.errors import Conflict, InvalidInput
from epigraph.model.redaction import Redaction, words_in
from epigraph.review.correction import correct_entity
from tests.curation.stories import current, note, stored, tables_holding
from tests.extraction.conversations import turn
from tests.intake.test_reimport import CHAT, HELLO, NEW, PIN, chatgpt, slack, texts, whatsapp
from tests.readers.reading import save
from tests.support.provider import said
from tests.support.stepped import person


def of(phrase):
    return Redaction.of_phrase("salt", words_in(phrase))


@pytest.mark.parametrize(
    ("phrase", "text", "left"),
    [
        ("12 Elm St", "At 12  ELM st., or 12\nElm St.", "At [redacted]., or [redacted]."),
        ("Elm", "Elmer is on Elm's corner", "Elmer is on [redacted]'s corner"),
        ("415-555-0134", "Call (415) 555 0134.", "Call ([redacted]."),
        ("Zoë", "zoe\u0308 and Zoe", "[redacted] and Zoe"),
        ("青禾", "他在青禾茶庄", "他在[redacted]茶庄"),
        ("Elm", '{"to": "a\\nElm"}', '{"to": "a\\n[redacted]"}'),
        ("redacted", "redacted [redacted]", "[redacted] [redacted]"),
    ],
)
def test_a_phrase_is_whole_words_in_any_case_and_spacing(phrase, text, left):
    assert of(phrase).text(text) == of(phrase).text(left) == left


def test_a_payload_keeps_its_shape_and_gains_no_false_fact():
    facts = [{"source": "Ida", "relation": "LIKES", "target": t} for t in ("p", "tea", "Vane tea")]
    given = {
        "id": "vane",
        "metadata": {"vane": ["Vane"]},
        "messages": [{"speaker": {"email": "vane@example.com"}, "text": "Hi"}],
        "entities": [{"name": "Vane", "key": "p"}, {"name": "Ida", "handle": "vane_1"}],
        "facts": facts,
    }
    assert of("vane").payload(given) == {
        "id": "vane",
        "metadata": {"[redacted]": ["[redacted]"]},
        "messages": [{"speaker": {"name": "[redacted salt]"}, "text": "Hi"}],
        "entities": [{"name": "Ida"}],
        "facts": [facts[1]],
    }


def test_it_is_in_no_table_and_the_rest_stays(memory, provider, tmp_path):
    word, place = "ulmvex", (memory.store, memory.domain)
    home, sister = ("Ida Marsh", "LIVES_IN", "Ulmvex"), ("Ida Marsh", "SIBLING_OF", "Noor")
    provider.script("in Ulmvex", [("Ulmvex", "Location")], [home, ("I", "AKA", "Ulmvex Ida")])
    provider.script("in [redacted]", [], [("Ida Marsh", "LIVES_IN", "[redacted]")])
    provider.script("sister Noor", [("Noor", "Person")], [sister])
    told = turn("Ida Marsh", "I'm Ulmvex Ida. I live in Ulmvex, near my sister Noor.")
    episodes = [
        note("a", thread="t", title="Ulmvex", tags=[word], metadata={word: 1}) | told,
        note("b", "2024-01-02", thread="t"),
        note("hidden", content="Off to Ulmvex."),
        {"content": "Undated, of Ulmvex, with no id."},
    ]
    file = save(tmp_path / f"{word}.jsonl", "\n".join(map(json.dumps, episodes)))
    memory.json("ingest", file)
    memory.json("update", "--id", "a", "-t", "More of Ulmvex")
    memory.client.forget("episode:hidden")
    memory.client.link("a", "b", word)
    provider.intercept = lambda request: said(f"About {word}.") if request.is_chat else None
    memory.client.summarize(thread="t")
    provider.intercept = None
    holding = tables_holding(memory, word)
    assert holding >= {"extractions", "entities", "entity_aliases", "summaries", "imports"}

    plan = redact(*place, "ULMVEX", dry_run=True)
    assert [(each.id, bool(each.excerpt)) for each in plan.episodes[:2]] == [
        ("a", True),
        ("hidden", False),
    ]
    with pytest.raises(Conflict):
        redact(*place, word)
    assert tables_holding(memory, word) == holding

    done = redact(*place, word, confirm=True, actor="ada")
    assert tables_holding(memory, word) == set()
    assert (done.occurrences, done.read_again[:2]) == (plan.occurrences, ["a", "b"])
    memory.settle()
    assert current(memory) == {sister}
    assert "a" in [hit.id for hit in memory.client.search("sister", kind="episode").results]

    before = stored(memory)
    memory.json("ingest", file.rename(tmp_path / "again.jsonl"))
    assert stored(memory) == before
    memory.json("restore", "hidden")
    memory.add(note("older", "2020-01-01", content="Also in Ulmvex."))
    assert tables_holding(memory, word) == set()
    assert memory.client.verify().differences == []
    memory.add({"content": "Said afresh: Ulmvex."})
    assert "chunks" in tables_holding(memory, word)


def test_a_word_that_only_the_model_used_stays_out_of_new_replies(memory, provider):
    provider.script("Lehrerin", [], [("Ute", "HAS_ROLE", "teachvex"), ("Ute", "LIKES", "tea")])
    memory.add(turn("Ute", "Ich bin Lehrerin und mag Tee."))
    redact(memory.store, memory.domain, "teachvex", confirm=True)
    memory.settle()
    assert (current(memory), tables_holding(memory, "teachvex")) == (
        {("Ute", "LIKES", "tea")},
        set(),
    )


def test_a_reply_that_was_written_with_it_in_view_is_dropped(memory, provider):
    memory.add(note("a", thread="t", content="Try the grolvex tea."))
    place, calls = (memory.store, memory.domain), []

    def erase_meanwhile(request):
        if request.is_chat and "called b" in request.text:
            calls.append(tables_holding(memory, "grolvex"))
            if "grolvex" in str(request.body):
                erase_messages(*place, {"a": [0]})
                return said('{"entities": [{"name": "Grolvex"}], "facts": []}')
        return None

    provider.intercept = erase_meanwhile
    memory.add(note("b", "2024-01-02", thread="t"))
    memory.settle()
    assert calls[1:] == [set()]


@pytest.mark.parametrize("write", [whatsapp, slack, chatgpt])
@pytest.mark.parametrize("by_phrase", [True, False])
def test_a_longer_export_brings_only_what_is_new(stepped, tmp_path, write, by_phrase):
    def ingest(said):
        return stepped.json("ingest", save(tmp_path / "export", write(said)), "--no-wait")

    ingest(CHAT[:3])
    place, [key] = (stepped.store, stepped.domain), stored(stepped)
    if by_phrase:
        redact(*place, "under the heron", confirm=True)
    else:
        erase_messages(*place, {key: [2]})
    left = "The spare key is [redacted]" if by_phrase else "[redacted]"
    ingest(CHAT[:3])
    assert (texts(stepped), stored(stepped)[key]["version"]) == ([[HELLO, left, PIN]], 1)
    ingest(CHAT[:4])
    assert [text for text in texts(stepped)[0] if text != left] == [HELLO, PIN, NEW]
    stepped.client.forget(f"episode:{key}", hard=True, confirm=True)
    ingest(CHAT[:4])
    assert texts(stepped) == []


def test_one_short_message_goes_with_its_earlier_wording(stepped):
    place = (stepped.store, stepped.domain)
    stepped.enqueue(
        {"id": "a", "messages": [{"speaker": "Bo", "text": t} for t in ("Yes", "Snarvex", "Yes")]}
    )
    stepped.client.update("a", message_texts={2: "Yes"})
    with pytest.raises(InvalidInput, match="no message 4"):
        erase_messages(*place, {"a": [4]})
    assert erase_messages(*place, {"a": [2]}, dry_run=True).episodes[0].excerpt == "Yes"
    erase_messages(*place, {"a": [2]})
    assert (texts(stepped), tables_holding(stepped, "snarvex")) == (
        [["Yes", "[redacted]", "Yes"]],
        set(),
    )


def test_it_can_be_kept_to_some_episodes(stepped):
    both = [
        {"id": key, "occurred_at": "2024-01-01"} | turn("Bo", "Elm St. Noor too.") for key in "ab"
    ]
    stepped.enqueue(*both)
    redact(stepped.store, stepped.domain, "Elm St", among=["a"], confirm=True)
    assert [each.outcome for each in stepped.enqueue(*both)] == ["unchanged", "unchanged"]
    assert texts(stepped) == [["[redacted]. Noor too."], ["Elm St. Noor too."]]


def test_a_name_that_a_reviewer_gave_goes_too(stepped):
    stepped.add(person("a", "Ida Marsh"))
    correct_entity(stepped.store, stepped.domain, "Ida Marsh", name="Ida Trelvex")
    assert "entities" in tables_holding(stepped, "trelvex")
    redact(stepped.store, stepped.domain, "trelvex", confirm=True)
    assert tables_holding(stepped, "trelvex") == set()
    assert [each["name"] for each in stepped.export()["entities"]] == ["Ida Marsh"]
