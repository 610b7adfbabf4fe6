"""The timeline rules, one by one and together."""

import pytest

from epigraph.facts.rules.timeline import timeline
from tests.facts.rules.histories import exclusive, facts, holding, left, told


class TestRestating:
    def test_adds_provenance_and_no_row(self):
        (stint,) = timeline([told("A", "2020"), told("A", "2021"), told("A", "2022")], exclusive)
        assert (len(stint.assertions), stint.valid_at, stint.invalid_at) == (3, None, None)

    def test_an_undated_one_joins_the_stint_that_covers_it(self):
        first, second = told("A", "2024", "2010", "2014"), told("A", "2024", "2018")
        early, late = told("A", "2012"), told("A", "2020")
        stints = timeline([first, second, early, late], exclusive)
        assert [set(s.assertions) for s in stints] == [{first, early}, {second, late}]

    @pytest.mark.parametrize("said", ["2021-06", "2023"])
    def test_the_finer_start_wins(self, said):
        history = told("A", "2022", "2021"), told("A", said, "2021-03")
        assert facts(*history) == [("A", "2021-03", None)]
        assert facts(*history, told("A", "2024", "2021-03-09")) == [("A", "2021-03-09", None)]

    @pytest.mark.parametrize("since", ["2020", "2024", "2024-03"])
    def test_a_start_that_is_learnt_later_dates_the_stint(self, since):
        assert facts(told("A", "2024-03-04"), told("A", "2024-09", since)) == [("A", since, None)]

    def test_incompatible_starts_are_two_stints_in_any_relation(self):
        history = told("A", "2024", "2019"), told("A", "2023", "2021-03")
        assert facts(*history, rivals=lambda a, b: False) == [
            ("A", "2019", "2021-03"),
            ("A", "2021-03", None),
        ]

    def test_a_coarse_start_is_not_one_that_came_after_its_end(self):
        history = told("A", "2022", "2021", "2021-02"), told("A", "2022", "2021-06")
        assert facts(*history) == [("A", "2021", "2021-02"), ("A", "2021-06", None)]

    def test_the_strongest_source_gives_wording_and_confidence(self):
        guess, hearsay = told("A", "2020", source="inferred"), told("A", "2021")
        own = told("A", "2022", source="self_disclosed")
        stints = [timeline([guess, hearsay, own][:n], exclusive)[0] for n in (1, 2, 3)]
        assert [stint.lead for stint in stints] == [guess, hearsay, own]
        assert [stint.confidence for stint in stints] == [0.5, 0.8, 0.95]


class TestRivals:
    def test_a_later_one_ends_the_stint_and_is_recorded(self):
        a, b = timeline([told("B", "2023", "2022-05"), told("A", "2024", "2020")], exclusive)
        assert (a.invalid_at, a.ended_by, b.invalid_at) == ("2022-05", b, None)

    def test_an_undated_one_ends_it_when_it_was_said(self):
        history = told("B", "2024-05-01T12:00:00Z"), told("A", "2021-03-10", "2021-03-09")
        assert facts(*history) == [("A", "2021-03-09", "2024-05-01"), ("B", None, None)]
        assert holding("2021-03-08", *history) == []
        assert holding("2024-04-30", *history) == ["A"]
        assert holding("2024-05-01", *history) == ["B"]

    def test_what_is_no_rival_ends_nothing(self):
        history = told("A", "2020"), told("B", "2021")
        assert holding("2022", *history, rivals=lambda a, b: False) == ["A", "B"]

    def test_going_back_is_three_stints(self):
        assert facts(told("A", "2020"), told("B", "2021"), told("A", "2022")) == [
            ("A", None, "2021-01-01"),
            ("B", None, "2022-01-01"),
            ("A", None, None),
        ]

    def test_one_that_is_learnt_late_splits_restatements(self):
        history = told("A", "2020", "2019"), told("A", "2023"), told("B", "2024", "2021")
        assert facts(*history) == [
            ("A", "2019", "2021"),
            ("B", "2021", "2023-01-01"),
            ("A", None, None),
        ]

    def test_a_future_start_sets_a_future_end(self):
        history = told("A", "2020"), told("B", "2024-06", "2025-01"), told("A", "2024-09")
        assert facts(*history) == [("A", None, "2025-01"), ("B", "2025-01", None)]
        assert holding("2024-12-31", *history) == ["A"]
        assert holding("2025-01-01", *history) == ["B"]

    def test_a_symmetric_relation_is_exclusive_for_both(self):
        history = told(2, "2010", who=1), told(4, "2012", who=3), told(3, "2015", who=2)
        stints = timeline([*history, told(6, "2020", who=5)], lambda a, b: bool({*a} & {*b}))
        assert [s.invalid_at for s in stints] == ["2015-01-01", "2015-01-01", None, None]

    def test_a_place_is_no_rival_to_one_within_it(self):
        def rivals(a, b):
            return {a[1], b[1]} not in ({"Paris", "France"}, {"Lyon", "France"})

        places = enumerate(["Paris", "France", "Lyon", "Oslo"], 2020)
        history = [told(place, str(year)) for year, place in places]
        assert holding("2021", *history, rivals=rivals) == ["France", "Paris"]
        assert holding("2022", *history, rivals=rivals) == ["France", "Lyon"]
        assert holding("2023", *history, rivals=rivals) == ["Oslo"]


class TestStatedEnds:
    @pytest.mark.parametrize(
        "job",
        [
            [told("A", "2023", "2015", "2021")],
            [told("A", "2016", "2015", "2021")],
            [told("A", "2015", "2015"), left("A", "2023", "2021")],
        ],
    )
    def test_stands_where_it_overlaps_a_rival(self, job):
        history = *job, told("B", "2019", "2019")
        assert facts(*history) == [("A", "2015", "2021"), ("B", "2019", None)]
        assert holding("2020", *history) == ["A", "B"]

    def test_leaving_ends_the_stint_that_covers_it(self):
        history = told("A", "2010", "2010"), left("A", "2014-05-06"), told("A", "2018", "2018")
        assert facts(*history) == [("A", "2010", "2014-05-06"), ("A", "2018", None)]

    def test_leaving_told_after_a_return_ends_the_earlier_stint(self):
        history = told("A", "2010", "2010"), told("A", "2018", "2018"), left("A", "2024", "2014")
        assert facts(*history) == [("A", "2010", "2014"), ("A", "2018", None)]

    def test_undated_leaving_does_not_stretch_a_stint_that_a_rival_ended(self):
        history = told("A", "2010", "2010"), told("B", "2015", "2015"), left("A", "2020")
        assert facts(*history) == [("A", "2010", "2015"), ("B", "2015", None)]

    def test_leaving_again_is_provenance(self):
        history = told("A", "2010", "2010"), left("A", "2014-05-06"), left("A", "2016")
        assert facts(*history) == [("A", "2010", "2014-05-06")]
        assert facts(*history, left("A", "2020", "2014")) == [("A", "2010", "2014")]

    def test_leaving_again_does_not_end_a_second_stint(self):
        history = told("A", "2020", "2020", "2030"), told("A", "2021", "2021"), left("A", "2022")
        assert facts(*history, left("A", "2023")) == facts(*history)

    def test_a_restatement_after_the_end_is_a_new_stint(self):
        history = told("A", "2015", "2010", "2014"), told("A", "2020")
        assert facts(*history) == [("A", "2010", "2014"), ("A", None, None)]
        assert holding("2017", *history) == []

    def test_the_finer_end_wins_and_then_the_one_said_later(self):
        job = told("A", "2015", "2010", "2014-06")
        assert facts(job, left("A", "2020", "2014")) == [("A", "2010", "2014-06")]
        assert facts(job, told("A", "2020", "2010", "2013")) == [("A", "2010", "2013")]

    def test_a_planned_end_gives_way_to_what_happened(self):
        contract = told("A", "2020", "2020", "2026")
        assert holding("2025", contract) == ["A"]
        assert facts(contract, left("A", "2023-04-05")) == [("A", "2020", "2023-04-05")]
        assert facts(contract, left("A", "2029", "2028")) == [("A", "2020", "2028")]

    def test_leaving_on_the_day_that_it_was_stated(self):
        history = told("A", "2024-03-04"), left("A", "2024-03-04", "2024-03-04")
        assert facts(*history) == [("A", None, "2024-03-04")]

    @pytest.mark.parametrize("again", [[], [left("A", "2025", "2024-03")]])
    def test_left_in_march_and_back_that_year(self, again):
        history = told("A", "2015", "2015"), left("A", "2024-09", "2024-03")
        history += (told("A", "2024-09", "2024"), *again)
        assert facts(*history) == [("A", "2015", "2024-03"), ("A", "2024", None)]
        assert holding("2024-01", *history) == ["A"]

    def test_a_stint_within_one_year_holds_in_it(self):
        assert holding("2020-06", told("A", "2024", "2020", "2020")) == ["A"]


class TestToldAsOver:
    @pytest.mark.parametrize(
        "job", [[told("A", "2020", "2010")], [told("A", "2010", "2010"), told("A", "2020")]]
    )
    def test_ends_nothing_that_was_heard_of_after_its_end(self, job):
        history = *job, told("B", "2024", "2012", "2014")
        assert facts(*history) == [("A", "2010", None), ("B", "2012", "2014")]

    def test_ends_what_was_not_heard_of_again(self):
        history = told("A", "2010", "2010"), told("B", "2024", "2012", "2014"), told("C", "2016")
        assert facts(*history) == [("A", "2010", "2012"), ("B", "2012", "2014"), ("C", None, None)]

    def test_with_no_date_for_its_end_it_gives_way_to_a_return(self):
        history = told("A", "2010"), told("B", "2024", "2012", ended=True), told("A", "2020")
        assert facts(*history) == [
            ("A", None, "2012"),
            ("B", "2012", "2020-01-01"),
            ("A", None, None),
        ]

    @pytest.mark.parametrize("until", [None, "2022"])
    def test_with_no_start_it_ends_no_rival(self, until):
        history = told("A", "2020", "2020"), left("B", "2024-05-01", until)
        assert facts(*history) == [("A", "2020", None), ("B", None, until or "2024-05-01")]

    def test_used_to_holds_until_it_was_said(self):
        assert holding("2020", left("B", "2024-05-01")) == ["B"]
        assert holding("2024-05-01", left("B", "2024-05-01")) == []

    def test_used_to_holds_only_where_no_rival_does(self):
        history = told("A", "2024", "2010", "2015"), told("C", "2024", "2020"), left("B", "2024")
        years = {"2005": [], "2012": ["A"], "2017": ["B"], "2022": ["C"]}
        assert {year: holding(year, *history) for year in years} == years

    def test_used_to_joins_a_stint_that_is_known(self):
        assert facts(told("B", "2015", "2012", "2014"), left("B", "2024")) == [
            ("B", "2012", "2014")
        ]


class TestCoarseDates:
    @pytest.mark.parametrize("since", [None, "2024", "2024-02"])
    def test_rivals_that_overlap_go_by_when_they_were_said(self, since):
        history = told("A", "2024-03-04", since), told("B", "2024-09-10", "2024")
        assert facts(*history) == [("A", since, "2024-09-10"), ("B", "2024", None)]
        assert holding("2024-03-04", *history) == ["A"]
        assert holding("2024-09-10", *history) == ["B"]

    def test_an_old_stint_holds_for_as_long_as_it_was_heard_of(self):
        history = told("A", "2024-03-04", "2020"), told("B", "2024-09-10", "2024")
        assert facts(*history) == [("A", "2020", "2024"), ("B", "2024", None)]
        assert [holding(month, *history) for month in ("2024-03", "2024-09")] == [["A"], ["B"]]

    def test_the_coarse_one_loses_if_it_was_said_first(self):
        history = told("B", "2024-03-04", "2024"), told("A", "2024-09-10")
        assert facts(*history) == [("B", "2024", "2024-09-10"), ("A", None, None)]

    @pytest.mark.parametrize(
        "other", [left("C", "2024-03-04", "2024-01"), told("C", "2024-12", "2024-01")]
    )
    def test_something_earlier_that_year_does_not_change_the_order(self, other):
        history = told("A", "2024-03-04"), told("B", "2024-09-10", "2024"), other
        assert holding("2025", *history) == ["B"]

    def test_a_start_comes_before_its_own_end(self):
        history = told("B", "2024-09", "2024"), left("B", "2024-09", "2024-03")
        assert facts(*history, told("A", "2024-08")) == [
            ("B", "2024", "2024-03"),
            ("A", None, None),
        ]

    def test_a_stint_that_was_left_does_not_last_until_its_rival_is_heard_of(self):
        history = told("A", "2024-02"), left("A", "2024-03-05"), told("B", "2024-09", "2024")
        assert facts(*history) == [("A", None, "2024-03-05"), ("B", "2024", None)]

    @pytest.mark.parametrize("starts", [(None, None), ("2024", "2024"), ("2024", "2024-02")])
    def test_a_tie_is_two_jobs_until_a_third(self, starts):
        history = told("A", "2024-03", starts[0]), told("B", "2024-03", starts[1])
        history += told("A", "2025"), told("C", "2026")
        assert holding("2025", *history) == ["A", "B"]
        assert holding("2026", *history) == ["C"]

    def test_a_second_job_named_with_the_first_leaves_it_standing(self):
        history = told("A", "2020"), told("A", "2024"), told("B", "2024")
        assert facts(*history) == [("A", None, None), ("B", None, None)]

    def test_one_telling_of_a_whole_career_goes_by_its_dates(self):
        history = (
            told("C", "2024", "2020-06"),
            told("A", "2024", "2015"),
            told("B", "2024", "2020-01"),
        )
        assert facts(*history) == [
            ("A", "2015", "2020-01"),
            ("B", "2020-01", "2020-06"),
            ("C", "2020-06", None),
        ]
