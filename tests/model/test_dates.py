import pytest

from epigraph.model.dates import (
    date_literal,
    format_instant,
    last_instant,
    parse_instant,
    parse_period,
)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024-03-04T10:00:00Z", "2024-03-04T10:00:00Z"),
        ("2024-03-04t10:00:00z", "2024-03-04T10:00:00Z"),
        ("2024-03-04 10:00 UTC", "2024-03-04T10:00:00Z"),
        ("2024-03-04T10:00:00+02:00", "2024-03-04T08:00:00Z"),
        ("2024-03-04", "2024-03-04T00:00:00Z"),
        ("2024/03/04", "2024-03-04T00:00:00Z"),
        ("March 4th, 2024", "2024-03-04T00:00:00Z"),
        (20240304, "2024-03-04T00:00:00Z"),
        ("202403041000", "2024-03-04T10:00:00Z"),
        ("20240304100000", "2024-03-04T10:00:00Z"),
        (1709546400, "2024-03-04T10:00:00Z"),
        ("1709546400.25", "2024-03-04T10:00:00.250000Z"),
        (1709546400000, "2024-03-04T10:00:00Z"),
        ("Mon, 4 Mar 2024 10:00:00 -0500 (EST)", "2024-03-04T15:00:00Z"),
        ("Mon,  4 Mar 2024 10:00:00 GMT", "2024-03-04T10:00:00Z"),
        ("4 Mar 2024 10:00 PM", "2024-03-04T22:00:00Z"),
        ("4 Mar 2024 12:30 am", "2024-03-04T00:30:00Z"),
        ("4 Mar 2024 12:30pm PST", "2024-03-04T20:30:00Z"),
    ],
)
def test_times_are_read(written, meant):
    assert format_instant(parse_instant(written)) == meant


@pytest.mark.parametrize(
    "written",
    [
        *("yesterday", "03/04/2024", "2024-02-30", "2024-13", "2024-03-04-05", "0000", True, []),
        *("4 Mar 2024 10:00 CEST", "2024-03-04T10:00+23:00", "9999-12-31", "20241304100000"),
    ],
)
def test_what_could_be_misread_is_refused(written):
    with pytest.raises(ValueError, match="is not a time"):
        parse_instant(written)


@pytest.mark.parametrize(
    ("written", "kept", "last"),
    [
        ("2021", "2021", "2021-12-31T23:59:59.999999Z"),
        ("2021-12", "2021-12", "2021-12-31T23:59:59.999999Z"),
        ("Feb 2020", "2020-02", "2020-02-29T23:59:59.999999Z"),
        ("2021-3-9", "2021-03-09", "2021-03-09T23:59:59.999999Z"),
        ("20210309", "2021-03-09", "2021-03-09T23:59:59.999999Z"),
        ("2021-03-09T10:00+01:00", "2021-03-09T09:00:00Z", "2021-03-09T09:00:00Z"),
    ],
)
def test_a_date_keeps_its_precision_and_a_question_means_its_end(written, kept, last):
    assert parse_period(written).text == kept
    assert format_instant(last_instant(written)) == last


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("15th of May, 1990", "1990-05-15"),
        ("Sept. 5 1990", "1990-09-05"),
        ("1990-05-15T23:00:00-05:00", "1990-05-15"),
        ("19900515", "1990-05-15"),
        ("15 May", "15 May"),
        ("05/06/1990", "05/06/1990"),
        ("2020-2021", "2020-2021"),
    ],
)
def test_the_target_of_a_date_relation(written, kept):
    assert date_literal(written) == kept


@pytest.mark.parametrize("written", ["1990-02-30", "31 April 1990", "1990-00"])
def test_an_impossible_target_is_refused(written):
    with pytest.raises(ValueError, match="not a real date"):
        date_literal(written)
