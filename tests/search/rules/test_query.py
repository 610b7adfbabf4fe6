from datetime import UTC, datetime

import pytest

from epigraph.search.rules.query import parse_query
from epigraph.search.rules.words import TermFinder

# A Friday.
NOW = datetime(2026, 12, 25, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("last week", "2026-12-14", "2026-12-21"),
        ("This Week", "2026-12-21", "2026-12-28"),
        ("last month's", "2026-11-01", "2026-12-01"),
        ("last year", "2025-01-01", "2026-01-01"),
        ("3 days ago", "2026-12-22", "2026-12-23"),
        ("a couple of days ago", "2026-12-22", "2026-12-24"),
        ("two weeks ago", "2026-12-07", "2026-12-15"),
        ("yesterday", "2026-12-24", "2026-12-25"),
        ("day before yesterday", "2026-12-23", "2026-12-24"),
        ("last Friday", "2026-12-18", "2026-12-19"),
        ("last weekend", "2026-12-19", "2026-12-21"),
        ("in the last 10 days", "2026-12-15", "2026-12-26"),
        ("last two weeks", "2026-12-11", "2026-12-26"),
        ("past month", "2026-11-25", "2026-12-26"),
    ],
)
def test_a_relative_time_is_a_range_and_no_words(words, start, end):
    query = parse_query(f"kiln news {words}", NOW)
    assert (f"{query.time.start:%F}", f"{query.time.end:%F}") == (start, end)
    assert query.words == ("kiln", "news")


@pytest.mark.parametrize(
    "text", ["the last week of term", '"last week" tonic', "my last day", "weeks ago", "9999 days"]
)
def test_other_words_name_no_time(text):
    assert parse_query(text, NOW).time is None


def test_a_written_date_comes_before_a_relative_one():
    query = parse_query("what did she do last week, as of 9 March 2021", NOW)
    assert (f"{query.time.start:%F}", "week," in query.words) == ("2021-03-09", True)


def test_raw_text_has_no_operators():
    query = parse_query('Is "Salt Roads" good? -Ana', NOW, operators=False)
    assert (query.phrases, query.exclusions, query.words[-1]) == ((), (), "-Ana")


def test_a_term_is_found_in_its_forms_and_not_inside_other_words():
    finder = TermFinder([("art",), ("studi",), ("茶",), ("20",)], "art studies 茶 20")
    assert finder.count("An article on 200 carts in the studio.") == {}
    assert TermFinder([("buy",), ("win",)], "buy win").count("I bought it. I won't.") == {
        ("buy",): 1
    }
    found = finder.count("She studied arts, and ART: 绿茶, 20.")
    assert found == {("art",): 2, ("studi",): 1, ("茶",): 1, ("20",): 1}
