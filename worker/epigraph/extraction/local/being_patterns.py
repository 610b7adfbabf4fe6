"""Facts that "to be" states with no noun: "I'm at Acme now", "I'm from Ohio", "born in 1990"."""

from collections.abc import Iterator

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.given_names import has_given_name
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import has_stopped, is_asserted
from epigraph.extraction.local.phrases import SUBJECT, listed, reach, skip_adverbs, stands_alone
from epigraph.extraction.local.places import known_places
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.tense import timing
from epigraph.extraction.local.times import has_year, read_date
from epigraph.extraction.local.verb_patterns import containing_places
from epigraph.extraction.local.words import Word

_LASTING = words("now since still days currently")


def being_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    if word.lower == "born" and is_asserted(word):
        yield from _birth(word, talk)
    elif word.lemma == "be" and word.is_verb:
        preposition = skip_adverbs(word.next, 1)
        if preposition.lower in ("you", "he", "she"):  # A question's subject comes second.
            preposition = skip_adverbs(preposition.next, 1)
        name = preposition.next.next if preposition.next.lower == "the" else preposition.next
        if not (name.is_name and stands_alone(name) and is_asserted(word)):
            return
        if preposition.lower in ("at", "with") and name is preposition.next:
            yield from _job(word, name, talk)
        elif preposition.lower == "in" and name.type == "Location":
            yield from _place(word, name, talk)
        elif preposition.lower == "from" and name.text.lower() in known_places():
            people = [party for party in talk.subjects(word) if party.type == "Person"]
            yield from claims(people, "COMES_FROM", [talk.party(name)])


def _birth(verb: Word, talk: Conversation) -> Iterator[Claim]:
    day = next((word for word in reach(verb) if word.kind == "date"), None)
    if day is None:
        return
    if has_year(day.text) or day.previous.tag != "IN":
        born = read_date(day.text, talk.said, is_future=False)
        yield from claims(talk.subjects(verb), "BORN_ON", [born] if born else [])
    place = day.next.next
    if verb.sentence.about and day.next.form == "," and place.type == "Location":
        # "Ann Lee (born 1947, Sydney, Australia)"
        places = listed(place)
        yield from claims(talk.subjects(verb), "BORN_IN", [talk.party(each) for each in places])
        yield from containing_places(places, talk)


def _job(verb: Word, name: Word, talk: Conversation) -> Iterator[Claim]:
    """With no sign that it lasts, being at Acme is only a whereabouts."""
    party = talk.party(name)
    near = {word.lower for word in (verb.previous, *reach(verb))}
    is_venue = lexicon.has_word(name.text, lexicon.VENUES)
    is_for_now = near & _LASTING and "right" not in near and not is_venue
    is_a_person = party.is_someone or (party.type == "Person" and name.previous.lower == "with")
    may_employ = party.type in ("Company", "Person", "") and not is_a_person
    if may_employ and (is_for_now or has_stopped(verb) or _is_for_long(verb)):
        when = timing(verb, "state", talk.said)
        yield from claims(talk.subjects(verb), "WORKS_AT", [party], when)


def _is_for_long(verb: Word) -> bool:
    """As in "for two years", "since 2019" and "from 2015 to 2019", but not "last month"."""
    return any(
        word.kind == "date"
        and ("year" in word.text or "month" in word.text or has_year(word.text))
        and any(each.lower in ("for", "since", "from", "until") for each in word.before()[:3])
        for word in reach(verb)
    )


def _place(verb: Word, name: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "Ely is in England" and "I'm back in Ely for good"."""
    place = talk.party(name)
    for subject in verb.with_dep(*SUBJECT):
        is_place = subject.type == "Location" and not has_given_name(subject.text)
        if is_place and subject.text.lower() in known_places():
            yield from claims([talk.party(subject)], "LOCATED_IN", [place])
            return
    is_for_good = (name.next.lower, name.next.next.lower) == ("for", "good")
    has_lasted = verb.lower == "been" and _is_for_long(verb)
    if is_for_good or has_lasted or name.next.lower == "permanently":
        people = [party for party in talk.subjects(verb) if party.is_someone]
        yield from claims(people, "LIVES_IN", [place], timing(verb, "state", talk.said))
