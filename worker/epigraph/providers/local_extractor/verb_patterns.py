"""Facts that a verb states: "joined Acme", "moved to Oslo", "married Ann"."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from epigraph.providers.local_extractor import lexicon
from epigraph.providers.local_extractor.claims import Claim, claims
from epigraph.providers.local_extractor.lexicon import words
from epigraph.providers.local_extractor.mood import is_asserted
from epigraph.providers.local_extractor.phrases import (
    SUBJECT,
    Complement,
    complements,
    is_someone,
    reach,
    skip_adverbs,
)
from epigraph.providers.local_extractor.places import known_places
from epigraph.providers.local_extractor.reference import (
    Conversation,
    Party,
)
from epigraph.providers.local_extractor.times import has_year, read_date
from epigraph.providers.local_extractor.timing import Change, Timing, timing
from epigraph.providers.local_extractor.words import Word


class _Pattern(NamedTuple):
    verbs: str
    # "-" is a direct object.
    prepositions: str
    relation: str
    change: Change = "state"
    # The types that the name must have been given. Empty takes any that could fit.
    types: str = ""
    passive: bool | None = False
    is_inverse: bool = False


_MOVE = "move relocate emigrate immigrate migrate"
# The first that fits a name wins.
_PATTERNS = (
    _Pattern("work intern", "at for", "WORKS_AT"),
    _Pattern("work intern", "with in", "WORKS_AT", types="Company"),
    _Pattern("teach lecture", "at", "WORKS_AT"),
    _Pattern("serve", "on in with", "MEMBER_OF", types="Company"),
    _Pattern("play", "for", "MEMBER_OF"),
    _Pattern("play volunteer", "for at with", "MEMBER_OF", types="Company"),
    _Pattern("belong", "to", "MEMBER_OF", types="Company"),
    _Pattern("elect induct", "to into", "MEMBER_OF", "start", "Company", passive=True),
    _Pattern("join rejoin", "-", "WORKS_AT", "start"),
    _Pattern("start begin", "at", "WORKS_AT", "start"),
    _Pattern("start sign", "with", "WORKS_AT", "start", "Company"),
    _Pattern("employ", "by at with", "WORKS_AT", passive=True),
    _Pattern("hire recruit", "by at", "WORKS_AT", "start", passive=True),
    _Pattern("hire recruit", "-", "WORKS_AT", "start", is_inverse=True),
    _Pattern("fire lay sack dismiss", "from by at", "WORKS_AT", "end", passive=True),
    _Pattern("resign retire step", "from at", "WORKS_AT", "end", passive=None),
    _Pattern("leave", "-", "LIVES_IN", "end", "Location"),
    _Pattern("leave", "for", "WORKS_AT", "start", "Company"),
    _Pattern("manage supervise", "-", "REPORTS_TO", types="Person", is_inverse=True),
    _Pattern("leave quit", "-", "WORKS_AT", "end"),
    _Pattern("lead head chair manage run", "-", "WORKS_ON", types="Project"),
    _Pattern("lead head chair manage run", "-", "WORKS_AT", types="Company"),
    _Pattern("lead head manage run", "at", "WORKS_AT", types="Company"),
    _Pattern("lead head chair", "by", "WORKS_AT", passive=True, is_inverse=True),
    _Pattern("work", "on", "WORKS_ON"),
    _Pattern("found co-found cofound", "-", "FOUNDED", "start"),
    _Pattern("start establish launch", "-", "FOUNDED", "start", "Company"),
    _Pattern("found co-found cofound establish", "by", "FOUNDED", "start", "Person", True, True),
    _Pattern("own", "-", "OWNS", types="Company"),
    _Pattern("live reside", "in at on", "LIVES_IN"),
    _Pattern("settle", "in into at", "LIVES_IN", "start", "Location", passive=None),
    _Pattern("grow", "in on", "LIVES_IN", "past"),
    _Pattern("raise", "in on", "LIVES_IN", "past", passive=True),
    _Pattern(f"{_MOVE} switch transfer", "to", "WORKS_AT", "start", "Company"),
    _Pattern(f"{_MOVE} switch transfer", "from", "WORKS_AT", "end", "Company"),
    _Pattern(_MOVE, "to", "LIVES_IN", "start"),
    _Pattern(_MOVE, "from", "LIVES_IN", "end"),
    _Pattern(_MOVE, "to", "LOCATED_IN", "start", "Location"),
    _Pattern("base", "in", "LIVES_IN", passive=None),
    _Pattern("base headquarter locate", "in", "LOCATED_IN", passive=None),
    _Pattern("bear", "in at", "BORN_IN", "start", passive=None),
    _Pattern("visit", "-", "VISITED", "start", "Location"),
    _Pattern("go travel fly be", "to", "VISITED", "start", "Location"),
    _Pattern("attend go", "- to", "ATTENDED", "start", "Event"),
    _Pattern("study enrol enroll major", "at", "STUDIED_AT", passive=None),
    _Pattern("educate", "at", "STUDIED_AT", "past", passive=True),
    _Pattern("graduate", "from at", "STUDIED_AT", "past", passive=None),
    _Pattern("attend go", "- to", "STUDIED_AT", types="School"),
    _Pattern("marry wed remarry", "-", "SPOUSE_OF", "start"),
    _Pattern("marry wed", "to", "SPOUSE_OF", passive=None),
    _Pattern("divorce", "- from", "SPOUSE_OF", "end", passive=None),
    _Pattern("date", "-", "DATING"),
    _Pattern("engage", "to", "DATING", passive=None),
    _Pattern("break split", "with", "DATING", "end"),
    _Pattern("report", "to", "REPORTS_TO", types="Person"),
)
_BY_VERB = {
    verb: [pattern for pattern in _PATTERNS if verb in pattern.verbs.split()]
    for each in _PATTERNS
    for verb in each.verbs.split()
}
# The tagger takes these for nouns or adjectives, and then gives no verb's lemma.
_LEMMAS = {
    "works": "work",
    "lives": "live",
    "living": "live",
    "married": "marry",
    "divorced": "divorce",
    "engaged": "engage",
    "dating": "date",
    "born": "bear",
    "based": "base",
    "left": "leave",
    "co-founded": "co-found",
    "founded": "found",
}
# These hold for a companion too: "lives in Ely with Ann".
_SHARED = ("LIVES_IN", "FOUNDED", "WORKS_ON")
_TAKE_NO_OBJECT = words(f"{_MOVE} switch transfer start begin go fly grow settle break split step")
_COUPLES: dict[str, tuple[str, Change]] = {
    "marry": ("SPOUSE_OF", "state"),
    "divorce": ("SPOUSE_OF", "end"),
    "date": ("DATING", "state"),
    "engage": ("DATING", "state"),
    "together": ("DATING", "state"),
    "break": ("DATING", "end"),
    "split": ("DATING", "end"),
}


def verb_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    lemma = _LEMMAS.get(word.lower, word.lemma)
    if word.lower == "found" or (
        not word.is_verb and word.previous.tag in ("DT", "PRP$", "JJ", "POS")
    ):
        return
    if lemma in _BY_VERB and (lemma != "be" or word.lower == "been") and is_asserted(_clause(word)):
        yield from _with_names(word, lemma, talk)
    if lemma in _COUPLES and is_asserted(_clause(word)):
        yield from _between_subjects(word, lemma, talk)
    if lemma == "bear" and is_asserted(word):
        yield from _birth_date(word, talk)
    if lemma == "be" and is_asserted(word):
        yield from _being_at(word, talk)


def _clause(word: Word) -> Word:
    """The verb that carries the subject and tense: "is" for the adjective in "is married"."""
    is_predicate = not word.is_verb and word.dep in ("acomp", "advmod", "attr", "oprd")
    return word.head if is_predicate and word.head else word


def _with_names(verb: Word, lemma: str, talk: Conversation) -> Iterator[Claim]:
    if lemma in _TAKE_NO_OBJECT and _has_plain_object(verb):
        return
    if lemma in ("grow", "break") and verb.next.lower != "up":
        return
    subjects = _subjects(verb, talk)
    if lemma == "hire" and verb.next.lower in ("me", "him", "her"):
        when = timing(verb, "start", talk.said)
        yield from claims(talk.meant_by(verb.next), "WORKS_AT", subjects, when)
    found = list(complements(verb))
    _settle_move(lemma, found, talk)
    companions = [
        talk.party(name)
        for preposition, names in found
        for name in names
        if preposition == "with" and name.type == "Person"
    ]
    for preposition, names in found:
        for pattern in _BY_VERB[lemma]:
            if (preposition or "-") in pattern.prepositions.split() and _has_voice(verb, pattern):
                sources = subjects + companions if pattern.relation in _SHARED else subjects
                stated = list(_apply(pattern, verb, sources, names, talk))
                yield from stated
                if any(claim.source in sources or pattern.is_inverse for claim in stated):
                    break


def _has_voice(verb: Word, pattern: _Pattern) -> bool:
    """A bare participle may be either, since it is often a past tense that was tagged wrongly."""
    if pattern.passive is None:
        return True
    if verb.with_dep("auxpass", "agent"):
        return pattern.passive
    is_bare = verb.tag == "VBN" and not any(word.lemma == "have" for word in verb.with_dep("aux"))
    follows_passive = verb.dep == "conj" and verb.head is not None and verb.head.lower == "born"
    return is_bare or follows_passive or not pattern.passive


def _settle_move(lemma: str, found: list[Complement], talk: Conversation) -> None:
    """One leaves a firm for a firm: what is known of one end of a move holds for the other."""
    ends = [talk.party(names[0]) for word, names in found if word in ("", "from", "to", "for")]
    if lemma in _MOVE.split() or lemma in ("leave", "switch"):
        is_job = any(end.type == "Company" and end.is_sure for end in ends) or (
            lemma == "leave" and len(ends) > 1 and ends[0].type not in ("Location", "Person")
        )
        for end in ends if is_job else ():
            if end.type != "Location" and not end.is_someone:
                end.type, end.is_sure = "Company", True


def _has_plain_object(verb: Word) -> bool:
    return any(
        word.kind != "date"
        and word.lemma not in ("house", "home", "job", "work", "career", "family")
        for word in verb.with_dep("dobj")
    )


def _apply(
    pattern: _Pattern, verb: Word, subjects: list[Party], names: list[Word], talk: Conversation
) -> Iterator[Claim]:
    when = _timing(pattern, verb, names[0], talk)
    if when is None or (pattern.types and not _has_type(talk.party(names[0]), pattern, verb)):
        return
    if verb.lemma == "base" and pattern.relation == "LIVES_IN":
        is_we = any(word.lower == "we" for word in verb.with_dep(*SUBJECT))
        subjects = [party for party in subjects if party.is_someone and not is_we]
    if pattern.relation == "LIVES_IN":
        subjects = [party for party in subjects if _can_live(party, verb)]
    if pattern.relation == "LOCATED_IN":
        subjects = [party for party in subjects if not party.is_someone]
    names = [name for name in names if _can_be_target(name, pattern, verb)]
    for target in map(talk.party, names):
        relation = pattern.relation
        if pattern.is_inverse:
            yield from claims([target], relation, subjects, when)
            continue
        is_association = lexicon.has_word(target.name, lexicon.ASSOCIATIONS)
        if relation == "WORKS_AT" and verb.lemma != "work" and is_association:
            relation = "MEMBER_OF"
        yield from claims(subjects, relation, [target], when)
    if pattern.relation in ("LIVES_IN", "BORN_IN", "LOCATED_IN"):
        yield from containing_places(names, talk)


def _can_live(party: Party, verb: Word) -> bool:
    """The tagger takes many a lone surname for a firm or a town, but seldom a full name."""
    is_firm = party.type == "Company" and " " in party.name and verb.lemma in _MOVE.split()
    is_place = party.type == "Location" and verb.tag != "VBZ" and not verb.with_dep(*SUBJECT)
    return not (is_firm or is_place)


def _subjects(verb: Word, talk: Conversation) -> list[Party]:
    """In "the founder of Acme, a firm based in Ely", it is not the founder who is based there."""
    if verb.lower in ("based", "located", "headquartered") and not verb.with_dep("auxpass"):
        before = verb.previous.previous if verb.previous.form == "," else verb.previous
        if before.is_name:
            return [talk.party(before)]
        if before.lemma not in lexicon.ROLES:
            return [party for party in talk.subjects(verb) if party.type != "Person"]
    return talk.subjects(_clause(verb))


def _timing(pattern: _Pattern, verb: Word, name: Word, talk: Conversation) -> Timing | None:
    if pattern.relation == "BORN_IN":
        return Timing()
    if pattern.relation in ("VISITED", "ATTENDED") and verb.tag not in ("VBD", "VBN"):
        return None
    is_becoming = pattern.change == "state" and verb.previous.lemma == "get"
    when = timing(_clause(verb), "start" if is_becoming else pattern.change, talk.said, name)
    # To leave a city on a certain day is mostly to travel.
    is_on_a_day = when and len(when.invalid_at or "") > len("2021-03")
    is_leaving_town = verb.lemma == "leave" and pattern.relation == "LIVES_IN"
    return None if is_leaving_town and is_on_a_day else when


def _has_type(party: Party, pattern: _Pattern, verb: Word) -> bool:
    if pattern.types == "School":
        return lexicon.has_word(party.name, lexicon.SCHOOLS | lexicon.SCHOOL_NAMES)
    # A move is to a place, unless more than the tagger says otherwise.
    needs_proof = pattern.types == "Company" and verb.lemma in _MOVE.split()
    return party.type == pattern.types and (party.is_sure or not needs_proof)


def _can_be_target(name: Word, pattern: _Pattern, verb: Word) -> bool:
    written = name.text.lower()
    if pattern.relation == "MEMBER_OF":
        return not is_someone(name) and name.type not in ("Location", "Event")
    if pattern.relation == "WORKS_AT" and not pattern.is_inverse and name.previous.lower != "at":
        # "Joined Maria for lunch" and "left London" name no employer.
        is_call = written in lexicon.TOOLS and verb.lemma != "work"
        return not (
            is_someone(name) or is_call or (name.type == "Location" and verb.lemma == "leave")
        )
    if pattern.relation == "LIVES_IN":
        if written.split()[-1] in lexicon.STREETS or written in lexicon.TOOLS - known_places():
            return False
        is_doubtful = is_someone(name) or (name.type == "Company" and name.previous.lower != "in")
        is_in_region = name.next.form == "," and name.next.next.type == "Location"
        return written in known_places() or is_in_region or not is_doubtful
    return True


def containing_places(names: list[Word], talk: Conversation) -> Iterator[Claim]:
    """In "Reno, Nevada" the first lies in the second. In "Reno, Elko and Ely" it does not."""
    if all(name.previous.form == "," for name in names[1:]):
        for inner, outer in pairwise(names):
            yield from claims([talk.party(inner)], "LOCATED_IN", [talk.party(outer)])


def _between_subjects(word: Word, lemma: str, talk: Conversation) -> Iterator[Claim]:
    """As in "Ann and I got married"."""
    verb = _clause(word)
    couple = talk.subjects(verb)
    has_object = word.with_dep("dobj") or (
        word.next.lower in ("to", "with", "in")
        and word.next.next.kind != "date"
        and lemma != "marry"
    )
    if len(couple) != 2 or has_object or word.next.lower == "to":
        return
    if (lemma == "together" and verb.lower != "been") or (
        lemma in ("break", "split") and word.next.lower != "up"
    ):
        return
    relation, change = _COUPLES[lemma]
    if change == "state" and (
        word.previous.lemma == "get"
        or (lemma == "marry" and word.previous.lower not in ("are", "been") and word.tag != "JJ")
    ):
        change = "start"
    yield from claims(couple[:1], relation, couple[1:], timing(verb, change, talk.said))


def _birth_date(verb: Word, talk: Conversation) -> Iterator[Claim]:
    for word in reach(verb):
        if word.kind == "date" and (has_year(word.text) or word.previous.tag != "IN"):
            born = read_date(word.text, talk.said, is_future=False)
            yield from claims(talk.subjects(verb), "BORN_ON", [born] if born else [])
            return


def _being_at(verb: Word, talk: Conversation) -> Iterator[Claim]:
    """A job, as in "I'm at Acme now". With no sign that it lasts, it is only a whereabouts."""
    preposition = skip_adverbs(verb.next, 1)
    name = preposition.next
    if preposition.lower not in ("at", "with") or not name.is_name:
        return
    party = talk.party(name)
    near = {word.lower for word in (verb.previous, *reach(verb))}
    lasts = near & {"now", "since", "still", "longer", "anymore", "days", "currently"} or any(
        word.kind == "date" and ("year" in word.text or "month" in word.text or has_year(word.text))
        for word in reach(verb)
    )
    is_employer = party.type in ("Company", "")
    if lasts and is_employer and "right" not in near:
        yield from claims(
            talk.subjects(verb), "WORKS_AT", [party], timing(verb, "state", talk.said)
        )
