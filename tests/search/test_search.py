import threading

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from epigraph.curation.forget import forget, restore
from epigraph.errors import InvalidInput
from tests.search.samples import chat, hits, ids, note, stated, texts


def test_words_are_found_in_any_form_field_and_script(memory):
    memory.add(
        note("stem", "She was painting fences."),
        note("title", "Nothing here.", title="Quarterly budgets"),
        note("tag", "Nor here.", tags=["on-call"]),
        note("path", "Nor there.", path="/teams/platform"),
        note("accent", "Zoë runs the Café Müller."),
        note("mail", "Write to odile@fenwick.example today."),
        note("markup", "It printed <b marmot> and <|endoftext|>."),
        note("chinese", "林晓岚负责青禾茶庄的采购"),
        note("thai", "ฉันชอบกินข้าวผัดมาก"),
        note("korean", "서울에서 일합니다"),
        note("russian", "Встреча в Москве"),
        note("stop", "To be or not to be."),
        note("odd", "half \ud800 a pair and a \x00 heron"),
    )
    expected = {
        "paints fence": "stem",
        "budget": "title",
        "on-call": "tag",
        "platform": "path",
        "cafe muller": "accent",
        "odile@fenwick.example": "mail",
        "fenwick": "mail",
        "marmot": "markup",
        "<|endoftext|>": "markup",
        "青禾茶庄": "chinese",
        "茶": "chinese",
        "ข้าวผัด": "thai",
        "서울": "korean",
        "москве": "russian",
        "to be or not": "stop",
        "\ud800 heron\x00": "odd",
    }
    assert {query: ids(memory, query)[0] for query in expected} == expected


def test_phrases_must_be_there_and_exclusions_must_not(memory):
    memory.add(
        note("red-kite", "A red kite flew over the dock."),
        note("kite-red", "The kite was red."),
        note("unhappy", "I am not happy about the kite.", tags=["draft"]),
        note("happy", "I am happy about the kite."),
        note("titled", "Seen at noon.", title="Red kites"),
    )
    assert set(ids(memory, '"red kite"')) == {"red-kite", "titled"}
    assert ids(memory, "“red kite” “the dock”") == ["red-kite"]
    assert ids(memory, '"not happy"') == ["unhappy"]
    assert set(ids(memory, "kite -red -draft")) == {"happy"}
    assert set(ids(memory, 'kite -"red kite" -happy')) == {"kite-red"}
    assert ids(memory, 'kite "blue heron"') == []


def test_a_rare_word_outweighs_common_ones_and_recency_only_breaks_ties(memory):
    memory.add(
        note("rare", "The zeppelin is late.", "2019-01-01"),
        *(note(f"common-{n}", "The team meeting is late.", f"2024-0{n}-01") for n in (3, 9, 1, 5)),
    )
    assert ids(memory, "team zeppelin")[0] == "rare"
    assert ids(memory, "meeting") == ["common-9", "common-5", "common-3", "common-1"]
    assert ids(memory, "the meeting in March 2024")[0] == "common-3"


def test_an_answer_is_found_by_its_question_and_a_speaker_by_name(memory):
    lines = ["Ana: Morning.", "Ana: What is your tortoise called?", "Luis: Biscuit."]
    memory.add(
        *(chat(f"turn-{n}", line, thread="t") for n, line in enumerate(lines)),
        chat("his", "Luis: Ana, I adore sailing."),
        chat("hers", "Ana: Luis, I adore sailing."),
    )
    assert ids(memory, "tortoise")[:2] == ["turn-1", "turn-2"]
    assert ids(memory, "What does Luis adore?")[0] == "his"
    assert ids(memory, "What does Ana adore?")[0] == "hers"


def test_a_hit_quotes_the_matching_message_or_stretch(memory):
    filler = "The weather stayed dull all week. " * 600
    memory.add(
        chat("chat", "Ana: Lunch?", "Luis: The kiln cracked again.", "Ana: Oh no."),
        note("long", f"{filler}The vault code is heliotrope. {filler}"),
    )
    hit = hits(memory, "cracking kilns")[0]
    assert (hit.quote.speaker, hit.quote.text) == ("Luis", "The kiln cracked again.")
    assert (hit.text, hit.episodes) == ("Luis: The kiln cracked again.", ["chat"])
    (hit,) = hits(memory, "heliotrope")
    assert "The vault code is heliotrope." in hit.text
    assert len(hit.text) < 610


def test_facts_are_current_unless_history_or_a_time_is_asked_for(memory):
    memory.add(
        stated("old", "Dana Whitfield", "WORKS_AT", "Fenwick Looms", "2019", "2019-06-01"),
        stated("new", "Dana Whitfield", "WORKS_AT", "Norvale Labs", "2024-02"),
    )

    def employers(**filters):
        found = texts(memory, "where does dana work", "fact", **filters)
        return sorted(" ".join(text.split()[-2:]).rstrip(".") for text in found)

    assert employers() == ["Norvale Labs"]
    assert employers(as_of="2021") == ["Fenwick Looms"]
    assert employers(as_of="2001") == []
    assert employers(history=True) == ["Fenwick Looms", "Norvale Labs"]
    assert ids(memory, "Whitfield", as_of="2021") == ["old"]


def test_sources_come_most_recently_updated_first_with_a_quote(memory):
    fact = ("Odile Varga", "WORKS_AT", "Fenwick Looms")
    for key in "abc":
        memory.add(stated(key, *fact))
    memory.add(stated("a", *fact) | chat("a", "Pell: Hi.", "Pell: Odile is at Fenwick Looms."))
    for kind in ("fact", "entity"):
        hit = hits(memory, "Odile Varga", kind)[0]
        assert hit.episodes == ["a", "c", "b"]
        assert (hit.quote.episode, hit.quote.text) == ("a", "Odile is at Fenwick Looms.")


def test_the_graph_finds_what_shares_no_word_with_the_query(memory):
    mail = {"email": "rh@example.com"}
    memory.add(
        stated("job", "Robert Hale", "WORKS_AT", "Kiln Row", person=mail),
        stated("seat", "Kiln Row", "LOCATED_IN", "Eastmere"),
        stated("other", "Nadia Ferro", "LIVES_IN", "Tallow"),
    )
    assert texts(memory, "rh@example.com", "entity")[0] == "Robert Hale"
    assert [hit.type for hit in hits(memory, "rh@example.com", "fact")] == [
        "WORKS_AT",
        "LOCATED_IN",
    ]
    assert ids(memory, "rh@example.com") == ["job", "seat"]
    assert "Kiln Row" in texts(memory, "rh@example.com", "episode")[0]
    scores = [hit.score for hit in hits(memory, "Robert Hale")]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1


def test_filters_narrow_episodes_facts_and_entities(memory):
    first = {"thread": "t1", "channel": "mail", "tags": ["a", "🔥"], "path": "/team/x"}
    second = {"thread": "t2", "channel": "chat", "tags": ["a"], "path": "/teams"}
    memory.add(
        stated("one", "Ana Ruiz", "WORKS_AT", "Kiln Row", at="2024-03-31T23:00:00Z", **first),
        stated("two", "Luis Ruiz", "LIVES_IN", "Tallow", at="2024-04-01", **second),
    )
    for filters, key in [
        ({"until": "2024-03"}, "one"),
        ({"since": "2024-04"}, "two"),
        ({"thread": "t2"}, "two"),
        ({"channel": "mail"}, "one"),
        ({"tags": ["a", "🔥"]}, "one"),
        ({"tags": ["🔥"]}, "one"),
        ({"path": "/team/"}, "one"),
    ]:
        found = hits(memory, "Ruiz", **filters)
        assert {hit.kind for hit in found} == {"episode", "fact", "entity"}, filters
        assert {each for hit in found for each in hit.episodes} == {key}, filters
    assert ids(memory, "Ruiz", type="company") == ["one"]
    assert [hit.type for hit in hits(memory, "Ruiz", "fact", type="lives_in")] == ["LIVES_IN"]
    assert texts(memory, "Ruiz Tallow", "entity", type="Location") == ["Tallow"]
    assert hits(memory, "Ruiz", path="/te%") == []


def test_new_words_are_found_at_once_and_a_later_versions_with_its_facts(memory, provider):
    answering = threading.Event()

    def hold_extractions(request):
        if request.is_chat:
            answering.wait(60)

    def found():
        return [word for word in ("heron", "marmot", "walrus") if ids(memory, word)]

    provider.intercept = hold_extractions
    memory.enqueue(note("n", "heron"))
    assert found() == ["heron"]
    memory.enqueue(note("n", "marmot"))
    assert found() == ["marmot"]
    answering.set()
    memory.settle()
    answering.clear()
    memory.enqueue(note("n", "walrus"))
    assert found() == ["marmot"]
    answering.set()
    memory.settle()
    assert found() == ["walrus"]


def test_forgotten_episodes_and_other_domains_are_not_seen(memory):
    other = memory.another()
    other.add(note("theirs", "A heron."))
    memory.add(stated("mine", "Ana Heron", "LIVES_IN", "Tallow", content="A heron.", title="Heron"))
    forget(memory.store, memory.domain, "episode:mine")
    assert hits(memory, "heron") == []
    restore(memory.store, memory.domain, "mine")
    memory.settle()
    assert ids(memory, "heron") == ["mine"]


def test_any_text_is_a_query(memory):
    memory.add(stated("n", "Ana Ruiz", "LIVES_IN", "Tallow", content="It's 100% a:b", thread="t"))
    pieces = st.sampled_from(
        [*"\"'\\%&|!():*<>-@ \x00\ud800", "Ana", "茶", "2024-13", "31 Feb 2024"]
    )

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(st.text() | st.lists(pieces).map("".join))
    @example("")
    @example("-ana")
    @example("%(domain)s {} %s")
    @example("x" * 100_000)
    @example('"a" ' * 400 + " ".join(f"-w{n}" for n in range(200)))
    @example(" ".join(f'"{n}"' for n in range(300)))
    @example("".join(map(chr, range(0x4E00, 0x5600))))
    @example("1 January 0001 9999-12-31 Dec 9998")
    def answers(text):
        found = memory.client.search(text, tags=[text], path=text, type=text, thread=text)
        assert found.results == [] or not text.strip()
        assert all(hit.episodes == ["n"] for hit in memory.client.search(text).results)

    answers()
    assert memory.client.search("?!").notes == ["The query has no words to look for."]


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"kind": "note"}, "kind"),
        ({"limit": 0}, "limit"),
        ({"limit": 10**30}, "limit"),
        ({"since": "soon"}, "since"),
        ({"as_of": "2024-02-30"}, "as_of"),
        ({"since": "2024", "until": "2023"}, "until"),
    ],
)
def test_bad_arguments_are_named(memory, arguments, field):
    with pytest.raises(InvalidInput) as refused:
        memory.client.search("heron", **arguments)
    assert refused.value.field == field
