import json

import pytest

from tests.readers.reading import read_all, read_clean, save, save_zip
from tests.readers.samples import TURNS, chatgpt, claude

both = pytest.mark.parametrize("make", [chatgpt, claude])


def read_conversations(tmp_path, *conversations):
    return read_all(save(tmp_path / "conversations.json", json.dumps(conversations)))


@both
def test_an_export_in_its_zip(tmp_path, make):
    members = {
        "conversations-000.json": json.dumps([make(TURNS), make([], "empty")]),
        "conversations-001.json": json.dumps([make(TURNS, "c2")]),
        "users.json": '[{"uuid": "u"}]',
        "file-1-notes.md": "An upload",
    }
    reading = read_clean(save_zip(tmp_path / "export.zip", members))
    assert [(e["channel"], e["thread"], e["title"]) for e in reading.by_id.values()] == [
        (make.__name__, "c1", "Plans"),
        (make.__name__, "c2", "Plans"),
    ]
    assert reading.messages[:2] == [
        {"role": "user", "text": "I am Zoë.", "at": "2024-03-14T10:00:00Z"},
        {"role": "assistant", "text": "Hello.", "at": "2024-03-14T10:00:05Z"},
    ]
    assert reading.left_out == {"files": 2}


@both
def test_a_later_export_changes_only_the_last_episode(tmp_path, make):
    turns = [(("user", "assistant")[n % 2], "x" * (10, 4000)[n % 2], n) for n in range(12)]
    short = read_conversations(tmp_path, make(turns[:7])).episodes
    long = read_conversations(tmp_path, make(TURNS, "new"), make(turns)).episodes[1:]
    assert (short[:-1], short[-1]["id"]) == (long[: len(short) - 1], long[len(short) - 1]["id"])
    assert [each["messages"][0]["role"] for each in long] == ["user"] * 3


@both
def test_a_broken_conversation_costs_only_itself(tmp_path, make):
    text = f'[{{"title": oops}},\n{json.dumps(make(TURNS))},\n{{"title": "x"}}]'
    reading = read_all(save(tmp_path / "conversations.json", text))
    assert (len(reading.messages), [each.line for each in reading.problems]) == (2, [1, 3])


def test_chatgpt_follows_the_kept_branch(tmp_path):
    conversation = chatgpt([*TURNS, ("user", "Kept", 10), ("user", "Abandoned", 20)])
    conversation["mapping"]["m20"]["parent"] = "m5"
    reading = read_conversations(tmp_path, conversation | {"current_node": "m10"})
    assert (reading.texts[2:], reading.left_out) == (["Kept"], {"other_branches": 1})
    newest = read_conversations(tmp_path, conversation | {"current_node": None})
    assert newest.texts[2:] == ["Abandoned"]


def test_chatgpt_keeps_only_what_was_said(tmp_path):
    cited = 'In \ue200entity\ue202["city","Oslo",0]\ue201. \ue200cite\ue202turn0search1\ue201'
    roles = ["system", "user", "user", "assistant", "assistant", "tool"]
    conversation = chatgpt(
        [*((role, "", n) for n, role in enumerate(roles)), ("assistant", cited, 9)]
    )
    spoken = {"content_type": "audio_transcription", "text": "Where is it?"}
    for key, changes in {
        "m1": {"content": {"content_type": "user_editable_context", "user_profile": "Be brief"}},
        "m2": {"content": {"parts": [{"asset_pointer": "file-1"}, spoken]}, "create_time": None},
        "m3": {"content": {"content_type": "thoughts", "thoughts": []}},
        "m4": {"content": {"parts": ["search()"]}, "recipient": "web"},
    }.items():
        conversation["mapping"][key]["message"] |= changes
    reading = read_conversations(tmp_path, conversation)
    assert reading.texts == ["Where is it?", "In Oslo."]
    assert reading.messages[0]["at"] == "2024-03-14T10:00:00Z"
    assert reading.left_out == {"instructions": 1, "attachments": 1, "tool_steps": 3}


def test_claude_follows_the_newest_branch_and_keeps_pasted_text(tmp_path):
    conversation = claude([*TURNS, ("user", "Abandoned", 10), ("user", "Kept", 20)])
    first, answer, abandoned, kept = conversation["chat_messages"]
    first["parent_message_uuid"] = "00000000-0000-4000-8000-000000000000"
    answer["parent_message_uuid"] = "m0"
    abandoned["parent_message_uuid"] = kept["parent_message_uuid"] = "m5"
    answer["content"].insert(0, {"type": "thinking", "thinking": "Hmm"})
    answer["text"] = "Hmm Hello."
    kept["attachments"] = [{"file_name": "cv.txt", "extracted_content": "I am a baker."}]
    kept["files"] = [{"file_name": "cv.txt"}, {"file_name": "cat.png"}]
    reading = read_conversations(tmp_path, conversation)
    assert [(each["role"], each["text"]) for each in reading.messages[1:]] == [
        ("assistant", "Hello."),
        ("user", "Kept"),
        ("notice", "I am a baker."),
    ]
    assert reading.left_out == {"other_branches": 1, "tool_steps": 1, "attachments": 1}


def test_an_episode_with_a_mapping_is_no_conversation(tmp_path):
    episode = {"content": "Hello", "mapping": {"a": 1}}
    assert read_conversations(tmp_path, episode).episodes == [episode]
