from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epigraph.model.chunks import chunk_at, cut, read_stored
from epigraph.model.text import estimate_tokens
from epigraph.storage.chunks import chunk_row, read_chunk
from tests.model.episodes import NOW, chat, chunk_of


def chunks(payload, max_tokens):
    parts = chunk_of(payload).turns
    return [chunk_at(parts, spans) for spans in cut(parts, max_tokens)]


def test_no_text_is_no_chunk():
    assert chunks({"content": " \n", **chat(("Dana", ""))}, 2000) == []


def test_a_record_its_content_and_its_messages_are_read_in_order():
    record = {"topic": "Queue", "decisions": ["Use Redis", "Test it"], "content": "Notes."}
    (chunk,) = chunks(record | chat(("Dana", "Agreed.")), 2000)
    assert (
        chunk.text == "Topic: Queue\nDecision: Use Redis\nDecision: Test it\nNotes.\nDana: Agreed."
    )


def test_a_stored_episode_gives_the_same_parts_with_one_object_for_each_speaker():
    payload = {"content": "Notes.", **chat(("Dana", "Hi."), ("Ivo", "Hi."), ("Dana", "Bye."))}
    payload["messages"][0]["at"] = ""
    payload["messages"][1] |= {"at": "2021-05-01T23:30:00-05:00", "to": ["Dana"]}
    episode, parts = read_stored(payload, NOW)
    assert tuple(parts) == chunk_of(payload).turns
    assert episode.stated_time.isoformat() == "2021-05-01T23:30:00-05:00"
    assert parts[1].speaker is parts[2].to[0] is parts[3].speaker


def test_a_message_with_no_time_has_that_of_the_one_before():
    messages = [{"text": "a"}, {"text": "b", "at": "2021"}, {"text": "c"}]
    (chunk,) = chunks({"occurred_at": "2020", "messages": messages}, 2000)
    assert [turn.at.year for turn in chunk.turns] == [2020, 2021, 2021]


def test_messages_that_fit_are_not_cut():
    lines = [("Dana", f"This is message {n}. It has two sentences.") for n in range(40)]
    found = chunks(chat(*lines), 50)
    assert len(found) > 5
    assert [(t.speaker_label, t.text) for chunk in found for t in chunk.turns] == lines


def test_long_text_is_cut_at_sentence_ends():
    for sentence in ("Dana Whitfield works at Norvale Labs. ", "林晓岚负责青禾茶庄的采购。"):
        found = chunks({"content": sentence * 100}, 100)
        assert len(found) > 5
        assert all(chunk.text.replace(sentence, "").strip() == "" for chunk in found)


words = st.sampled_from(["word ", "End. ", "\n", " ", "x", "茶", "😀", "é", "。"])
texts = st.lists(st.tuples(words, st.integers(1, 150)), max_size=6).map(
    lambda repeats: "".join(word * count for word, count in repeats)
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(texts, max_size=4), st.integers(50, 300))
def test_chunks_and_their_halves_fit_and_join_to_the_whole_text(texts, max_tokens):
    found = chunks(chat(*(("Dana", text) for text in texts)), max_tokens)
    for part, text in enumerate(texts):
        joined = "".join(t.text for chunk in found for t in chunk.turns if t.part == part)
        assert joined == (text if text.strip() else "")
    for chunk in found:
        assert estimate_tokens(chunk.text) <= max_tokens
        halved = "".join(turn.text for half in chunk.halves() for turn in half.turns)
        assert halved.split() == "".join(turn.text for turn in chunk.turns).split()


@pytest.mark.parametrize("preamble", ["", "Let me tell you about my day. " * 3])
def test_a_question_is_never_cut_from_its_answer(preamble):
    for filler in range(20):
        lines = [("Ana", "so " * filler * 3), ("Pell", f"{preamble}Where do you work?")]
        parts = chunk_of(chat(*lines, ("Ana", "At Kiln Row, as of late."))).turns
        found = [chunk_at(parts, spans) for spans in cut(parts, 50)]
        assert found[-1].text.endswith("Where do you work?\nAna: At Kiln Row, as of late.")
        asked = "".join(t.text for chunk in found for t in chunk.turns if t.part == 1)
        assert asked == lines[1][1]


@pytest.mark.parametrize(
    ("message", "turns"),
    [
        ({"role": "user", "name": "Gus", "content": "Hi."}, [("user", "Gus: Hi.")]),
        ({"role": "developer", "name": "Gus", "content": "Hi."}, [("system", "Gus: Hi.")]),
        ({"speaker": "Developer", "text": "Hi."}, [("user", "Developer: Hi.")]),
        ({"speaker": "assistant", "text": "Hi."}, [("assistant", "assistant: Hi.")]),
        ({"type": "ai", "content": "Hi."}, [("assistant", "Hi.")]),
        ({"role": "notice", "text": "Unsubscribe."}, [("notice", "Unsubscribe.")]),
        (
            {"type": "function_call", "call_id": "c", "name": "weather", "arguments": "{}"},
            [("tool", "tool: weather {}")],
        ),
        ({"type": "function_call_output", "output": "Rain."}, [("tool", "tool: Rain.")]),
        ({"type": "reasoning", "summary": [{"text": "Hm."}]}, [("tool", "tool: Hm.")]),
        ({"type": "web_search_call", "status": "completed"}, [("tool", "tool: ")]),
        (
            {"role": "user", "content": [{"type": "tool_result", "content": [{"text": "Rain."}]}]},
            [("tool", "tool: Rain.")],
        ),
        (
            {
                "role": "user",
                "content": [{"type": "tool_result", "content": "Rain."}, {"text": "So?"}],
            },
            [("user", "user: So?"), ("tool", "tool: Rain.")],
        ),
    ],
)
def test_each_chat_apis_messages_have_their_role(message, turns):
    chunk = chunk_of({"messages": [message]})
    assert [(turn.role, turn.line) for turn in chunk.turns] == turns
    stored = read_chunk(SimpleNamespace(**chunk_row(0, chunk)))
    assert [(turn.role, turn.line) for turn in stored.turns] == turns
