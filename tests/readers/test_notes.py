import pytest

from tests.readers import samples
from tests.readers.reading import read_all, read_clean, save


def test_front_matter_gives_the_fields(tmp_path):
    assert read_clean(save(tmp_path / "a.md", samples.NOTE)).episodes == [
        {
            "id": "kickoff",
            "title": "Kickoff",
            "occurred_at": "2024-03-14",
            "tags": ["team", "café"],
            "content": "Zoë leads the project.\n\nShe starts in May.",
            "metadata": {"status": "draft"},
        }
    ]


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\nTitle: no\nCreated: 14 March 2024\nTags: a, b\n---",
        "+++\ntitle = 'no'\ndate = 2024-03-14\ntags = ['a', 'b']\n+++",
    ],
)
def test_other_spellings_of_front_matter(tmp_path, front_matter):
    (note,) = read_clean(save(tmp_path / "a.md", f"{front_matter}\nText")).episodes
    assert (note["title"], note["occurred_at"], note["tags"]) == ("no", "2024-03-14", ["a", "b"])


def test_an_author_is_the_speaker(tmp_path):
    reading = read_clean(save(tmp_path / "a.md", "---\nauthor: Dana\n---\nI moved."))
    assert reading.messages == [{"speaker": "Dana", "text": "I moved."}]


def test_the_heading_and_the_file_name_stand_in(tmp_path):
    (note,) = read_clean(save(tmp_path / "2024-03-14.md", "# Plans\nText")).episodes
    assert (note["title"], note["occurred_at"]) == ("Plans", "2024-03-14")


@pytest.mark.parametrize(
    "text",
    [
        "---\nJust a line between rules\n---\nMore",
        "Name, email and phone\nare what we need, she said, from all of them.",
        "From: Dana\nTo: Sam\nDate: Monday\n\nA memo.",
        "14/03/2024 10:00 - went running\n15/03/2024 10:00 - rested",
        "[link](https://example.com) and {braces}",
        "Message\nCall Dana.\nThen Sam.",
    ],
)
def test_prose_that_looks_like_another_format_stays_whole(tmp_path, text):
    assert read_clean(save(tmp_path / "a.txt", text)).episodes[0]["content"] == text


@pytest.mark.parametrize("written", ["title: [open", "a: &a [x]\nb: *a", "a: " + "[" * 5000])
def test_broken_front_matter_is_reported(tmp_path, written):
    reading = read_all(save(tmp_path / "a.md", f"---\n{written}\n---\nText"))
    assert reading.problem.field == "front matter"


def test_an_edit_keeps_the_id_and_a_namesake_has_another(tmp_path, monkeypatch):
    before = read_clean(save(tmp_path / "a" / "notes.md", "One")).by_id
    namesake = read_clean(save(tmp_path / "b" / "notes.md", "One")).by_id
    assert before.keys() != namesake.keys()
    assert str(tmp_path) not in str(before)
    save(tmp_path / "a" / "notes.md", "Two")
    monkeypatch.chdir(tmp_path / "a")
    assert read_clean(".").by_id.keys() == before.keys()
