"""Which verb, with which preposition, states which relation."""

from typing import NamedTuple

from epigraph.extraction.local.tense import Change


class Pattern(NamedTuple):
    verbs: str
    # "-" is a direct object.
    prepositions: str
    relation: str
    change: Change = "state"
    # The types that the name must have been given. Empty takes any that could fit.
    types: str = ""
    passive: bool | None = False
    is_inverse: bool = False


MOVE = "move relocate emigrate immigrate migrate"
# The first that fits a name wins.
_PATTERNS = (
    Pattern("work intern", "at for", "WORKS_AT"),
    Pattern("work intern", "with in", "WORKS_AT", types="Company"),
    Pattern("teach lecture", "at", "WORKS_AT"),
    Pattern("serve", "on in with", "MEMBER_OF", types="Company"),
    Pattern("play", "for", "MEMBER_OF"),
    Pattern("play volunteer", "for at with", "MEMBER_OF", types="Company"),
    Pattern("belong", "to", "MEMBER_OF", types="Company"),
    Pattern("elect induct", "to into", "MEMBER_OF", "start", "Company", passive=True),
    Pattern("join rejoin", "-", "WORKS_AT", "start"),
    Pattern("start begin", "at", "WORKS_AT", "start"),
    Pattern("start sign", "with", "WORKS_AT", "start", "Company"),
    Pattern("employ", "by at with", "WORKS_AT", passive=True),
    Pattern("hire recruit", "by at", "WORKS_AT", "start", passive=True),
    Pattern("hire recruit", "-", "WORKS_AT", "start", is_inverse=True),
    Pattern("fire lay sack dismiss", "from by at", "WORKS_AT", "end", passive=True),
    Pattern("fire lay sack", "- off", "WORKS_AT", "end", "Person", is_inverse=True),
    Pattern("employ", "-", "WORKS_AT", types="Person", is_inverse=True),
    Pattern("resign retire step", "from at", "WORKS_AT", "end", passive=None),
    Pattern("leave", "-", "LIVES_IN", "end", "Location"),
    Pattern("leave", "for", "WORKS_AT", "start", "Company"),
    Pattern("manage supervise", "-", "REPORTS_TO", types="Person", is_inverse=True),
    Pattern("leave quit", "-", "WORKS_AT", "end"),
    Pattern("lead head chair manage run own", "-", "WORKS_ON", types="Project"),
    Pattern("lead head chair manage run", "-", "WORKS_AT", types="Company"),
    Pattern("lead head manage run", "at", "WORKS_AT", types="Company"),
    Pattern("lead head chair", "by", "WORKS_AT", passive=True, is_inverse=True),
    Pattern("lead head chair", "by", "WORKS_ON", passive=True, is_inverse=True),
    Pattern("work", "on", "WORKS_ON"),
    Pattern("found co-found cofound", "-", "FOUNDED", "start"),
    Pattern("start establish launch form", "-", "FOUNDED", "start", "Company"),
    Pattern(
        "found co-found cofound establish form", "by", "FOUNDED", "start", "Person", True, True
    ),
    Pattern("acquire", "-", "OWNS", "start"),
    Pattern("acquire", "by", "OWNS", "start", passive=True, is_inverse=True),
    Pattern("live reside", "in at on", "LIVES_IN"),
    Pattern("settle", "in into at", "LIVES_IN", "start", "Location", passive=None),
    Pattern("grow", "in on", "LIVES_IN", "past"),
    Pattern("raise", "in on", "LIVES_IN", "past", passive=True),
    Pattern(f"{MOVE} switch transfer", "to", "WORKS_AT", "start", "Company"),
    Pattern(f"{MOVE} switch transfer", "from", "WORKS_AT", "end", "Company"),
    Pattern(MOVE, "to", "LIVES_IN", "start"),
    Pattern(MOVE, "from", "LIVES_IN", "end"),
    Pattern(MOVE, "to", "LOCATED_IN", "start", "Location"),
    Pattern("base", "in from", "LIVES_IN", passive=None),
    Pattern("base headquarter locate", "in from", "LOCATED_IN", passive=None),
    Pattern("bear", "in at", "BORN_IN", "start", passive=None),
    Pattern("hail", "from", "COMES_FROM", types="Location"),
    Pattern("study enrol enroll major matriculate", "at", "STUDIED_AT", passive=None),
    Pattern("educate", "at", "STUDIED_AT", "past", passive=True),
    Pattern("graduate", "from at", "STUDIED_AT", "past", passive=None),
    Pattern("attend go", "- to", "STUDIED_AT", types="School"),
    Pattern("marry wed remarry", "-", "SPOUSE_OF", "start"),
    Pattern("marry wed", "to", "SPOUSE_OF", passive=None),
    Pattern("divorce", "- from", "SPOUSE_OF", "end", passive=None),
    Pattern("date", "-", "DATING"),
    Pattern("engage", "to", "DATING", passive=None),
    Pattern("break split", "with", "DATING", "end"),
    Pattern("report", "to", "REPORTS_TO", types="Person"),
)
BY_VERB = {
    verb: [pattern for pattern in _PATTERNS if verb in pattern.verbs.split()]
    for each in _PATTERNS
    for verb in each.verbs.split()
}
