import json

import pytest

from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers import ReadOptions, read
from epigraph.readers.text import BLOCK_BYTES
from tests.readers.reading import read_all, read_clean, save

BAD_VALUES = {
    "broken": b'{"content": oops}',
    "deep": b'{"metadata": ' + b"[" * 50_000 + b"]" * 50_000 + b"}",
    "digits": b'{"content": ' + b"9" * 5000 + b"}",
    "bytes": b'{"content": "\xc3\xa9 \xff"}',
    "number": b"7",
    "huge": b'{"content": "' + b"a" * MAX_EPISODE_BYTES + b'"}',
}


def lines(*episodes):
    return "".join(f"{json.dumps(episode)}\n" for episode in episodes)


@pytest.mark.parametrize(
    "episode",
    [
        {"content": "a", "occurred_at": 1710410400000, "_id": "x", "Custom Key": None},
        {"content": "a", "occurred_at": "2024-03-14 10:00", "tags": ["a, b"]},
        {"content": "a", "occurred_at": "Thu, 14 Mar 2024 10:00:00 +0100", "role": "user"},
        {"facts": [{"source": "a", "relation": "r", "target": "1/2/2020", "valid_at": 2021}]},
        {"messages": [{"role": "user", "content": "hi", "at": "2024-03"}]},
    ],
)
def test_a_valid_episode_is_left_as_it_is(tmp_path, episode):
    (record,) = read(str(save(tmp_path / "a.jsonl", lines(episode))), ReadOptions())
    assert record.payload == episode


@pytest.mark.parametrize("kind", BAD_VALUES)
@pytest.mark.parametrize(
    "layout",
    [b'{"content": "a"}\n%s\n{"content": "b"}', b'[{"content": "a"},\n%s,\n{"content": "b"}]'],
)
def test_a_bad_record_is_reported_and_the_others_are_read(tmp_path, layout, kind):
    reading = read_all(save(tmp_path / "data", layout % BAD_VALUES[kind]))
    assert reading.episodes == [{"content": "a"}, {"content": "b"}]
    assert (reading.lines, reading.problem.line) == ([1, 3], 2)


@pytest.mark.parametrize("first", ['{"content": "a', "oops", "[1, 2]", "{", '[{"content": 1'])
def test_a_broken_first_line_costs_only_itself(tmp_path, first):
    reading = read_all(save(tmp_path / "a.jsonl", f"{first}\n" + lines(*[{"content": "b"}] * 2)))
    assert (reading.lines, reading.problem.line) == ([2, 3], 1)


@pytest.mark.parametrize("layout", ["%s", "[%s]"])
def test_nul_and_lone_surrogates_get_through_to_be_replaced(tmp_path, layout):
    path = save(tmp_path / "a.json", layout % '{"content": "a\\ud800b\\u0000c\\udcff\0"}')
    assert read_clean(path).episodes == [{"content": "a�b�c��"}]


@pytest.mark.parametrize("shift", range(4))
def test_an_escape_may_straddle_two_blocks(tmp_path, shift):
    episodes = [{"content": "a" * shift + '\\"]' * BLOCK_BYTES}, {"content": "b"}]
    assert read_clean(save(tmp_path / "a.json", json.dumps(episodes))).episodes == episodes


def test_an_array_cut_short_keeps_what_is_whole(tmp_path):
    reading = read_all(save(tmp_path / "a.json", '[\n{"content": "a"},\n{"content": "b"}'))
    assert reading.lines == [2, 3]
    assert "ends before" in reading.problem.reason


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_indented_objects_may_follow_each_other(tmp_path, name):
    episodes = [{"messages": [{"text": "a"}]}, {"content": "b"}]
    text = "\n".join(json.dumps(episode, indent=2) for episode in episodes)
    assert read_clean(save(tmp_path / name, text)).episodes == episodes


def test_a_list_of_chat_messages_is_one_episode(tmp_path):
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    assert read_clean(save(tmp_path / "a.json", json.dumps(chat))).episodes == [{"messages": chat}]
    assert len(read_clean(save(tmp_path / "a.jsonl", lines(chat, chat))).episodes) == 2


def test_keys_dates_and_tags_are_respelt(tmp_path):
    written = {
        "ID": "a",
        "occurredAt": "March 4, 2024 10:00 PM",
        "Tags": "team; #news",
        "Messages": [{"Speaker": {"Name": "Dana"}, "TEXT": "Hi", "To": "Sam", "At": "4/3/2024"}],
        "facts": [{"source": "a", "relation": "r", "target": "b", "Valid At": "2024/02"}],
    }
    path = save(tmp_path / "a.jsonl", lines(written, {"content": "b", "occurred_at": "25/3/2024"}))
    assert read_clean(path).episodes[0] == {
        "id": "a",
        "occurred_at": "2024-03-04T22:00:00Z",
        "tags": ["team", "news"],
        "messages": [
            {"speaker": {"name": "Dana"}, "text": "Hi", "to": ["Sam"], "at": "2024-03-04"}
        ],
        "facts": [{"source": "a", "relation": "r", "target": "b", "valid_at": "2024-02"}],
    }


def test_an_ambiguous_date_names_its_line_field_and_flag(tmp_path):
    path = save(tmp_path / "a.jsonl", lines({"messages": [{"text": "a", "at": "04/03/2024"}]}))
    problem = read_all(path).problem
    assert (problem.line, problem.field) == (1, "messages[0].at")
    assert "--date-order dmy (2024-03-04) or mdy (2024-04-03)" in problem.reason
    assert read_clean(path, date_order="mdy").messages[0]["at"] == "2024-04-03"


def test_flags_fill_in_only_what_is_left_open(tmp_path):
    stated = {"content": "a", "channel": "own", "occurred_at": "2024-07-01T10:00:00Z"}
    path = save(
        tmp_path / "a.jsonl", lines(stated, {"content": "b", "occurred_at": "2024-07-01 10:00"})
    )
    assert read_clean(path, timezone="europe/berlin", channel="given").episodes == [
        stated,
        {"content": "b", "channel": "given", "occurred_at": "2024-07-01T10:00:00+02:00"},
    ]
