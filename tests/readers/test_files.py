"""What holds for every format: encodings, pipes, folders, zips and options."""

import io
import os
import random
import sys
import threading
import zipfile

import pytest

from epigraph.errors import InvalidInput
from epigraph.readers import FORMAT_NAMES, Problem, ReadOptions, read
from epigraph.readers.archives import ARCHIVE_FORMATS
from epigraph.readers.formats import BY_NAME
from tests.readers import samples
from tests.readers.reading import read_all, read_clean, save, save_zip

WAYS_TO_SAVE = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}
PORTABLE = [name for name in samples.FILES if name != "2024-03-14.json"]


def pipe_in(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("name", samples.FILES)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, way):
    clean = read_clean(save(tmp_path / name, samples.FILES[name])).episodes
    assert "ë" in str(clean)
    saved = save(tmp_path / name, WAYS_TO_SAVE[way](samples.FILES[name]))
    assert read_clean(saved).episodes == clean


@pytest.mark.parametrize("name", PORTABLE)
def test_content_alone_tells_the_format(tmp_path, monkeypatch, name):
    clean = read_clean(save(tmp_path / name, samples.FILES[name])).episodes
    assert read_clean(save(tmp_path / "other" / "data", samples.FILES[name])).episodes == clean
    pipe_in(monkeypatch, samples.FILES[name].encode())
    assert read_clean("-").episodes == clean


def test_folders_and_zips_give_what_their_files_give(tmp_path, monkeypatch):
    members = {f"in/{name}": samples.FILES[name] for name in sorted(PORTABLE)}
    singly = [
        episode
        for name, content in members.items()
        for episode in read_clean(save(tmp_path / "all" / name, content)).episodes
    ]
    assert read_clean(tmp_path / "all").episodes == singly
    archive = save_zip(tmp_path / "all.zip", members)
    assert read_clean(archive).episodes == singly
    pipe_in(monkeypatch, archive.read_bytes())
    assert read_clean("-").episodes == singly


def test_a_named_pipe_gives_records_before_it_ends(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    first_was_read = threading.Event()

    def write():
        with (tmp_path / "pipe").open("w") as pipe:
            pipe.write('{"content": "early"}\n' * 7000)
            pipe.flush()
            if first_was_read.wait(20):
                pipe.write('{"content": "late"}\n')

    writer = threading.Thread(target=write)
    writer.start()
    records = read(str(tmp_path / "pipe"), ReadOptions())
    assert next(records).payload == {"content": "early"}
    first_was_read.set()
    assert list(records)[-1].payload == {"content": "late"}
    writer.join()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["café", "€20", "Città più", "It’s £5 — naïve", "¿Qué tal?", "é <meta charset=latin2>"]
)
def test_a_short_file_reads_right(tmp_path, text, encoding):
    path = save(tmp_path / "a.txt", text.encode(encoding))
    assert read_clean(path).episodes[0]["content"] == text


def test_one_damaged_record_leaves_the_rest_utf8(tmp_path):
    reading = read_all(
        save(tmp_path / "a.jsonl", b'{"content": "\xe9"}\n' + samples.JSONL.encode())
    )
    assert (reading.problem.line, reading.episodes[0]["content"]) == (1, "Zoë moved to Köln.")


def test_every_format_can_be_named():
    assert set(FORMAT_NAMES) == {*BY_NAME, *ARCHIVE_FORMATS}


def test_windows_1252_is_found_far_into_a_file(tmp_path):
    text = '{"content": "plain"}\n' * 20_000 + '{"content": "„Fuß“ – café"}\n'
    reading = read_clean(save(tmp_path / "a.jsonl", text.encode("cp1252")))
    assert reading.episodes[-1] == {"content": "„Fuß“ – café"}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Дана переехала"), ("shift_jis", "東京に引っ越した"), ("cp1250", "Była w Łodzi")],
)
def test_another_code_page_needs_the_flag(tmp_path, encoding, text):
    path = save(tmp_path / "a.txt", text.encode(encoding))
    assert "--encoding" in read_all(path).problem.reason
    assert read_clean(path, encoding=encoding).episodes[0]["content"] == text


@pytest.mark.parametrize("name", ["junk", "junk.jsonl", "junk.csv", "junk.txt", "junk.mbox"])
def test_junk_is_one_problem(tmp_path, name):
    reading = read_all(save(tmp_path / name, random.Random(1).randbytes(5000)))
    assert (reading.episodes, len(reading.problems)) == ([], 1)


def test_a_missing_file_is_a_problem(tmp_path):
    problem = read_all(tmp_path / "gone").problem
    assert str(problem) == f"{tmp_path}/gone: cannot be read: No such file or directory"


def test_a_problem_cannot_steer_a_terminal():
    assert str(Problem("a\x1b[2J.csv", 3, "at", "bad\n")) == "a\\x1b[2J.csv:3: at: bad\\n"


def test_a_folder_names_what_it_skips_and_follows_no_loop(tmp_path):
    save(tmp_path / "note.md", "Hello")
    save(tmp_path / "photo.jpg", b"\xff\xd8\xff\xe0")
    save(tmp_path / "script.py", "print()")
    save(tmp_path / "empty.txt", "")
    save(tmp_path / ".git" / "HEAD", "ref: main")
    save_zip(tmp_path / "report.docx", {"[Content_Types].xml": "<x/>"})
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    reading = read_clean(tmp_path)
    assert [episode["content"] for episode in reading.episodes] == ["Hello"]
    skipped = ["empty.txt", "photo.jpg", "report.docx", "script.py"]
    assert reading.skipped == [str(tmp_path / name) for name in skipped]
    assert "save it as CSV" in read_all(tmp_path / "report.docx").problem.reason


def test_the_format_flag_overrides_content(tmp_path):
    reading = read_clean(save(tmp_path / "a.jsonl", samples.JSONL), format="text")
    assert reading.episodes[0]["content"] == samples.JSONL.strip()


def test_a_zip_that_expands_too_far_is_refused_whole(tmp_path):
    path = save_zip(tmp_path / "a.zip", {"a.md": "Hello", "b.txt": b"a" * (65 << 20)})
    reading = read_all(path)
    assert reading.episodes == []
    assert "expands to 65 MiB; the limit for a zip of its size is 64 MiB" in reading.problem.reason


def test_a_bad_member_does_not_stop_a_zip(tmp_path):
    inner = save_zip(tmp_path / "inner.zip", {"x.md": "x"}).read_bytes()
    members = {"a.md": "damaged here", "b.zip": inner, "../c.md": "fine"}
    path = save_zip(tmp_path / "a.zip", members, zipfile.ZIP_STORED)
    reading = read_all(save(path, path.read_bytes().replace(b"damaged", b"DAMAGED")))
    assert [episode["content"] for episode in reading.episodes] == ["fine"]
    assert [problem.source for problem in reading.problems] == [f"{path}/a.md", f"{path}/b.zip"]


def test_a_zip_cut_short_is_a_problem(tmp_path):
    path = save_zip(tmp_path / "a.zip", {"a.md": "Hello"})
    assert "zip is damaged" in read_all(save(path, path.read_bytes()[:40])).problem.reason


@pytest.mark.parametrize(
    ("option", "flag"),
    [
        ({"format": "pdf"}, "--format"),
        ({"timezone": "Mars/Olympus"}, "--timezone"),
        ({"date_order": "dym"}, "--date-order"),
        ({"columns": {"colour": "a"}}, "--column"),
        ({"encoding": "base64"}, "--encoding"),
        ({"channel": " "}, "--channel"),
    ],
)
def test_a_bad_option_names_its_flag(option, flag):
    with pytest.raises(InvalidInput) as refusal:
        ReadOptions(**option)
    assert refusal.value.field == flag
