"""Short ways to write assertions and to read timelines, and tangled histories for properties."""

from datetime import timedelta

from hypothesis import strategies as st

from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.timeline import timeline
from epigraph.model.dates import TICK, last_instant, parse_instant, parse_period
from epigraph.model.supplied import ends_before_it_starts


def told(target, said, since=None, until=None, ended=False, source="mentioned", who=1):
    return Assertion(
        id=0,
        pair=(who, target),
        said_at=parse_instant(said),
        valid=parse_period(since) if since else None,
        invalid=parse_period(until) if until else None,
        ended=ended,
        source_type=source,
        tiebreak=f"{who} {target} {since} {until} {ended} {source}",
    )


def left(target, said, until=None):
    return told(target, said, until=until, ended=True)


def exclusive(a, b):
    return True


def facts(*assertions, rivals=exclusive):
    return [(s.pair[1], s.valid_at, s.invalid_at) for s in timeline(assertions, rivals)]


def holding(as_of, *assertions, rivals=exclusive):
    moment = last_instant(as_of)
    return sorted(
        stint.pair[1]
        for stint in timeline(assertions, rivals)
        if (stint.holds_from or moment) <= moment < (stint.holds_until or moment + TICK)
    )


# Few enough that ties, overlaps and shared edges are common.
PERIODS = (
    *("2019", "2020", "2021", "2020-01", "2020-03", "2020-06", "2020-12", "2021-03"),
    *("2020-03-01", "2020-03-09", "2020-03-09T10:00:00Z", "2023"),
)
SAID = (
    *("2018-05-01", "2020-01-01", "2020-02-10", "2020-03-01", "2020-03-09T10:00:00Z"),
    *("2020-06-15", "2020-09-01", "2021-01-01", "2021-03-20", "2022-07-01", "2024-01-05"),
)
SOURCES = ("mentioned", "self_disclosed", "inferred")


@st.composite
def tellings(draw, targets="ABC"):
    """The arguments of `told` for one claim, which may be made again and again."""
    since = draw(st.none() | st.sampled_from(PERIODS))
    until = draw(st.none() | st.none() | st.sampled_from(PERIODS))
    claim = {
        "target": draw(st.sampled_from(targets)),
        "since": since,
        "until": None if ends_before_it_starts(since, until) else until,
        "ended": draw(st.sampled_from((False, False, False, True))),
    }
    first = parse_instant(draw(st.sampled_from(SAID)))
    gap = timedelta(days=draw(st.sampled_from((1, 9, 40))))
    sources = SOURCES[: draw(st.sampled_from((1, 1, 3)))]
    return [
        {**claim, "said": first + gap * n, "source": sources[n // 2 % len(sources)]}
        for n in range(draw(st.sampled_from((1, 1, 1, 2, 12))))
    ]


def histories(targets="ABC", most=7):
    claims = st.lists(tellings(targets), min_size=1, max_size=most)
    return claims.map(lambda lists: [each for claim in lists for each in claim])
