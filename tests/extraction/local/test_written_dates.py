from datetime import date

import pytest

from epigraph.extraction.local.times import read_date

WEDNESDAY = date(2024, 6, 12)


@pytest.mark.parametrize(
    ("written", "looking_back", "looking_ahead"),
    [
        ("March", "2024-03", "2025-03"),
        ("September", "2023-09", "2024-09"),
        ("June", "2024-06", "2024-06"),
        ("June 20th", "2023-06-20", "2024-06-20"),
        ("Monday", "2024-06-10", "2024-06-17"),
        ("two weeks", "2024-05", "2024-06"),
        ("this January", "2024-01", "2025-01"),
    ],
)
def test_the_tense_picks_the_side(written, looking_back, looking_ahead):
    assert read_date(written, WEDNESDAY, is_future=False) == looking_back
    assert read_date(written, WEDNESDAY, is_future=True) == looking_ahead


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2021", "2021"),
        ("Sept. 2021", "2021-09"),
        ("9th of March, 2021", "2021-03-09"),
        ("2021-03-09", "2021-03-09"),
        ("15/05/1990", "1990-05-15"),
        ("05/15/1990", "1990-05-15"),
        ("03/04/1990", "1990"),
        ("yesterday", "2024-06-11"),
        ("last Wednesday", "2024-06-05"),
        ("last June", "2023-06"),
        ("next June", "2025-06"),
        ("March last year", "2023-03"),
        ("early next year", "2025"),
        ("last summer", "2023"),
        ("last spring", "2024"),
        ("three days ago", "2024-06-09"),
        ("a couple of months ago", "2024-04"),
        ("a few years ago", None),
        ("31 February 2021", None),
    ],
)
def test_a_date_keeps_its_precision(written, expected):
    assert read_date(written, WEDNESDAY, is_future=False) == expected
    assert read_date(written, WEDNESDAY, is_future=True) == expected
