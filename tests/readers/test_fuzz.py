"""No input makes a reader raise, and what is written comes back. FUZZ_EXAMPLES runs longer."""

import csv
import io
import json
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_period
from epigraph.model.payload import check_episode
from epigraph.readers import FORMAT_NAMES, Problem, ReadOptions, read
from epigraph.readers.times import Calendar
from tests.readers import samples
from tests.readers.reading import read_clean, save, save_zip

seeded = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

TOKENS = [
    *(bytes([byte]) for byte in b"\"'\\{}[]<>,;:=*&@-/. \t\r\n\0\xff\xe909"),
    *(text.encode() for text in ("\u200e", "\ufeff", "²", "٣", "\n\n", "---\n", "null", "1e999")),
    *(b"=?utf-7?b?+2AA?=", b"=?\xff?q?a?=", b"; charset*=x''%ff", b"*0*=", b"\\ud800", b"9" * 30),
]
edits = st.lists(
    st.tuples(st.integers(0, 2000), st.integers(0, 6), st.sampled_from(TOKENS) | st.binary()),
    min_size=1,
    max_size=6,
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                [
                    *("messages", "Facts", "speaker", "to", "at", "occurred_at", "tags", "role"),
                    *("valid_at", "text", "ts", "user", "user_profile", "subtype", "attachments"),
                    *("blocks", "elements", "mapping", "message", "parent", "current_node"),
                    *("chat_messages", "content", "parts", "uuid", "parent_message_uuid"),
                ]
            ),
            inner,
        )
    ),
)
words = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=8)


def damaged(content, changes):
    for position, length, replacement in changes:
        position %= len(content) + 1
        content = content[:position] + replacement + content[position + length :]
    return content


def assert_reads_to_the_end(path, **options):
    for item in read(str(path), ReadOptions(**options)):
        assert item.source.startswith(str(path))
        if isinstance(item, Problem):
            assert item.reason
            assert str(item).isprintable()
        else:
            with suppress(InvalidInput):  # Any other error would end an ingest.
                check_episode(item.payload)


@pytest.mark.parametrize("name", samples.FILES)
@seeded
@given(changes=edits)
def test_a_damaged_file(tmp_path, name, changes):
    assert_reads_to_the_end(save(tmp_path / name, damaged(samples.FILES[name].encode(), changes)))


@seeded
@given(changes=edits, overwrite=st.booleans())
def test_a_damaged_zip(tmp_path, changes, overwrite):
    path = save_zip(tmp_path / "a.zip", {"é/a.md": "Hello", "b.jsonl": samples.JSONL})
    if overwrite:
        changes = [(position, len(new), new) for position, _, new in changes]
    assert_reads_to_the_end(save(path, damaged(path.read_bytes(), changes)))


@seeded
@given(
    text=st.sampled_from(["", *samples.FILES.values()]),
    changes=edits,
    format=st.sampled_from(FORMAT_NAMES),
    encoding=st.sampled_from([None, "utf-16", "utf-7", "shift_jis", "ascii"]),
)
def test_any_file_in_any_format(tmp_path, text, changes, format, encoding):
    path = save(tmp_path / "data", damaged(text.encode(), changes))
    assert_reads_to_the_end(path, format=format, encoding=encoding, timezone="Asia/Tokyo")


@seeded
@given(
    values=st.lists(json_values, max_size=3),
    format=st.sampled_from(["json", "jsonl", "slack", "chatgpt", "claude"]),
)
def test_json_of_any_shape(tmp_path, values, format):
    assert_reads_to_the_end(save(tmp_path / "a", json.dumps(values)), format=format)


@seeded
@given(
    st.lists(
        st.sampled_from([*"0123456789/-.: +T,", "2024", "12", "Mar", "PM", "UTC", "9999", "²", "é"])
    )
)
def test_a_date_is_respelt_or_refused(pieces):
    try:
        spelt = Calendar(ReadOptions(date_order="dmy")).spell("".join(pieces))
    except InvalidInput as refusal:
        assert "is not a time" in refusal.reason
    else:
        assert parse_period(spelt).start.year > 1


@seeded
@given(
    texts=st.lists(st.text(st.characters(codec="utf-8", min_codepoint=9)), min_size=1),
    indent=st.sampled_from([None, 1]),
)
def test_a_json_array_comes_back(tmp_path, texts, indent):
    episodes = [{"content": text} for text in texts]
    path = save(tmp_path / "a.json", json.dumps(episodes, indent=indent, ensure_ascii=False))
    assert read_clean(path).episodes == episodes


@seeded
@given(
    cells=st.lists(st.tuples(words, st.text('",;|\t\n '), words).map("".join), min_size=1),
    delimiter=st.sampled_from(",;\t|"),
)
def test_a_table_comes_back(tmp_path, cells, delimiter):
    text = io.StringIO()
    rows = [("Dana", cell) for cell in cells]
    csv.writer(text, delimiter=delimiter).writerows([("speaker", "text"), *rows])
    assert read_clean(save(tmp_path / "a.csv", text.getvalue())).texts == cells


@seeded
@given(
    said=st.lists(st.tuples(words, st.sampled_from([": ", "\n", " - "]), words), min_size=1),
    stamp=st.sampled_from(["14/03/2024, 10:00 - ", "[3/14/24, 10:00:00 AM] "]),
)
def test_a_chat_comes_back(tmp_path, said, stamp):
    texts = ["".join(("I", *parts)) for parts in said]
    path = save(tmp_path / "a.txt", "".join(f"{stamp}Dana: {text}\n" for text in texts))
    assert read_clean(path).texts == texts
