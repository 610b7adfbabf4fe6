"""Facts that a verb states: "joined Acme", "moved to Oslo", "married Ann"."""

from collections.abc import Iterator
from itertools import pairwise

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_asserted
from epigraph.extraction.local.phrases import SUBJECT, Complement, complements, is_someone, reach
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import Change, Timing, timing
from epigraph.extraction.local.verb_table import BY_VERB, MOVE, Pattern
from epigraph.extraction.local.verb_targets import can_be_target, has_type
from epigraph.extraction.local.words import Word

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
_TAKE_NO_OBJECT = words(f"{MOVE} switch transfer start begin go fly grow settle break split step")
_ONE_DAY = ("today", "tonight", "tomorrow", "this morning", "afternoon")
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
    if lemma in BY_VERB and is_asserted(_clause(word)):
        yield from _with_names(word, lemma, talk)
    if lemma in _COUPLES and is_asserted(_clause(word)):
        yield from _between_subjects(word, lemma, talk)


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
    _settle_move(verb, lemma, found, talk)
    companions = [
        talk.party(name)
        for preposition, names in found
        for name in names
        if preposition == "with" and name.type == "Person" and (lemma != "work" or is_someone(name))
    ]
    for preposition, names in found:
        for pattern in BY_VERB[lemma]:
            if (preposition or "-") in pattern.prepositions.split() and _has_voice(verb, pattern):
                is_shared = pattern.relation in _SHARED or (lemma, preposition) == ("work", "at")
                sources = subjects + companions if is_shared else subjects
                stated = list(_apply(pattern, verb, sources, names, talk))
                yield from stated
                yield from _left_since(verb, stated, talk)
                if any(claim.source in sources or pattern.is_inverse for claim in stated):
                    break


def _left_since(verb: Word, stated: list[Claim], talk: Conversation) -> Iterator[Claim]:
    """As in "I joined Acme in 2019 and left last month"."""
    for later in verb.with_dep("conj"):
        if _is_bare_leaving(later) and not later.with_dep(*SUBJECT) and is_asserted(later):
            when = timing(later, "end", talk.said)
            for claim in stated:
                if when and claim.relation in ("WORKS_AT", "LIVES_IN"):
                    yield claim._replace(timing=when)


def _is_bare_leaving(verb: Word) -> bool:
    """Leaving with no word of what is left."""
    is_bare = not verb.with_dep("dobj") and not any(word.is_name for word in reach(verb))
    return verb.lower in ("left", "quit", "resigned") and is_bare


def _has_voice(verb: Word, pattern: Pattern) -> bool:
    """A bare participle may be either, since it is often a past tense that was tagged wrongly."""
    if pattern.passive is None:
        return True
    if verb.with_dep("auxpass", "agent"):
        return pattern.passive
    is_bare = verb.tag == "VBN" and not any(word.lemma == "have" for word in verb.with_dep("aux"))
    follows_passive = verb.dep == "conj" and verb.head is not None and verb.head.lower == "born"
    return is_bare or follows_passive or not pattern.passive


def _settle_move(verb: Word, lemma: str, found: list[Complement], talk: Conversation) -> None:
    """One leaves a firm for a firm: what is known of one end of a move holds for the other."""
    ends = [talk.party(names[0]) for word, names in found if word in ("", "from", "to", "for")]
    if lemma in MOVE.split() or lemma in ("leave", "switch"):
        is_job = any(end.type == "Company" and end.is_sure for end in ends) or (
            lemma == "leave" and len(ends) > 1 and ends[0].type not in ("Location", "Person")
        )
        is_job |= verb.next.lemma == "job"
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
    pattern: Pattern, verb: Word, subjects: list[Party], names: list[Word], talk: Conversation
) -> Iterator[Claim]:
    when = _timing(pattern, verb, names[0], talk)
    if when is None or (pattern.types and not has_type(talk.party(names[0]), pattern, verb)):
        return
    if verb.lemma == "base" and pattern.relation == "LIVES_IN":
        is_we = any(word.lower == "we" for word in verb.with_dep(*SUBJECT))
        subjects = [party for party in subjects if party.is_someone and not is_we]
    if pattern.relation == "LIVES_IN":
        subjects = [party for party in subjects if _can_live(party, verb)]
    is_of_firms = verb.lemma == "acquire" or (pattern.is_inverse and pattern.relation == "WORKS_AT")
    if pattern.relation == "LOCATED_IN" or is_of_firms:
        subjects = [party for party in subjects if not party.is_someone]
    names = [name for name in names if can_be_target(name, pattern, verb)]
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
    is_firm = party.type == "Company" and " " in party.name and verb.lemma in MOVE.split()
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


def _timing(pattern: Pattern, verb: Word, name: Word, talk: Conversation) -> Timing | None:
    if pattern.relation == "BORN_IN":
        return Timing()
    is_becoming = pattern.change == "state" and verb.previous.lemma == "get"
    when = timing(_clause(verb), "start" if is_becoming else pattern.change, talk.said, name)
    if when and pattern.relation in ("WORKS_AT", "LIVES_IN") and _is_no_guide_to_now(verb, when):
        return None
    # To leave a city on a certain day is mostly to travel.
    is_on_a_day = when and len(when.invalid_at or "") > len("2021-03")
    is_leaving_town = verb.lemma == "leave" and pattern.relation == "LIVES_IN"
    return None if is_leaving_town and is_on_a_day else when


def _is_no_guide_to_now(verb: Word, when: Timing) -> bool:
    """As in "I'm working at Starbucks today" and "We moved to Paris when I was ten".

    With no date, either would be taken to hold now, and would end the true job or home.
    """
    rest = reach(verb)
    if verb.lower == "working" and any(word.text.lower() in _ONE_DAY for word in rest):
        return not when.valid_at
    following = [word.lower for word in (rest[-1] if rest else verb).after()[:3]]
    return following == ["when", "i", "was"] and not any(when)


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
