"""What a producer may send, and how the rest is refused."""

import json
from datetime import UTC, date, datetime
from functools import reduce
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epigraph.errors import InvalidInput
from epigraph.model.episode import MAX_FACTS, MAX_MESSAGES
from epigraph.model.payload import MAX_EPISODE_BYTES, check_episode
from tests.model.episodes import ODD_TEXT, promoted


def with_fact(**fields):
    return {"facts": [{"source": "Dana", "relation": "LIKES", "target": "tea", **fields}]}


@pytest.mark.parametrize(
    "body",
    [
        *({"content": "x"}, {"messages": [{"text": "x"}]}, {"entities": [{"name": "x"}]}),
        *(with_fact(), {"topic": "x"}, {"context": "x"}, {"decisions": "x"}, {"rationale": "x"}),
    ],
)
def test_any_one_body_is_enough(body):
    assert check_episode(body).payload == body


def test_without_an_id_the_payload_is_the_key():
    one = check_episode({"content": "x", "metadata": {"a": 1, "b": 2}})
    same = check_episode({"metadata": {"b": 2, "a": 1}, "content": "x", "title": None})
    named = check_episode({"id": 7, **one.payload})
    assert one.id == same.id != check_episode({"content": "x"}).id
    assert (named.id, named.payload_hash) == ("7", one.payload_hash)


def test_the_time_defaults_to_the_first_messages():
    episode = {"messages": [{"text": "a"}, {"text": "b", "at": "2024-03-04T10:00:00Z"}]}
    assert check_episode(episode).episode.stated_time == datetime(2024, 3, 4, 10, tzinfo=UTC)
    assert check_episode({**episode, "occurred_at": "2020"}).episode.stated_time.year == 2020
    assert check_episode({"content": "x", "occurred_at": ""}).episode.stated_time is None


@pytest.mark.parametrize(
    ("message", "speaker", "text"),
    [
        ({"speaker": "Dana", "text": "hi"}, "Dana", "hi"),
        ({"speaker": {"phone": 4155550134}, "text": "hi"}, "4155550134", "hi"),
        ({"role": "user", "content": "hi", "speaker": None, "text": None}, "user", "hi"),
        ({"role": "user", "name": "Dana", "content": "hi"}, "Dana", "hi"),
        ({"role": "assistant", "content": None, "tool_calls": []}, "assistant", ""),
        ({"role": "user", "content": [{"text": "a"}, {"image_url": {}}, "b"]}, "user", "a\nb"),
    ],
)
def test_forms_of_a_message(message, speaker, text):
    (read,) = check_episode({"messages": [message]}).episode.messages
    assert (read.speaker.label, read.text) == (speaker, text)


def test_python_values_become_json_and_unknown_fields_are_kept():
    given = {"id": UUID(int=1), "occurred_at": date(2024, 3, 4), "content": "x", "mood": (1,)}
    assert check_episode(given).payload == {
        "id": "00000000-0000-0000-0000-000000000001",
        "occurred_at": "2024-03-04",
        "content": "x",
        "mood": [1],
    }


def test_nul_and_lone_surrogates_are_replaced_everywhere():
    checked = check_episode({"id": "a\0", "content": "\ud83d!", "metadata": {"\0": ["\udc00"]}})
    assert checked.payload == {"id": "a�", "content": "�!", "metadata": {"�": ["�"]}}


def test_a_five_megabyte_transcript_goes_in():
    messages = [{"speaker": "Dana", "text": "word " * 200}] * 5000
    assert check_episode({"messages": messages}).bytes > 5_000_000


@pytest.mark.parametrize(
    ("payload", "field"),
    [
        ([], None),
        ({"id": "x", "title": "x"}, "content"),
        ({"content": ["x"]}, "content"),
        ({"content": "x", "id": ""}, "id"),
        ({"content": "x", "occurred_at": "soon"}, "occurred_at"),
        ({"content": "x", "occured_at": "2024"}, "occured_at"),
        ({"content": "x", "tags": "team"}, "tags"),
        ({"content": "x", "metadata": {"a\nb": [float("nan")]}}, "metadata.'a\\nb'[0]"),
        ({"content": "x", "metadata": {"n": 10**5000}}, "metadata.n"),
        ({"content": b"x"}, "content"),
        ({"messages": [{"text": "a"}, {"speaker": "Dana"}]}, "messages[1].text"),
        ({"messages": [{"text": "a", "speaker": []}]}, "messages[0].speaker"),
        ({"entities": [{"name": " \x1c"}]}, "entities[0].name"),
        ({"entities": [{"name": "a", "key": "k"}, {"name": "b", "key": "K"}]}, "entities[0].key"),
        (
            {"entities": [{"name": "Dana", "key": k} for k in "ab"], **with_fact()},
            "facts[0].source",
        ),
        (with_fact(relation="?"), "facts[0].relation"),
        (with_fact(valid_at="2021-02-30"), "facts[0].valid_at"),
        (with_fact(valid_at="2021", invalid_at="2020-12"), "facts[0]"),
        (with_fact(relation="date of birth", target="1990-13-01"), "facts[0].target"),
        (with_fact(source_type="rumour"), "facts[0].source_type"),
        ({"content": "x" * MAX_EPISODE_BYTES}, None),
        ({"messages": [None] * (MAX_MESSAGES + 1)}, "messages"),
        ({"facts": [None] * (MAX_FACTS + 1)}, "facts"),
        ({"content": "x", "deep": reduce(lambda inner, _: [inner], range(100), 0)}, "deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_field_in_one_line(payload, field):
    with pytest.raises(InvalidInput) as refusal:
        check_episode(payload)
    assert refusal.value.field == field
    assert str(refusal.value).isprintable()


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ODD_TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ODD_TEXT, inner, max_size=2),
    max_leaves=3,
)
times = st.sampled_from(["2021", "2021-03-09", "0002-01-01T00:00+14:00", "9998-12", 1e18, "1e9"])


def mostly(strategy):
    return st.integers(0, 11).flatmap(lambda roll: junk if roll == 5 else strategy)


def objects(required, **optional):
    fields = {name: mostly(value) for name, value in optional.items()}
    return mostly(st.fixed_dictionaries(dict.fromkeys(required, mostly(ODD_TEXT)), optional=fields))


def lists(required, **optional):
    return st.lists(objects(required, **optional), max_size=3)


person = dict.fromkeys(("email", "phone", "handle"), ODD_TEXT)
payloads = objects(
    (),
    id=ODD_TEXT,
    occurred_at=times,
    channel=ODD_TEXT,
    content=ODD_TEXT,
    messages=lists(["text"], speaker=ODD_TEXT | objects((), name=ODD_TEXT, **person), at=times),
    entities=lists(["name"], type=st.sampled_from(["Person", 2, ""]), key=ODD_TEXT, **person),
    facts=lists(["source", "relation", "target"], valid_at=times, invalid_at=times),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(payloads)
def test_anything_is_either_refused_or_fit_to_store_and_read(payload):
    try:
        checked = check_episode(payload)
    except InvalidInput as refusal:
        assert "\n" not in str(refusal)
        return
    stored = json.dumps(checked.payload, ensure_ascii=False, allow_nan=False).encode()
    assert check_episode(json.loads(stored)) == checked
    assert all(each.reference.label for each in promoted(checked.payload))
