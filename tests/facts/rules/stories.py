"""Runs a few facts from their fields to their stints, with no database."""

from datetime import timedelta
from itertools import count

from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.groups import grouped, rivalry
from epigraph.facts.rules.meanings import Meaning, Pair
from epigraph.facts.rules.statements import statement_of
from epigraph.facts.rules.timeline import timeline
from epigraph.model.chunks import Turn
from epigraph.model.dates import TICK, last_instant, parse_instant, parse_period
from epigraph.model.extraction import ExtractedFact
from epigraph.model.mention import Mention
from epigraph.model.supplied import ends_before_it_starts
from epigraph.model.vocabulary import Vocabulary
from tests.facts.rules.histories import PERIODS, SAID

BUILT_IN = Vocabulary()
_ENTITY_IDS = {}
_numbers = count(2)


def said(line, **fields):
    """`RELATION target | wording`. A target in [brackets] is an entity, and any other a literal."""
    triple, _, wording = line.partition(" | ")
    relation, _, target = triple.partition(" ")
    return {"relation": relation, "target": target, "fact": wording or None, **fields}


def assertion(fact, number=0, vocabulary=BUILT_IN):
    """Unless the fact says when, each is said a month after the one before, from January 2024."""
    fields = dict(fact)
    at = parse_instant(fields.pop("at", f"2024-{number + 1:02}-10"))
    turn = Turn(fields.pop("text", ""), at, part=fields.pop("part", 0))
    episode, written = fields.pop("episode", 0), fields.pop("target")
    target = Mention(1, written[1:-1], "Entity", "extracted") if written[0] == "[" else None
    ana = Mention(0, "Ana Holt", "Person", "speaker")
    stated = statement_of(ExtractedFact(**fields), ana, target, written, turn, ana, vocabulary)
    key = _ENTITY_IDS.setdefault(written, next(_numbers)) if target else f"={written}"
    dates = (each and parse_period(each) for each in (stated.valid_at, stated.invalid_at))
    return Assertion(
        number,
        Pair(1, key, stated.relation),
        at,
        *dates,
        stated.ended,
        stated.source_type,
        repr((stated.wording, sorted(fact.items()))),
        Meaning.from_json(stated.meaning.as_json()),
        stated.withdrawn,
        episode,
        stated.part,
    ).scheduled()


def stints_of(assertions, vocabulary=BUILT_IN):
    are_rivals = rivalry(vocabulary, {})
    return [s for group in grouped(assertions, vocabulary) for s in timeline(group, are_rivals)]


def story(*facts, vocabulary=BUILT_IN):
    facts = [said(each) if isinstance(each, str) else each for each in facts]
    return stints_of([assertion(f, n, vocabulary) for n, f in enumerate(facts)], vocabulary)


def holding(stints, as_of="2025"):
    """The numbers, from 0, of the facts whose wording the stints that hold then have."""
    moment = last_instant(as_of)
    return sorted(
        stint.lead.id
        for stint in stints
        if (stint.holds_from or moment) <= moment < (stint.holds_until or moment + TICK)
    )


# Facts that bear on one another in every way there is.
TANGLED = [
    *(said(f"TAKES {dose}lisinopril") for dose in ("", "10 mg of ", "20 mg of ")),
    *(said("TAKES [Lisinopril]", value=value) for value in (None, "10 mg", "20 mg")),
    *map(said, ("STOPPED_TAKING lisinopril", "NOT_TAKES [Lisinopril]")),
], [
    *map(said, ("DRIVES [Subaru]", "OWNS [Subaru]", "OWNS [Honda]", "OWNS car")),
    *map(said, ("SOLD car", "SOLD [Subaru]", "HAS no car", "OWNS [Honda] | Ana has a new Honda.")),
], [
    *map(said, ("LIKES [Brask]", "DISLIKES [Brask]", "NOT_LIKES [Brask]", "QUIT [Brask]")),
    *map(said, ("WORKS_AT [Brask]", "WORKS_AT [Alder]", "QUIT her job")),
], [
    *map(said, ("PLANS trip to Lisbon", "TRAVELS_TO [Lisbon]", "TRAVELS_TO [Rome]")),
    *map(said, ("CANCELLED the trip", "CANCELLED_TRIP_TO [Rome]", "VISITED [Rome]")),
]  # fmt: skip


def tangled_story(rng, claims):
    """Claims on one theme with clashing dates, some of them made again and again."""
    theme, facts = rng.choice(TANGLED), []
    for _ in range(claims):
        since, until = (rng.choice(PERIODS) if rng.random() < p else None for p in (0.4, 0.15))
        claim = rng.choice(theme) | {
            "valid_at": since,
            "invalid_at": None if ends_before_it_starts(since, until) else until,
            "ended": rng.random() < 0.15,
            "withdrawn": rng.random() < 0.1,
        }
        first, gap = parse_instant(rng.choice(SAID)), timedelta(days=rng.choice((0, 1, 9, 40)))
        for n in range(rng.choice((1, 1, 1, 2, 12))):
            place = {"episode": rng.randrange(2), "part": rng.randrange(3)}
            facts.append(claim | place | {"at": (first + gap * n).isoformat()})
    return facts
