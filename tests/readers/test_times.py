import pytest

from epigraph.errors import InvalidInput
from epigraph.readers import ReadOptions
from epigraph.readers.times import AmbiguousDate, Calendar

SPELLINGS = {
    "2024-03-14T22:05:00Z": [
        "2024-03-14 22:05",
        "2024/03/14 22:05:00",
        "14.03.2024 22.05",
        "14.03.24, 22:05 Uhr",
        "3/14/24 10:05\u202fPM",
        "14/3/2024, 10:05 p. m.",
        "14/03/2024 22h05",
        "2024年3月14日 下午10:05",
        "2024. 3. 14. 오후 10:05",
        "١٤/٣/٢٠٢٤، ١٠:٠٥ م",
        "14/3/2567 22:05",
        "14 Mar 2024 10:05 PM",
        "Thursday, March 14th, 2024 at 10:05 pm",
        "2024-03-14 22:05:00 UTC",
        "1710453900",
        "1710453900000",
        "20240314220500",
        "45365.920139",
    ],
    "2024-03-14T00:05:00Z": ["3/14/2024 12:05 AM", "14.03.24 12:05 nachts"],
    "2024-03-14T22:05:00+02:00": [
        "14/03/2024 22:05 GMT+2",
        "Thu Mar 14 2024 22:05:00 GMT+0200 (Eastern European Standard Time)",
    ],
    "2024-03-14T22:05:00-05:00": ["March 14, 2024 22:05 EST"],
    "2024-03-14": ["14-Mar-24", "20240314", "2024-3-14", "45365", "Thu 14/03/2024"],
    "2024-03-03": ["03/03/2024"],
    "2024-03": ["March 2024", "03/2024", "2024/3"],
}


@pytest.mark.parametrize(
    ("written", "meant"), [(each, meant) for meant in SPELLINGS for each in SPELLINGS[meant]]
)
def test_spellings(written, meant):
    assert Calendar(ReadOptions(), lambda: [written]).spell(written) == meant


@pytest.mark.parametrize(
    "written",
    ["soon", "March 4", "10:00", "31/02/2024", "14/03/2024 25:00", "14 Mar 2024 10:00 IST", "7"],
)
def test_what_is_no_time_is_refused(written):
    with pytest.raises(InvalidInput, match="is not a time"):
        Calendar(ReadOptions()).spell(written)


@pytest.mark.parametrize(
    ("others", "meant"), [(["25/03/2024"], "2024-03-04"), (["03/25/2024"], "2024-04-03")]
)
def test_other_dates_settle_the_order(others, meant):
    assert Calendar(ReadOptions(), lambda: others).spell("04/03/2024") == meant


@pytest.mark.parametrize(
    "dates",
    [
        ["04/03/2024", "05/03/2024"],
        ["04.03.2024"],
        ["04/03/2024", "25/03/2024", "03/25/2024"],
        ["24/03/04", "24/03/05", "24/03/20"],
    ],
)
def test_the_order_is_never_guessed(dates):
    with pytest.raises(AmbiguousDate, match="--date-order"):
        Calendar(ReadOptions(), lambda: dates).spell(dates[0])


def test_the_flag_decides():
    assert Calendar(ReadOptions(date_order="ymd")).spell("24/03/04") == "2024-03-04"
    assert Calendar(ReadOptions(date_order="dmy")).spell("2024/03/04") == "2024-03-04"
    with pytest.raises(InvalidInput, match="with --date-order mdy"):
        Calendar(ReadOptions(date_order="mdy")).spell("25/03/2024")
