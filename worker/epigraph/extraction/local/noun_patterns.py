"""Facts that other nouns state: "a job at Acme", "a graduate of Yale", "our trip to Rome"."""

from collections.abc import Iterator

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.appositions import copula_of
from epigraph.extraction.local.bearers import bearers_of, is_head_noun, noun_timing
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_asserted, is_question
from epigraph.extraction.local.phrases import (
    complements,
    listed,
    phrase_start,
    skip_adverbs,
    stands_alone,
)
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.tense import Change, Timing, timing
from epigraph.extraction.local.verb_patterns import containing_places
from epigraph.extraction.local.words import Word

_JOBS = words("job position role career internship gig post tenure stint offer")
_JOB_VERBS: dict[str, Change] = {
    **dict.fromkeys(words("get start begin land take accept find sign"), "start"),
    **dict.fromkeys(words("have hold"), "state"),
    **dict.fromkeys(words("quit leave lose finish end resign retire"), "end"),
}
_DEGREES = words(
    "degree phd ph.d doctorate mba mfa ba bs bsc msc b.a b.s m.a m.s master bachelor diploma"
)
_STUDENTS = words("student graduate alumnus alumna alum freshman sophomore undergraduate")
_DISTRICTS = words("district suburb neighborhood neighbourhood borough village town city capital")
_HOMES = words("house home apartment flat condo place")


def noun_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    noun = "" if word.is_verb else word.lemma
    if word.is_name:
        yield from _affiliation(word, talk)
    elif word.kind == "date":
        yield from _time_spent(word, talk)
    elif noun in ("employer", "company") and word.previous.tag != "DT":
        bearers = bearers_of(word, talk)
        employers = bearers.parties or talk.meant_by(word)
        yield from claims(
            talk.owners(word), "WORKS_AT", employers, noun_timing(word, bearers, talk)
        )
    elif noun in _JOBS or (noun in ("day", "week") and word.previous.lower in ("first", "last")):
        yield from _job(word, talk)
    elif noun == "hometown" or (noun in ("country", "town") and word.previous.lower == "home"):
        yield from _origin(word, talk)
    elif noun == "team":
        yield from _team(word, talk)
    elif noun == "native":
        yield from _described_as(word, "COMES_FROM", talk)
    elif noun in _DISTRICTS:
        yield from _district(word, talk)
    elif noun in _STUDENTS:
        yield from _described_as(word, "STUDIED_AT", talk)
    elif noun == "resident":
        yield from _described_as(word, "LIVES_IN", talk)
    elif noun in _DEGREES:
        yield from _degree(word, talk)
    elif noun in _HOMES:
        yield from _home(word, talk)


def _job(noun: Word, talk: Conversation) -> Iterator[Claim]:
    if not is_head_noun(noun):
        return
    found = next(complements(noun), None)
    wanted = ("from", "at") if noun.lemma == "offer" else ("at", "with")
    if found is None or found.preposition not in wanted:
        return
    if found.preposition == "with" and talk.party(found.names[0]).type == "Person":
        return
    verb = next((word for word in noun.before() if word.is_verb and word.dep != "amod"), None)
    verb = verb or next((word for word in noun.ancestors() if word.is_verb), None)
    owners = talk.owners(noun)
    change = _JOB_VERBS.get(verb.lemma) if verb else None
    modifier = noun.previous.lower
    if noun.lemma in ("day", "week"):
        change = "start" if modifier == "first" else "end"
        owners = owners or (
            [talk.speaker] if talk.speaker and phrase_start(noun).index == 0 else []
        )
    elif noun.lemma == "offer":
        if not verb or verb.lemma not in ("accept", "take", "sign"):
            return
    elif change is None and modifier in lexicon.FORMER | {"first", "last"}:
        change = "past"
    if change is None and (not owners or modifier == "dream"):
        return
    if verb and change and not is_asserted(verb):
        return
    when = timing(verb or noun, change, talk.said, found.names[0]) if change else Timing()
    holders = owners or (talk.subjects(verb) if verb else [])
    yield from claims(holders, "WORKS_AT", [talk.party(name) for name in found.names], when)


def _team(noun: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "I'm on the payments team at Acme"."""
    name, verb = noun.next.next, next((word for word in noun.before() if word.is_verb), None)
    if noun.next.lower != "at" or not name.is_name or verb is None or not is_asserted(verb):
        return
    is_on_it = verb.lemma == "be" and skip_adverbs(verb.next, 1).lower in ("on", "in")
    if is_on_it or verb.lemma in ("join", "lead", "manage", "run"):
        when = timing(verb, "start" if verb.lemma == "join" else "state", talk.said)
        yield from claims(talk.subjects(verb), "WORKS_AT", [talk.party(name)], when)


def _origin(noun: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "my home country, Sweden" and "Ann's hometown is Ely"."""
    name = noun.next.next if noun.next.lower in (",", "of", "is") else noun.next
    if name.type == "Location" and not is_question(noun.sentence):
        yield from claims(talk.owners(noun), "COMES_FROM", [talk.party(name)])


def _district(noun: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "Kreuzberg is a district of Berlin"."""
    name, verb = noun.next.next, copula_of(noun)
    if noun.next.lower in ("of", "in") and name.type == "Location" and verb and is_asserted(verb):
        for place in talk.subjects(verb):
            if verb.lemma == "be" and place.can_be("Location"):
                place.type, place.is_sure = "Location", True
                yield from claims([place], "LOCATED_IN", [talk.party(name)])


def _time_spent(duration: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "I spent three years at Acme" and "After five years at Acme, I ..."."""
    found = next(complements(duration), None)
    if not found or duration.next.lower not in ("at", "with") or "year" not in duration.text:
        return
    employers = [party for party in map(talk.party, found.names) if party.type in ("Company", "")]
    opener = next(
        (word for word in duration.before()[:3] if word.lemma in ("spend", "after")), None
    )
    verb = opener if opener and opener.is_verb else opener and opener.head
    if verb and is_asserted(verb):
        is_over = verb is opener and not verb.with_dep("aux")
        if is_over or (
            verb is not opener and verb.lemma in ("leave", "move", "quit", "retire", "join")
        ):
            yield from claims(talk.subjects(verb), "WORKS_AT", employers, Timing(ended=True))


def _described_as(noun: Word, relation: str, talk: Conversation) -> Iterator[Claim]:
    """As in "a graduate of Yale", "an Ohio resident"."""
    found = next(complements(noun), None)
    names = found.names if found and noun.next.lower in ("of", "at", "in", "from") else []
    if not names and noun.previous.is_name:
        names = [noun.previous]
    bearers = bearers_of(noun, talk)
    when = noun_timing(noun, bearers, talk)
    if when and noun.lemma.startswith(("grad", "alum")):
        when = Timing(ended=True)
    if relation == "COMES_FROM":
        names = [name for name in names if name.type == "Location"]
    if relation == "STUDIED_AT":
        # "A student of Linnaeus" names a teacher.
        names = [name for name in names if name.type != "Person" or noun.next.lower != "of"]
    if relation == "LIVES_IN":
        names = [name for name in names if name.type != "Company" or not name.is_sure]
    yield from claims(bearers.parties, relation, [talk.party(name) for name in names], when)
    if relation == "LIVES_IN" and bearers.parties:
        yield from containing_places(names, talk)


def _degree(noun: Word, talk: Conversation) -> Iterator[Claim]:
    verb = next((word for word in noun.before() if word.is_verb), None)
    if (
        verb
        and verb.lemma in words("receive earn get hold complete obtain have finish do pursue")
        and is_asserted(verb)
    ):
        for preposition, names in complements(noun):
            if preposition in ("from", "at"):
                over = Timing(ended=verb.tag != "VBG")
                yield from claims(talk.subjects(verb), "STUDIED_AT", [talk.party(names[0])], over)


def _home(noun: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "Our home in Ely". A house that is only bought or rented may be for holidays."""
    name = noun.next.next
    if noun.next.lower == "in" and name.is_name and name.type == "Location":
        is_plain = noun.previous.tag == "PRP$" or noun.previous.lower == "new"
        verb = next((word for word in noun.ancestors() if word.is_verb), None)
        if is_plain and (
            verb is None or (is_asserted(verb) and verb.lemma not in ("sell", "leave", "miss"))
        ):
            yield from claims(talk.owners(noun), "LIVES_IN", [talk.party(name)])


def _affiliation(name: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "Ann Lee of Acme", "Ann from Acme" and "made by Ann Lee and Bo Chen at Acme"."""
    if name.type != "Person":
        return
    people = listed(name) if name.previous.lower == "by" else [name]
    link = people[-1].next
    employer = link.next.next if link.next.lower == "the" else link.next
    links = ("of", "from", "at") if name.previous.lower == "by" else ("of", "from")
    is_object = name.dep == "dobj" and link.lower == "from"
    is_company = employer.is_name and talk.party(employer).type == "Company"
    if link.lower in links and not is_object and is_company and stands_alone(employer):
        yield from claims([talk.party(each) for each in people], "WORKS_AT", [talk.party(employer)])
